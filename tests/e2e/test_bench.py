"""The benchmark suite's files and plumbing. No test rests on a measured time: where a verdict is
needed, the baseline's times are edited by a factor of a million, or a kernel sleeps for thousands of times
its length."""

import json
import shlex
import subprocess

import jsonschema
import pytest

from harness import CASES, HAS_AVX2, PROGRAM, ROOT, environment, published, verify

KERNEL = "gemm/float32/32"
ONE = ("--filter", f"bench/{KERNEL}")


def baseline_for(healthy, folder, factor, **changes):
    content = json.loads((CASES / "formats/baseline-1.json").read_text())
    host = verify("--torch", healthy, "--list", "--filter", "blas/dot").report["host"]
    content.update({"host": {"cpu": host["cpu"], "arch": host["arch"]}, "threads": host["cores"], **changes})
    content["seconds"] = {
        name: times for name, times in content["seconds"].items() if name.startswith("calibration/")
    }
    content["seconds"].update({KERNEL: [4e-6 * factor] * 9, "gemm/float32/32/gone": [1, 1]})
    content["build"]["BLAS"] = "MKL"
    (folder / "baseline.json").write_bytes(
        json.dumps(content, indent=1).replace("\n", "\r\n").encode("utf-16")
    )
    return folder / "baseline.json"


def test_a_regression_names_what_differs_and_lists_changed_kernels(healthy, tmp_path, fake_counter):
    baseline = baseline_for(healthy, tmp_path, 1e-6)
    run = verify(
        "--torch",
        healthy,
        "--baseline",
        baseline,
        *ONE,
        "--filter",
        "bench/operator-overhead",
        env=fake_counter,
    )
    assert run.code == 1 and run.ids("fail") == [f"bench/{KERNEL}"], run
    assert "BLAS: MKL in the baseline, OpenBLAS here" in run.out and "|########" in run.out
    assert "removed" in run.check("bench/gemm/float32/32/gone")["message"]
    assert "new" in run.check("bench/operator-overhead")["message"]
    assert "has no instruction counts" in run.check("bench/baseline/counts")["message"]
    jsonschema.validate(run.report, json.loads((ROOT / "docs/report.schema.json").read_text()))


@pytest.mark.parametrize(
    "changes, words",
    [({"threads": 999}, "999 threads"), ({"host": {"cpu": "Other", "arch": "x86_64"}}, "another CPU")],
)
def test_a_baseline_from_elsewhere_only_advises(healthy, tmp_path, fake_counter, changes, words):
    run = verify(
        "--torch",
        healthy,
        "--baseline",
        baseline_for(healthy, tmp_path, 1e-6, **changes),
        *ONE,
        env=fake_counter,
    )
    assert run.code == 2 and words in run.check("bench/baseline")["message"], run
    assert run.out.startswith("nothing was decided") and "--baseline LIBTORCH" in run.out.splitlines()[0]
    assert run.out.splitlines()[-1].startswith("unverified: bench/sensitivity")
    assert (
        run.check("bench/sensitivity")["status"] == "blocked" and run.report["baseline"]["rules_out"] is None
    )
    for name in run.ids("warn"):
        again = verify(*shlex.split(run.check(name)["rerun"])[1:], "--list")
        assert f"bench/{KERNEL}" in again.ids("planned"), again


@pytest.mark.skipif(not HAS_AVX2, reason="with one level, no other is timed")
def test_a_crash_while_the_default_level_is_timed(copy, fake_counter):
    copy.inject(
        'EXPORT float expf(float x) noexcept { if (getenv("ATEN_CPU_CAPABILITY")) abort(); return exp(x * 1.0); }',
        "-fno-builtin",
    )
    run = verify(
        "--torch", copy.path, "--suite", "bench", "--filter", "bench/softmax/float32", env=fake_counter
    )
    assert run.code == 1 and "SIGABRT" in run.check("bench/softmax/float32")["message"], run


def test_a_ratio_is_the_candidate_over_the_baseline(healthy, copy, tmp_path):
    copy.inject("GEMM(sgemm_, float) { usleep(20000); CALL_GEMM(sgemm_); }")
    options = (*ONE, "--filter", "bench/sum/float32", "--threshold", 900)
    run = verify("--torch", copy.path, "--baseline", healthy, *options, "--junit", tmp_path / "junit")
    worst = run.report["benchmarks"][0]
    assert run.ids("fail") == [f"bench/{KERNEL}"] and worst["id"] == KERNEL, run
    assert worst["ratio"] > 10 and worst["seconds"] >= 0.02 > 10 * worst["baseline_seconds"]
    for text in (run.out, (tmp_path / "junit").read_text()):
        assert f"Baseline: libtorch 2.13.0 in {healthy}" in text
    run = verify("--torch", healthy, "--baseline", copy.path, *options)
    best = run.report["benchmarks"][-1]
    assert run.code == 0 and (best["id"], best["change"]) == (KERNEL, "faster") and best["ratio"] < 0.1, run


