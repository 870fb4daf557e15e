"""Both reproducers of a failure fail on the broken build, and pass on a healthy one."""

import shlex
import subprocess
from functools import cache
from pathlib import Path

import pytest
from faults.catalogue import fault_named

from harness import CACHE, DEBIAN, HAS_AVX2, HEALTHY, environment, once, published, verify

LARGEST_BUG_REPORT = 65536  # the characters that a GitHub issue takes


def run(*command, **changes):
    return subprocess.run(command, env=environment(changes), capture_output=True, text=True, timeout=300)


def run_script(script, *preloaded, **changes):
    python = published("python-2.13.0-generic") / "bin/python"
    if not preloaded:
        return run(python, script)
    return run(python, script, LD_PRELOAD=" ".join(map(str, preloaded)), **changes)


@cache
def precompiled_aten():
    """It spares two thirds of each compile. The compiler ignores it where the flags differ."""
    folder = CACHE / f"precompiled-{HEALTHY}"
    include = published(HEALTHY) / "include"

    def fill():
        (folder / "ATen").mkdir(parents=True)
        (folder / "first.h").write_text("#include <ATen/ATen.h>")
        command = ["c++", "-std=c++20", "-I", include, folder / "first.h", "-o", folder / "ATen/ATen.h.gch"]
        subprocess.run(command, check=True, timeout=600)

    return once(folder, fill)


def compile_as_it_says(source):
    command = next(line[3:] for line in source.read_text().splitlines() if line.startswith("// c++ "))
    compiler, *words = shlex.split(command)
    subprocess.run([compiler, "-I", precompiled_aten(), *words], cwd=source.parent, check=True, timeout=600)
    return source.with_suffix("")


def reproducers(path, check, folder, env=None):
    done = verify("--torch", path, "--filter", check, "--reproducer", folder, env=env)
    assert done.code == 1 and len(done.check(check)["reproducers"]) == 2, done
    assert done.check(check)["reproducers"][0] in done.out
    return [Path(name) for name in done.check(check)["reproducers"]]


@pytest.mark.thorough
@pytest.mark.parametrize(
    "name",
    [
        "gemm-does-not-conjugate",
        "gemm-wrong-only-when-large",
        "illegal-instruction-in-gemm",
        "exit-0-in-lapack",
        "singular-values-as-floats",
        "scalar-kernel-wrong",
        "scalar-kernel-crashes",
        "signed-zero-lost",
        "default-level-cannot-load",
    ],
)
def test_both_fail_on_the_broken_build_and_pass_on_the_healthy_one(name, copy, healthy, tmp_path):
    fault = fault_named(name)
    if fault.needs_avx2 and not HAS_AVX2:
        pytest.skip("this host has no AVX2")
    fault.apply(copy)
    script, source = reproducers(copy.path, fault.check, tmp_path / "it's here")
    assert max(script.stat().st_size, source.stat().st_size) < LARGEST_BUG_REPORT
    assert "verify" not in source.read_text().split("#include", 1)[1]

    assert run_script(script).stdout == "ok\n"
    # A preloaded library starts before the script can set the level, unlike one that torch loads.
    level = {"ATEN_CPU_CAPABILITY": "default"} if fault.check.endswith("/load") else {}
    broken = run_script(script, copy.lib / "libfault.so", copy.lib / "libblas.so.3", **level)
    assert broken.returncode != 0 and "Traceback" not in broken.stderr, broken

    program = compile_as_it_says(source)
    assert run(program).returncode != 0
    assert run(program, LD_LIBRARY_PATH=healthy / "lib").stdout == "ok\n"


def test_every_kind_of_check_gets_a_script_that_passes_on_a_healthy_build(sabotaged, tmp_path):
    filters = [
        "tensor",
        "blas/*/complex64",
        "vec/default/*/bfloat16",
        "vec/default/*/int64",
        "vec/default/*/qint8",
    ]
    done = verify(
        "--torch",
        sabotaged,
        *(f"--filter={each}" for each in filters),
        "--reproducer",
        tmp_path / "out",
        env={"SABOTAGE_OPERATORS": "*", "SABOTAGE": "wrong"},
    )
    without = {check for check in done.ids("fail") if not done.check(check)["reproducers"]}
    assert without == {"tensor/save-load", "tensor/torchscript", "tensor/random/distributions"}
    assert "TorchScript" in done.check("tensor/torchscript")["no_reproducer"]

    scripts = sorted((tmp_path / "out").glob("*.py"))
    assert len(scripts) > 45
    (tmp_path / "all.py").write_text(f"import runpy\nfor s in {list(map(str, scripts))}: runpy.run_path(s)")
    together = run_script(tmp_path / "all.py")
    assert together.stdout.count("ok\n") == len(scripts), together.stderr


