"""Limits on a measure as people write them, such as `under 200 ms`. No unit is ever guessed."""

import operator
import re
from dataclasses import dataclass

from slip_control.trials.measure_table import Measure, with_unit

_SIGNS = {
    **dict.fromkeys(("under", "below", "less than", "<"), "<"),
    **dict.fromkeys(("at most", "<=", "≤"), "≤"),
    **dict.fromkeys(("above", "over", "more than", ">"), ">"),
    **dict.fromkeys(("at least", ">=", "≥"), "≥"),
}
_TESTS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
# By the unit that a measure is shown in: what may be written, and how many of that make one.
_UNITS: dict[str, dict[str, float]] = {
    "%": {"%": 100},
    "ms": {"ms": 1e3, "s": 1},
    "mm": {"mm": 1e3, "cm": 100, "m": 1},
    "°": {"°": 1, "deg": 1, "degrees": 1},
    "g": {"g": 1e3, "kg": 1},
    "N": {"n": 1},
    "": {"": 1},
}
_FORM = re.compile(rf"({'|'.join(_SIGNS)}) ?(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)) ?([a-z%°]*)")


@dataclass(frozen=True)
class Limit:
    """A bound on one side of a measure. `value` is in SI, degrees or a fraction."""

    sign: str
    value: float
    text: str

    def holds(self, measured: float) -> bool:
        """Rounded, so that 3 in 300 is at most 1 % whatever the last bit."""
        return bool(_TESTS[self.sign](round(measured, 9), round(self.value, 9)))


def parse_limit(text: str, measure: Measure) -> Limit:
    """Raises `ValueError` with an example of what fits `measure`."""
    signs = ("above", "at least") if measure.wanted else ("under", "at most")
    units = _UNITS[measure.unit]
    found = _FORM.fullmatch(" ".join(text.lower().split()))
    if not found or found[3] not in units or _SIGNS[found[1]] not in map(_SIGNS.get, signs):
        unit = " or ".join(units).replace("n", "N") if measure.unit else "no unit"
        raise ValueError(f"must be `{signs[0]}` or `{signs[1]}`, a number and {unit}; not {text!r}")
    sign = _SIGNS[found[1]]
    value = float(found[2]) / units[found[3]]
    written = with_unit(found[2], found[3] if measure.unit in ("ms", "mm", "g") else measure.unit)
    limit = Limit(sign=sign, value=value, text=f"{sign} {written}")
    if measure.wanted is not None and not (0 <= value <= 1 and limit.holds(measure.wanted)):
        raise ValueError(f"no share from 0 to 100 % can be {text}")
    return limit
