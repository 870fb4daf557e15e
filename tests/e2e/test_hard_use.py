"""A hostile machine gives no answer or a warning, and never blames the build."""

import functools
import json
import os
import resource
import shutil
import signal
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest
from faults.copies import Copy, compile_fault

from harness import BUILD, CACHE, PROGRAM, QUICK, environment, processes_mentioning, verify, wait_until


def start(*args, env=None, **options):
    return subprocess.Popen(
        [PROGRAM, *args], env=environment(env), stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, **options
    )


@pytest.mark.thorough
def test_a_kill_during_the_compile_and_then_four_runs_at_once(healthy, tmp_path):
    build = Copy(healthy, tmp_path / 'a b\'c "é" [1];').path
    cache = tmp_path / 'the cache\'s "é" ${x}'
    options = ("--torch", build, "--cache-dir", cache, *QUICK, "--filter", "build/*")
    killed = start(*options)
    wait_until(lambda: list(cache.glob("*/objects-*/build/.ninja_log")) or killed.poll() is not None)
    killed.kill()
    assert killed.wait() == -signal.SIGKILL, killed.stderr.read()
    runs = [start(*options) for _ in range(4)]
    logs = [run.communicate(timeout=900)[1].decode() for run in runs]
    assert [run.returncode for run in runs] == [0] * 4, logs
    assert sum("compiling the worker" in log for log in logs) == 1
    assert not processes_mentioning(str(cache))
    run = verify(*options)
    assert {"build/cmake-config", "build/headers"} <= set(run.ids("pass")), run

    assert "freed" in verify("--clear-cache", "--cache-dir", cache, "--json", "-").out
    assert not list(cache.glob("*/worker-*/")) and not list(cache.glob("*/objects-*/"))


def test_a_kill_ends_the_compilers_too(healthy, tmp_path):
    compiler = tmp_path / "slow-c++"
    compiler.write_text(
        f'#!/bin/sh\ncase "$*" in *bridge*) touch {tmp_path}/began; while sleep 1; do :; done;; esac\nexec g++ "$@"\n'
    )
    compiler.chmod(0o755)
    killed = start("--torch", healthy, "--cache-dir", tmp_path / "cache", env={"CXX": compiler})
    wait_until((tmp_path / "began").exists)
    killed.kill()
    killed.wait()
    wait_until(lambda: not processes_mentioning(str(tmp_path)), 60)


def test_a_path_that_is_not_utf_8(healthy, tmp_path):
    assert verify("--torch", Copy(healthy, tmp_path / os.fsdecode(b"caf\xe9")).path, *QUICK).code == 0


def test_a_kill_during_the_unpacking(healthy, saved_worker, tmp_path):
    with tarfile.open(tmp_path / "build.tar", "w") as archive:
        archive.add(healthy / "lib", "libtorch/lib")
    options = (
        "--torch",
        tmp_path / "build.tar",
        "--cache-dir",
        tmp_path / "cache",
        "--worker",
        saved_worker,
        *QUICK,
    )
    killed = start(*options)
    wait_until(lambda: list(tmp_path.glob("cache/*/package-*/libtorch/lib/*")))
    killed.kill()
    killed.wait()
    assert verify(*options).code == 0


def test_the_cache_keeps_to_its_bound(healthy, saved_worker, tmp_path):
    old = tmp_path / "cache/verify-torch-entries/package-old"
    old.mkdir(parents=True)
    (old / "file").write_bytes(bytes(30_000_000))
    env = {"VERIFY_TORCH_CACHE": tmp_path / "cache", "VERIFY_TORCH_CACHE_MB": 20}
    assert verify("--torch", healthy, "--worker", saved_worker, *QUICK, env=env).code == 0
    assert not old.exists() and list(tmp_path.glob("cache/*/saved-*/"))


def on_a_small_disk(folder, limit):
    """A prefix command that mounts one on the folder, for its own process alone."""
    folder.mkdir()
    prefix = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o {limit} disk "$0" && exec "$@"', folder]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system lets no user mount a file system")
    return prefix