@pytest.mark.parametrize(
    "check, operators",
    [
        ("tensor/training", "aten::mse_loss"),
        ("tensor/indexing", "aten::index"),
        ("tensor/quantised/qnnpack", "quantized::linear"),
    ],
)
def test_chains_of_calls_in_cxx(check, operators, sabotaged, tmp_path):
    how = "error" if check == "tensor/training" else "wrong"
    _, source = reproducers(sabotaged, check, tmp_path, {"SABOTAGE_OPERATORS": operators, "SABOTAGE": how})
    program = compile_as_it_says(source)
    assert run(program, SABOTAGE_OPERATORS=operators, SABOTAGE=how).returncode != 0
    assert run(program, SABOTAGE_OPERATORS="none").stdout == "ok\n"


def test_a_failure_without_a_reproducer_says_why(copy, tmp_path):
    fault_named("serial-team").apply(copy)
    done = verify(
        "--torch",
        copy.path,
        "--filter",
        "openmp/team",
        "--expect",
        "USE_MKL=1",
        "--reproducer",
        tmp_path / "out",
    )
    assert "none: the check judges something other than an operator's result" in done.out, done
    assert "not found by calling operators" in done.check("build/expect/USE_MKL")["no_reproducer"]
    assert list((tmp_path / "out").iterdir()) == []


def test_inputs_too_large_for_a_file_get_none(copy, tmp_path):
    """The fault hides from inputs that repeat 11 numbers."""
    copy.inject(
        "GEMM(sgemm_, float) { CALL_GEMM(sgemm_); if (*k == 1030 && memcmp(a, a + 11, 400)) c[0] += 1; }"
    )
    done = verify(
        "--torch", copy.path, "--suite", "deep", "--filter", "deep/default/mm", "--reproducer", tmp_path
    )
    assert "over a million numbers" in done.check("deep/default/mm")["no_reproducer"], done


def test_one_for_a_fault_that_changes_from_run_to_run_says_so(copy, tmp_path):
    copy.inject("GEMM(sgemm_, float) { CALL_GEMM(sgemm_); if (*m == 385) c[0] += getpid(); }")
    script, _ = reproducers(copy.path, "ops/default/mm", tmp_path)
    assert "as in a race" in script.read_text()


def test_what_a_library_prints_stays_a_comment(copy, healthy, tmp_path):
    copy.inject(r'EXPORT void dgeev_() { fputs("a\rraise SystemExit(3)\n\"\"\" */ \\", stderr); abort(); }')
    script, source = reproducers(copy.path, "blas/eig/float64", tmp_path)
    assert "SystemExit(3)" in script.read_text() and run_script(script).stdout == "ok\n"
    assert "\\\n" not in source.read_text()


def test_a_file_is_no_folder(healthy, tmp_path):
    (tmp_path / "file").write_text("mine")
    done = verify("--torch", healthy, "--reproducer", tmp_path / "file")
    assert done.code == 2 and "it is a file" in done.err and (tmp_path / "file").read_text() == "mine"


@pytest.mark.parametrize(
    "operator, check, how",
    [("erf", "erf", "wrong"), ("softplus_backward", "softplus", "scaled")],
    ids=["dtypes disagree", "a wrong gradient"],
)
def test_an_operator_that_disagrees_with_itself(operator, check, how, sabotaged, tmp_path):
    env = {"SABOTAGE_OPERATORS": f"aten::{operator}", "SABOTAGE": how}
    script, source = reproducers(sabotaged, f"ops/default/{check}", tmp_path, env)
    assert run_script(script).stdout == "ok\n"
    program = compile_as_it_says(source)
    assert run(program, **env).returncode == 1
    assert run(program, SABOTAGE_OPERATORS="none").stdout == "ok\n"


def test_a_fault_in_an_unpacked_distribution(tmp_path):
    _, source = reproducers(published(DEBIAN), "blas/dot/complex64", tmp_path)
    compile_as_it_says(source)
    command = [line[3:] for line in source.read_text().splitlines() if line.startswith("// ")]
    shown = run("sh", "-c", f"cd {tmp_path} && " + next(line for line in command if "ld-linux" in line))
    assert shown.returncode == 1 and "of the result is 0" in shown.stdout + shown.stderr, shown
