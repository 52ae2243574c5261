"""Gathers a run's signals for plotting, thinning them so that any length fits in memory."""

import numpy as np

from slip_control.grip.percept import Percept
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.robot import reference_robot
from slip_control.tactile.biotac.frame import FULL_SCALE, TactileFrame
from slip_control.tactile.sensor_frame import Frame
from slip_control.tactile.sensor_spec import SensorSpec

MOST_ROWS = 6000
DETAIL_S = 0.7
"""Every frame is kept this near to the start, to the end and to each of the first events."""
_DETAILED_EVENTS = 10
_BLOCK = 1000
_HIGHEST = ("working", "pac_high", "score", "correlation")
"""A merged row has the highest of these and of the cues' scores, and the first of the others."""

Columns = dict[str, np.ndarray]


class Traces:
    """The signals of a run on that hand; by default, the reference one.

    There is a row a frame at first; whenever the rows fill up, neighbours are merged in pairs.
    Pac and the detectors' traces keep their extremes, so that no brief event is thinned away.

    Attributes:
        layout: Of the sensor's taxels, if it is a grid. Their forces are then kept too.
    """

    def __init__(self, hand: HandSpec | None = None, sensor: SensorSpec | None = None) -> None:
        self.layout = sensor.taxels if sensor else None
        self.hand = hand or reference_robot().hand
        self._columns: Columns = {}
        self._pending: list[tuple] = []
        self._detailed_s = [0.0]
        self._frames = 0
        self._is_biotac = False
        self._last_s: float | None = None
        self._elapsed_s = 0.0

    def add(self, frame: Frame, percept: Percept) -> None:
        self._elapsed_s += 0.0 if self._last_s is None else max(frame.time_s - self._last_s, 0.0)
        self._last_s = frame.time_s
        touch, load, evidence = percept.touch, percept.load, percept.evidence
        if percept.event and len(self._detailed_s) <= _DETAILED_EVENTS:
            self._detailed_s.append(self._elapsed_s)
        self._is_biotac = isinstance(frame, TactileFrame)
        taxels = touch.taxel_force_n if self.layout else touch.despiked
        self._pending.append(
            (
                (self._elapsed_s, percept.added_kg, load.added_sd_kg, evidence.score),
                touch.working.copy(),
                percept.force_n.copy(),
                touch.shear.shear_n.copy(),
                None if taxels is None else taxels.astype(np.float32),
                frame.pac.copy() if isinstance(frame, TactileFrame) else None,
                evidence.traces.copy(),
            )
        )
        if len(self._pending) == _BLOCK:
            self._flush()

    def columns(self) -> Columns:
        """Each signal with time along axis 0; NaN where it had no value.

        `electrodes` are a BioTac's counts, `taxel_n` a grid's forces, and `strain` the taxels of
        any other sensor. `drag_n` is the shear in each pad's axes, and `shear_n` its size.
        """
        self._flush()
        return dict(self._columns)

    def _flush(self) -> None:
        if self._pending:
            block = self._block()
            self._frames += len(self._pending)
            self._pending = []
            self._columns = self._thinned(_joined(self._columns, block))

    def _block(self) -> Columns:
        numbers, working, force_n, drag_n, taxels, pac, traces = zip(*self._pending, strict=True)
        names = ("time_s", "added_kg", "added_sd_kg", "score")
        block = dict(zip(names, np.array(numbers, float).T, strict=True))
        block["frame"] = self._frames + np.arange(len(numbers))
        block["working"] = np.array(working)
        block["force_n"] = np.array(force_n)
        block["drag_n"] = np.array(drag_n)
        block["shear_n"] = np.linalg.norm(block["drag_n"], axis=2)
        block["pac_low"], block["pac_high"] = _pac_range(pac, len(working[0]))
        block["electrodes"] = np.zeros((*block["working"].shape, 0), np.float32)
        name = "taxel_n" if self.layout else "electrodes" if self._is_biotac else "strain"
        if shape := self._taxel_shape(name, taxels):
            blank = np.full(shape, np.nan, np.float32)
            block[name] = np.array([t if np.shape(t) == shape else blank for t in taxels])
            block[name][~block["working"]] = np.nan
        for name in set[str]().union(*traces) - block.keys():
            block[name] = np.array([one.get(name, np.nan) for one in traces], float)
        return block

    def _taxel_shape(self, name: str, taxels: tuple) -> tuple[int, ...] | None:
        """A user's sensor may give no taxels until it is tared, or at a frame at which it fails."""
        if name in self._columns:
            return self._columns[name].shape[1:]
        return next((one.shape for one in taxels if one is not None and one.size), None)

    def _thinned(self, columns: Columns) -> Columns:
        if self._frames <= MOST_ROWS:
            return columns
        step = 2 ** int(np.ceil(np.log2(self._frames / MOST_ROWS)))
        away_s = np.abs(columns["time_s"][:, None] - [*self._detailed_s, self._elapsed_s])
        detailed = away_s.min(axis=1) < DETAIL_S
        begins = np.diff(columns["frame"] // step, prepend=-1) > 0
        starts = np.flatnonzero(begins | detailed | np.roll(detailed, 1))
        return {name: _merged(name, values, starts) for name, values in columns.items()}


def _pac_range(batches: tuple, pads: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and the most of each frame's samples, each of shape (frames, pads)."""
    low, high = np.full((2, len(batches), pads), np.nan)
    lengths = np.array([0 if batch is None else batch.shape[1] for batch in batches])
    if (rows := np.flatnonzero(lengths)).size:
        samples = np.concatenate([batches[row] for row in rows], axis=1)
        samples = np.where((samples >= 0) & (samples <= FULL_SCALE), samples, np.float32("nan"))
        starts = (np.cumsum(lengths) - lengths)[rows]
        low[rows] = np.fmin.reduceat(samples, starts, axis=1).T
        high[rows] = np.fmax.reduceat(samples, starts, axis=1).T
    return low, high


def _joined(first: Columns, second: Columns) -> Columns:
    def column(columns: Columns, name: str, like: np.ndarray) -> np.ndarray:
        if name in columns:
            return columns[name]
        return np.full((len(columns["time_s"]), *like.shape[1:]), np.nan, like.dtype)

    if not first:
        return second
    return {
        name: np.concatenate([column(part, name, like) for part in (first, second)])
        for name, like in (first | second).items()
    }


def _merged(name: str, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    if name == "pac_low":
        return np.fmin.reduceat(values, starts)
    if name in _HIGHEST or name.endswith("_score"):
        return np.fmax.reduceat(values, starts)
    return values[starts]
