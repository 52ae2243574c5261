"""Filter gains that give the same response at any frame rate."""

REFERENCE_PERIOD_S = 0.01
"""The period for which gains are stated."""
TIME_TOLERANCE_S = 1e-6
"""Sums of periods are compared with this much slack."""


def gain_at(gain: float, dt_s: float) -> float:
    """The gain of `y += g (x - y)` for a step of `dt_s`, given the gain for a step of 10 ms.

    g(dt) = 1 - (1 - g) ^ (dt / 10 ms), which keeps the filter's time constant.
    """
    if dt_s == REFERENCE_PERIOD_S:
        return gain
    return float(1 - (1 - gain) ** (dt_s / REFERENCE_PERIOD_S))
