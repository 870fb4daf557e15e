"""The two files from which verify-torch reads one process's calls. They are whole however the process ends."""

from __future__ import annotations

import json
import mmap
import os
import sys
import time
from pathlib import Path

SLOTS = 8192


class Files:
    """A line of the journal sets fields of a slot. For each slot, `counts` has its calls and their seconds."""

    def __init__(self) -> None:
        self.journal: Path | None = Path(__file__).with_name(f"{time.time_ns()}-{os.getpid()}.journal")
        zeros = bytearray(SLOTS * 2 * 8)
        self.counts = memoryview(zeros).cast("d")
        try:
            with open(self.journal.with_suffix(".counts"), "w+b", buffering=0) as file:
                file.write(zeros)
                self.counts = memoryview(mmap.mmap(file.fileno(), len(zeros))).cast("d")
        except (OSError, ValueError) as error:
            self.give_up(error)

    def note(self, slot: int, **fields: str) -> None:
        if self.journal is None:
            return
        try:
            with open(self.journal, "a", encoding="ascii") as file:
                print(json.dumps({"slot": slot, **fields}), file=file)
        except OSError as error:
            self.give_up(error)

    def give_up(self, error: Exception) -> None:
        print(f"verify-torch: process {os.getpid()} is no longer recorded: {error}", file=sys.stderr)
        self.journal = None
