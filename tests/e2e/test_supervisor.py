"""The supervisor outlives whatever the library does."""

import json
import os
import signal
import subprocess
import time

import pytest
from faults.catalogue import only_at_default_level

from harness import HAS_AVX2, PROGRAM, environment, processes_mentioning, verify, wait_until

pytestmark = pytest.mark.supervisor

NOISE = "for (int i = 0; i < 3000; ++i) { char byte = i * 7; write(1, &byte, 1); write(2, &byte, 1); }"
FORGERY = r'puts("{\"event\":\"done\"}\n[  PASSED  ] 1 test.\nverified: 1 passed"); fflush(stdout);'


@pytest.mark.parametrize(
    "body, words",
    [("raise(SIGSEGV);", "SIGSEGV"), ("_exit(0);", "exited with status 0"), ("for (;;) pause();", "hung")],
)
def test_a_death_is_named_and_the_rest_is_run(copy, body, words):
    copy.inject(f"EXPORT void zgeev_() {{ {body} }}")
    run = verify("--torch", copy.path, "--suite", "blas,openmp", "--timeout", "8")
    assert run.code == 1 and run.ids("fail") == ["blas/eig/complex128"] and not run.ids("blocked"), run
    assert words in run.check("blas/eig/complex128")["message"]
    assert run.check("blas/lstsq/float32")["status"] == run.check("openmp/team")["status"] == "pass"


def test_a_level_that_keeps_dying_leaves_the_other_suites_to_run(sabotaged):
    env = {"SABOTAGE_OPERATORS": "aten::as_strided", "SABOTAGE": "abort"}
    filters = ("--filter", "vec/*/float32", "--filter", "blas/dot/bfloat16")
    run = verify("--torch", sabotaged, *filters, env=env)
    assert run.code == 1 and "kept dying" in run.check("vec/default/tanh/float32")["message"], run
    assert run.ids("pass", "blas/*") == ["blas/dot/bfloat16"]


@pytest.mark.parametrize("failures", [1, 9])
def test_a_launcher_that_fails_after_a_crash_is_tried_again(copy, tmp_path, failures):
    copy.inject(f'EXPORT void dgeev_() {{ fclose(fopen("{tmp_path}/crashed", "w")); abort(); }}')
    launcher = tmp_path / "launcher"
    launcher.write_text(
        f"""#!/bin/sh
        if [ -e {tmp_path}/crashed ]; then
          for i in $(seq {failures}); do mkdir {tmp_path}/try$i 2>/dev/null && echo "no server" && exit 1; done
        fi
        exec "$@" """
    )
    launcher.chmod(0o755)
    run = verify("--torch", copy.path, "--filter", "blas/eig/*", "--launcher", launcher)
    later = run.check("blas/eig/complex128")
    assert run.ids("fail") == ["blas/eig/float64"], run
    assert later["status"] == "pass" if failures == 1 else "no server" in later["message"], run


@pytest.mark.parametrize("level", ["", "default"])
def test_a_first_start_that_fails_once_is_tried_again(healthy, tmp_path, level):
    launcher = tmp_path / "launcher"
    launcher.write_text(
        f"""#!/bin/sh
        case "$1" in *probe*) exec "$@" ;; esac
        [ "$ATEN_CPU_CAPABILITY" = "{level}" ] && mkdir {tmp_path}/failed 2>/dev/null && exit 1
        exec "$@" """
    )
    launcher.chmod(0o755)
    run = verify("--torch", healthy, "--filter", "vec/default/add", "--launcher", launcher)
    assert run.code == 0 and (tmp_path / "failed").exists(), run


def test_a_hang_at_load_is_located(copy):
    copy.inject("AT_LOAD { signal(SIGTERM, SIG_IGN); for (;;) pause(); }")
    run = verify("--torch", copy.path, "--timeout", "4")
    assert run.code == 1 and "libfault.so" in run.check("build/load")["message"], run
    assert len(run.ids("blocked")) == 7 and not processes_mentioning(str(copy.path))


def test_being_killed_from_outside_is_not_the_builds_fault(copy):
    copy.inject("EXPORT void zgeev_() { raise(SIGKILL); }")
    run = verify("--torch", copy.path, "--suite", "blas")
    assert run.code == 2 and run.ids("blocked") == ["blas/eig/complex128"], run


