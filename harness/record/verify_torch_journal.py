"""One process's distinct calls, in bounded memory."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Hashable

import verify_torch_rules as rules
from verify_torch_calls import Call, form_of, torch
from verify_torch_files import SLOTS, Files
from verify_torch_notation import Case, InexpressibleError
from verify_torch_portable import portable

MOST_CASES, MOST_CHARACTERS, LONGEST_CASE = 5000, 3_000_000, 10_000
MOST_FORMS_OF_AN_OPERATOR = 256
MOST_SETS_OF_REALS = 3
CALLS_ALL_MEASURED = 16
MOST_THREADS = 8


def section_for(call: Call) -> str:
    threads = min(max(torch.get_num_threads(), 2), MOST_THREADS)
    version = ".".join(torch.__version__.split(".")[:2])
    words = [] if call.has_gradients else ["no-grad"]
    words += ["large", f"threads={threads}", f"recorded={version}"]
    name, device = call.operator.name, call.device()
    if device != "cpu":
        words.append(f"recorded-on={device}")
    # Another library's kernel for the CPU may take any device's memory for its own.
    if name in rules.RACING_ON_A_GPU or ("::" in name and device == "cpu"):
        words.append("on=cpu")
    return " ".join(words)


class Journal:
    """Each case has a slot, and so has each reason to leave out an operator."""

    def __init__(self) -> None:
        self.start_anew()

    def start_anew(self) -> None:
        self.files = Files()
        self.lock = threading.RLock()
        self.by_form: dict[Hashable, dict[tuple[complex, ...], int]] = {}
        self.by_reason: dict[tuple[str, str], int] = {}
        self.cases: list[Case] = []
        self.rows: list[str] = []
        self.forms: Counter[str] = Counter()
        self.characters = 0

    def left_out(self, operator: str, reason: str) -> int:
        with self.lock:
            slot = MOST_CASES + len(self.by_reason)
            if (operator, reason) not in self.by_reason and slot < SLOTS:
                self.by_reason[operator, reason] = slot
                self.files.note(slot, operator=operator, reason=reason)
            return self.by_reason.get((operator, reason), SLOTS - 1)

    def slot_for(self, call: Call) -> int:
        with self.lock:
            try:
                return self.known_or_new(portable(call))
            except InexpressibleError as reason:
                return self.left_out(call.operator.name, str(reason))
            except Exception as error:  # nothing of ours may stop the program
                return self.left_out(
                    call.operator.name, f"reading its arguments raised {type(error).__name__}"
                )

    def known_or_new(self, call: Call) -> int:
        reals: list[complex] = []
        form = (
            call.operator,
            call.has_gradients,
            *call.arguments,
            form_of(list(call.arguments.values()), reals),
        )
        siblings = self.by_form.get(form, {})
        slot = siblings.get(tuple(reals))
        if slot is None:
            if len(siblings) == MOST_SETS_OF_REALS:
                return max(siblings.values())
            slot = self.add_case(call, is_new_form=not siblings)
            self.by_form.setdefault(form, {})[tuple(reals)] = slot
        # Then ever more seldom, since finding a range takes as long as many an operator.
        calls = int(self.files.counts[2 * slot])
        if calls < CALLS_ALL_MEASURED or calls & (calls - 1) == 0:
            self.widen_ranges(slot, call)
        return slot

    def add_case(self, call: Call, is_new_form: bool) -> int:
        name, slot = call.operator.name, len(self.cases)
        if is_new_form and self.forms[name] == MOST_FORMS_OF_AN_OPERATOR:
            raise InexpressibleError(f"it has over {MOST_FORMS_OF_AN_OPERATOR} sets of shapes and options")
        if slot == MOST_CASES or self.characters > MOST_CHARACTERS:
            raise InexpressibleError("the file is full")
        case = Case(call)
        if len(case.text.format(*["(-0.00012,-0.00012)"] * len(case.ranges))) > LONGEST_CASE:
            raise InexpressibleError("it has too many arguments")
        self.forms[name] += is_new_form
        self.characters += len(case.text)
        self.cases.append(case)
        self.rows.append("")
        form = f"{call.has_gradients} {case.dtype} {case.text}"
        self.files.note(slot, operator=name, section=section_for(call), form=form, options=case.options)
        return slot

    def widen_ranges(self, slot: int, call: Call) -> None:
        case = self.cases[slot]
        for each in case.ranges:
            each.widen(call.arguments, call.arguments.get("ignore_index"))
        if (row := f"{case.dtype}: {case.text.format(*case.ranges)}") != self.rows[slot]:
            self.rows[slot] = row
            self.files.note(slot, row=row)

    def count(self, slots: list[int], calls: int) -> None:
        with self.lock:
            for slot in slots:
                self.files.counts[2 * slot] += calls

    def finish(self, slots: list[int], seconds: float, result: object) -> None:
        with self.lock:
            for slot in slots:
                if slot < MOST_CASES and self.files.counts[2 * slot + 1] == 0:
                    self.files.note(slot, **self.cases[slot].facts_of(result))
                self.files.counts[2 * slot + 1] += seconds / len(slots)
