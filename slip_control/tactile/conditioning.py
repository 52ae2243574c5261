"""From a raw frame to what the estimators and detectors read: checked, tared and band-split."""

from dataclasses import dataclass

import numpy as np

from slip_control.tactile.frame import FRAME_PERIOD_S, FULL_SCALE, TactileFrame
from slip_control.tactile.health import SensorHealth
from slip_control.tactile.pac_bands import PacBands, PacMode
from slip_control.tactile.tare import Baseline

ODD_ELECTRODE_COUNTS = 500
"""An electrode that rests below this has little range left, and is kept out of the strain."""
GAP_S = 0.1


@dataclass(slots=True)
class Touch:
    """One conditioned frame. A finger that is not working keeps its last good values.

    Attributes:
        steps: 10 ms periods since the last frame: 1, or 0 at a higher rate, or more after a loss.
        gap: So many frames were lost that windows over the past no longer hold.
        working: Shape (5,), bool.
        electrodes: Raw counts, shape (5, electrodes).
        despiked: The same without the brief downward spikes; a fall shows two frames late.
        strain: Relative rise of each electrode's impedance since the tare.
        pressure: Pdc above its tare, shape (5,), counts.
        pac: Band power of each new block, each of shape (5, 4); see `pac_bands`.
    """

    time_s: float
    steps: int
    gap: bool
    working: np.ndarray
    electrodes: np.ndarray
    despiked: np.ndarray
    strain: np.ndarray
    pressure: np.ndarray
    pac: list[np.ndarray]
    pac_mode: PacMode


class Conditioner:
    """Made from the first frame, which `update` must then be given too."""

    def __init__(self, first: TactileFrame) -> None:
        self.health = SensorHealth()
        self._bands = PacBands()
        self._counts = _slow_channels(first)
        self._recent = [self._counts, self._counts]
        self._despiked = self._counts
        self.baseline = Baseline(self._counts)
        self._last_s = self._grid_s = first.time_s - FRAME_PERIOD_S

    def update(self, frame: TactileFrame, untouched: np.ndarray) -> Touch:
        """Condition a frame; `untouched`, shape (5,), names the fingers that may be tared."""
        self.health.update(frame)
        working = self.health.working
        fresh = _slow_channels(frame)
        good = self.health.valid[:, None] & (fresh >= 0)
        gap = frame.time_s - self._last_s > GAP_S
        if (first_seen := good & (self._counts < 0)).any():
            self.baseline.adopt(fresh, first_seen)
            gap = True
        self._counts = np.where(good, fresh, self._counts)
        steps = self._steps(frame.time_s)
        if steps:
            # A spike lasts one refresh, which is one frame or two.
            self._despiked = np.maximum(np.maximum(*self._recent), self._counts)
            self._recent = [self._recent[1], self._counts]
            self.baseline.update(self._despiked, untouched, working)

        # Drift is taken as an offset. Were it to shrink the headroom, it would magnify the noise.
        counts, rest = self._despiked[:, :-1], self.baseline.at_tare[:, :-1]
        fall = self.baseline.level[:, :-1] - counts
        headroom = np.maximum(rest - fall, 50) * np.maximum(FULL_SCALE - rest, 100)
        strain = fall * (rest > ODD_ELECTRODE_COUNTS) * FULL_SCALE / headroom
        return Touch(
            time_s=frame.time_s,
            steps=steps,
            gap=gap,
            working=working,
            electrodes=self._counts[:, :-1],
            despiked=counts,
            strain=strain,
            pressure=self._despiked[:, -1] - self.baseline.level[:, -1],
            pac=self._bands.update(frame.time_s, frame.pac),
            pac_mode=self._bands.mode,
        )

    def _steps(self, time_s: float) -> int:
        on_time = abs(time_s - self._last_s - FRAME_PERIOD_S) < 0.35 * FRAME_PERIOD_S
        steps = 1 if on_time else max(round((time_s - self._grid_s) / FRAME_PERIOD_S), 0)
        self._grid_s = time_s if on_time else self._grid_s + steps * FRAME_PERIOD_S
        self._last_s = time_s
        return steps


def _slow_channels(frame: TactileFrame) -> np.ndarray:
    """The electrodes, with Pdc as a last column."""
    return np.concatenate((frame.electrodes, frame.pdc[:, None]), axis=1, dtype=float)
