"""A failure is put on the party that caused it: the build, the machine or the environment."""

import subprocess

import pytest
from faults.copies import compile_fault

from harness import QUICK, verify


@pytest.mark.parametrize(
    "where, check", [("AT_LOAD", "build/load"), ("EXPORT void zgeev_()", "blas/eig/complex128")]
)
def test_an_absurd_allocation_is_the_builds_fault(copy, where, check):
    """As when a size is read from a struct of another ABI."""
    copy.inject(f"{where} {{ []() noexcept {{ volatile auto size = 1UL << 60; puts(new char[size]); }}(); }}")
    run = verify("--torch", copy.path, "--filter", check)
    assert run.ids("fail") == [check] and "std::bad_alloc" in run.check(check)["message"], run
    assert "ABI" in run.check(check)["fix"]


def test_so_is_one_in_a_test_program(healthy, tmp_path):
    (tmp_path / "allocates").write_text("#!/bin/sh\necho 'what(): std::bad_alloc'; kill -ABRT $$")
    (tmp_path / "allocates").chmod(0o755)
    options = ("--torch", healthy, "--suite", "ctest", "--tests", tmp_path)
    assert verify(*options).code == 1
    assert verify(*options, prefix=("prlimit", "--as=2000000000")).code == 2


@pytest.mark.parametrize("kilobytes", [64, 512])
def test_a_small_stack_is_the_machines(copy, saved_worker, kilobytes):
    copy.inject("EXPORT float cblas_sdot() { volatile char room[1 << 20]; room[0] = 1; return 0; }")
    prefix = ("prlimit", f"--stack={kilobytes * 1024}")
    run = verify("--torch", copy.path, "--worker", saved_worker, *QUICK, prefix=prefix)
    assert run.code == 2 and "ulimit -s" in run.text, run


@pytest.fixture
def old_dependency(copy, tmp_path):
    """The build needs a library that it ships, and an older one lies in another folder."""

    def make(old_source, own_source="EXPORT float answer() { return 0; }"):
        (tmp_path / "old").mkdir()
        compile_fault(old_source, tmp_path / "old/libdep.so.1", "-Wl,-soname,libdep.so.1")
        compile_fault(own_source, copy.lib / "libdep.so.1", "-Wl,-soname,libdep.so.1")
        copy.inject(
            """EXPORT float answer();
            EXPORT float cblas_sdot(int n, void* x, int i, void* y, int k) { return REAL(cblas_sdot)(n, x, i, y, k) + answer(); }""",
            copy.lib / "libdep.so.1",
            "-Wl,-z,now,--enable-new-dtags,-rpath,$ORIGIN",
        )
        return {"LD_LIBRARY_PATH": f"{tmp_path}/none:{tmp_path}/old"}

    return make


@pytest.mark.parametrize(
    "source, check",
    [
        ("", "build/load"),
        ("EXPORT float answer() { return 1; }", QUICK[1]),
        ("EXPORT void answer() { abort(); }", QUICK[1]),
    ],
    ids=["missing symbol", "wrong result", "crash"],
)
def test_an_old_dependency_on_the_library_path(copy, old_dependency, tmp_path, source, check):
    run = verify("--torch", copy.path, *QUICK, env=old_dependency(source))
    assert run.code == 2 and not run.ids("fail") and "Rebuild" not in run.out, run
    assert f"LD_LIBRARY_PATH, which supplies {tmp_path}/old/libdep.so.1" in run.check(check)["message"]


def test_a_fault_that_stays_without_the_library_path_is_the_builds(copy, old_dependency):
    wrong = "EXPORT float answer() { return 1; }"
    run = verify("--torch", copy.path, *QUICK, env=old_dependency(wrong, wrong))
    assert run.ids("fail") == [QUICK[1]] and "LD_LIBRARY_PATH" not in run.check(QUICK[1])["fix"], run


def test_a_dependency_that_only_the_library_path_has_is_named(copy, old_dependency):
    env = old_dependency("")
    (copy.lib / "libdep.so.1").unlink()
    for suite in ("blas", "bench"):
        fix = verify("--torch", copy.path, "--suite", suite, env=env).check("build/load")["fix"]
        assert fix.startswith("LD_LIBRARY_PATH supplies") and "old/libdep.so.1" in fix


@pytest.mark.parametrize("name", ["OMP_STACKSIZE", "KMP_STACKSIZE", "GOMP_STACKSIZE"])
def test_small_stacks_for_threads_are_ignored(healthy, name):
    run = verify("--torch", healthy, env={name: "16K"})
    assert run.code == 0 and f"{name}=16K" in run.check("build/environment")["message"], run


def test_any_other_tuning_variable_is_ruled_out(copy):
    copy.inject('AT_LOAD { if (getenv("KMP_UNHEARD_OF")) abort(); }')
    run = verify("--torch", copy.path, *QUICK, env={"KMP_UNHEARD_OF": 1, "KMP_WARNINGS": 0})
    assert run.code == 2 and "it passes without KMP_UNHEARD_OF=1" in run.report["problem"], run


def test_a_preloaded_library_is_named(healthy, tmp_path):
    compile_fault("EXPORT float cblas_sdot() { return 1; }", tmp_path / "wrong.so")
    run = verify("--torch", healthy, *QUICK, env={"LD_PRELOAD": tmp_path / "wrong.so"})
    assert run.check(QUICK[1])["fix"].startswith(f"LD_PRELOAD={tmp_path}/wrong.so"), run
    libgomp = subprocess.check_output(["g++", "-print-file-name=libgomp.so.1"], text=True).strip()
    subprocess.run(
        ["patchelf", "--set-soname", "libiomp5.so", "--output", tmp_path / "libiomp5.so", libgomp], check=True
    )
    run = verify(
        "--torch", healthy, "--filter", "openmp/one-runtime", env={"LD_PRELOAD": tmp_path / "libiomp5.so"}
    )
    assert run.code == 0 and run.ids("warn") == ["openmp/one-runtime"], run


def test_a_thread_count_that_is_no_number_is_ignored(healthy):
    run = verify("--torch", healthy, "--suite", "build,openmp", env={"OMP_NUM_THREADS": "auto"})
    assert run.code == 0 and "OMP_NUM_THREADS=auto" in run.check("build/environment")["message"], run
