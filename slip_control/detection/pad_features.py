"""What the sliding detector and the early warning read of each pad. Training uses the same code."""

import math

import numpy as np

from slip_control.arrays import Bools, Floats, Floats3D, Ints, Singles, Singles2D
from slip_control.detection.learned.features import CONTEXT, OWN_MOTION_S
from slip_control.detection.protocol import Observation
from slip_control.estimation.background import Sound
from slip_control.estimation.load import Load
from slip_control.estimation.row_queue import RowQueue
from slip_control.kernels import helper, kernel, slotted
from slip_control.tactile.vibration import FINE_BANDS, FULL_RATE, LOAD, RING, SLIDE, THUD

_RATES = (0.55, 0.17, 0.04, 0.01)
"""Of the running means, per 10 ms: memories of about 0.013, 0.05, 0.25 and 1 s."""
_BANDS = (LOAD, *FINE_BANDS, THUD, RING)
_DRAG, _NORMAL, _FLUID, _JERK, _STIR, _SHEAR = range(len(_BANDS), len(_BANDS) + 6)
_SIGNALS = _SHEAR + 3
WIDTH = 4 * len(_BANDS) + 28
"""Features of one pad."""
_LOUDEST = 60.0
_PDC_PER_N = 80.0
_SETTLED_BLOCKS = 8
_BORNE_FRAMES = 50


