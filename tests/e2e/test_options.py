"""Every option is obeyed, or the run says that it was not."""

import shutil

import pytest
from binaries import elf

from harness import CASES, QUICK, verify

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("option", ["--html", "--json", "--markdown", "--junit"])
def test_a_glob_after_an_output_option_overwrites_no_report(tmp_path, option):
    files = [shutil.copy(CASES / "formats/report-1.json", tmp_path / f"{name}.json") for name in "ab"]
    files[0].write_text(kept := files[0].read_text().replace("AMD EPYC", "The first"))
    run = verify("report", option, *files)
    assert run.code == 2 and "would overwrite" in run.err and files[0].read_text() == kept, run
    assert verify("report", files[1], "--json", files[0]).code == 0


@pytest.mark.parametrize(
    "option, sample",
    [
        ("--json", "baseline-1.json"),
        ("--json", "history-1.jsonl"),
        ("--save-baseline", "report-1.json"),
        pytest.param("--save-worker", None, marks=pytest.mark.not_quick),
    ],
)
def test_an_output_replaces_no_stored_file_of_another_kind(healthy, tmp_path, option, sample):
    file = tmp_path / (sample or "libtorch_cpu.so")
    file.write_bytes(kept := (CASES / "formats" / sample).read_bytes() if sample else elf())
    run = verify("--torch", healthy, *QUICK, option, file)
    assert run.code == 2 and "would overwrite" in run.err and file.read_bytes() == kept, run


def test_outputs_replace_their_own_kind_and_may_be_repeated(healthy, tmp_path):
    outputs = (
        "--json",
        tmp_path / "a.json",
        "--json",
        tmp_path / "b.json",
        "--save-worker",
        tmp_path / "worker",
    )
    assert [verify("--torch", healthy, *QUICK, *outputs).code for _ in range(2)] == [0, 0]
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()


@pytest.mark.not_quick
def test_tests_and_checks_add_their_suites(healthy):
    run = verify("--torch", healthy, "--tests", CASES / "ctest/benchname")
    assert run.ids("pass", "ctest/*") == ["ctest/ok"] and run.ids("pass", "blas/*"), run
    run = verify("--torch", healthy, "--suite", "blas", "--checks", CASES / "checks/suite_setup.cpp")
    assert run.ids("fail") == ["custom/Model.Runs"] and not run.ids("pass", "tensor/*"), run


@pytest.mark.parametrize("option", ["--torch", "--python", "--cpu", "--tests", "--baseline"])
def test_a_second_thing_to_check_is_refused(option):
    run = verify(option, "first", option, "second")
    assert run.code == 2 and f"{option} is given as both first and second" in run.err, run


def test_the_same_build_may_be_named_twice(healthy):
    assert verify("--torch", healthy, "--torch", f"{healthy}/", *QUICK, "--strict").code == 0


@pytest.mark.parametrize(
    "options, words",
    [
        ((*QUICK, "--threshold", "3"), "--threshold has no effect without --baseline"),
        ((*QUICK, "--seed", "1", "--seed", "2"), "--seed is given as both 1 and 2"),
        (
            ("--suite", "audit", "--filter", "audit/integrity", "--cpu", "Nehalem"),
            "--cpu has no effect on an audit",
        ),
    ],
)
def test_an_option_without_effect_is_named(healthy, options, words):
    run = verify("--torch", healthy, *options, "--strict")
    assert run.code == 0 and words in run.check("build/options")["message"] and words in run.out, run


def test_an_option_without_effect_on_saved_reports():
    run = verify("report", CASES / "formats/report-1.json", "--strict")
    assert run.code == 0 and "--strict has no effect" in run.err, run


def test_one_filter_of_several_that_matches_nothing(healthy):
    filters = ("blas/dott", "bench/gemm", "vec/avx512/add/float32", "mps/matmul")
    options = ("--torch", healthy, *QUICK, *(f"--filter={text}" for text in filters))
    run = verify(*options)
    unanswered = set(filters) - set(run.ids("pass"))
    assert run.code == 2 and set(run.ids("blocked")) == {f"build/filter/{text}" for text in unanswered}, run
    assert "--suite bench" in run.check("build/filter/bench/gemm")["fix"]
    assert "not built with MPS" in run.check("build/filter/mps/matmul")["message"]


def test_a_suite_that_was_named_and_did_not_run(healthy):
    run = verify("--torch", healthy, "--suite", "openmp,cuda")
    assert run.code == 2 and "not built with CUDA" in run.report["problem"], run


def test_an_output_replaces_no_source_file(healthy, tmp_path):
    (tmp_path / "checks.cpp").write_text("kept")
    run = verify("--torch", healthy, "--save-worker", tmp_path / "checks.cpp")
    assert run.code == 2 and (tmp_path / "checks.cpp").read_text() == "kept", run
