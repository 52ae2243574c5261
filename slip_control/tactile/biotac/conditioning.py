"""A BioTac's electrodes and Pdc, checked, despiked and tared."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from slip_control.arrays import Bools, Bools2D, Floats, Floats2D, Floats3D, Ints
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.rates import REFERENCE_PERIOD_S
from slip_control.tactile.biotac.drift import ElectrodeBaseline
from slip_control.tactile.biotac.electrode_health import ElectrodeHealth
from slip_control.tactile.biotac.frame import FULL_SCALE, MISSING, SP_ELECTRODES, TactileFrame
from slip_control.tactile.health import IN_RANGE, NO_VALUES, OUT_OF_RANGE, SensorHealth
from slip_control.tactile.sensor_spec import SensorSpec
from slip_control.tactile.tare import BLOCK_S, Baseline

ODD_ELECTRODE_COUNTS = 500
"""An electrode that rests below this has little range left, and is kept out of the strain."""
_SP_QUORUM = SP_ELECTRODES // 4
"""So many of an SP's electrodes must change for it to be live, and so many at 0 or at full scale
make it faulty. In real recordings ten or more change together, and none reaches either end. The
older BioTac is much quieter, and rectified recordings of it do hold zeros."""
_COUNTS = np.dtype(np.int16)
_Counts = Annotated[np.ndarray, _COUNTS, 1, "A"]
_Counts2D = Annotated[np.ndarray, _COUNTS, 2, "A"]


@dataclass(slots=True)
class Conditioned:
    """One frame's slow channels. A pad that is not working keeps its last good values.

    Attributes:
        electrodes: Raw counts, shape (pads, electrodes).
        despiked: The same without the brief downward spikes; a fall shows two frames late.
        strain: Relative rise of each electrode's impedance since the tare.
        pressure: Pdc above its tare, shape (pads,), counts.
        restarted: A channel has its first value, so windows over the past no longer hold.
    """

    electrodes: Floats2D
    despiked: Floats2D
    strain: Floats2D
    pressure: Floats
    restarted: bool = False


@slotted
class Conditioner:
    """The conditioning of the slow channels. `update` must be given the first frame too."""

    health: SensorHealth
    electrode_health: ElectrodeHealth
    baseline: Baseline
    _is_sp: bool
    _values: Floats2D
    """The frame's electrodes, Pdc, Tac and Tdc, side by side."""
    _ranges: Ints
    _history: Floats3D
    """The newest good counts, the two frames before them, and the three despiked. Pdc is last."""
    _first_seen: Bools2D
    _out: Conditioned

    def __init__(self, first: TactileFrame, spec: SensorSpec) -> None:
        pads, electrodes = first.electrodes.shape
        quorum = _SP_QUORUM if electrodes == SP_ELECTRODES else 1
        self.health = SensorHealth(pads, electrodes, spec.health, quorum=quorum)
        self.electrode_health = ElectrodeHealth(pads, electrodes)
        self._is_sp = electrodes == SP_ELECTRODES
        counts = np.concatenate((first.electrodes, first.pdc[:, None]), axis=1, dtype=float)
        sample_s = max(spec.period_s, REFERENCE_PERIOD_S)
        self.baseline = ElectrodeBaseline(
            counts, round(spec.tare_s / sample_s), round(BLOCK_S / sample_s)
        )
        self._history = np.array([counts] * 4, order="C")
        self._first_seen = np.zeros(counts.shape, dtype=bool)
        blank = np.zeros((pads, electrodes))
        self._out = Conditioned(blank, blank, blank, np.zeros(pads))
        self._values = np.empty((pads, electrodes + 3))
        self._ranges = np.zeros(pads, np.int64)

    def update(self, frame: TactileFrame, untouched: np.ndarray, steps: int) -> Conditioned:
        """Condition a frame. The other arguments are those of `Sensor.update` and `FrameClock`."""
        self.take(frame)
        return self.condition(frame.time_s, untouched, steps)

    def take(self, frame: TactileFrame) -> None:
        """The first half of `update`: note the frame's values."""
        electrodes, pdc, tac, tdc = frame.electrodes, frame.pdc, frame.tac, frame.tdc
        if electrodes.dtype is pdc.dtype is tac.dtype is tdc.dtype is _COUNTS:
            self._take_counts(electrodes, pdc, tac, tdc)
        else:
            self._values[:] = np.column_stack((electrodes, pdc, tac, tdc))

    def restore(self, level: np.ndarray, ready: np.ndarray) -> None:
        """Go on from an earlier tare. A channel that has no value yet keeps its level too."""
        self.baseline.restore(level, ready)
        self._history[:] = np.where(self._history < 0, level, self._history)

    @kernel
    def _take_counts(self, electrodes: _Counts2D, pdc: _Counts, tac: _Counts, tdc: _Counts) -> None:
        values = self._values
        pads, count = electrodes.shape
        if (pads, count + 3) != values.shape or not pads == len(pdc) == len(tac) == len(tdc):
            raise ValueError("the frame's arrays do not have the shapes of the first frame's")
        for pad in range(pads):
            for channel in range(count):
                values[pad, channel] = electrodes[pad, channel]
            values[pad, -3] = pdc[pad]
            values[pad, -2] = tac[pad]
            values[pad, -1] = tdc[pad]

    @kernel
    def condition(self, time_s: float, untouched: Bools, steps: int) -> Conditioned:
        """The second half of `update`."""
        self._out = copied(self._out)
        out = self._out
        values = self._values
        health = self.health
        baseline = self.baseline
        out.restarted = _take_in(values, steps > 0, self._ranges, self._history, self._first_seen)
        health.update(time_s, values, self._ranges)
        if self._is_sp:
            self.electrode_health.update(time_s, values, baseline, health.working)
        if out.restarted:
            self._adopt_new_channels()
        if steps:
            baseline.update(self._history[3], untouched, health.working)
        _tared(self._history, baseline.level, baseline.at_tare, out)
        return out

    def _adopt_new_channels(self) -> None:
        self.baseline.adopt(self._history[0], self._first_seen)


