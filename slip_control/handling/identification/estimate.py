"""A fitted value with its interval, and how tables show it."""

from pydantic import BaseModel


class Estimate(BaseModel):
    """One parameter's fitted value and 95 % interval.

    `value` is None unless the data determine it; an end is None where they set no bound.
    """

    value: float | None = None
    low: float | None = None
    high: float | None = None
    note: str = ""
    by_loss: dict[str, float] = {}

    def row(self, label: str, scale: float = 1.0) -> tuple[str, str, str, str]:
        """Its label, value, interval and note, as text. `scale` leads to the label's unit."""
        value, low, high = (
            "" if number is None else figure(scale * number)
            for number in (self.value, self.low, self.high)
        )
        if low and high:
            span = f"{low} to {high}"
        elif low:
            span = f"above {low}"
        else:
            span = high and f"below {high}"
        return label, value or "not determined", span, self.note


def figure(value: float) -> str:
    """A parameter's value as tables show it."""
    if abs(value) < 100:
        return f"{value:.3f}" if abs(value) < 10 else f"{value:.1f}"
    return f"{float(f'{value:.3g}'):.0f}"
