"""The ways from a failure to its cause."""

import subprocess

import pytest

from harness import QUICK, ROOT, environment, verify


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


def debugged(path, check):
    return verify("--torch", path, "--debug", check, "--json", "-", input=b"bt\n")


@pytest.mark.thorough
def test_debug_stops_at_a_wrong_result_of_a_forced_level(copy):
    copy.inject(
        "EXPORT float tanf(float x) noexcept { return with_ten_bits(tan((double)x)); }", "-fno-builtin"
    )
    run = debugged(copy.path, "vec/default/tan/float32")
    assert "Breakpoint 1, vt::fail" in run.out and "suites/worker/vec/unary.cpp:" in run.out, run
    run = debugged(copy.path, "vec/default/tan")
    assert run.code == 2 and "such as vec/default/tan/float32" in run.err, run


@pytest.mark.thorough
def test_debug_stops_at_a_crash_while_loading(copy):
    copy.inject("AT_LOAD { __builtin_trap(); }")
    assert "SIGILL" in debugged(copy.path, "build/load").out


@pytest.mark.thorough
def test_the_developers_program(healthy, tmp_path):
    configure = f"cmake -S {ROOT} -B {tmp_path} -G Ninja -DVERIFY_TORCH_TESTS=ON -DCMAKE_UNITY_BUILD=ON"
    subprocess.run(
        f"{configure} -DVERIFY_TORCH_WERROR=ON -DVERIFY_TORCH_LIBTORCH={healthy} && ninja -C {tmp_path} verify-torch-checks",
        shell=True,
        check=True,
        timeout=1500,
    )
    assert (
        "[  PASSED  ] 1 test"
        in shell(f"{tmp_path}/bin/verify-torch-checks --gtest_filter=vec.tanh/float32").stdout
    )