@helper
def _range_of(values: np.ndarray) -> int:
    """Of one pad's electrodes, Pdc, Tac and Tdc."""
    electrodes, low, high, at_ends = len(values) - 3, np.inf, -np.inf, 0
    for channel in range(electrodes):
        low, high = min(low, values[channel]), max(high, values[channel])
        at_ends += values[channel] == 0 or values[channel] == FULL_SCALE
    junk = low < MISSING or not 0 < high <= FULL_SCALE
    junk |= electrodes == SP_ELECTRODES and at_ends >= _SP_QUORUM
    for channel in range(electrodes, len(values)):
        junk |= not MISSING <= values[channel] <= FULL_SCALE
    return NO_VALUES if high == MISSING else OUT_OF_RANGE if junk else IN_RANGE


@helper
def _take_in(
    values: np.ndarray, step: bool, ranges: np.ndarray, history: np.ndarray, first_seen: np.ndarray
) -> bool:
    """Fill `ranges`, keep the good values and despike them. True if a channel is new."""
    any_new = False
    for finger in range(history.shape[1]):
        ranges[finger] = _range_of(values[finger])
        for channel in range(history.shape[2]):
            value, good = history[0, finger, channel], ranges[finger] == IN_RANGE
            good &= values[finger, channel] >= 0
            first_seen[finger, channel] = good and value < 0
            any_new |= good and value < 0
            if history.shape[2] == SP_ELECTRODES + 1 and value >= 0:  # At an end, it tells nothing.
                good &= 0 < values[finger, channel] < FULL_SCALE
            if good:
                value = history[0, finger, channel] = values[finger, channel]
            if step:  # A spike lasts one refresh, which is one frame or two.
                last, before = history[1, finger, channel], history[2, finger, channel]
                history[3, finger, channel] = max(value, last, before)
                history[1, finger, channel], history[2, finger, channel] = value, last
    return any_new


@helper
def _tared(history: np.ndarray, level: np.ndarray, at_tare: np.ndarray, out: Conditioned) -> None:
    """Give `out` new arrays."""
    out.electrodes = copied(out.electrodes)
    out.despiked = copied(out.despiked)
    out.strain = copied(out.strain)
    out.pressure = copied(out.pressure)
    electrodes = out.electrodes
    despiked = out.despiked
    strain = out.strain
    for finger in range(len(strain)):
        out.pressure[finger] = history[3, finger, -1] - level[finger, -1]
        for channel in range(strain.shape[1]):
            counts, rest = history[3, finger, channel], at_tare[finger, channel]
            # Drift is taken as an offset. Were it to shrink the headroom, it would magnify noise.
            fall = level[finger, channel] - counts
            headroom = max(rest - fall, 50) * max(FULL_SCALE - rest, 100)
            electrodes[finger, channel] = history[0, finger, channel]
            despiked[finger, channel] = counts
            strain[finger, channel] = fall * (rest > ODD_ELECTRODE_COUNTS) * FULL_SCALE / headroom