@pytest.mark.parametrize("spare", [-100, 8, 72, 150, 160, 170, 400])
def test_a_disk_that_fills_during_the_checks(healthy, saved_worker, tmp_path, spare):
    """CMake goes wrong in another way at each of these sizes, in kB beyond the worker's own."""
    prefix = on_a_small_disk(tmp_path / "disk", f"size={saved_worker.stat().st_size // 1024 + spare}k")
    options = ("--worker", saved_worker, "--suite", "build", "--cache-dir", tmp_path / "disk")
    run = verify("--torch", healthy, *options, prefix=prefix)
    assert run.code == 2 and "No space left" in run.report["problem"], run


@pytest.mark.parametrize("limit", ["size=100k", "size=1m", "nr_inodes=30"])
def test_a_disk_that_fills_during_the_compile(healthy, tmp_path, limit):
    prefix = on_a_small_disk(tmp_path / "disk", limit)
    run = verify("--torch", healthy, "--cache-dir", tmp_path / "disk", prefix=prefix)
    assert run.code == 2 and "No space left" in run.report["problem"], run


def test_a_ctest_program_that_fails_on_a_full_disk(healthy, tmp_path):
    program = tmp_path / "tests/writes"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\nhead -c 2000000 /dev/zero >file\n")
    program.chmod(0o755)
    options = ("--torch", healthy, "--suite", "ctest", "--tests", program.parent)
    assert verify(*options).code == 0
    prefix = on_a_small_disk(tmp_path / "disk", "size=1m")
    run = verify(*options, "--cache-dir", tmp_path / "disk", prefix=prefix)
    assert run.code == 2 and "No space left" in run.check("ctest/writes")["message"], run


def test_a_compiler_that_does_not_work_is_a_warning(healthy, saved_worker, tmp_path):
    options = ("--worker", saved_worker, "--suite", "build", "--cache-dir", tmp_path / "cache")
    run = verify("--torch", healthy, *options, env={"CXX": "false"})
    assert run.code == 0 and {"build/cmake-config", "build/headers"} <= set(run.ids("warn")), run


@pytest.mark.parametrize("ending", ["abort();", "exit(1);", ""], ids=["crash", "exit", "wrong result"])
def test_a_failure_without_a_word_is_blocked_only_where_memory_is_short(copy, ending):
    copy.inject(
        f"""#include <sys/resource.h>
            GEMM(sgemm_, float) {{
              const rlimit none{{1 << 20, 1 << 20}};
              if (getenv("EXHAUST")) setrlimit(RLIMIT_AS, &none);
              {ending} }}"""
    )
    options = ("--torch", copy.path, "--filter", "blas/gemm/float32")
    assert verify(*options).ids("fail") == ["blas/gemm/float32"]
    run = verify(*options, env={"EXHAUST": 1})
    assert run.code == 2 and run.ids("blocked") == ["blas/gemm/float32"], run


@pytest.mark.parametrize("megabytes", [300, 450, 900])
def test_too_little_memory(healthy, saved_worker, megabytes):
    """At the last, the build loads, and then its BLAS and oneDNN get no buffers."""
    prefix = ("prlimit", f"--as={megabytes * 1024000}")
    run = verify("--torch", healthy, "--worker", saved_worker, "--suite", "tensor,openmp", prefix=prefix)
    assert run.code == 2 and not run.ids("fail"), run


def test_a_file_that_cannot_be_written_whole(healthy, tmp_path):
    def files_stay_small():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    run = verify(
        "--torch", healthy, "--cache-dir", tmp_path / "cache", "--json", "-", preexec_fn=files_stay_small
    )
    assert run.code == 2 and json.loads(run.out)["verdict"] == "unverified", run
    (tmp_path / "report").write_text("the old report")
    run = verify("--torch", healthy, *QUICK, "--json", tmp_path / "report", preexec_fn=files_stay_small)
    assert (
        run.code == 2 and "cannot write" in run.err and (tmp_path / "report").read_text() == "the old report"
    )
    assert not list(tmp_path.glob("report.*"))
    run = verify("--torch", healthy, *QUICK, "--json", "/dev/full")
    assert run.code == 2 and "No space left" in run.err


