#!/usr/bin/env python3
"""usage: gate.py [errors] [sensitivity] [blas]

How often the benchmark gate cries wolf, and what it catches. It takes about 20 minutes.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from common import HEALTHY, published, verify, with_library_in_front, work_folder

# Waits for a share of the time that the real call took.
SLOW_GEMM = """
#include <chrono>
static const double share = atof(getenv("SLOWDOWN")) / 100;
#define SLOW(name, T) GEMM(name, T) { \\
  static const auto real = REAL(name); \\
  const auto start = std::chrono::steady_clock::now(); \\
  real(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc); \\
  const auto taken = std::chrono::steady_clock::now() - start; \\
  while (std::chrono::steady_clock::now() - start < taken * (1 + share)) {} }
SLOW(sgemm_, float)
SLOW(dgemm_, double)
"""
CALL_GEMM = ("gemm/float", "bmm/", "convolution/", "attention/", "svd/")


@contextmanager
def busy_process() -> Iterator[None]:
    process = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        yield
    finally:
        process.kill()
        process.wait()


def series(title: str, runs: int, *args: object, slowdown: int = 0, busy: bool = False) -> None:
    with busy_process() if busy else nullcontext():
        reports = [verify(*args, env={"SLOWDOWN": str(slowdown)}) for _ in range(runs)]
    slower = [[b["id"] for b in report["benchmarks"] if b["change"] == "slower"] for report in reports]
    unrelated = Counter(
        k for kernels in slower for k in kernels if not (slowdown and k.startswith(CALL_GEMM))
    )
    doubtful = [sum(b["change"] == "inconclusive" for b in report["benchmarks"]) for report in reports]
    seconds = [report["seconds"] for report in reports]
    print(
        f"{title}: {runs} runs, {sum(report['verdict'] == 'failed' for report in reports)} failed,",
        f"gemm named in {sum(any(k.startswith('gemm/float') for k in kernels) for kernels in slower)},",
        f"wrongly blamed {dict(unrelated) or 'none'}, median {statistics.median(doubtful)} inconclusive,",
        f"median {statistics.median(seconds):.0f} s, longest {max(seconds):.0f} s",
        flush=True,
    )


def measure_blas() -> None:
    reference = published("debian-amd64")
    with work_folder() as name:
        tuned = Path(name, "root")
        subprocess.run(["cp", "-al", reference, tuned], check=True)
        for library in ("libblas.so.3", "liblapack.so.3", "libopenblas.so.0"):
            link = tuned / "usr/lib/x86_64-linux-gnu" / library
            link.unlink(missing_ok=True)
            link.symlink_to(f"openblas-openmp/{library}")
        for options in (("--baseline", tuned), ("--suite", "bench")):
            report = verify("--torch", reference, *options, "--filter", "bench/gemm/float32/256")
            print(options[0], report["verdict"])
            for check in report["checks"]:
                print(" ", check["status"], check["id"], check["message"])


def measure_errors() -> None:
    build = published(HEALTHY)
    with work_folder() as name:
        twin, saved = Path(name, "twin"), Path(name, "baseline.json")
        subprocess.run(["cp", "-a", build, twin], check=True)  # other files, in other memory
        slow = with_library_in_front(build, Path(name, "slow"), SLOW_GEMM)
        verify("--torch", build, "--save-baseline", saved)
        modes = {"saved": saved, "paired": build}
        for mode, baseline in modes.items():
            series(f"{mode}, itself", 20, "--torch", twin, "--baseline", baseline)
            series(f"{mode}, itself, busy", 10, "--torch", twin, "--baseline", baseline, busy=True)
        series("paired, gemm +10%", 20, "--torch", slow, "--baseline", build, slowdown=10)


def measure_sensitivity() -> None:
    build = published(HEALTHY)
    with work_folder() as name:
        slow, saved = with_library_in_front(build, Path(name, "slow"), SLOW_GEMM), Path(name, "baseline.json")
        gemm = ("--filter", "bench/gemm/float*")
        verify("--torch", build, "--save-baseline", saved, *gemm)
        for mode, baseline, steps in (("saved", saved, (15, 25, 40)), ("paired", build, (6,))):
            for percent in steps:
                options = ("--torch", slow, "--baseline", baseline, *gemm)
                series(f"{mode}, gemm +{percent}%, gemm alone timed", 5, *options, slowdown=percent)


if __name__ == "__main__":
    parts = {"errors": measure_errors, "sensitivity": measure_sensitivity, "blas": measure_blas}
    for part in sys.argv[1:] or parts:
        parts[part]()
