#!/usr/bin/env python3
"""usage: locate.py SET SEED [COUNT]

Plants the miscompiles of a set of miscompiles.py, and counts how often --locate names the right source file or
library for the failure that the report shows first.
"""

from __future__ import annotations

import re
import statistics
import sys
import time
from collections import Counter

from common import HEALTHY, published, verify
from instructions import functions_of
from miscompiles import LIBRARY, confirmed_draws, own_copy, planted

BUNDLED = {"oneDNN": "dnnl|ideep", "FBGEMM": "fbgemm", "SLEEF": "Sleef"}


def right_answer(function: str, source: str) -> tuple[str, str]:
    """Its kind, and its name."""
    for library, pattern in BUNDLED.items():
        if re.search(pattern, function) and "2at6native" not in function:
            return library, library
    return "ATen", re.sub(r"\.[A-Z0-9]+\.cpp$", "", source)


def main(name: str, seed: int, count: int = 100) -> None:
    functions = functions_of(published(HEALTHY) / LIBRARY)
    tried, first, among = Counter[str](), Counter[str](), Counter[str]()
    added = []
    with own_copy() as copy:
        for _, each in zip(range(count), confirmed_draws(name, seed)):
            function = next(one for one in functions if one.start <= each.start < one.end)
            kind, answer = right_answer(function.name, each.source)
            with planted(each, copy):
                report = verify("--torch", copy, "--locate")
            failures = [check for check in report["checks"] if check["status"] == "fail"]
            if not failures:
                continue
            sources: list[str] = next((check["sources"] for check in failures if check["sources"]), [])
            tried[kind] += 1
            first[kind] += sources[:1] == [answer]
            among[kind] += answer in sources
            added.append(report["seconds"])
            if answer not in sources:
                message = failures[0]["message"].splitlines()[0]
                print(
                    f"{each.address:#x}:{each.becomes:#x} {answer}:",
                    sources,
                    failures[0]["id"],
                    message,
                    flush=True,
                )
        began = time.monotonic()
        verify("--torch", copy)
        plain = time.monotonic() - began
    for kind, total in tried.items():
        print(f"{kind}: of {total} caught, named first {first[kind]}, among three {among[kind]}")
    print(
        f"seconds more than a plain run: median {statistics.median(added) - plain:.1f}, most {max(added) - plain:.1f}"
    )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    main(sys.argv[1], *map(int, sys.argv[2:]))
