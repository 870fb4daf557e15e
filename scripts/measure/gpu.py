#!/usr/bin/env python3
"""usage: gpu.py FOLDER [SEEDS]

Tries verify-torch on a real GPU. Run it with the Python that has the CUDA build: it needs nothing else, apart from
the built program (VERIFY_TORCH_PROGRAM). It hides each late library from a copy of that installation, runs smoke,
and then runs `--suite cuda` with SEEDS seeds. Each report goes into FOLDER/reports.zip as soon as it is made.
"""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from fnmatch import fnmatch
from pathlib import Path

from common import PROGRAM

# The files to hide, and what the report must then name.
FAULTS = {
    "linalg": ("libtorch_cuda_linalg.so", "libtorch_cuda_linalg"),
    "cusolver": ("libcusolver.so*", "cusolver"),
    "cufft": ("libcufft.so*", "cufft"),
    "nvrtc": ("libnvrtc.so*", "nvrtc"),
    "nvrtc-builtins": ("libnvrtc-builtins.so*", "nvrtc"),
    "cudnn": ("libcudnn.so*", "cudnn"),
    "cudnn-engines": ("libcudnn_engines_*", "cudnn"),
}


def run(name: str, archive: Path, *options: object) -> tuple[int, list[str]]:
    """The exit code, and a line for each check that has a fault or no answer."""
    start = time.monotonic()
    command = [PROGRAM, "--bridge", "prebuilt", "-q", "--json", "-", *map(str, options)]
    done = subprocess.run(command, capture_output=True, timeout=3600)
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as reports:
        reports.writestr(f"{name}.json", done.stdout)
    report = json.loads(done.stdout)
    lines = [report["problem"]] if report.get("problem") else []
    for check in report["checks"]:
        if check["status"] in ("fail", "blocked", "warn"):
            lines.append(f"{check['status']} {check['id']}: {check['message']!r:.300} {check['fix']}")
    ran = sum(check["suite"] == "cuda" and check["status"] == "pass" for check in report["checks"])
    print(
        f"{name}: exit {done.returncode}, {ran} passes on the GPU, {time.monotonic() - start:.0f} s",
        flush=True,
    )
    return done.returncode, lines


def copy_without(site: Path, copy: Path, hidden: str) -> None:
    """torch's libraries are real files, since their search paths start from where they lie."""

    def place(source: str, target: str) -> None:
        if fnmatch(Path(source).name, hidden) or ".so" not in Path(source).name:
            return
        if Path(source).is_relative_to(site / "torch"):
            shutil.copy(source, target)
        else:
            os.symlink(source, target)

    for part in ("torch/lib", "nvidia", "cusparselt"):
        if (site / part).exists():
            shutil.copytree(
                site / part, copy / part, copy_function=place, ignore=shutil.ignore_patterns("include")
            )
    for name in ("__init__.py", "version.py"):
        shutil.copy(site / "torch" / name, copy / "torch")


def main(folder: Path, seeds: int) -> int:
    found = importlib.util.find_spec("torch")
    if found is None or found.origin is None:
        raise SystemExit(f"{sys.executable} has no torch")
    torch = Path(found.origin).parent
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / "reports.zip"
    surprises = 0
    _, lines = run("smoke", archive, "--torch", torch, "--require", "cuda")
    print(*lines, sep="\n")
    for name, (hidden, word) in FAULTS.items():
        with tempfile.TemporaryDirectory() as copy:
            copy_without(torch.parent, Path(copy), hidden)
            code, lines = run(f"without-{name}", archive, "--torch", Path(copy, "torch"), "--filter", "cuda")
        naming = [line for line in lines if code != 0 and word in line.lower()]
        print("  caught:" if naming else "  NOT CAUGHT", *(naming or lines)[:1])
        surprises += not naming
    for seed in range(1, seeds + 1):
        code, lines = run(f"seed-{seed}", archive, "--torch", torch, "--suite", "cuda", "--seed", seed)
        print(*lines, sep="\n")
        surprises += code != 0
    return surprises > 0


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        raise SystemExit(__doc__)
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3))
