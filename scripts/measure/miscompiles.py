#!/usr/bin/env python3
"""usage: miscompiles.py SEED [COUNT]

Plants one-byte miscompiles in a real libtorch_cpu.so, one at a time, and counts those that a smoke run catches.

Each turns one floating-point instruction into its opposite. It is drawn from those that PyTorch's OpInfo samples
run at the AVX2 level: first a source file, then an instruction in it. It counts only if opinfo_oracle.py finds
that it moves a result or gradient by over 20%. The first run takes some minutes to find the instructions.
"""

from __future__ import annotations

import array
import bisect
import os
import random
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from common import HEALTHY, ROOT, published, verify, work_folder

HERE = Path(__file__).parent
STORE = ROOT / "build/miscompiles"
LIBRARY = "lib/libtorch_cpu.so"
# add and sub, mul to add, div to mul, min and max, and each fused add and sub.
OPPOSITES = {0x58: 0x5C, 0x5C: 0x58, 0x59: 0x58, 0x5E: 0x59, 0x5D: 0x5F, 0x5F: 0x5D}
OPPOSITES |= {start + i: start + (i ^ 2) for start in (0x98, 0xA8, 0xB8) for i in range(8)}
ARITHMETIC = re.compile(
    r"\s*(\w+):\t([0-9a-f ]+)\t(v?(?:add|sub|mul|div|min|max|fn?m(?:add|sub)\d+)[ps][sd])\s"
)


class Miscompile(NamedTuple):
    start: int  # of the instruction
    address: int  # of its opcode; in this library also the offset in the file
    becomes: int
    instruction: str
    source: str
    operator: str = ""
    dtype: str = ""


def functions_of_aten(library: Path) -> list[tuple[int, int, str]]:
    """Start, end and source file. Only local symbols name their file, so the others take their neighbour's."""
    functions, files, source = [], {}, ""
    for line in subprocess.check_output(["readelf", "-sW", library], text=True).splitlines():
        words = line.split()
        if words[3:4] == ["FILE"]:
            source = "".join(words[7:])
        elif len(words) == 8 and words[3] == "FUNC" and words[6] != "UND" and ".cold" not in words[7]:
            start = int(words[1], 16)
            functions.append((start, start + int(words[2], 0), words[7]))
            if words[4] == "LOCAL" and source and "_GLOBAL__sub_I" not in words[7]:
                files[start] = source
    starts = sorted(files)
    located = {
        (start, end, files[starts[bisect.bisect(starts, start) - 1]], name) for start, end, name in functions
    }
    return sorted(
        {(start, end, source) for start, end, source, name in located
         if ".AVX2." in source or ("2at6native" in name and not re.search(r"\.(DEFAULT|AVX512)\.", source))}
    )  # fmt: skip


def arithmetic_in(library: Path) -> Iterator[Miscompile]:
    functions = functions_of_aten(library)
    starts = [function[0] for function in functions]
    spans = [list(functions[0][:2])]
    for start, end, _ in functions:
        if start > spans[-1][1] + (1 << 20):
            spans.append([start, end])
        spans[-1][1] = max(spans[-1][1], end)
    for first, last in spans:
        command = ["objdump", "-dw", f"--start-address={first}", f"--stop-address={last}", str(library)]
        for line in subprocess.Popen(command, stdout=subprocess.PIPE, text=True).stdout or []:
            if not (match := ARITHMETIC.match(line)):
                continue
            start, code = int(match[1], 16), bytes.fromhex(match[2])
            _, end, source = functions[bisect.bisect(starts, start) - 1]
            opcode = {0xC5: 2, 0xC4: 3}.get(code[0]) or code.find(0x0F) + 1
            if start < end and code[opcode] in OPPOSITES:
                yield Miscompile(start, start + opcode, OPPOSITES[code[opcode]], match[3], source)


def oracle(*arguments: object) -> subprocess.Popen[str]:
    """Its torch has the same libtorch as HEALTHY."""
    if not (STORE / "site").exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "-q", "install", "--target", STORE / "site", "expecttest"],
            check=True,
        )
    command = [published("python-2.13.0-generic") / "bin/python", HERE / "opinfo_oracle.py", *arguments]
    environment = {
        **os.environ,
        "PYTHONPATH": str(STORE / "site"),
        "ATEN_CPU_CAPABILITY": "avx2",
        "OMP_NUM_THREADS": "1",
    }
    return subprocess.Popen(
        list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    )


def instructions_that_run() -> list[Miscompile]:
    table = STORE / "instructions.tsv"
    if not table.exists():
        STORE.mkdir(parents=True, exist_ok=True)
        every = list(arithmetic_in(published(HEALTHY) / LIBRARY))
        (STORE / "addresses").write_bytes(array.array("Q", [each.start for each in every]).tobytes())
        (STORE / "hits").write_bytes(bytes(len(every)))
        subprocess.run(
            ["g++", "-std=c++20", "-O1", "-shared", "-fPIC", HERE / "tracer.cpp", "-o", STORE / "tracer.so"],
            check=True,
        )
        if (
            oracle("trace", *(STORE / name for name in ("tracer.so", "addresses", "hits", "firsts"))).wait()
            != 0
        ):
            raise SystemExit("the OpInfo samples did not run to their end")
        firsts = map(str.split, (STORE / "firsts").read_text().splitlines())
        rows = [every[int(index)]._replace(operator=name, dtype=dtype) for index, name, dtype in firsts]
        table.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    lines = map(str.split, table.read_text().splitlines())
    return [
        Miscompile(int(start), int(address), int(becomes), *rest) for start, address, becomes, *rest in lines
    ]


def confirmed_draws(seed: int) -> Iterator[Miscompile]:
    by_file = defaultdict(list)
    for each in instructions_that_run():
        by_file[each.source].append(each)
    draw = random.Random(seed)
    with oracle("confirm") as process:
        assert process.stdin and process.stdout
        while files := sorted(source for source, left in by_file.items() if left):
            left = by_file[draw.choice(files)]
            each = left.pop(draw.randrange(len(left)))
            print(each.address, each.becomes, each.operator, each.dtype, file=process.stdin, flush=True)
            if int(process.stdout.readline()):
                yield each


def is_caught(miscompile: Miscompile, copy: Path) -> bool:
    with open(copy / LIBRARY, "r+b", buffering=0) as library:
        healthy = os.pread(library.fileno(), 1, miscompile.address)
        os.pwrite(library.fileno(), bytes([miscompile.becomes]), miscompile.address)
        verdict: str = verify("--torch", copy)["verdict"]
        os.pwrite(library.fileno(), healthy, miscompile.address)
    return verdict == "failed"


def main(seed: int, count: int = 200) -> None:
    with work_folder() as folder:
        copy = Path(folder, "copy")
        subprocess.run(["cp", "-al", published(HEALTHY), copy], check=True)
        (copy / LIBRARY).unlink()
        shutil.copy(published(HEALTHY) / LIBRARY, copy / LIBRARY)
        if verify("--torch", copy)["verdict"] != "verified":
            raise SystemExit("the healthy build fails already")
        caught = 0
        for _, each in zip(range(count), confirmed_draws(seed)):
            if is_caught(each, copy):
                caught += 1
            else:
                print(f"missed {each.address:#x} {each.becomes:#x}", *each[3:], flush=True)
        print(f"caught {caught} of {count}: {100 * caught / count:.1f}%")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
