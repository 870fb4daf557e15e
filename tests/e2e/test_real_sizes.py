"""Faults that only large tensors show: the large cases of smoke, and the suite `deep`."""

import pytest

from harness import verify

FAULTS_OF_GEMM = {
    "a wide layer": ("*k >= 3072", "linear"),
    "one size of the sweep": ("*m == 385", "mm"),
    "past a block": ("*k == 400 && *m == 96", "mm"),
}


def with_wrong_gemm(copy, condition):
    """One number is off by one, which is little in a sum of thousands of terms."""
    change = f"if ({condition}) c[(*n - 1) * *ldc + *m - 1] += 1;"
    return copy.inject(f"GEMM(sgemm_, float) {{ CALL_GEMM(sgemm_); {change} }}").path


@pytest.mark.parametrize("fault", FAULTS_OF_GEMM)
def test_smoke_meets_these_sizes(copy, fault):
    condition, operator = FAULTS_OF_GEMM[fault]
    run = verify("--torch", with_wrong_gemm(copy, condition), "--filter", f"ops/default/{operator}")
    assert run.ids("fail") == [f"ops/default/{operator}"] and "float32" in run.out, run
    assert "libfault.so" in run.check(f"ops/default/{operator}")["fix"]


def test_smoke_has_teams_of_eight_on_any_machine(copy):
    copy.inject(
        """EXPORT int omp_get_num_threads();
        EXPORT int omp_get_thread_num() { int id = REAL(omp_get_thread_num)(); return id == 7 ? 6 : id; }"""
    )
    run = verify("--torch", copy.path, "--filter", "ops/default/native_layer_norm")
    assert run.code == 1 and "8 threads" in run.out, run


def test_deep_meets_sizes_that_smoke_does_not(copy):
    build = with_wrong_gemm(copy, "*k == 8200")
    assert verify("--torch", build, "--filter", "ops/default/mm").code == 0
    assert verify("--torch", build, "--suite", "deep", "--filter", "deep/default/mm").ids("fail") == [
        "deep/default/mm"
    ]


@pytest.mark.thorough
def test_a_healthy_build_passes_deep(healthy):
    run = verify("--torch", healthy, "--suite", "deep")
    assert run.code == 0 and not run.new_warnings("deep/*"), run
    assert run.ids("pass", "deep/*/linalg_eigh/huge") and run.ids("pass", "deep/*/tanh/first-call")


@pytest.mark.thorough
def test_every_check_of_deep_can_fail(sabotaged):
    env = {"SABOTAGE_OPERATORS": "*", "SABOTAGE": "all-wrong"}
    run = verify("--torch", sabotaged, "--suite", "deep", env=env)
    assert run.ids("pass", "deep/*") == [] and len(run.ids("fail")) > 20, run


def test_an_emulated_run_says_that_it_left_the_large_cases_out(healthy):
    run = verify("--torch", healthy, "--cpu", "Nehalem", "--filter", "ops/default/line*")
    assert run.code == 0 and "real sizes" in run.out.splitlines()[-1], run


def test_the_cases_can_be_listed():
    run = verify("cases", "conv2d")
    assert run.code == 0 and "convolutions.cases:" in run.out and "signs[32,3,7,7]" in run.out, run
    assert all("conv2d(" in line for line in run.out.splitlines() if not line.startswith("#"))
    assert verify("cases", "ops/avx2/conv2d").out == verify("cases", "aten::conv2d").out == run.out
    assert "quantized::add(" in verify("cases", "lerp,quantized::add").out
    for wrong in [("no-such-operator",), ("lerp", "no-such-operator"), ("lerp", "--json", "-")]:
        run = verify("cases", *wrong)
        assert run.code == 2 and wrong[-1 if len(wrong) < 3 else 1] in run.err, run


def test_a_filter_for_deep_alone_asks_for_the_suite(healthy):
    run = verify("--torch", healthy, "--filter", "deep/*/mean/huge")
    assert run.code == 2 and "Add --suite deep" in run.report["problem"], run
