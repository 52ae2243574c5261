"""From a raw frame to what the estimators and detectors read: checked, tared and band-split."""

from dataclasses import dataclass

import numpy as np

from slip_control.compiled import in_place
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S, FULL_SCALE, TactileFrame
from slip_control.tactile.biotac.pac_bands import PacBands, PacMode
from slip_control.tactile.health import SensorHealth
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
        counts = np.concatenate((first.electrodes, first.pdc[:, None]), axis=1, dtype=float)
        self.baseline = Baseline(counts)
        # The newest good counts, the two frames before them, and the three despiked. Pdc is last.
        self._history = np.array([counts] * 4, order="C")
        self._counts, self._despiked = self._history[0], self._history[3]
        self._first_seen = np.zeros(counts.shape, dtype=bool)
        self._shape = (3, *first.electrodes.shape)
        self._last_s = self._grid_s = first.time_s - FRAME_PERIOD_S

    def update(self, frame: TactileFrame, untouched: np.ndarray) -> Touch:
        """Condition a frame; `untouched`, shape (5,), names the fingers that may be tared."""
        health, baseline, time_s = self.health, self.baseline, frame.time_s
        health.update(frame)
        gap = time_s - self._last_s > GAP_S
        steps = self._steps(time_s)
        if _take_in(health.values, health.valid, steps > 0, self._history, self._first_seen):
            baseline.adopt(self._counts, self._first_seen)
            gap = True
        if steps:
            baseline.update(self._despiked, untouched, health.working)
        out, pressure = np.empty(self._shape), np.empty(self._shape[1])
        _tared(self._history, baseline.level, baseline.at_tare, out, pressure)
        pac = self._bands.update(time_s, frame.pac)
        return Touch(
            time_s,
            steps,
            gap,
            health.working,
            out[0],
            out[1],
            out[2],
            pressure,
            pac,
            self._bands.mode,
        )

    def restore(self, level: np.ndarray, ready: np.ndarray) -> None:
        """Go on from an earlier tare. A channel that has no value yet keeps its level too."""
        self.baseline.restore(level, ready)
        self._history[:] = np.where(self._history < 0, level, self._history)

    def _steps(self, time_s: float) -> int:
        on_time = abs(time_s - self._last_s - FRAME_PERIOD_S) < 0.35 * FRAME_PERIOD_S
        steps = 1 if on_time else max(round((time_s - self._grid_s) / FRAME_PERIOD_S), 0)
        self._grid_s = time_s if on_time else self._grid_s + steps * FRAME_PERIOD_S
        self._last_s = time_s
        return steps


@in_place
def _take_in(
    values: np.ndarray, valid: np.ndarray, step: bool, history: np.ndarray, first_seen: np.ndarray
) -> bool:
    """Keep the good values and despike them. Say whether a channel has its first value."""
    any_new = False
    for finger in range(history.shape[1]):
        for channel in range(history.shape[2]):
            value, good = history[0, finger, channel], valid[finger]
            good &= values[finger, channel] >= 0
            first_seen[finger, channel] = good and value < 0
            any_new |= good and value < 0
            if good:
                value = history[0, finger, channel] = values[finger, channel]
            if step:  # A spike lasts one refresh, which is one frame or two.
                last, before = history[1, finger, channel], history[2, finger, channel]
                history[3, finger, channel] = max(value, last, before)
                history[1, finger, channel], history[2, finger, channel] = value, last
    return any_new


@in_place
def _tared(
    history: np.ndarray,
    level: np.ndarray,
    at_tare: np.ndarray,
    out: np.ndarray,
    pressure: np.ndarray,
) -> None:
    """Fill `out` with the electrodes' counts, despiked counts and strain, and `pressure`."""
    for finger in range(out.shape[1]):
        pressure[finger] = history[3, finger, -1] - level[finger, -1]
        for channel in range(out.shape[2]):
            counts, rest = history[3, finger, channel], at_tare[finger, channel]
            # Drift is taken as an offset. Were it to shrink the headroom, it would magnify noise.
            fall = level[finger, channel] - counts
            headroom = max(rest - fall, 50) * max(FULL_SCALE - rest, 100)
            out[0, finger, channel] = history[0, finger, channel]
            out[1, finger, channel] = counts
            out[2, finger, channel] = fall * (rest > ODD_ELECTRODE_COUNTS) * FULL_SCALE / headroom
