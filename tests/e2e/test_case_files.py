"""--cases: the user's own cases, checked, compared and timed."""

import shlex
import subprocess

import pytest

from harness import BEST_LEVEL, CASES, HAS_AVX2, findings, published, verify

SAMPLE = CASES / "formats/cases-1.cases"
PRODUCTS = """format 1
float32: mm(rand[64,300], rand[300,200]) -- no-grad calls=40
float32: tanh(rand[64,200]) -- no-grad calls=40
"""
WRONG_PRODUCT = "GEMM(sgemm_, float) { CALL_GEMM(sgemm_); if (*k == 300) c[5] += 9; }"
OWN_OPERATOR = """#include <torch/library.h>
#include <ATen/core/Tensor.h>
TORCH_LIBRARY(mine, m) {
  m.def("twice", [](const at::Tensor& x) { return x.add(x); });
  m.def("flawed", [](const at::Tensor& x) { return x.mul(x.scalar_type() == at::kFloat ? 3 : 2); });
}"""


@pytest.fixture
def check(healthy, tmp_path):
    def check_cases(text, *options, torch=healthy, suite="custom"):
        file = tmp_path / "my.cases"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return verify("--torch", torch, "--cases", file, "--suite", suite, *options)

    return check_cases


def test_a_stored_file_of_format_1_passes_at_each_level_and_says_what_it_is_not(check):
    run = check(SAMPLE.read_text())
    assert run.code == 0 and not run.new_warnings(), run
    assert len(run.ids("pass", "custom/default/*")) == len(run.ids("pass", f"custom/{BEST_LEVEL}/*")) > 30
    assert "made-up inputs" in run.out and any("end to end" in part for part in run.report["not_covered"])


def test_a_healthy_build_is_not_blamed_for_a_cases_domain_or_dtypes(check):
    run = check(
        "float32: log(rand[30])\nfloats: fft_rfft(rand[30])\nfloat32: relu(rand[300,300])\n"
        "bfloat16: mkldnn_rnn_layer(rand[3,2,4], rand[16,4], rand[16,4], rand[16], rand[16], rand[2,4], rand[2,4],"
        " False, [], 2, 4, 1, True, False, False, True)[:3] -- no-grad recorded=2.13"
    )
    assert run.code == 0 and len(run.ids("pass", "custom/default/*")) == 3, run


def test_a_fault_in_pytorchs_source_that_the_program_meets_fails_with_its_cause(check):
    run = check(
        "bfloat16: linalg_matrix_exp(rand[5,5]) -- no-grad\n"
        "float16: soft_margin_loss(rand[9](3.5,4), rand[9](-4,-3.5)) -- no-grad\n"
        "bfloat16: p = [rand[99]]; n = @_fused_sgd_(p, [rand[99]], [], weight_decay=0.0, momentum=0.0, lr=1.0,"
        " dampening=0.0, nesterov=False, maximize=False, is_first_step=False); p -- no-grad"
    )
    assert run.code == 1 and "Leave out fused=True" in run.check("custom/default/_fused_sgd_")["fix"], run
    for name in ("linalg_matrix_exp", "soft_margin_loss"):
        assert "to float32" in run.check(f"custom/default/{name}")["fix"]


def test_a_result_must_have_the_shape_that_was_recorded(check):
    run = check("float32: mm(rand[2,3], rand[3,4]) -- gives=[2,4]\nfloat32: sum(rand[3]) -- gives=[1]")
    assert run.code == 1 and run.ids("fail") == run.ids("fail", "custom/*/sum"), run
    assert "has the shape [], but the case has gives=[1]" in run.check("custom/default/sum")["message"]


def test_a_failure_has_its_line_and_a_command_that_shows_it_again(check, copy):
    run = check(PRODUCTS, torch=copy.inject(WRONG_PRODUCT).path)
    failure = run.check("custom/default/mm")
    assert (
        run.code == 1 and "my.cases:2: mm(" in failure["message"] and run.ids("pass", "custom/default/tanh")
    )
    assert verify(*shlex.split(failure["rerun"])[1:]).ids("fail") == ["custom/default/mm"]


