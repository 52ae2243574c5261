"""How a sweep varies one setting: over a grid of values, or by a random draw for each trial."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from operator import length_hint
from typing import Any

import numpy as np
from pydantic import BaseModel

from slip_control.errors import InputError
from slip_control.limits import SWEEP_TRIALS

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")
_STEPS = re.compile(":".join([rf"\s*{_NUMBER.pattern}\s*"] * 3))


class Axis(BaseModel):
    """One varied setting of a sweep.

    It has either `values`, or the range from `low` to `high`, which is only ever drawn from.

    Attributes:
        log: Draw uniformly in the logarithm.
        whole: Draw whole numbers.
    """

    key: str
    drawn: bool = False
    values: list[Any] = []
    low: float = 0.0
    high: float = 0.0
    log: bool = False
    whole: bool = False

    def draw(self, rng: np.random.Generator) -> Any:
        if self.values:
            return self.values[rng.integers(len(self.values))]
        low = self.low
        high = self.high + self.whole
        value = np.exp(rng.uniform(*np.log([low, high]))) if self.log else rng.uniform(low, high)
        if self.whole:
            return min(math.floor(value), int(self.high))
        scale = min(low, high - low) if self.log else high - low
        rounded = round(float(value), max(5, 3 - math.floor(math.log10(scale))))
        return min(max(rounded, low), high)

    def describe(self) -> str:
        if not self.values:
            how = "log-uniformly" if self.log else "uniformly"
            return f"drawn {how} from {self.low:g} to {self.high:g}"
        shown = [show(value) for value in self.values]
        if len(shown) > 8:
            shown = [*shown[:3], "…", f"{shown[-1]} ({len(shown)} values)"]
        return ("drawn from " if self.drawn else "") + ", ".join(shown)


def show(value: Any) -> str:
    """A setting's value as it would be typed."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def parse_steps(text: str, source: str, key: str) -> list[float]:
    """START:STOP:STEP with STOP included, counted in decimals so that 0.1 + 0.05 is 0.15."""
    start, step, count = _steps(text, source, key)
    kind = int if re.fullmatch(r"[\s0-9:+-]+", text) else float
    return [kind(start + index * step) for index in range(count)]


def check_count(vary: Mapping[str, Any], repeats: int, sources: Mapping[str, str]) -> None:
    """Refuse too large a grid from its texts and lists alone, before any value is tried."""
    counts = [repeats]
    for key, given in vary.items():
        if isinstance(given, str) and _STEPS.fullmatch(given):
            counts.append(_steps(given, sources.get(key, "--vary"), key)[2])
        elif isinstance(given, str):
            counts.append(len(split_list(given)))
        else:
            counts.append(length_hint(given, 1))
    SWEEP_TRIALS.check(math.prod(counts), "sweep")


def _steps(text: str, source: str, key: str) -> tuple[Decimal, Decimal, int]:
    """The start, the step and the count."""
    parts = text.split(":")
    if len(parts) != 3:
        cause = f"{text!r} must be START:STOP:STEP or a list; for a random LOW:HIGH, use --draw"
        raise InputError(source, key, cause)
    start, stop, step = (_decimal(part, source, key) for part in parts)
    if step == 0 or (stop - start) * step < 0:
        raise InputError(source, key, f"steps of {step} never lead from {start} to {stop}")
    count = int((stop - start) / step + Decimal("1e-9")) + 1
    SWEEP_TRIALS.check(count, source, key)
    return start, step, count


def parse_span(text: str, source: str, key: str) -> Axis:
    """LOW:HIGH or LOW:HIGH:log."""
    parts = [part.strip().lower() for part in text.split(":")]
    if parts[2:] not in ([], ["log"]):
        cause = f"{text!r} must be LOW:HIGH, LOW:HIGH:log or a list; for steps, use --vary"
        raise InputError(source, key, cause)
    low, high = (float(_decimal(part, source, key)) for part in parts[:2])
    if low >= high:
        raise InputError(source, key, f"LOW must be less than HIGH, not {text!r}")
    if parts[2:] and low <= 0:
        raise InputError(source, key, "a log-uniform draw must start above 0")
    return Axis(key=key, drawn=True, low=low, high=high, log=bool(parts[2:]))


def split_list(text: str) -> list[str]:
    """`a,b,c`. A comma inside brackets belongs to its value, as in `[0, 1, 2],[0, 1, 3]`."""
    items = [""]
    depth = 0
    for character in text:
        depth += (character in "[{") - (character in "]}")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items]


def _decimal(text: str, source: str, key: str) -> Decimal:
    if not _NUMBER.fullmatch(text.strip()):
        hint = "; use a decimal point" if "," in text else ""
        raise InputError(source, key, f"{text!r} is not a number{hint}")
    return Decimal(text.strip())
