"""PyTorch's own OpInfo samples, as workloads for oracle.py."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

torch: Any = importlib.import_module("torch")
tree_leaves: Any = importlib.import_module("torch.utils._pytree").tree_leaves
MOST_SAMPLES = 60
LEAST_CHANGE = 0.2
UNREPEATABLE = ("empty", "resize", "jiterator")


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


def workloads(_: str) -> dict[str, Callable[[], list[Any]]]:
    database = importlib.import_module("torch.testing._internal.common_methods_invocations").op_db
    return {
        f"{op.full_name}/{str(dtype).removeprefix('torch.')}": partial(results_of, op, dtype)
        for op in database
        if not any(word in op.name for word in UNREPEATABLE)
        for dtype in sorted(op.supported_dtypes("cpu"), key=str)
    }