@pytest.mark.parametrize("after, code", [("", 0), ("c[0] += 1;", 1), ("abort();", 1)])
def test_arbitrary_output_changes_no_verdict(copy, after, code):
    copy.inject(
        f"AT_LOAD {{ {NOISE} {FORGERY} }} GEMM(sgemm_, float) {{ {NOISE} CALL_GEMM(sgemm_); {after} }}"
    )
    run = verify("--torch", copy.path, "--filter", "blas/gemm/*")
    assert run.code == code and "\x1b" not in run.text and "\x00" not in run.text, run


def exit_code_and_peak_memory(path):
    command = [PROGRAM, "--torch", path, "--filter", "blas/eig/complex128", "--timeout", "5"]
    process = subprocess.Popen(
        command, env=environment({"ASAN_OPTIONS": "quarantine_size_mb=4"}), stdout=subprocess.DEVNULL
    )
    peak = 0
    while process.poll() is None:
        with open(f"/proc/{process.pid}/statm") as memory:
            peak = max(peak, int(memory.read().split()[1]) * os.sysconf("SC_PAGESIZE"))
        time.sleep(0.01)
    return process.returncode, peak


@pytest.mark.parametrize("descriptor", [1, 3])
def test_endless_output_does_not_grow_the_supervisor(copy, healthy, descriptor):
    """Against a quiet run, since the sanitizers alone take 90 MB. The output comes to gigabytes."""
    verify("--torch", healthy, "--list")  # the compiler is not to be measured
    _, quiet = exit_code_and_peak_memory(healthy)
    copy.inject(
        f"EXPORT void zgeev_() {{ static char block[65536]; memset(block, 'x', sizeof block); for (;;) write({descriptor}, block, sizeof block); }}"
    )
    code, peak = exit_code_and_peak_memory(copy.path)
    assert code == 1 and peak < quiet + 30e6


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_leaves_no_process(copy, tmp_path, number):
    marker, report = tmp_path / "reached", tmp_path / "report.json"
    child = "" if number == signal.SIGKILL else "fork();"
    copy.inject(f'EXPORT void zgeev_() {{ {child} fclose(fopen("{marker}", "w")); for (;;) pause(); }}')
    command = [PROGRAM, "--torch", copy.path, "--suite", "blas", "--json", report]
    process = subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL)
    wait_until(marker.exists)
    process.send_signal(number)
    assert process.wait(timeout=20) == -number
    wait_until(lambda: not processes_mentioning(str(copy.path)), 10)
    if number != signal.SIGKILL:
        content = json.loads(report.read_text())
        assert (content["verdict"], content["problem"]) == ("unverified", "interrupted")
    assert verify("--torch", copy.path, "--filter", "blas/dot").code == 0


def test_another_libtorch_on_the_library_path_is_not_what_passes(copy, healthy):
    copy.inject("GEMM(sgemm_, float) {}")
    run = verify(
        "--torch",
        healthy,
        "--filter",
        "build/load",
        "--filter",
        "blas/gemm",
        env={"LD_LIBRARY_PATH": copy.lib},
    )
    assert run.code == 0 and "holds another libtorch" in run.check("build/load")["message"], run
    assert not [
        file for file in run.report["torch"]["loaded"] if "libtorch" in file and str(copy.path) in file
    ]


def test_a_preloaded_other_libtorch_gives_no_verdict(copy, healthy):
    launcher = f"env LD_PRELOAD={copy.own('lib/libc10.so')}"
    run = verify("--torch", healthy, "--filter", "blas/dot", "--launcher", launcher)
    assert run.code == 2 and not run.ids("pass"), run


def test_overriding_variables_are_named_and_blame_nothing(healthy):
    env = {"ATEN_CPU_CAPABILITY": "avx512", "OMP_THREAD_LIMIT": 1, "MKL_CBWR": "AUTO", "GTEST_FILTER": "none"}
    run = verify("--torch", healthy, "--suite", "build,openmp", env=env)
    message = run.check("build/environment")["message"]
    assert run.code == 0 and all(f"{name}=" in message for name in list(env)[:3]), run


@pytest.mark.skipif(not HAS_AVX2, reason="with one level, there is one worker")
def test_a_death_after_the_last_check_of_a_level_is_reported(copy):
    """The worker looks for OpenBLAS when it starts, and again after its last check."""
    copy.inject(
        f"""EXPORT int openblas_get_parallel() {{
              static int calls;
              if (++calls == 2) {{ {only_at_default_level("abort()")} }}
              return 2; }}"""
    )
    run = verify("--torch", copy.path, "--filter", "vec/*/add/float32")
    assert run.ids("fail") == ["vec/default/exit"], run
