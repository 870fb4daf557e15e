"""Uses torch as its users first do. Each check prints <NAME>STATUS: MESSAGE</NAME>.

usage: python_checks.py LIBTORCH_CPU NAME...
"""

from __future__ import annotations

import ctypes
import importlib
import importlib.util
import os
import shutil
import socket
import sys
import sysconfig
import tempfile
from datetime import timedelta
from multiprocessing.shared_memory import SharedMemory
from types import ModuleType
from typing import Any


def loaded_libtorches() -> set[str]:
    if sys.platform == "win32":
        system, path = ctypes.WinDLL("kernel32"), ctypes.create_unicode_buffer(32768)
        system.GetModuleHandleW.restype = ctypes.c_void_p
        module = system.GetModuleHandleW("torch_cpu.dll")
        return (
            {path.value}
            if module and system.GetModuleFileNameW(ctypes.c_void_p(module), path, len(path))
            else set()
        )
    if not os.path.exists("/proc/self/maps"):
        return set()
    with open("/proc/self/maps", "rb") as maps:
        return {
            os.fsdecode(line[line.find(b"/") :].rstrip(b"\n")) for line in maps if b"/libtorch_cpu." in line
        }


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


def wrong_blas_call(torch: ModuleType) -> str:
    """Conventions differ in how a number is returned, and numpy's BLAS may have taken the place of torch's."""
    for dtype in (torch.complex128, torch.complex64, torch.float64, torch.float32):
        first, expected = (1 + 1j, 4 + 2j) if dtype.is_complex else (3, 13)
        vector = torch.tensor([first, 2], dtype=dtype)
        if (actual := torch.dot(vector, vector).item()) != expected:
            return f"wrong: in {dtype}, the dot product of {vector.tolist()} with itself is {actual}, expected {expected}"
    return ""


def check_import(order: str, library: str) -> str:
    has_numpy = importlib.util.find_spec("numpy") is not None
    if order == "numpy-first":
        if not has_numpy:
            return "skip: numpy is not installed"
        importlib.import_module("numpy")
    torch = importlib.import_module("torch")
    for path in loaded_libtorches():
        if not os.path.samefile(path, library):
            return f"other: Python loaded {path} instead of {library}"
    if torch.ones(3).sum().item() != 3:
        return "fail: the sum of three ones is not 3"
    if wrong := wrong_blas_call(torch):
        return wrong
    if not has_numpy:
        return "pass: numpy is not installed, so no arrays were passed"
    return exchange_arrays(torch, importlib.import_module("numpy"))


def describe(error: Exception) -> str:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    errors = [line for line in lines[1:] if "error" in line.lower()]
    return " ".join([f"{type(error).__name__}:", *lines[:1], *errors[:2]])[:600]


def set_first_byte(tensor: Any) -> None:
    ctypes.memset(tensor.data_ptr(), 1, 1)


def in_another_process(multiprocessing: ModuleType, tensor: Any) -> None:
    if sys.platform == "win32":
        process = multiprocessing.Process(target=set_first_byte, args=(tensor,))
        process.start()
        process.join()
        return
    if (child := os.fork()) == 0:
        set_first_byte(tensor)
        os._exit(0)
    os.waitpid(child, 0)


def share_memory(torch: ModuleType) -> str:
    try:
        SharedMemory(create=True, size=1).unlink()
    except OSError as error:
        return f"skip: this machine has no shared memory: {error}"
    # The manager's socket is made there, and a socket's path has room for about 100 bytes.
    for variable in () if sys.platform == "win32" else ("TMPDIR", "TMP", "TEMP", "TEMPDIR"):
        if len(os.fsencode(os.environ.get(variable, ""))) > 50 or not os.access(
            os.environ.get(variable, "/tmp"), os.W_OK
        ):
            os.environ.pop(variable, None)
    multiprocessing = importlib.import_module("torch.multiprocessing")
    for strategy in sorted(multiprocessing.get_all_sharing_strategies()):
        multiprocessing.set_sharing_strategy(strategy)
        try:
            tensor = torch.zeros(3).share_memory_()
        except RuntimeError as error:
            return f"fail: share_memory_() under the {strategy} strategy: {describe(error)}"
        in_another_process(multiprocessing, tensor)
        if tensor.view(torch.uint8)[0] != 1:
            return f"fail: under the {strategy} strategy, what another process writes does not arrive"
    return "pass: another process wrote to a tensor"