@slotted
class PadFeatures:
    """Running means, over 13 ms to 1 s, of what each pad hears and feels, as ratios.

    Vibration is taken over its background, and forces over the pad's own, so that neither a
    sensor's gain nor its noise has to be known.

    Attributes:
        own: Shape (pads, `WIDTH`).
        context: Shape (`CONTEXT`,): one over the number of pads, our squeeze, the arm's
            acceleration and its speed.
        pads: Shape (pads,), bool: those whose features hold.
        ready: There are any. It needs a grasp of our own, shear and full-rate Pac.
    """

    own: Singles2D
    context: Singles
    pads: Bools
    ready: bool
    _means: Floats3D
    _blocks: Ints
    _arm: float
    _borne: float
    _ratios: RowQueue
    _loading: Floats

    def __init__(self, pads: int) -> None:
        self.own = np.zeros((pads, WIDTH), np.float32)
        self.context = np.zeros(CONTEXT, np.float32)
        self.pads = np.zeros(pads, dtype=bool)
        self.ready = False
        self._means = np.zeros((pads, _SIGNALS, len(_RATES)))
        self._blocks = np.zeros(pads, np.int64)
        self._arm = self._borne = 0.0
        self._ratios = RowQueue(1, most=_BORNE_FRAMES)
        self._loading = np.zeros(4)

    @kernel
    def update(self, seen: Observation) -> None:
        touch, shear = seen.touch, seen.shear
        heard = touch.vibration_mode is FULL_RATE
        if shear is None or not (heard and shear.available) or seen.target is None or touch.gap:
            self._blocks[:] = 0
            self.ready = False
            return
        if self._follow_grasp(seen):
            for block in range(len(seen.sounds)):
                self._add_block(seen.sounds[block], seen)

    @helper
    def _follow_grasp(self, seen: Observation) -> bool:
        """Take a frame's load and motion, and say whether any pad is watched."""
        if not seen.watched.any():
            self._borne = 0.0
            self.ready = False
            self._blocks[:] = 0
            self._ratios.count = 0
            return False
        self._arm = max(0.9 * self._arm, min(seen.arm_acceleration_rad_s2, 3.0))
        self._follow_load(seen.load)
        return True

    @helper
    def _follow_load(self, load: Load) -> None:
        """Load over grip; that over the most that has been borne; the grip; and the load's rise."""
        ratios = self._ratios
        loading = self._loading
        loading[0] = min(load.load_n / max(load.grip_n, 0.1), 1.5)
        newest = ratios.push()
        ratios.rows[newest, 0] = felt = loading[0] * load.gain
        if ratios.count == _BORNE_FRAMES:
            self._borne = max(self._borne, ratios.rows[ratios.at(0), 0])
        loading[1] = min(felt / (self._borne + 0.02), 1.5)
        loading[2] = math.log(load.grip_n + 0.1)
        loading[3] = min(max(load.load_n_s / (load.load_n + 0.5), -1.0), 1.0)

    @kernel
    def _add_block(self, sound: Sound, seen: Observation) -> None:
        shear = seen.shear
        if shear is None:
            return
        ratio = sound.ratio
        background = sound.background
        shear_n = shear.shear_n
        normal_n = shear.normal_n
        pressure = seen.touch.pressure
        watched = seen.watched
        running = seen.motors_running
        means = self._means
        blocks = self._blocks
        own = self.own
        count = 0
        for pad in range(len(watched)):
            m, out, normal = means[pad], own[pad], normal_n[pad]
            blocks[pad] = blocks[pad] + 1 if watched[pad] and normal > 0 else 0
            self.pads[pad] = blocks[pad] >= _SETTLED_BLOCKS
            count += self.pads[pad]
            if not blocks[pad]:
                continue
            for index, band in enumerate(_BANDS):
                _remember(m, index, min(ratio[pad, band], _LOUDEST + 3 * m[index, 2]), blocks[pad])
                for memory in range(4):
                    out[4 * index + memory] = math.log(np.float32(m[index, memory] + 0.3))
            drag = jerk = stir = turned = 0.0
            for axis in range(3):
                _remember(m, _SHEAR + axis, shear_n[pad, axis], blocks[pad])
                drag += shear_n[pad, axis] ** 2
                jerk += (shear_n[pad, axis] - m[_SHEAR + axis, 1]) ** 2
                turned += (m[_SHEAR + axis, 0] - m[_SHEAR + axis, 2]) ** 2
            drag, fluid = math.sqrt(drag), pressure[pad] / _PDC_PER_N
            _remember(m, _DRAG, drag, blocks[pad])
            _remember(m, _NORMAL, normal, blocks[pad])
            _remember(m, _FLUID, fluid, blocks[pad])
            per_drag = 1 / (m[_DRAG, 2] + 0.3 * m[_NORMAL, 2] + 0.1)
            per_normal, per_fluid = 1 / (m[_NORMAL, 2] + 0.2), 1 / (abs(m[_FLUID, 2]) + 0.2)
            _remember(m, _JERK, math.sqrt(jerk) * per_drag, blocks[pad])
            stir = abs(fluid - m[_FLUID, 1]) * per_fluid
            _remember(m, _STIR, stir, blocks[pad])
            changes = (
                (drag - m[_DRAG, 1]) * per_drag,
                (m[_DRAG, 1] - m[_DRAG, 2]) * per_drag,
                (m[_DRAG, 2] - m[_DRAG, 3]) * per_drag,
                (normal - m[_NORMAL, 1]) * per_normal,
                (m[_NORMAL, 1] - m[_NORMAL, 2]) * per_normal,
                (m[_NORMAL, 2] - m[_NORMAL, 3]) * per_normal,
                (fluid - m[_FLUID, 0]) * per_fluid,
                (fluid - m[_FLUID, 1]) * per_fluid,
                (m[_FLUID, 1] - m[_FLUID, 2]) * per_fluid,
                (m[_FLUID, 2] - m[_FLUID, 3]) * per_fluid,
                math.sqrt(turned) * per_drag,
                *(m[_JERK, 0], m[_JERK, 2], m[_JERK, 3]),
                *(m[_STIR, 0], m[_STIR, 1], m[_STIR, 3]),
            )
            at = 4 * len(_BANDS)
            for index, change in enumerate(changes):
                out[at + index] = _squashed(change)
            sizes = (
                *(background[pad, LOAD], background[pad, SLIDE], background[pad, RING]),
                *(m[_NORMAL, 1] + 0.05, m[_DRAG, 1] + 0.05, abs(m[_FLUID, 1]) + 0.05),
            )
            for index, size in enumerate(sizes):
                out[at + len(changes) + index] = math.log(np.float32(size))
            for index, value in enumerate(self._loading):
                out[WIDTH - 5 + index] = value
            out[-1] = watched[pad] if running is None else running[pad]
        context = self.context
        context[0] = 1 / max(count, 1)
        context[1] = max(1 - seen.since_squeeze_s / OWN_MOTION_S, 0.0)
        context[2] = self._arm
        context[3] = min(seen.arm_speed_rad_s, 0.5)
        self.ready = count > 0


@helper
def _remember(means: np.ndarray, signal: int, value: float, blocks: int) -> None:
    for memory, rate in enumerate(_RATES):
        means[signal, memory] += max(rate, 1 / blocks) * (value - means[signal, memory])


@helper
def _squashed(value: float) -> float:
    """Linear near 0, and logarithmic beyond a change of a few per cent."""
    return math.copysign(math.log(np.float32(1 + 50 * abs(value))), value)
