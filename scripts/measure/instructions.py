"""The instructions of an x86-64 library that one changed byte turns into a plausible miscompile."""

from __future__ import annotations

import bisect
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


def both_ways(pairs: dict[int, int]) -> dict[int, int]:
    return pairs | {second: first for first, second in pairs.items()}


# add and sub, mul to add, div to mul, min and max, and each fused add and sub.
FLOAT_OPPOSITES = both_ways({0x58: 0x5C, 0x5D: 0x5F}) | {0x59: 0x58, 0x5E: 0x59}
FLOAT_OPPOSITES |= {start + i: start + (i ^ 2) for start in (0x98, 0xA8, 0xB8) for i in range(8)}
# A kind, its mnemonics, and what becomes of the opcode. With no table, the last byte changes.
CHANGES: list[tuple[str, str, dict[int, int] | None]] = [
    ("float", r"v?(add|sub|mul|div|min|max|fn?m(add|sub)\d+)[ps][sd]", FLOAT_OPPOSITES),
    (
        "branch",
        r"(j|set|cmov)(n?[eps]|[abgl]e?)",
        {code: code ^ 1 for code in [*range(0x40, 0x50), *range(0x70, 0xA0)]},
    ),
    ("integer", r"add|sub", both_ways({0x01: 0x29, 0x03: 0x2B})),
    ("integer", r"v?p(add|sub)[bwdq]", both_ways({0xFC: 0xF8, 0xFD: 0xF9, 0xFE: 0xFA, 0xD4: 0xFB})),
    ("shuffle", r"v?p?unpck\w+", both_ways({0x60: 0x68, 0x61: 0x69, 0x62: 0x6A, 0x6C: 0x6D, 0x14: 0x15})),
    ("shuffle", r"v?(shufp[sd]|pshuf(d|[lh]w)|perm(ilp[sd]|q|pd|2[fi]128)|p?blend(p[sd]|[wd]))", None),
]
CHANGEABLE = re.compile(
    r"\s*(\w+):\t([0-9a-f ]+)\t(" + "|".join(f"(?:{names})" for _, names, _ in CHANGES) + r") "
)
PREFIXES = {0x66, 0xF2, 0xF3, *range(0x40, 0x50)}


class Function(NamedTuple):
    start: int
    end: int
    source: str
    name: str


class Miscompile(NamedTuple):
    start: int  # of the instruction
    address: int  # of the byte; in this library also the offset in the file
    becomes: int
    kind: str
    instruction: str
    source: str
    workload: str = ""


def functions_of(library: Path) -> list[Function]:
    """Only local symbols name their source file, so the others take their neighbour's."""
    functions, files, source = {}, {}, ""
    for line in subprocess.check_output(["readelf", "-sW", library], text=True).splitlines():
        words = line.split()
        if words[3:4] == ["FILE"]:
            source = "".join(words[7:])
        elif len(words) == 8 and words[3] == "FUNC" and words[6] != "UND" and ".cold" not in words[7]:
            start = int(words[1], 16)
            functions[start] = (start + int(words[2], 0), words[7])
            if words[4] == "LOCAL" and source and "_GLOBAL__sub_I" not in words[7]:
                files[start] = source
    starts = sorted(files)
    return [
        Function(start, end, files[starts[bisect.bisect(starts, start) - 1]], name)
        for start, (end, name) in sorted(functions.items())
        if end > start
    ]


def computes(function: Function) -> bool:
    """ATen's kernels and the libraries linked into it, and not the dispatcher or autograd."""
    if re.search(r"\.(DEFAULT|AVX512)\.", function.source):
        return False
    return ".AVX2." in function.source or bool(
        re.search(r"2at6native|dnnl|ideep|fbgemm|Sleef|pocketfft", function.name)
    )


def place_of_opcode(code: bytes) -> int:
    if code[0] in (0xC4, 0xC5):
        return 3 if code[0] == 0xC4 else 2
    place = next(i for i, byte in enumerate(code) if byte not in PREFIXES)
    return place if code[place] != 0x0F else place + (2 if code[place + 1] in (0x38, 0x3A) else 1)


def miscompiles_in(library: Path, functions: list[Function]) -> Iterator[Miscompile]:
    # objdump is slow to start on so large a library, so it gets these functions as one file.
    with open(library, "rb") as whole, tempfile.NamedTemporaryFile() as joined:
        places = []
        for function in functions:
            places.append(joined.tell())
            whole.seek(function.start)
            joined.write(whole.read(function.end - function.start) + b"\x90" * 16)
        joined.flush()
        command = ["objdump", "-Dw", "-b", "binary", "-m", "i386:x86-64", joined.name]
        for line in subprocess.Popen(command, stdout=subprocess.PIPE, text=True).stdout or []:
            if not (match := CHANGEABLE.match(line)):
                continue
            index = bisect.bisect(places, int(match[1], 16)) - 1
            start, code = functions[index].start + int(match[1], 16) - places[index], bytes.fromhex(match[2])
            kind, _, table = next(change for change in CHANGES if re.fullmatch(change[1], match[3]))
            place = place_of_opcode(code) if table else len(code) - 1
            becomes = table.get(code[place]) if table else code[place] ^ 1 if "$" in line else None
            if becomes is not None:
                yield Miscompile(start, start + place, becomes, kind, match[3], functions[index].source)