@pytest.mark.skipif(not HAS_AVX2, reason="this host has one dispatch level")
def test_levels_are_compared_where_the_dtypes_agree(check, copy):
    at_one_level = (
        'const char* level = getenv("ATEN_CPU_CAPABILITY"); if (level && !strcmp(level, "default"))'
    )
    fault = "".join(
        f"GEMM({name}, {kind}) {{ CALL_GEMM({name}); {at_one_level} EACH_OF_C c[i] *= 2; }}\n"
        for name, kind in (("sgemm_", "float"), ("dgemm_", "double"))
    )
    run = check(PRODUCTS, torch=copy.inject(fault).path)
    assert run.code == 1 and run.ids("fail") == run.ids("fail", "custom/*/mm"), run


def test_a_reference_gives_the_drift_and_catches_what_all_dtypes_share(check, healthy, copy):
    fault = "GEMM(sgemm_, float) { CALL_GEMM(sgemm_); EACH_OF_C c[i] *= 1.000004f; }"
    run = check(PRODUCTS, "--reference", healthy, torch=copy.inject(fault).path)
    assert run.code == 0 and "relative drift of your cases from the reference: mm" in run.out, run
    assert 2e-6 < run.check(f"custom/{BEST_LEVEL}/mm")["drift"] < 5e-6
    assert run.check(f"custom/{BEST_LEVEL}/tanh")["drift"] == 0
    copy.inject(
        "GEMM(sgemm_, float) { CALL_GEMM(sgemm_); c[5] += 9; } GEMM(dgemm_, double) { CALL_GEMM(dgemm_); c[5] += 9; }"
    )
    assert check(PRODUCTS, torch=copy.path).code == 0
    assert "custom/default/mm" in check(PRODUCTS, "--reference", healthy, torch=copy.path).ids("fail")


def test_a_recording_of_a_later_version_does_not_blame_an_earlier_one(check):
    run = check(SAMPLE.read_text(), torch=published("conda-2.10.0-generic"))
    assert run.code == 0, run
    run = check("float32: added_later(rand[3]) -- recorded=2.16\nfloat32: exp(rand[3])")
    assert run.code == 0 and "record it again" in run.check("custom/default/added_later")["message"], run


def test_an_extensions_operators_can_have_cases(check, healthy, tmp_path):
    library = tmp_path / "libmine.so"
    flags = ["-std=c++20", "-shared", "-fPIC", "-isystem", healthy / "include", "-L", healthy / "lib"]
    command = ["g++", *flags, "-x", "c++", "-", "-o", library, "-ltorch_cpu", "-lc10"]
    subprocess.run(command, input=OWN_OPERATOR.encode(), check=True, timeout=600)
    text = "floats: v = rand[lanes]; @mine::twice(v) == mul(v, 2)\nfloat32: mine::flawed(rand[9])"
    run = check(text, "--extension", library)
    assert run.check("custom/default/mine.twice")["status"] == "pass"
    assert run.code == 1 and run.ids("fail") == run.ids("fail", "custom/*/mine.flawed"), run
    run = check(text)
    assert run.code == 2 and "--extension" in run.out


@pytest.mark.quick
@pytest.mark.supervisor
@pytest.mark.parametrize(
    "row, cause",
    [
        ("float32: exp(rand[3)", "has no partner"),
        ("flaot32: exp(rand[3])", "flaot32"),
        ("float32: exp(rand[3]) -- fast", "fast"),
        ("float32: exp(rnad[3])", "rnad is no kind of input"),
        ("float32: exp(rand[3](4,1))", "takes a range"),
        ("float32: epx(rand[3])", "there is no operator epx"),
        ("float32: exp(rand[3], 1, 2)", "(Tensor self)"),
        ("float32: dropout(rand[30], 0.5, True)", "it draws random numbers"),
        ("float32: empty([30])", "never written"),
        ("float32: mm(rand[2,3], rand[2,3])", "cannot be multiplied"),
        ("float32: rand[3]", "must end in a call"),
        ("format 2", "Install a newer one"),
    ],
)
def test_a_mistake_gets_its_line_and_cause_and_no_verdict(check, row, cause):
    run = check(f"# mine\nfloat32: sin(rand[3])\n{row}\n")
    assert run.code == 2 and "my.cases:3: " in run.text and cause in run.text, run


