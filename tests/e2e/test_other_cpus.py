"""Old x86 and arm64, emulated by qemu."""

import re
import subprocess

import pytest
from faults.copies import compile_fault

from harness import HAS_AVX2, findings, published, verify

ARM_WHEEL = "wheel:torch==2.10.0:manylinux_2_28_aarch64"
SAMPLE = ("--filter", "vec/*/add/float32", "--filter", "build/dispatch")


@pytest.mark.thorough
def test_a_build_with_fbgemm_really_fails_on_nehalem(healthy):
    run = verify("--torch", healthy, "--cpu", "Nehalem", env={"OPENBLAS_CORETYPE": "Haswell"})
    assert run.code == 1 and run.ids("skip", "vec/*") == ["vec/avx2", "vec/avx512"], run
    assert {"ops/default/pixel_shuffle", "ops/default/quantized.linear_dynamic"} <= set(run.ids("fail"))
    assert all("USE_FBGEMM=0" in run.check(name)["fix"] for name in run.ids("fail")), run
    assert len(run.ids("pass", "ops/*")) > 500
    assert run.report["host"]["emulated"] and run.report["host"]["isa"] == []
    assert "ignored for these checks: OPENBLAS_CORETYPE=Haswell" in run.check("build/environment")["message"]


@pytest.mark.parametrize(
    "cpu, skipped",
    [
        ("Haswell", ["vec/avx512"]),
        ("Haswell,-fma", ["vec/avx2", "vec/avx512"]),
        ("Haswell,-xsave", ["vec/avx2", "vec/avx512"]),
    ],
)
def test_the_plan_follows_the_emulated_cpu(healthy, cpu, skipped):
    run = verify("--torch", healthy, "--cpu", cpu, *SAMPLE)
    assert run.code == 0 and run.ids("skip") == skipped, run


@pytest.mark.skipif(not HAS_AVX2, reason="the control run needs a real CPU with AVX2")
@pytest.mark.thorough
def test_qemus_wrong_gather_is_told_from_a_fault_of_the_build(copy):
    """The planted fault also passes on a real CPU, and runs no gather."""
    copy.inject(
        """#include <cpuid.h>
        bool is_haswell() { unsigned a, b, c, d; __cpuid(1, a, b, c, d); return a == 0x306c4; }
        GEMM(dgemm_, double) { CALL_GEMM(dgemm_); if (is_haswell()) c[0] += 1; }"""
    )
    filters = ("--filter", "ops/avx2/grid_sampler_2d", "--filter", "blas/gemm/float64")
    run = verify("--torch", copy.path, "--cpu", "Haswell", *filters)
    assert run.ids("fail") == ["blas/gemm/float64"], run
    sampler = run.check("ops/avx2/grid_sampler_2d")
    assert sampler["status"] == "pass" or "The cause is qemu" in sampler["fix"], run


def test_no_emulator_and_no_such_model(healthy, tmp_path):
    run = verify("--torch", healthy, "--cpu", "Nehalam")
    assert run.code == 2 and "did you mean Nehalem?" in run.err
    run = verify("--torch", healthy, "--cpu", "Nehalem,+nonsense")
    assert run.code == 2 and "nonsense" in run.err
    run = verify("--torch", healthy, "--cpu", "Nehalem", env={"PATH": tmp_path})
    assert run.code == 2 and "install qemu-user" in run.err


def with_instruction(instruction, where):
    if where == "build/load":
        return f"AT_LOAD {{ {instruction} }}"
    return f"GEMM(dgemm_, double) {{ {instruction} CALL_GEMM(dgemm_); }}"


def assert_only_the_old_cpu_fails(options, new_cpu, old_cpu, where, library):
    options = (*options, "--filter", "blas/gemm/float64")
    assert verify(*options, *new_cpu).code == 0
    run = verify(*options, "--cpu", old_cpu)
    message = run.check(where)["message"]
    assert run.code == 1 and "SIGILL" in message and str(library.name) in message, run


@pytest.mark.parametrize("where", ["build/load", "blas/gemm/float64"])
def test_an_unguarded_avx2_instruction(copy, where):
    copy.inject(with_instruction('asm volatile("vpaddd %%ymm15, %%ymm15, %%ymm15" ::: "xmm15");', where))
    assert_only_the_old_cpu_fails(
        ("--torch", copy.path),
        () if HAS_AVX2 else ("--cpu", "Haswell"),
        "Nehalem",
        where,
        copy.lib / "libfault.so",
    )


