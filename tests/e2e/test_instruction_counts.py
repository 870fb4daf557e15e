"""Counting instructions, and judging a saved baseline by them. Valgrind is real here; the hardware's
counter is a stand-in."""

import json
import os

import jsonschema
import pytest

from harness import CASES, HAS_AVX2, ROOT, verify

GEMM, EXP, OVERHEAD = "gemm/float32/32", "exp/float32", "operator-overhead"
TWICE_THE_FIRST_TERMS = """GEMM(sgemm_, float) {
  static const auto real = REAL(sgemm_);
  int few = *k / 12;
  real(ta, tb, m, n, &few, alpha, a, lda, b, ldb, beta, c, ldc);
  real(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc); }"""


def only(*kernels):
    return [word for kernel in kernels for word in ("--filter", f"bench/{kernel}")]


def rows(run):
    return {row["id"]: row for row in run.report["benchmarks"]}


def edit(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


def move_to_another_cpu(baseline):
    """Its times are then advice, so that no test rests on them."""
    edit(baseline, lambda content: content["host"].update(cpu="Another CPU"))


@pytest.mark.thorough
@pytest.mark.skipif(not HAS_AVX2, reason="there is no level to fall from")
def test_valgrind_sees_more_work_and_a_lower_level_and_nothing_else(
    healthy, copy, tmp_path, no_hardware_counter
):
    saved, kernels = tmp_path / "saved", only(GEMM, EXP, OVERHEAD)
    env = {**no_hardware_counter, "VALGRIND_OPTS": "--no-such-option"}
    first = verify("--torch", healthy, "--save-baseline", saved, *kernels, env=env)
    assert (
        first.report["counting"]["counter"] == "valgrind" and first.report["counting"]["dispatch"] == "avx2"
    ), first
    assert first.report["counting"]["blas_kernels"] and "fewer instructions can be slower" in first.out
    counts = {row["id"]: row["instructions"] for row in json.loads(saved.read_text())["benchmarks"]}
    assert counts[GEMM] == rows(first)[GEMM]["instructions"] > 32**3 / 8
    move_to_another_cpu(saved)

    copy.inject(TWICE_THE_FIRST_TERMS)
    # The baseline's counter is used even where there is a better one.
    run = verify("--torch", copy.path, "--baseline", saved, *kernels, env={**env, "FAKE_COUNT": 1})
    # The added call has a twelfth of the terms, but all the fixed cost of the other.
    assert run.ids("fail") == [f"bench/{GEMM}"] and 1.05 < rows(run)[GEMM]["ratio"] < 2, run
    for kernel in (EXP, OVERHEAD):
        assert rows(run)[kernel]["change"] == "same" and rows(run)[kernel]["ratio"] == pytest.approx(
            1, abs=0.005
        )
    jsonschema.validate(run.report, json.loads((ROOT / "docs/report.schema.json").read_text()))

    copy.inject('AT_LOAD { setenv("ATEN_CPU_CAPABILITY", "default", 1); }')
    run = verify("--torch", copy.path, "--baseline", saved, *only(EXP), env=env)
    assert run.ids("fail") == [f"bench/{EXP}"] and "in the baseline, default here" in run.out, run


@pytest.fixture
def counted(healthy, tmp_path, fake_counter):
    run = verify("--torch", healthy, "--save-baseline", tmp_path / "saved", *only(GEMM), env=fake_counter)
    assert run.report["counting"]["counter"] == "hardware" and rows(run)[GEMM]["instructions"] == 100_000, run
    return tmp_path / "saved"


def test_the_hardware_counter_decides_on_another_runner(healthy, counted, fake_counter):
    move_to_another_cpu(counted)
    for count, change, code in [(100_000, "same", 0), (108_000, "slower", 1), (90_000, "faster", 0)]:
        run = verify(
            "--torch", healthy, "--baseline", counted, *only(GEMM), env={**fake_counter, "FAKE_COUNT": count}
        )
        row = rows(run)[GEMM]
        assert (run.code, row["change"], row["ratio_of"]) == (code, change, "instructions"), run
        assert row["ratio"] == pytest.approx(count / 100_000) and row["baseline_instructions"] == 100_000
        ending = "every kernel judged is slower" if change == "slower" else "rules out"
        assert ending in run.out.splitlines()[-1] and f"Baseline: {counted}, saved 20" in run.out


def test_counts_from_other_instruction_sets_are_not_compared(healthy, counted, fake_counter):
    move_to_another_cpu(counted)
    edit(counted, lambda content: content["counting"].update(isa=["neon"]))
    run = verify(
        "--torch", healthy, "--baseline", counted, *only(GEMM), env={**fake_counter, "FAKE_COUNT": 900_000}
    )
    assert run.code == 2 and "neon in the baseline" in run.check("bench/baseline/counts")["message"], run
    assert rows(run)[GEMM]["ratio_of"] == "time"


def test_a_kernel_that_the_baseline_did_not_count_is_named(healthy, counted, fake_counter):
    move_to_another_cpu(counted)
    other = {"id": EXP, "instructions": 1000}
    edit(counted, lambda content: content.update(benchmarks=[{"id": GEMM, "instructions": None}, other]))
    run = verify("--torch", healthy, "--baseline", counted, *only(GEMM), env=fake_counter)
    assert "counts of 1 kernel were not compared" in run.check("bench/baseline/counts")["message"], run


def test_a_far_longer_time_fails_although_the_count_is_the_same(healthy, counted, fake_counter):
    edit(counted, lambda content: content["seconds"].update({GEMM: [1e-12] * 9}))
    run = verify("--torch", healthy, "--baseline", counted, *only(GEMM), env=fake_counter)
    assert run.code == 1 and rows(run)[GEMM]["ratio_of"] == "time", run


@pytest.mark.parametrize("counter", [{}, {"FAKE_COUNT": 0}, {"FAKE_COUNT": 5, "FAKE_SHARING": 1}])
def test_without_a_working_counter_only_times_are_saved(healthy, tmp_path, no_hardware_counter, counter):
    (tmp_path / "valgrind").write_text("#!/bin/sh\necho no such platform\nexit 1\n")
    (tmp_path / "valgrind").chmod(0o755)
    env = {**no_hardware_counter, **counter, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    run = verify("--torch", healthy, "--save-baseline", tmp_path / "saved", *only(GEMM), env=env)
    warning = run.check("bench/instructions")
    assert run.code == 0 and warning["status"] == "warn" and "no such platform" in warning["message"], run
    assert json.loads((tmp_path / "saved").read_text())["benchmarks"] == [{"id": GEMM, "instructions": None}]


def test_a_build_that_valgrind_cannot_run_is_not_blamed(copy, tmp_path, no_hardware_counter):
    copy.inject('AT_LOAD { if (strstr(getenv("LD_PRELOAD"), "vgpreload")) __builtin_trap(); }')
    run = verify(
        "--torch", copy.path, "--history", tmp_path / "history", *only(GEMM), env=no_hardware_counter
    )
    assert run.code == 0 and "Valgrind cannot run" in run.check("bench/instructions")["message"], run


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda content: content["benchmarks"][0].update(instructions=-5), "instructions is -5"),
        (lambda content: content["benchmarks"][0].update(instructions=0), "not above zero"),
        (lambda content: content.update(counting=None), "counting is missing"),
        (lambda content: content["benchmarks"].append(content["benchmarks"][0]), "id repeats"),
    ],
)
def test_a_baseline_with_impossible_counts_is_refused(tmp_path, change, words):
    (tmp_path / "saved").write_text((CASES / "formats/baseline-1-counted.json").read_text())
    edit(tmp_path / "saved", change)
    run = verify("--baseline", tmp_path / "saved")
    assert run.code == 2 and words in run.err, run