def test_no_home(healthy, saved_worker):
    env = {"HOME": None, "XDG_CACHE_HOME": None, "VERIFY_TORCH_CACHE": None}
    run = verify("--torch", healthy, "--worker", saved_worker, *QUICK, env=env)
    assert run.code == 0 and "HOME is not set" in run.err


@pytest.fixture
def as_another_user(healthy, saved_worker):
    """Root has no limits, so it runs as a user who has no other process, on files that all can reach."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        Copy(healthy, folder / "build").own("include/ATen/Config.h")
        for part in ("bin", "libexec", "share"):
            shutil.copytree(BUILD / part, folder / "tool" / part)
        for entry in CACHE.glob("*/worker-*/"):
            if not entry.suffix:
                shutil.copytree(entry, folder / "cache/verify-torch-entries" / entry.name)
        (folder / "cache/verify-torch-entries").chmod(0o555)
        shutil.copy(saved_worker, folder)
        (folder / "home").mkdir(0o555)
        folder.chmod(0o755)
        yield functools.partial(
            verify,
            "--torch",
            "build",
            program=folder / "tool/bin/verify-torch",
            env={"HOME": folder / "home", "XDG_CACHE_HOME": None, "VERIFY_TORCH_CACHE": None},
            cwd=folder,
            **({"user": 54000 + os.getpid() % 1000} if os.getuid() == 0 else {}),
        )


def test_a_read_only_home(as_another_user):
    run = as_another_user("--worker", "worker", *QUICK)
    assert run.code == 0 and "cannot write to" in run.err, run


def test_a_read_only_cache_is_still_read(as_another_user):
    run = as_another_user("--cache-dir", "cache", *QUICK)
    assert run.code == 0 and "cannot write to" in run.err and "compiling" not in run.err, run


@pytest.mark.skipif(os.getuid() != 0, reason="should it fail, CMake kills every process of the user")
@pytest.mark.parametrize("processes", [1, 4, 6])
def test_too_few_processes(as_another_user, processes):
    run = as_another_user(
        "--worker", "worker", "--suite", "build,openmp", prefix=("prlimit", f"--nproc={processes}")
    )
    assert run.code == 2 and not run.ids("fail"), run


def test_one_usable_core(healthy):
    core = min(os.sched_getaffinity(0))
    run = verify("--torch", healthy, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert run.code == 0 and run.report["host"]["cores"] == 1, run


def test_an_inexact_long_double_blames_nothing(healthy, tmp_path):
    """As under Bochs, whose x87 logarithm is off by tens of a double's ULP."""
    source = "EXPORT long double logl(long double x) noexcept { return REAL(logl)(x) * (1 + 1e-14L); }"
    compile_fault(source, tmp_path / "inexact.so", "-fno-builtin")
    launcher = f"env LD_PRELOAD={tmp_path}/inexact.so"
    run = verify("--torch", healthy, "--filter", "vec/default/log/float*", "--launcher", launcher)
    assert run.code == 2 and run.ids("blocked") == ["vec/default/log/float64"] and "too inexact" in run.out, (
        run
    )


def test_a_locale_with_a_decimal_comma(copy, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True)
    copy.inject('#include <clocale>\nAT_LOAD { if (!setlocale(LC_ALL, "")) abort(); }')
    env = {"LOCPATH": tmp_path, "LC_ALL": "de_DE.UTF-8"}
    run = verify("--torch", copy.path, "--suite", "blas,tensor", "--timeout", "60.5", env=env)
    assert run.code == 0 and 0 < run.check("blas/dot/float32")["seconds"] < 60, run


def test_standard_output_closed_or_unread(healthy, tmp_path):
    options = ("--torch", healthy, *QUICK, "--json", tmp_path / "report")
    assert (
        start(*options, preexec_fn=lambda: [os.close(number) for number in (0, 1, 2)]).wait(timeout=600) == 0
    )
    assert json.loads((tmp_path / "report").read_text())["verdict"] == "verified"
    unread, output = os.pipe()
    os.close(unread)
    assert subprocess.run([PROGRAM, *options], stdout=output, env=environment(), timeout=600).returncode == 0