@pytest.mark.thorough
def test_every_kernel_runs_in_a_pair_and_is_exported(healthy, copy, tmp_path):
    copy.inject("EXPORT void dgesdd_() { abort(); }")
    run = verify(
        "--torch",
        copy.path,
        "--baseline",
        healthy,
        "--threshold",
        "99999",
        "--benchmark-json",
        tmp_path / "out",
    )
    assert run.ids("fail") == ["bench/svd/float64"] and "SIGABRT" in run.out, run
    assert len(run.report["benchmarks"]) >= 21 and all(row["interval"] for row in run.report["benchmarks"])
    exported = json.loads((tmp_path / "out").read_text())["benchmarks"]
    assert [row["name"] for row in exported] == [row["id"] for row in run.report["benchmarks"]]


def test_a_saved_baseline_reads_back(healthy, tmp_path, fake_counter):
    assert verify("--torch", healthy, "--save-baseline", tmp_path / "saved", *ONE, env=fake_counter).code == 0
    assert len(json.loads((tmp_path / "saved").read_text())["seconds"][KERNEL]) == 15
    assert verify("--torch", healthy, "--baseline", tmp_path / "saved", "--list").code == 0


def test_a_save_says_which_kernels_the_old_file_loses(healthy, tmp_path, fake_counter):
    run = verify(
        "--torch", healthy, "--save-baseline", baseline_for(healthy, tmp_path, 1), *ONE, env=fake_counter
    )
    assert run.code == 0 and f"left out: {KERNEL}/gone" in run.err, run


def test_a_broken_baseline_is_not_the_candidates_fault(healthy, copy):
    copy.inject("AT_LOAD { abort(); }")
    run = verify("--torch", healthy, "--baseline", copy.path, *ONE)
    assert run.code == 2 and "the baseline" in run.text


@pytest.mark.parametrize("option", ["--baseline", "--save-baseline", "--history"])
@pytest.mark.parametrize("content, words", [("my notes\nmore\n", "file:1"), ('{"schema": 7}\n', "newer")])
def test_an_unfit_file_is_refused_and_left_alone(healthy, tmp_path, option, content, words):
    (tmp_path / "file").write_text(content)
    run = verify("--torch", healthy, option, tmp_path / "file")
    assert run.code == 2 and words in run.err and (tmp_path / "file").read_text() == content


def test_history_survives_a_torn_line_and_two_writers(healthy, tmp_path, fake_counter):
    history = tmp_path / "history.jsonl"
    whole = (CASES / "formats/history-1.jsonl").read_text()
    history.write_text(whole + whole[:200])
    run = verify("report", history, "--html", tmp_path / "page")
    assert run.code == 0 and "cut short" in run.err and "<polyline" in (tmp_path / "page").read_text()
    command = [PROGRAM, "--torch", healthy, "--history", history, *ONE, "-q"]
    writers = [subprocess.Popen(command, env=environment(fake_counter)) for _ in range(2)]
    assert [writer.wait(timeout=600) for writer in writers] == [0, 0]
    assert history.read_text().startswith(whole)
    assert len([json.loads(line) for line in history.read_text().splitlines()]) == whole.count("\n") + 2


def test_a_last_line_that_is_whole_but_wrong_is_not_thrown_away(healthy, tmp_path):
    edited = (CASES / "formats/history-1.jsonl").read_text().removesuffix("}\n") + ",}\n"
    (tmp_path / "history").write_text(edited)
    run = verify("--torch", healthy, "--history", tmp_path / "history", *ONE)
    assert run.code == 2 and "history:2" in run.err and (tmp_path / "history").read_text() == edited


@pytest.mark.thorough
def test_mkl_names_its_threading_and_kernels(tmp_path, fake_counter):
    mkl = published("conda-2.14.1-mkl")
    assert verify("--torch", mkl, "--save-baseline", tmp_path / "saved", *ONE, env=fake_counter).code == 0
    build = json.loads((tmp_path / "saved").read_text())["build"]
    assert build["BLAS threading"] == "openmp" and build["BLAS kernels"].startswith("Intel(R) ")


def test_speed_is_never_judged_under_emulation(healthy):
    run = verify("--torch", healthy, "--suite", "bench", "--cpu", "Haswell")
    assert run.code == 2 and "never judged" in run.out
