#!/usr/bin/env python3
"""usage: miscompiles.py SET SEED [COUNT]

Plants one-byte miscompiles in a real libtorch_cpu.so, one at a time, and counts those that a smoke run catches.
They are drawn from the code of ATen's kernels and of the libraries linked into it that runs with AVX2 chosen: first
a source file, then an instruction in it. One counts only if oracle.py finds that it silently changes a result.

  arithmetic   floating-point instructions; a result of PyTorch's OpInfo samples moves by over 20%
  logic        branches, integer arithmetic and shuffles; the same
  tuning       all of these; the result of a published model moves by over 10% of its norm
  fresh        the same with other models, which the cases must not be tuned on
  recorded     the same with the models that own_models.py records
  any          arithmetic and logic together

The first run of a set takes some minutes to find the instructions.
"""

from __future__ import annotations

import array
import os
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import HEALTHY, PYTHON, ROOT, published, verify, work_folder
from instructions import Miscompile, computes, functions_of, miscompiles_in

HERE = Path(__file__).parent
STORE = ROOT / "build/miscompiles"
LIBRARY = "lib/libtorch_cpu.so"
AVX2_KERNELS = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
}
LOGIC = {"branch", "integer", "shuffle"}
SETS = {
    "arithmetic": ("opinfo", {"float"}),
    "logic": ("opinfo", LOGIC),
    "tuning": ("tuning", {"float", *LOGIC}),
    "fresh": ("fresh", {"float", *LOGIC}),
    "recorded": ("recorded", {"float", *LOGIC}),
    "any": ("opinfo", {"float", *LOGIC}),
}


def prepare() -> None:
    if (STORE / "tracer.so").exists():
        return
    pip: list[str | Path] = [published(PYTHON) / "bin/python", "-m", "pip", "-q"]
    subprocess.run([*pip, "install", "--target", STORE / "site", "expecttest", "transformers"], check=True)
    compiler = ["g++", "-std=c++20", "-O1", "-shared", "-fPIC"]
    subprocess.run([*compiler, HERE / "tracer.cpp", "-o", STORE / "tracer.so"], check=True)


def oracle(*arguments: object) -> subprocess.Popen[str]:
    command = [published(PYTHON) / "bin/python", HERE / "oracle.py", STORE / "tracer.so", *arguments]
    # With two threads, the copy of each loop that a team runs is drawn too.
    threads = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    environment = {**os.environ, "PYTHONPATH": str(STORE / "site"), **threads, **AVX2_KERNELS}
    return subprocess.Popen(
        list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    )


def first_to_run(workloads: str, addresses: list[int]) -> dict[int, str]:
    """For the index of each address that runs, its workload."""
    files = [STORE / f"{workloads}.{name}" for name in ("addresses", "hits", "firsts")]
    files[0].write_bytes(array.array("Q", addresses).tobytes())
    files[1].write_bytes(bytes(len(addresses)))
    if oracle(workloads, "trace", *files).wait() != 0:
        raise SystemExit("the workloads did not run to their end")
    return {int(index): name for index, name in map(str.split, files[2].read_text().splitlines())}


def instructions_that_run(workloads: str) -> list[Miscompile]:
    table = STORE / f"{workloads}.tsv"
    if not table.exists():
        library = published(HEALTHY) / LIBRARY
        functions = list(filter(computes, functions_of(library)))
        entered = sorted(first_to_run(workloads, [each.start for each in functions]))
        every = sorted(set(miscompiles_in(library, [functions[index] for index in entered])))
        firsts = first_to_run(workloads, [each.start for each in every])
        rows = [every[index]._replace(workload=name) for index, name in sorted(firsts.items())]
        table.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    lines = map(str.split, table.read_text().splitlines())
    return [
        Miscompile(int(start), int(address), int(becomes), *rest) for start, address, becomes, *rest in lines
    ]


def confirmed_draws(name: str, seed: int) -> Iterator[Miscompile]:
    prepare()
    workloads, kinds = SETS[name]
    by_file: dict[str, dict[str, list[Miscompile]]] = defaultdict(lambda: defaultdict(list))
    for each in instructions_that_run(workloads):
        if each.kind in kinds:
            by_file[each.source][each.kind].append(each)
    draw = random.Random(seed)
    with oracle(workloads, "confirm") as process:
        assert process.stdin and process.stdout
        while files := sorted(source for source, left in by_file.items() if any(left.values())):
            # Each kind has the same chance, or nearly all would be branches.
            left = draw.choice([some for some in by_file[draw.choice(files)].values() if some])
            each = left.pop(draw.randrange(len(left)))
            print(each.address, each.becomes, each.workload, file=process.stdin, flush=True)
            if int(process.stdout.readline()):
                yield each


@contextmanager
def planted(miscompile: Miscompile, copy: Path) -> Iterator[None]:
    with open(copy / LIBRARY, "r+b", buffering=0) as library:
        healthy = os.pread(library.fileno(), 1, miscompile.address)
        os.pwrite(library.fileno(), bytes([miscompile.becomes]), miscompile.address)
        try:
            yield
        finally:
            os.pwrite(library.fileno(), healthy, miscompile.address)


def fails(copy: Path, *options: object) -> bool:
    return bool(verify("--torch", copy, *options)["verdict"] == "failed")


@contextmanager
def own_copy() -> Iterator[Path]:
    with work_folder() as folder:
        copy = Path(folder, "copy")
        subprocess.run(["cp", "-al", published(HEALTHY), copy], check=True)
        (copy / LIBRARY).unlink()
        shutil.copy(published(HEALTHY) / LIBRARY, copy / LIBRARY)
        if fails(copy):
            raise SystemExit("the healthy build fails already")
        yield copy


def main(name: str, seed: int, count: int = 200) -> None:
    with own_copy() as copy:
        caught = 0
        for _, each in zip(range(count), confirmed_draws(name, seed)):
            with planted(each, copy):
                # A third of the run finds most of them.
                is_caught = fails(copy, "--filter", "ops/avx2") or fails(copy)
            caught += is_caught
            if not is_caught:
                print(f"missed {each.address:#x} {each.becomes:#x}", *each[3:], flush=True)
        print(f"caught {caught} of {count}: {100 * caught / count:.1f}%")


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in SETS:
        raise SystemExit(__doc__)
    main(sys.argv[1], *map(int, sys.argv[2:]))