@pytest.mark.quick
@pytest.mark.supervisor
@pytest.mark.parametrize(
    "content, cause",
    [
        pytest.param(b"# nothing\n", "holds no case", id="empty"),
        pytest.param(b"\x80\x02\x00\x00PK" * 9, "my.cases", id="binary"),
        pytest.param(b"#" * (9 << 20), "my.cases", id="large"),
        pytest.param(b"float32: exp(rand[n]) for n in 1..4000\n" * 3, "more than 10000 cases", id="many"),
    ],
)
def test_a_file_past_the_limits_is_refused_before_anything_runs(check, content, cause):
    run = check(content)
    assert run.code == 2 and cause in run.report["problem"] and not run.report["checks"], run


@pytest.mark.quick
@pytest.mark.supervisor
def test_a_file_as_editors_save_it_gives_the_same(check):
    clean = findings(check(PRODUCTS))
    assert ("pass", "") in clean.values()
    for content in (
        PRODUCTS.replace("\n", "\r\n").encode("utf-8-sig"),
        PRODUCTS.replace("\n", " # größe\r\n").encode("utf-16"),
        PRODUCTS.replace(" -- ", "\t--\u00a0").rstrip().encode(),
    ):
        assert findings(check(content)) == clean


def test_a_slower_operator_is_named_as_the_cause_of_a_slower_workload(check, healthy, copy, tmp_path):
    copy.inject("GEMM(sgemm_, float) { usleep(200000); CALL_GEMM(sgemm_); }")
    page = tmp_path / "page.html"
    options = ("--baseline", healthy, "--filter", "bench/custom", "--threshold", 200, "--html", page)
    run = check(PRODUCTS, *options, torch=copy.path, suite="bench")
    assert run.code == 1 and "; mm adds " in run.check("bench/custom/workload")["message"], run
    shares = [
        each["adds_to_workload"] for each in run.report["benchmarks"] if each["adds_to_workload"] is not None
    ]
    whole = next(each for each in run.report["benchmarks"] if each["id"] == "custom/workload")
    assert len(shares) == 2 and sum(shares) == pytest.approx(whole["ratio"] - 1, rel=1e-3)
    assert 'class="workload"' in page.read_text()


def test_infinity_is_right_only_where_the_dtype_has_run_out(check, copy):
    assert check("float16: mul(rand[99](3.9,4), 16400) -- no-grad").code == 0
    copy.inject("GEMM(sgemm_, float) { CALL_GEMM(sgemm_); if (*k == 300) c[5] = INFINITY; }")
    assert "custom/default/mm" in check(PRODUCTS, torch=copy.path).ids("fail")


def test_a_written_case_is_not_blamed_for_16_bits_that_pytorch_refuses(check):
    run = check("floats: inverse(matrix[4,4])")
    assert run.code == 0 and "float16" in run.check("custom/default/inverse")["message"], run


def test_a_written_case_that_fails_may_itself_be_wrong(check):
    run = check("float32: v = rand[9]; @neg(v) == v")
    assert run.code == 1 and "look for a mistake in the case" in run.out, run


@pytest.mark.parametrize(
    "call, advice",
    [
        ("sum(rand[3,4], (0,1))", "square brackets"),
        ('gelu(rand[3], approximate="tanh")', "single quotes"),
        ("sum(rand[3], [0], true)", "True or False"),
    ],
)
def test_a_habit_from_another_language_gets_its_remedy(check, call, advice):
    run = check("floats: " + call)
    assert run.code == 2 and advice in run.out, run
