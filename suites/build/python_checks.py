"""Imports torch and numpy in the given order, and passes arrays both ways.

usage: import_check.py torch-first|numpy-first LIBTORCH_CPU
"""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from types import ModuleType


def other_libtorch(expected: str) -> str | None:
    if not os.path.exists("/proc/self/maps"):
        return None
    with open("/proc/self/maps", "rb") as maps:
        paths = {line[line.find(b"/") :].rstrip(b"\n") for line in maps if b"/libtorch_cpu." in line}
    return next((os.fsdecode(path) for path in paths if not os.path.samefile(path, expected)), None)


def exchange_arrays(torch: ModuleType, numpy: ModuleType) -> str:
    array = numpy.arange(6, dtype=numpy.float32).reshape(2, 3)
    try:
        tensor = torch.from_numpy(array)
        tensor.mul_(2)
        product = (tensor @ tensor.T).numpy()
    except (RuntimeError, TypeError) as error:
        return f"fail: arrays do not cross between torch and numpy {numpy.__version__}: {error}"
    if array.tolist() != [[0, 2, 4], [6, 8, 10]]:
        return f"fail: from_numpy does not share memory: the array is {array.tolist()}"
    for name, values in (("torch", product), ("numpy", array @ array.T)):
        if values.tolist() != [[20, 56], [56, 200]]:
            return f"fail: {name}'s product is {values.tolist()}, expected [[20, 56], [56, 200]]"
    return f"pass: with numpy {numpy.__version__}"


def check(order: str, library: str) -> str:
    has_numpy = importlib.util.find_spec("numpy") is not None
    if order == "numpy-first":
        if not has_numpy:
            return "skip: numpy is not installed"
        importlib.import_module("numpy")
    torch = importlib.import_module("torch")
    other = other_libtorch(library)
    if other:
        return f"other: Python loaded {other} instead of {library}"
    if torch.ones(3).sum().item() != 3:
        return "fail: the sum of three ones is not 3"
    if not has_numpy:
        return "pass: numpy is not installed, so no arrays were passed"
    return exchange_arrays(torch, importlib.import_module("numpy"))


if __name__ == "__main__":
    os.write(1, os.fsencode(f"<answer>{check(sys.argv[1], sys.argv[2])}</answer>\n"))
