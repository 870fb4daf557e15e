#!/usr/bin/env python3
"""Writes suites/worker/ops/lacking.cpp: which operators and dtypes each PyTorch version lacks.

It runs the `ops` cases on published builds, and notes which ones throw. Run it after adding cases, and read
the errors that it prints: a case that throws in the newest version is usually wrong itself.
"""

from __future__ import annotations

import re
import subprocess
import textwrap
from collections import defaultdict
from pathlib import Path

from common import PROGRAM, ROOT, VERSIONS, published

KNOWN = list(VERSIONS)
# A lower level leaves out some cases and engines.
LEVEL = "avx512" if "avx512vl" in Path("/proc/cpuinfo").read_text() else "avx2"
# Without one of these, the narrower dtypes are not even tried.
WIDEST = ("float64", "float32", "complex128", "int64")
ERROR = re.compile(
    r"ops/\w+/(\S+): in (?:\S+ )?((?:u?int|b?float|complex)\d+|bool)[^,]*, (going backward)?.*? threw: (.*)"
)
USUAL = re.compile(
    r"""there is no operator |no overload of |Could not run 'aten::|".*" not implemented for '"""
)
TEMPLATE = """// Written by scripts/measure/lacking.py from the errors of published builds. versions.cpp has the format.

#include "suites/worker/ops/versions.h"

namespace vt::ops {{

const char* const kOldestKnownVersion = "{oldest}";
const char* const kNewestKnownVersion = "{newest}";

const char* const kLacking = R"(
{rows}
)";

}}  // namespace vt::ops
"""


def errors_in(build: str) -> set[tuple[str, str, str]]:
    """The operator, with a ' for its backward pass; the dtype; and the start of the error, if it is unusual."""
    command = [PROGRAM, "--torch", str(published(build)), f"--filter=ops/{LEVEL}", "--bridge=prebuilt", "-v"]
    log = subprocess.run(command, capture_output=True, text=True, timeout=1800).stderr
    if "the build is loaded" not in log:
        raise SystemExit(log)
    return {
        (
            name + ("'" if backward else ""),
            "all" if dtype in WIDEST else dtype,
            "" if USUAL.match(error) else error.split(":")[0][:50].strip(),
        )
        for name, dtype, backward, error in ERROR.findall(log)
        # The worker asks the build itself about the first two. The others are faults.
        if not re.search("requires compiling|not (compiled|built) with|MKL FFT error|Pivots given", error)
    }


def when_lacking(versions: list[str]) -> str:
    """A version between two measured ones may lack whatever either of them lacks."""
    if KNOWN[-1] not in versions:
        return "<" + KNOWN[KNOWN.index(versions[-1]) + 1]
    return ">" + (KNOWN[KNOWN.index(versions[0]) - 1] if KNOWN[0] not in versions else "1.0")


def main() -> None:
    lacking: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for version, build in VERSIONS.items():
        for part in sorted(errors_in(build)):
            lacking[part].append(version)
            if version == KNOWN[-1] or part[2]:
                print(version, *part)

    dtypes: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (name, dtype, error), versions in sorted(lacking.items()):
        dtypes[when_lacking(versions), name, error].append(dtype)
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (when, name, error), some in dtypes.items():
        names[f"{when} {','.join(some)} ", error and f" -- {error}"].append(name)
    rows = [
        start + line + end
        for (start, end), some in sorted(names.items())
        for line in textwrap.wrap(" ".join(some), 110 - len(start + end), break_long_words=False)
    ]
    text = TEMPLATE.format(oldest=KNOWN[0], newest=KNOWN[-1], rows="\n".join(rows))
    (ROOT / "suites/worker/ops/lacking.cpp").write_text(text)


if __name__ == "__main__":
    main()
