"""Sees each operator call of this process, below autograd and autocast, in every thread."""

from __future__ import annotations

import atexit
import importlib
import os
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

from verify_torch_calls import Call, Operator, operator_of, torch
from verify_torch_journal import Journal, Tally

TorchDispatchMode: Any = importlib.import_module("torch.utils._python_dispatch").TorchDispatchMode
journal = Journal(Path(__file__).parent)


def tallies_for(operator: Operator, types: tuple[type, ...], args: Any, kwargs: Any) -> list[Tally]:
    if any(kind is not torch.Tensor for kind in types):
        return [journal.left_out(operator.name, "it has a subclass of Tensor")]
    return [journal.tally_for(call) for call in Call.of(operator, args, kwargs).parts()]


class Watch(TorchDispatchMode):  # type: ignore[misc]
    supports_higher_order_operators = True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # else the first call would import the compiler, which takes seconds

    def __torch_dispatch__(self, func: Any, types: tuple[type, ...], args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        operator = operator_of(func)
        # These get here only under inference_mode. Elsewhere autograd has taken them apart already.
        if operator.is_made_of_others and not types:
            with Watch():
                return func._op_dk(torch._C.DispatchKey.CompositeImplicitAutograd, *args, **kwargs)
        if operator.computes_nothing:
            return func(*args, **kwargs)
        tallies = tallies_for(operator, types, args, kwargs)
        began = time.perf_counter()
        result = func(*args, **kwargs)
        journal.count(tallies, time.perf_counter() - began, result)
        return result


def start() -> None:
    run_thread, leave_at_once = getattr(threading.Thread, "_bootstrap_inner"), os._exit  # noqa: B009

    def run_watched_thread(thread: threading.Thread) -> None:
        with Watch():
            run_thread(thread)

    def save_and_leave(status: int) -> NoReturn:
        journal.save()
        leave_at_once(status)

    setattr(threading.Thread, "_bootstrap_inner", run_watched_thread)  # noqa: B010
    os._exit = save_and_leave  # as multiprocessing's children do
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=journal.start_anew)
    atexit.register(journal.save)
    Watch().__enter__()
