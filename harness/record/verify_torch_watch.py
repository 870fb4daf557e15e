"""Sees each operator call of this process, below autograd and autocast, in every thread."""

from __future__ import annotations

import importlib
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from verify_torch_calls import Call, Operator, operator_of, torch
from verify_torch_journal import Journal

TorchDispatchMode: Any = importlib.import_module("torch.utils._python_dispatch").TorchDispatchMode
journal = Journal()


def slots_for(operator: Operator, types: tuple[type, ...], args: Any, kwargs: Any) -> list[int]:
    if any(kind is not torch.Tensor for kind in types):
        return [journal.left_out(operator.name, "it has a subclass of Tensor")]
    return [journal.slot_for(call) for call in Call.of(operator, args, kwargs).parts()]


class Watch(TorchDispatchMode):  # type: ignore[misc]
    supports_higher_order_operators = True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # else the first call would import the compiler, which takes seconds

    def __torch_dispatch__(
        self, func: Any, types: tuple[type, ...], args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        operator = operator_of(func)
        # These get here only under inference_mode. Elsewhere autograd has taken them apart already.
        if not types and operator.is_made_of_others(args):
            with Watch():
                return func._op_dk(torch._C.DispatchKey.CompositeImplicitAutograd, *args, **kwargs)
        if operator.computes_nothing:
            return func(*args, **kwargs)
        slots = slots_for(operator, types, args, kwargs)
        journal.count(slots, 1)  # before the call, which may crash
        began = time.perf_counter()
        try:
            result = func(*args, **kwargs)
        except Exception:
            journal.count(slots, -1)
            raise
        journal.finish(slots, time.perf_counter() - began, result)
        return result


def unwatched(trace: Callable[..., Any]) -> Callable[..., Any]:
    """The tracer would take the calls that Watch makes for the program's own."""

    def trace_alone(*args: Any, **kwargs: Any) -> Any:
        journal.count([journal.left_out("torch.jit.trace", "a trace cannot be watched")], 1)
        guard = torch._C._DisableTorchDispatch()
        try:
            return trace(*args, **kwargs)
        finally:
            del guard

    return trace_alone


def start() -> None:
    for owner in (torch._C, torch._C.ScriptModule):
        for name in dir(owner):
            if "_from_trace" in name or "_by_tracing" in name:
                setattr(owner, name, unwatched(getattr(owner, name)))
    run_thread = getattr(threading.Thread, "_bootstrap_inner")  # noqa: B009

    def run_watched_thread(thread: threading.Thread) -> None:
        with Watch():
            run_thread(thread)

    setattr(threading.Thread, "_bootstrap_inner", run_watched_thread)  # noqa: B010
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=journal.start_anew)
    Watch().__enter__()
