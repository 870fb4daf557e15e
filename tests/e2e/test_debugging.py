"""The ways from a failure to its cause."""

import subprocess

import pytest

from harness import QUICK, environment, verify


def shell(command):
    return subprocess.run(command, shell=True, env=environment(), capture_output=True, text=True, timeout=120)


def test_a_logged_worker_command_runs_as_a_googletest_program(copy):
    copy.inject("EXPORT float cblas_sdot() { return 1; }")
    log = verify("--torch", copy.path, *QUICK, "-v").err
    assert "cache: reusing" in log or "cache: making" in log
    worker = next(
        line for line in log.splitlines() if "verify-torch-checks.so" in line and "-loader" in line
    ).split("running ")[1]
    assert "  gemm_large/float32" in shell(worker + " --gtest_list_tests").stdout
    done = shell(worker + " --gtest_filter='blas.dot/float*:mps.sum' --gtest_repeat=2")
    assert done.returncode == 1 and done.stdout.count("[       OK ] blas.dot/float64") == 2, done
    assert "suites/worker/blas/products.cpp:" in done.stdout and "[  SKIPPED ] mps.sum" in done.stdout


@pytest.mark.parametrize("fault", ["abort();", "__builtin_trap();", "for (;;) pause();"])
def test_a_backtrace_names_functions_that_are_not_exported(copy, fault):
    copy.inject(f"static void hidden_culprit() {{ {fault} }} EXPORT void zgeev_() {{ hidden_culprit(); }}")
    message = verify("--torch", copy.path, "--filter", "blas/eig/complex128", "--timeout", "8").check(
        "blas/eig/complex128"
    )["message"]
    frames = message.split("backtrace:\n")[1].splitlines()
    assert frames[:2] == ["  hidden_culprit in libfault.so", "  zgeev_ in libfault.so"], message
    assert frames[2].startswith("  at::native::") and len(frames) <= 8, message
