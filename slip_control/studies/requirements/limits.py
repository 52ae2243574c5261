"""Limits and figures as people write them, such as `under 200 ms`. No unit is ever guessed."""

import math
import operator
import re
from dataclasses import dataclass

from slip_control.studies.requirements.quantities import Quantity

_SIGNS = {
    **dict.fromkeys(("under", "below", "less than", "<"), "<"),
    **dict.fromkeys(("at most", "<=", "≤"), "≤"),
    **dict.fromkeys(("above", "over", "more than", ">"), ">"),
    **dict.fromkeys(("at least", ">=", "≥"), "≥"),
}
_TESTS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
# By the unit that a quantity is shown in: what may be written, and how many of that make one.
_UNITS: dict[str, dict[str, float]] = {
    "%": {"%": 100},
    "ms": {"ms": 1e3, "s": 1},
    "mm": {"mm": 1e3, "cm": 100, "m": 1},
    "°": {"°": 1, "deg": 1, "degrees": 1},
    "N": {"n": 1},
    "": {"": 1},
}
_FORM = re.compile(rf"({'|'.join(_SIGNS)}) ?(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)) ?([a-z%°]*)")


@dataclass(frozen=True)
class Limit:
    """`value` is in SI, or a fraction."""

    sign: str
    value: float
    text: str

    def holds(self, measured: float) -> bool:
        """Rounded, so that 3 in 300 is at most 1 % whatever the last bit."""
        return bool(_TESTS[self.sign](round(measured, 9), round(self.value, 9)))


def shown(value: float, quantity: Quantity) -> str:
    """With its unit. A slip that was never detected or never stopped has an infinite time."""
    if math.isinf(value):
        return "never" if quantity.unit == "ms" else "unbounded"
    digits = {"ms": 0, "": 2}.get(quantity.unit, 1 if quantity.wanted is None else 2)
    number = f"{value * quantity.scale:.{digits}f}"
    return _with_unit(number.removesuffix(".00") if quantity.unit else number, quantity.unit)


def _with_unit(number: str, unit: str) -> str:
    return number + unit if unit in ("", "°") else f"{number} {unit}"


def parse_limit(text: str, quantity: Quantity) -> Limit:
    """Raises `ValueError` with an example of what fits `quantity`."""
    signs = ("above", "at least") if quantity.wanted else ("under", "at most")
    units = _UNITS[quantity.unit]
    found = _FORM.fullmatch(" ".join(text.lower().split()))
    if not found or found[3] not in units or _SIGNS[found[1]] not in map(_SIGNS.get, signs):
        unit = " or ".join(units).replace("n", "N") if quantity.unit else "no unit"
        raise ValueError(f"must be `{signs[0]}` or `{signs[1]}`, a number and {unit}; not {text!r}")
    sign, value = _SIGNS[found[1]], float(found[2]) / units[found[3]]
    written = _with_unit(found[2], found[3] if quantity.unit in ("ms", "mm") else quantity.unit)
    limit = Limit(sign, value, f"{sign} {written}")
    if quantity.wanted is not None and not (0 <= value <= 1 and limit.holds(quantity.wanted)):
        raise ValueError(f"no share from 0 to 100 % can be {text}")
    return limit
