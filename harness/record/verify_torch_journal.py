"""One process's distinct calls, in bounded memory, and the file from which verify-torch reads them."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Hashable
from pathlib import Path

from verify_torch_calls import Call, form_of, torch
from verify_torch_notation import Case, InexpressibleError, can_be_compared

MOST_CASES, MOST_CHARACTERS, LONGEST_CASE = 5000, 3_000_000, 10_000
MOST_FORMS_OF_AN_OPERATOR = 256
MOST_SETS_OF_REALS = 3
CALLS_ALL_MEASURED = 16
MOST_THREADS = 8


class Tally:
    def __init__(self, operator: str, case: Case | None = None, reason: str = "") -> None:
        self.operator, self.case, self.reason = operator, case, reason
        self.calls, self.seconds = 0, 0.0

    def line(self) -> str:
        fields = {"operator": self.operator, "reason": self.reason, "calls": self.calls, "seconds": self.seconds}
        if self.case:
            version = ".".join(torch.__version__.split(".")[:2])
            threads = min(max(torch.get_num_threads(), 2), MOST_THREADS)
            start = f"{self.case.dtype}: "
            fields["section"] = f"no-grad large threads={threads} recorded={version}"
            fields["form"] = start + self.case.text
            fields["row"] = start + self.case.text.format(*self.case.ranges)
            fields["options"] = self.case.options
        return json.dumps(fields) + "\n"


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.start_anew()

    def start_anew(self) -> None:
        self.file: Path | None = self.folder / f"{time.time_ns()}-{os.getpid()}.journal"
        self.lock = threading.RLock()
        self.by_form: dict[Hashable, dict[tuple[complex, ...], Tally]] = {}
        self.by_reason: dict[tuple[str, str], Tally] = {}
        self.cases: list[Tally] = []
        self.forms: Counter[str] = Counter()
        self.characters = 0
        self.next_save = time.monotonic()

    def left_out(self, operator: str, reason: str) -> Tally:
        with self.lock:
            return self.by_reason.setdefault((operator, reason), Tally(operator, reason=reason))

    def tally_for(self, call: Call) -> Tally:
        with self.lock:
            try:
                return self.known_or_new(call)
            except InexpressibleError as reason:
                return self.left_out(call.operator.name, str(reason))
            except Exception as error:  # nothing of ours may stop the program
                return self.left_out(call.operator.name, f"reading its arguments raised {type(error).__name__}")

    def known_or_new(self, call: Call) -> Tally:
        reals: list[complex] = []
        form = (call.operator, *call.arguments, form_of(list(call.arguments.values()), reals))
        siblings = self.by_form.get(form, {})
        tally = siblings.get(tuple(reals))
        if tally is None and len(siblings) == MOST_SETS_OF_REALS:
            tally = list(siblings.values())[-1]
        is_new = tally is None
        tally = tally or self.new_tally(call, is_new_form=not siblings)
        # Then ever more seldom, since finding a range takes as long as many an operator.
        if tally.case and (tally.calls < CALLS_ALL_MEASURED or tally.calls & (tally.calls - 1) == 0):
            for each in tally.case.ranges:
                each.widen(call.arguments, call.arguments.get("ignore_index"))
        if is_new:
            self.by_form.setdefault(form, {})[tuple(reals)] = tally
            self.cases.append(tally)
            self.write("a", tally.line())  # before the call, which may crash
        return tally

    def new_tally(self, call: Call, is_new_form: bool) -> Tally:
        name = call.operator.name
        if is_new_form and self.forms[name] == MOST_FORMS_OF_AN_OPERATOR:
            raise InexpressibleError(f"it has over {MOST_FORMS_OF_AN_OPERATOR} sets of shapes and options")
        if len(self.cases) == MOST_CASES or self.characters > MOST_CHARACTERS:
            raise InexpressibleError("the file is full")
        case = Case(call)
        if len(case.text.format(*["(-0.00012,-0.00012)"] * len(case.ranges))) > LONGEST_CASE:
            raise InexpressibleError("it has too many arguments")
        self.forms[name] += is_new_form
        self.characters += len(case.text)
        return Tally(name, case)

    def count(self, tallies: list[Tally], seconds: float, result: object) -> None:
        with self.lock:
            for tally in tallies:
                if tally.calls == 0 and tally.case and not can_be_compared(result):
                    tally.case, tally.reason = None, "it gives a sparse, quantised or other special tensor"
                tally.calls += 1
                tally.seconds += seconds / len(tallies)
            if time.monotonic() > self.next_save:
                self.save()

    def save(self) -> None:
        """Also once a second, for a program that is killed. A call that never returned has raised an error."""
        with self.lock:
            if lines := [tally.line() for tally in [*self.cases, *self.by_reason.values()] if tally.calls > 0]:
                self.write("w", "".join(lines))
            self.next_save = time.monotonic() + 1

    def write(self, mode: str, text: str) -> None:
        if self.file is None:
            return
        target = self.file if mode == "a" else self.file.with_suffix(".new")
        try:
            with open(target, mode, encoding="ascii") as file:
                file.write(text)
            os.replace(target, self.file)
        except OSError as error:
            print(f"verify-torch: process {os.getpid()} is no longer recorded: {error}", file=sys.stderr)
            self.file = None
