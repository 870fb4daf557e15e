"""Says, from PyTorch's own OpInfo samples and nothing of ours, whether a changed instruction changes a result.

miscompiles.py runs this with the Python that has the torch under test, and with ATEN_CPU_CAPABILITY=avx2.

usage: opinfo_oracle.py trace TRACER ADDRESSES HITS OUTPUT    which operator and dtype first runs each address
       opinfo_oracle.py confirm                               answers lines of "address byte operator dtype"
"""

from __future__ import annotations

import ctypes
import importlib
import itertools
import mmap
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import Any

torch: Any = importlib.import_module("torch")
tree_leaves: Any = importlib.import_module("torch.utils._pytree").tree_leaves
MOST_SAMPLES = 60
LEAST_CHANGE = 0.2
UNREPEATABLE = ("empty", "resize", "jiterator")


def operators() -> dict[str, Any]:
    database = importlib.import_module("torch.testing._internal.common_methods_invocations").op_db
    return {op.full_name: op for op in database if not any(word in op.name for word in UNREPEATABLE)}


def results_of(op: Any, dtype: Any) -> list[Any]:
    """Of its samples, and their gradients."""
    results = []
    has_gradient = (
        op.supports_autograd
        and dtype in op.supported_backward_dtypes("cpu")
        and (dtype.is_floating_point or dtype.is_complex)
    )
    torch.manual_seed(0)
    for sample in itertools.islice(op.sample_inputs("cpu", dtype, requires_grad=has_gradient), MOST_SAMPLES):
        try:
            outputs = [
                each
                for each in tree_leaves(op(sample.input, *sample.args, **sample.kwargs))
                if torch.is_tensor(each)
            ]
            results += outputs
            inputs = [
                each
                for each in tree_leaves([sample.input, sample.args, sample.kwargs])
                if torch.is_tensor(each) and each.requires_grad
            ]
            outputs = [each for each in outputs if each.requires_grad]
            if outputs and inputs:
                results += torch.autograd.grad(
                    outputs, inputs, [torch.rand_like(each) for each in outputs], allow_unused=True
                )
        except Exception:  # some samples have no backward pass
            continue
    return [each.detach().to_dense().to(torch.complex128) for each in results if each is not None]


def differs(changed: Any, healthy: Any) -> bool:
    if changed.shape != healthy.shape:
        return True
    finite = healthy.isfinite()
    changed, healthy = changed[finite], healthy[finite]
    return not bool(
        ((changed - healthy).abs() <= LEAST_CHANGE * (healthy.abs() + healthy.abs().mean()) + 1e-6).all()
    )


def library_base() -> int:
    return next(
        int(line.split("-")[0], 16)
        for line in Path("/proc/self/maps").read_text().splitlines()
        if "libtorch_cpu.so" in line
    )


def trace(tracer: str, addresses: str, hits: str, output: str) -> None:
    database = operators()
    ctypes.CDLL(tracer).trace(ctypes.c_void_p(library_base()), addresses.encode(), hits.encode())
    with open(hits, "r+b") as file, open(output, "w") as table:
        flags = mmap.mmap(file.fileno(), 0)
        for name, op in database.items():
            for dtype in sorted(op.supported_dtypes("cpu"), key=str):
                try:
                    results_of(op, dtype)
                except Exception:  # its samples cannot be made, or read, in this dtype
                    continue
                while (index := flags.find(b"\1", 0)) >= 0:
                    flags[index] = 2
                    print(index, name, str(dtype).removeprefix("torch."), file=table)


def changes_a_result(address: int, byte: int, op: Any, dtype: Any) -> bool:
    """In a child, since the change may crash or hang."""
    if (child := os.fork()) != 0:
        return os.waitpid(child, 0)[1] == 1 << 8
    signal.alarm(30)
    try:
        healthy = results_of(op, dtype)
        with open("/proc/self/mem", "r+b", buffering=0) as memory:
            memory.seek(library_base() + address)
            memory.write(bytes([byte]))
        changed = results_of(op, dtype)
        os._exit(int(len(changed) == len(healthy) and any(map(differs, changed, healthy))))
    finally:
        os._exit(2)


def confirm() -> None:
    database = operators()
    # A miscompiled kernel can make LAPACK complain on standard output.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        address, byte, name, dtype = line.split()
        changes = changes_a_result(int(address), int(byte), database[name], getattr(torch, dtype))
        print(int(changes), file=answers, flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    if sys.argv[1] == "trace":
        trace(*sys.argv[2:])
    else:
        confirm()
