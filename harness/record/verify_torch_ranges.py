"""The range of an input, which is all that a recording keeps of its numbers."""

from __future__ import annotations

import math
from decimal import ROUND_DOWN, Context
from typing import Any

from verify_torch_calls import torch

# Models mask with such numbers. Beyond the second lies what was never written.
LOWEST, HIGHEST = -1e4, 1e30
# In their place: enough to show a mask that is ignored, and no whole row of infinities.
MASKED = -4.0
WIDEST_WHOLE = 2**31


def rounded(end: float) -> float:
    """Toward zero, so that an index stays one, and a probability too."""
    return float(Context(prec=2, rounding=ROUND_DOWN).create_decimal(repr(end)))


class Range:
    def __init__(self, parameter: str, index: int | None, is_whole: bool) -> None:
        self.parameter, self.index, self.is_whole = parameter, index, is_whole
        self.low, self.high = math.inf, -math.inf

    def widen(self, arguments: dict[str, Any], ignored: int | None) -> None:
        numbers = arguments[self.parameter] if self.index is None else arguments[self.parameter][self.index]
        if numbers.is_complex():
            numbers = torch.view_as_real(numbers.resolve_conj())
        if self.is_whole and ignored is not None:
            numbers = numbers[numbers != ignored]
        if numbers.numel() == 0 or numbers.is_meta:
            return
        low, high = numbers.min().item(), numbers.max().item()
        if not self.is_whole and not LOWEST < low <= high < HIGHEST:
            if low <= LOWEST:
                self.low, self.high = min(self.low, MASKED), max(self.high, MASKED)
            numbers = numbers[(numbers > LOWEST) & (numbers.float() < HIGHEST)]
            if numbers.numel() == 0:
                return
            low, high = numbers.min().item(), numbers.max().item()
        self.low, self.high = min(self.low, low), max(self.high, high)

    def __str__(self) -> str:
        if self.low > self.high:
            return "(0,0)" if self.is_whole else ""
        if not self.is_whole:
            return f"({rounded(self.low):g},{rounded(self.high):g})"
        # The lowest would give away a token. 1 suits an index and a divisor alike.
        ends = (max(min(self.low, 1), -WIDEST_WHOLE), min(max(self.high, -1), WIDEST_WHOLE))
        return "({:.0f},{:.0f})".format(*map(rounded, ends))
