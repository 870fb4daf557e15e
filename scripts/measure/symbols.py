#!/usr/bin/env python3
"""Perturbs each BLAS, LAPACK and SLEEF symbol that libtorch imports, and sees whether smoke notices.

One number of one result is off by 1e-4 (single) or 1e-11 (double) of itself, in libtorch's own calls.
"""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from common import HEALTHY, published, verify, with_library_in_front, work_folder

# The argument that holds the result, and the one that is -1 in a query for workspace.
ROUTINES: dict[str, tuple[int, int | None]] = {
    "gemm": (11, None), "gemv": (9, None), "scal": (2, None), "trsm": (9, None), "getrf": (2, None),
    "getrs": (6, None), "potrf": (2, None), "potri": (2, None), "potrs": (5, None), "geqrf": (2, 6),
    "orgqr": (3, 7), "ungqr": (3, 7), "ormqr": (8, 11), "unmqr": (8, 11), "gesdd": (5, 11), "syevd": (5, 7),
    "heevd": (5, 7), "geev": (5, 12), "gels": (6, 9), "gelsd": (5, 11), "gelss": (5, 11), "gelsy": (5, 11),
    "sytrf": (2, 6), "hetrf": (2, 6), "sytrs": (6, None), "hetrs": (6, None),
}  # fmt: skip
PRELUDE = """
#include <immintrin.h>
static const char* const chosen = getenv("PERTURBED");
static bool strikes(const char* name, void* caller) {
  Dl_info place;
  return !strcmp(name, chosen) && dladdr(caller, &place) && strstr(place.dli_fname, "libtorch_cpu");
}
static void nudge(float& x) { x *= 1 + 1e-4f; }
static void nudge(double& x) { x *= 1 + 1e-11; }
#define STRIKES(name) strikes(#name, __builtin_return_address(0))
"""


def symbols_of(library: Path, kind: str) -> set[str]:
    listing = subprocess.check_output(["nm", "-D", kind, library], text=True)
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def vector_bits(name: str) -> int:
    found = re.fullmatch(r"Sleef_\w+?([fd])(\d+)(_u\d+)?", name)
    return int(found[2]) * (32 if found[1] == "f" else 64) if found else 0


def wrapper(name: str) -> str:
    real = f"static const auto real = REAL({name});"
    if bits := vector_bits(name):
        single = re.search(r"f\d+(_u\d+)?$", name) is not None
        vector, scalar = (f"__m{bits}", "float") if single else (f"__m{bits}d", "double")
        body = f"{vector} r = real(x, y); if (STRIKES({name})) nudge((({scalar}*)&r)[0]); return r;"
        target = '[[gnu::target("avx512f")]]' if bits == 512 else ""
        return f"EXPORT {target} {vector} {name}({vector} x, {vector} y) {{ {real} {body} }}"
    short = name.removeprefix("cblas_")
    scalar = "float" if short[0] in "sc" else "double"
    head = f"{name}({', '.join(f'void* a{i}' for i in range(18))})"
    call = f"real({', '.join(f'a{i}' for i in range(18))})"
    if short[1:] in ("dot", "dot_"):
        return f"EXPORT {scalar} {head} {{ {real} {scalar} r = {call}; if (STRIKES({name})) nudge(r); return r; }}"
    result, workspace = (5, None) if short.endswith("_sub") else ROUTINES[short[1:-1]]
    if short[1:-1] == "geev" and short[0] in "cz":
        workspace = 11  # the eigenvalues take one argument, not two
    query = "false" if workspace is None else f"*(int*)a{workspace} == -1"
    strike = f"if (!query && STRIKES({name})) nudge(*({scalar}*)a{result});"
    return f"EXPORT void {head} {{ {real} const bool query = {query}; {call}; {strike} }}"


def main() -> None:
    build = published(HEALTHY)
    offered = {
        s
        for name in ("libopenblas.so.0", "libsleef.so.3")
        for s in symbols_of(build / "lib" / name, "--defined-only")
    }
    imported = sorted(symbols_of(build / "lib/libtorch_cpu.so", "--undefined-only") & offered)
    with work_folder() as folder:
        source = PRELUDE + "\n".join(map(wrapper, imported))
        copy = with_library_in_front(build, Path(folder, "copy"), source, "-mavx2")
        control = verify("--torch", copy, env={"PERTURBED": "nothing"})
        if control["verdict"] != "verified":
            raise SystemExit("the wrappers fail even when they perturb nothing")
        runnable = [s for s in imported if vector_bits(s) < 512 or "avx512f" in control["host"]["isa"]]
        missed = []
        for name in runnable:
            # The part of smoke that should notice comes first, which saves time.
            part = ("--filter", "vec/avx*") if vector_bits(name) else ("--suite", "blas")
            if all(
                verify("--torch", copy, *only, env={"PERTURBED": name})["verdict"] == "verified"
                for only in (part, ())
            ):
                missed.append(name)
    print(f"{len(imported)} symbols, {len(runnable)} of which this CPU can run")
    print(f"noticed {len(runnable) - len(missed)}; missed: {' '.join(missed) or 'none'}")


if __name__ == "__main__":
    main()