def distribute(torch: ModuleType) -> str:
    distributed = importlib.import_module("torch.distributed")
    if not distributed.is_available():
        return "skip: not built with torch.distributed"
    try:
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname(), timeout=5).close()
    except OSError as error:
        return f"skip: this machine has no loopback network: {error}"
    if sys.platform != "win32":
        os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    step, timeout = "a default TCPStore", timedelta(seconds=30)
    try:
        store = distributed.TCPStore("127.0.0.1", 0, 1, True, timeout)
        store.set("key", "value")
        if store.get("key") != b"value":
            return "fail: a TCPStore does not give back what it was given"
        if not distributed.is_gloo_available():
            return "pass: a TCPStore works; Gloo is not built"
        step = "a Gloo group of one rank"
        distributed.init_process_group("gloo", store=store, rank=0, world_size=1, timeout=timeout)
        distributed.all_reduce(tensor := torch.arange(3.0))
        distributed.destroy_process_group()
    except (RuntimeError, ValueError) as error:
        return f"fail: {step}: {describe(error)}"
    if tensor.tolist() != [0, 1, 2]:
        return f"fail: all_reduce in one rank turned [0, 1, 2] into {tensor.tolist()}"
    return "pass: a TCPStore and a Gloo group work on loopback"


def compile_function(torch: ModuleType) -> str:
    if not hasattr(torch, "compile"):
        return "skip: this version has no torch.compile"
    compiler = os.environ.get("CXX", {"darwin": "clang++", "win32": "cl"}.get(sys.platform, "g++"))
    if not shutil.which(compiler):
        return f"skip: torch.compile needs a C++ compiler, and {compiler} is missing"
    if not os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h")):
        return "skip: torch.compile needs Python.h, which is not installed"
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(TORCHINDUCTOR_CACHE_DIR=cache, TORCHINDUCTOR_COMPILE_THREADS="1")
        for switch in ("TORCHDYNAMO_DISABLE", "TORCH_COMPILE_DISABLE", "TORCHDYNAMO_SUPPRESS_ERRORS"):
            os.environ.pop(switch, None)
        try:
            result = torch.compile(lambda x: (x * 2 + 1).relu(), fullgraph=True)(torch.arange(-18.0, 19))
        except Exception as error:  # Dynamo has classes of its own
            reason = describe(error)
            if (
                "supported on Python" in reason
                or "not yet supported" in reason
                or "InvalidCxxCompiler" in reason
            ):
                return f"skip: {reason}"
            return f"fail: {reason}"
    if result.tolist() != [max(2 * x + 1, 0) for x in range(-18, 19)]:
        return f"fail: the compiled relu(2x + 1) of -18 to 18 is {result.tolist()}"
    return "pass: a function was compiled and run"


def cmake_prefix(torch: ModuleType) -> str:
    return f"pass: {importlib.import_module('torch.utils').cmake_prefix_path}"


USES = {
    "shared-memory": share_memory,
    "distributed": distribute,
    "compile": compile_function,
    "cmake-prefix": cmake_prefix,
}

if __name__ == "__main__":
    for check in sys.argv[2:]:
        answer = (
            USES[check](importlib.import_module("torch"))
            if check in USES
            else check_import(check, sys.argv[1])
        )
        os.write(1, os.fsencode(f"<{check}>{answer}</{check}>\n"))
