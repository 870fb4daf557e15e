#!/usr/bin/env python3
"""usage: gate.py BASELINE.json [PART...]

How often the benchmark gate cries wolf, and what it catches. The baseline is saved first if it is not
there, and is kept, so that a later call can find it old. All parts together take three hours.
Parts: saved saved-busy saved-crowded saved-gemm saved-level paired paired-busy paired-gemm blas
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from common import HEALTHY, published, verify, with_library_in_front, work_folder

# Computes 8% of the terms of each sum twice.
BUSIER_GEMM = """
#include <vector>
#define BUSIER(name, T) GEMM(name, T) { \\
  static const auto real = REAL(name); \\
  static thread_local std::vector<T> spare; \\
  int extra = *k * 8 / 100; \\
  T one = 1; \\
  if (spare.size() < size_t(*ldc) * *n) spare.resize(size_t(*ldc) * *n); \\
  if (extra > 0) real(ta, tb, m, n, &extra, alpha, a, lda, b, ldb, &one, spare.data(), ldc); \\
  real(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc); }
BUSIER(sgemm_, float)
BUSIER(dgemm_, double)
"""
# Waits for 3% of the time that the real call took. To a small product, reading the clock would add more.
SLOWER_GEMM = """
#include <chrono>
#define SLOWER(name, T) GEMM(name, T) { \\
  static const auto real = REAL(name); \\
  if (double(*m) * *n * *k < 1e6) return real(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc); \\
  const auto start = std::chrono::steady_clock::now(); \\
  real(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc); \\
  const auto taken = std::chrono::steady_clock::now() - start; \\
  while (std::chrono::steady_clock::now() - start < taken * 1.03) {} }
SLOWER(sgemm_, float)
SLOWER(dgemm_, double)
"""
# In the build, since the worker does not inherit this variable.
LOWEST_LEVEL = 'AT_LOAD { setenv("ATEN_CPU_CAPABILITY", "default", 1); }'


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    processes = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def kernels_of(report: dict[str, Any], change: str) -> list[dict[str, Any]]:
    return [kernel for kernel in report["benchmarks"] if kernel["change"] == change]


def series(title: str, runs: int, *args: object, busy: int = 0) -> None:
    reports = []
    with busy_processes(busy):
        for _ in range(runs):
            reports.append(report := verify(*args))
            slower = {kernel["id"]: round(kernel["ratio"], 3) for kernel in kernels_of(report, "slower")}
            print(f"  {title}: {report['verdict']} in {report['seconds']:.0f} s {slower}", file=sys.stderr)
    named = Counter(kernel["id"] for report in reports for kernel in kernels_of(report, "slower"))
    doubtful = [[kernel["threads"] for kernel in kernels_of(report, "inconclusive")] for report in reports]
    seconds = [report["seconds"] for report in reports]
    print(
        f"{title}: {sum(report['verdict'] == 'failed' for report in reports)} of {runs} runs failed;",
        f"slower: {dict(named) or 'none'};",
        f"inconclusive: median {statistics.median(map(len, doubtful))},",
        f"on one thread at most {max(threads.count(1) for threads in doubtful)};",
        f"median {statistics.median(seconds):.0f} s, longest {max(seconds):.0f} s",
        flush=True,
    )


def measure_blas(folder: Path) -> None:
    reference = published("debian-amd64")
    tuned = folder / "root"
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


def measure(saved: Path, chosen: list[str], folder: Path) -> None:
    build = published(HEALTHY)
    twin = folder / "twin"
    subprocess.run(["cp", "-a", build, twin], check=True)  # other files, in other memory
    busier = with_library_in_front(twin, folder / "busier", BUSIER_GEMM)
    slower = with_library_in_front(twin, folder / "slower", SLOWER_GEMM)
    plainer = with_library_in_front(twin, folder / "plainer", LOWEST_LEVEL)
    if not saved.exists():
        verify("--torch", build, "--save-baseline", saved)

    def against(
        baseline: Path, candidate: Path, runs: int, *more: object, busy: int = 0
    ) -> Callable[[str], None]:
        def run(title: str) -> None:
            verify("--torch", candidate, "--suite", "bench", "--filter", "bench/library-load")  # compiles
            if baseline == saved:
                title += f" ({(time.time() - saved.stat().st_mtime) / 60:.0f} minutes old)"
            series(title, runs, "--torch", candidate, "--baseline", baseline, *more, busy=busy)

        return run

    parts: dict[str, Callable[[str], None]] = {
        "saved": against(saved, twin, 20),
        "saved-busy": against(saved, twin, 30, busy=1),
        "saved-crowded": against(saved, twin, 3, busy=6),
        "saved-gemm": against(saved, busier, 20),
        "saved-level": against(saved, plainer, 20),
        "paired": against(build, twin, 20),
        "paired-busy": against(build, twin, 10, "--threshold", 2, busy=1),
        "paired-gemm": against(build, slower, 20, "--threshold", 2),
        "blas": lambda _: measure_blas(folder),
    }
    for part in chosen or parts:
        parts[part](part)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    with work_folder() as name:
        measure(Path(sys.argv[1]), sys.argv[2:], Path(name))
