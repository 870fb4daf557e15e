#!/usr/bin/env python3
"""Writes suites/worker/ops/cases/lacking.cpp: which operators and dtypes each PyTorch version lacks.

It runs the `ops` cases on published builds, and notes which ones throw. Run it after adding cases, and read
the errors that it prints: a case that throws in the newest version is usually wrong itself.
"""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict

from common import ROOT, VERSIONS, published, verify

KNOWN = list(VERSIONS)
# Without one of these, the narrower dtypes are not even tried.
WIDEST = ("float64", "float32", "complex128", "int64")
ERROR = re.compile(r"^((?:u?int|b?float|complex)\d+|bool)( backward)?: (.*)$", re.MULTILINE)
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


def errors_in(build: str) -> dict[tuple[str, str], str]:
    """By operator, with a ' for its backward pass, and dtype."""
    report = verify(
        "--torch", published(build), "--filter", "ops/default", env={"VERIFY_TORCH_LIST_ERRORS": "1"}
    )
    return {
        (check["id"].split("/")[-1] + ("'" if backward else ""), "all" if dtype in WIDEST else dtype): error
        for check in report["checks"]
        for dtype, backward, error in ERROR.findall(check["message"])
    }


def when_lacking(versions: list[str]) -> str:
    """A version between two measured ones may lack whatever either of them lacks."""
    if KNOWN[-1] not in versions:
        return "<" + KNOWN[KNOWN.index(versions[-1]) + 1]
    return ">" + (KNOWN[KNOWN.index(versions[0]) - 1] if KNOWN[0] not in versions else "1.0")


def main() -> None:
    lacking: dict[tuple[str, str], list[str]] = defaultdict(list)
    for version, build in VERSIONS.items():
        for part, error in errors_in(build).items():
            lacking[part].append(version)
            if version == KNOWN[-1] or not re.search("not implemented for|no operator|no overload", error):
                print(version, *part, error)

    dtypes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (name, dtype), versions in sorted(lacking.items()):
        dtypes[when_lacking(versions), name].append(dtype)
    names: dict[str, list[str]] = defaultdict(list)
    for (when, name), some in dtypes.items():
        names[f"{when} {','.join(some)} "].append(name)
    rows = [
        textwrap.fill(
            " ".join(some), 110, initial_indent=start, subsequent_indent=start, break_long_words=False
        )
        for start, some in sorted(names.items())
    ]
    text = TEMPLATE.format(oldest=KNOWN[0], newest=KNOWN[-1], rows="\n".join(rows))
    (ROOT / "suites/worker/ops/cases/lacking.cpp").write_text(text)


if __name__ == "__main__":
    main()
