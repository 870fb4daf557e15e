#!/usr/bin/env python3
"""usage: own_models.py [builds] [speed] [miscompiles] [slower] [memory]

Records five published models, and measures what their cases are good for.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from common import HEALTHY, PROGRAM, PYTHON, published, verify, with_library_in_front, work_folder
from gate import SLOWER_GEMM
from miscompiles import HERE, STORE, confirmed_draws, fails, own_copy, planted, prepare
from speed import peak_megabytes, timed

MODELS = ["resnet-50", "all-MiniLM-L6-v2", "dinov2-small", "wav2vec2-base-960h", "t5-small"]
BUILDS = [HEALTHY, "conda-2.10.0-generic", "conda-2.14.1-mkl"]
FORWARD_PASS = """import time, model_runs
run = model_runs.workloads("recorded", "resnet-50")["resnet-50/plain"]
for _ in range(5): began = time.perf_counter(); run()
print(time.perf_counter() - began)"""


def python() -> Path:
    return published(PYTHON) / "bin/python"


def cases_of(model: str) -> tuple[str | Path, ...]:
    return "--cases", STORE / f"{model}.cases", "--suite", "custom"


def record(output: Path, *arguments: str | Path) -> list[str | Path]:
    return [PROGRAM, "record", "--output", output, "--", python(), *arguments]


def on_healthy_builds() -> None:
    for build in BUILDS:
        for model in MODELS:
            report = verify("--torch", published(build), *cases_of(model))
            print(
                build, model, report["verdict"], dict(Counter(check["status"] for check in report["checks"]))
            )


def against_one_run() -> None:
    check = [PROGRAM, "--torch", published(HEALTHY), *cases_of("resnet-50")]
    seconds = min(timed(check) for _ in range(3))
    program = min(timed([python(), HERE / "model_runs.py", "resnet-50"]) for _ in range(2))
    forward = float(subprocess.check_output([python(), "-c", FORWARD_PASS], cwd=HERE))
    print(
        f"ResNet-50 is checked in {seconds / program:.1f} runs of its program, or {seconds / forward:.0f} forward passes"
    )


def against_miscompiles(count: int = 100) -> None:
    caught = 0
    with own_copy() as copy:
        for _, each in zip(range(count), confirmed_draws("recorded", 1)):
            with planted(each, copy):
                cases = cases_of(each.workload.split("/")[0])
                is_caught = fails(copy, *cases, "--filter", "custom/avx2") or fails(copy, *cases)
            caught += is_caught
            print(
                "caught" if is_caught else "missed",
                f"{each.address:#x}:{each.becomes:#x}",
                *each[3:],
                flush=True,
            )
    print(f"caught {caught} of {count}")


def against_a_slower_product(runs: int = 10) -> None:
    named = 0
    with work_folder() as folder:
        slower = with_library_in_front(
            published(HEALTHY), Path(folder, "slower"), SLOWER_GEMM.replace("1.03", "1.1")
        )
        for _ in range(runs):
            options = ("--cases", STORE / "dinov2-small.cases", "--filter", "bench/custom")
            report = verify("--torch", slower, "--baseline", published(HEALTHY), *options)
            worst = max(report["benchmarks"], key=lambda each: each["adds_to_workload"] or 0)
            named += report["verdict"] == "failed" and worst["id"].startswith("custom/addmm")
            print(
                report["verdict"],
                worst["id"],
                worst["adds_to_workload"],
                f"{report['seconds']:.0f} s",
                flush=True,
            )
    print(f"named {named} times in {runs}")


def for_a_million_calls() -> None:
    program = "import torch\nx = torch.ones(5000)\nfor i in range({}): x[: i % 5000].mul(i / 7)"
    with work_folder() as folder:
        few, many = (
            peak_megabytes(record(Path(folder, "a.cases"), "-c", program.format(n))) for n in (10**4, 10**6)
        )
    print(f"a million calls take {many / few:.2f} times the memory of ten thousand")


PARTS: dict[str, Callable[[], None]] = {
    "builds": on_healthy_builds,
    "speed": against_one_run,
    "miscompiles": against_miscompiles,
    "slower": against_a_slower_product,
    "memory": for_a_million_calls,
}

if __name__ == "__main__":
    prepare()
    os.environ["PYTHONPATH"] = str(STORE / "site")
    for name in MODELS:
        if not (STORE / f"{name}.cases").exists():
            subprocess.run(record(STORE / f"{name}.cases", HERE / "model_runs.py", name), check=True)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