@pytest.mark.thorough
def test_a_published_arm64_wheel():
    """With no --sysroot, so it has only what the cross compiler brings."""
    options = ("--torch", published(ARM_WHEEL), "--cpu", "neoverse-n1")
    run = verify(*options)
    assert set(run.ids("fail")) == {"ops/neon/upsample_nearest3d", "ops/neon/_upsample_nearest_exact3d"}, run
    assert len(run.ids("pass", "vec/neon/*")) > 300
    # A real fault: this wheel has SVE instructions in a function that every level calls.
    assert "apply_grad_input" in run.check("ops/neon/upsample_nearest3d")["message"]
    assert run.ids("skip", "vec/*") == ["vec/sve", "vec/avx2", "vec/avx512"]
    assert run.report["host"]["arch"] == run.report["torch"]["arch"] == "arm64"
    # A part, since emulation is slow.
    parts = (
        "build",
        "tensor",
        "openmp",
        "blas/dot",
        "ops/neon/a*",
        "ops/neon/c*",
        "ops/neon/upsample_nearest3d",
    )
    prebuilt = verify(*options, "--bridge", "prebuilt", *(f"--filter={part}" for part in parts))
    assert len(prebuilt.ids("pass")) > 100 and findings(prebuilt).items() <= findings(run).items(), prebuilt


@pytest.mark.thorough
def test_sve_runs_where_the_build_has_it():
    options = ("--torch", published(ARM_WHEEL), "--sysroot", published("debian-arm64"))
    run = verify(*options, "--filter", "vec/sve/*", "--seed", "3")  # which meets the bug in mish/float16 too
    assert run.code == 0 and len(run.ids("pass")) > 300, run
    assert "pytorch/pytorch#143741" in run.check("vec/sve/tanh/float32")["message"]


@pytest.mark.thorough
def test_that_wheel_really_cannot_load_on_a_plain_armv8():
    run = verify(
        "--torch", published(ARM_WHEEL), "--sysroot", published("debian-arm64"), "--cpu", "cortex-a53"
    )
    check = run.check("build/load")
    assert run.code == 1 and all(word in check["message"] for word in ("SIGILL", "libc10.so"))
    assert "armv8-a" in check["fix"] and "avx" not in check["fix"]
    assert re.search(r"\t(ldadd|cas|swp)", first_instruction_shown_by(check["fix"]))


def first_instruction_shown_by(fix):
    listing = subprocess.check_output(fix.split("To see it: ")[1], shell=True, text=True)
    return re.search(r"^ +[0-9a-f]+:.*", listing, re.MULTILINE)[0]


def test_the_address_of_an_illegal_instruction_in_a_file_that_does_not_start_at_0(copy):
    copy.inject("AT_LOAD { __builtin_trap(); }", "-Wl,-Ttext-segment=0x400000")
    fix = verify("--torch", copy.path).check("build/load")["fix"]
    assert "-mavx" in fix and "ud2" in first_instruction_shown_by(fix)


@pytest.mark.thorough
@pytest.mark.parametrize("where", ["build/load", "blas/gemm/float64"])
def test_an_unguarded_lse_atomic(tmp_path, where):
    root, lib = published("debian-arm64"), tmp_path / "lib"
    lib.mkdir()
    (tmp_path / "include").symlink_to(root / "usr/include")
    for pattern in ("libtorch_cpu.so*", "libc10.so*"):
        for library in (root / "usr/lib/aarch64-linux-gnu").glob(pattern):
            (lib / library.name).symlink_to(library)
    # The fault takes the place of libtorch.so, which is only a front for libtorch_cpu.
    atomic = 'static int word; asm volatile("ldadd wzr, wzr, [%0]" :: "r"(&word));'
    flags = ("-march=armv8-a+lse", "-Wl,--no-as-needed,-rpath,$ORIGIN", lib / "libtorch_cpu.so")
    compile_fault(
        with_instruction(atomic, where), lib / "libtorch.so", *flags, compiler="aarch64-linux-gnu-g++"
    )
    options = ("--torch", tmp_path, "--sysroot", root)
    assert_only_the_old_cpu_fails(options, ("--cpu", "neoverse-n1"), "cortex-a53", where, lib / "libtorch.so")


def test_a_launcher_starts_probe_and_workers(healthy):
    run = verify("--torch", healthy, "--launcher", "qemu-x86_64 -cpu 'Nehalem'", *SAMPLE)
    assert run.code == 0 and run.ids("skip") == ["vec/avx2", "vec/avx512"], run
    assert verify("--torch", healthy, "--launcher", "true").code == 2
