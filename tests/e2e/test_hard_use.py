"""A hostile machine gives no answer or a warning, and never blames the build."""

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
from faults.copies import Copy

from harness import BUILD, PROGRAM, environment, processes_mentioning, verify, wait_until

QUICK = ("--filter", "blas/dot/float32")


@pytest.fixture
def worker(healthy, tmp_path):
    assert verify("--torch", healthy, "--save-worker", tmp_path / "worker", *QUICK).code == 0
    return tmp_path / "worker"


def start(*args, **options):
    return subprocess.Popen(
        [PROGRAM, *args], env=environment(), stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, **options
    )


def test_a_kill_during_the_compile_and_then_four_runs_at_once(healthy, tmp_path):
    build = Copy(healthy, tmp_path / 'a b\'c "é"').path
    cache = tmp_path / "the cache's é"
    options = ("--torch", build, "--cache-dir", cache, *QUICK)
    killed = start(*options)
    wait_until(lambda: list(cache.glob("*/objects-*/build/.ninja_log")) or killed.poll() is not None)
    killed.kill()
    assert killed.wait() == -signal.SIGKILL, killed.stderr.read()
    runs = [start(*options) for _ in range(4)]
    logs = [run.communicate(timeout=900)[1].decode() for run in runs]
    assert [run.returncode for run in runs] == [0] * 4, logs
    assert sum("compiling the worker" in log for log in logs) == 1
    assert not processes_mentioning(str(cache))

    assert "freed" in verify("--clear-cache", "--cache-dir", cache, "--json", "-").out
    assert not list(cache.glob("*/worker-*/")) and not list(cache.glob("*/objects-*/"))


def test_a_kill_during_the_unpacking(healthy, worker, tmp_path):
    with tarfile.open(tmp_path / "build.tar", "w") as archive:
        archive.add(healthy / "lib", "libtorch/lib")
    options = (
        "--torch",
        tmp_path / "build.tar",
        "--cache-dir",
        tmp_path / "cache",
        "--worker",
        worker,
        *QUICK,
    )
    killed = start(*options)
    wait_until(lambda: list(tmp_path.glob("cache/*/package-*/libtorch/lib/*")))
    killed.kill()
    killed.wait()
    assert verify(*options).code == 0


def test_the_cache_keeps_to_its_bound(healthy, worker, tmp_path):
    old = tmp_path / "cache/verify-torch-entries/package-old"
    old.mkdir(parents=True)
    (old / "file").write_bytes(bytes(30_000_000))
    env = {"VERIFY_TORCH_CACHE": tmp_path / "cache", "VERIFY_TORCH_CACHE_MB": 20}
    assert verify("--torch", healthy, "--worker", worker, *QUICK, env=env).code == 0
    assert not old.exists() and list(tmp_path.glob("cache/*/saved-*/"))


def test_a_full_disk(healthy, tmp_path):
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


def test_no_home(healthy, worker):
    env = {"HOME": None, "XDG_CACHE_HOME": None, "VERIFY_TORCH_CACHE": None}
    run = verify("--torch", healthy, "--worker", worker, *QUICK, env=env)
    assert run.code == 0 and "HOME is not set" in run.err


def test_a_read_only_home(healthy, worker):
    """Root can write anywhere, so it runs as nobody, on files that nobody can reach."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        Copy(healthy, folder / "build").own("include/ATen/Config.h")
        for part in ("bin", "libexec", "share"):
            shutil.copytree(BUILD / part, folder / "tool" / part)
        shutil.copy(worker, folder)
        (folder / "home").mkdir(0o555)
        folder.chmod(0o755)
        env = {"HOME": folder / "home", "XDG_CACHE_HOME": None, "VERIFY_TORCH_CACHE": None}
        user = {"user": 65534} if os.getuid() == 0 else {}
        run = verify(
            "--torch",
            folder / "build",
            "--worker",
            folder / "worker",
            *QUICK,
            program=folder / "tool/bin/verify-torch",
            env=env,
            cwd="/",
            **user,
        )
    assert run.code == 0 and "cannot write to" in run.err, run


def test_one_usable_core(healthy):
    core = min(os.sched_getaffinity(0))
    run = verify("--torch", healthy, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert run.code == 0 and run.report["host"]["cores"] == 1, run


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
