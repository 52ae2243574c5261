"""The time between frames, from their stamps."""

from slip_control.kernels import kernel, slotted
from slip_control.rates import REFERENCE_PERIOD_S, TIME_TOLERANCE_S

GAP_S = 0.1
"""A longer wait for a frame is a gap, unless that is under three of the sensor's periods."""
_JITTER = 0.35


def gap_s(period_s: float) -> float:
    """The wait beyond which frames of that period have a gap."""
    return max(GAP_S, 2.9 * period_s)


@slotted
class FrameClock:
    """The clock of a stream of frames, with the `dt_s`, `steps` and `gap` of a `ContactState`."""

    dt_s: float
    steps: int
    gap: bool
    _period_s: float
    _gap_s: float
    _last_s: float | None
    _grid_s: float

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._gap_s = gap_s(period_s)
        self._last_s = None
        self._grid_s = 0.0
        self.dt_s = period_s
        self.steps = 1
        self.gap = False

    @kernel
    def update(self, time_s: float) -> None:
        last_s = self._last_s
        self._last_s = time_s
        if last_s is None:
            self._grid_s = time_s
            return
        waited_s = time_s - last_s
        self.gap = waited_s > self._gap_s
        on_time = abs(waited_s - self._period_s) < TIME_TOLERANCE_S
        self.dt_s = self._period_s if on_time else min(max(waited_s, 0.0), self._gap_s)
        if abs(waited_s - REFERENCE_PERIOD_S) < _JITTER * REFERENCE_PERIOD_S:
            self.steps = 1
            self._grid_s = time_s
        else:
            self.steps = max(round((time_s - self._grid_s) / REFERENCE_PERIOD_S), 0)
            self._grid_s += self.steps * REFERENCE_PERIOD_S
