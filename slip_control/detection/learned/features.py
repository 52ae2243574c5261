"""What the learned detector reads, and its networks' arithmetic. Training uses the same code."""

import math
from collections.abc import Sequence

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D, Floats3D, Floats4D, Singles, Singles2D
from slip_control.compiled import compiled
from slip_control.detection.protocol import Observation
from slip_control.kernels import helper, kernel, slotted
from slip_control.kernels.products import add_products
from slip_control.tactile.vibration import BANDS, FULL_RATE

LONGEST_SPAN = 23
"""Despiked samples. With the two that despiking looks back, they hold 250 ms."""
SHORT_SPAN = 8
PAC_BLOCKS = 16
"""With the 80 ms of the band filters, they hold 240 ms."""
OWN_MOTION_S = 0.25

MOTION = 14
"""Features of how the electrodes move: seven over the whole span, and seven over a short one."""
HEARD = MOTION + 20
"""With Pac: each band's log power in the last three blocks, and its mean over 6 and 16."""
CONTEXT = 4
"""Shared by the fingers: one over their number, squeezing, easing, and the arm's motion."""


def slip_width(*, pac: bool) -> int:
    """A slip network reads a finger's features, their mean over the fingers, and the context."""
    return 2 * (HEARD if pac else MOTION) + CONTEXT


def pattern_width(electrodes: int) -> int:
    """The levels' features, then the changes'. Their sizes, without sign, come last."""
    return level_width(electrodes) + 2 * electrodes + 8


def level_width(electrodes: int) -> int:
    return 2 * electrodes + 4


@slotted
class Features:
    """The learned detector's inputs, from running sums over the last `span` samples.

    Counts are whole numbers, so the sums never drift.

    Attributes:
        own: Each watched finger's features, shape (pads, `HEARD`).
        context: Shape (`CONTEXT`,).
        change: Each electrode's trend over the span, shape (pads, electrodes), counts.
        samples: How many have come since the last gap.
    """

    span: int
    own: Singles2D
    context: Singles
    change: Floats2D
    samples: int
    _blocks: int
    _rest_power: Floats
    _ring: Floats3D
    _sums: Floats4D
    _powers: Floats3D

    def __init__(
        self, shape: tuple[int, ...], rest_power: Sequence[float], span: int = LONGEST_SPAN
    ) -> None:
        """`shape` is (pads, electrodes), and `rest_power` that of an untouched pad in each band."""
        fingers, electrodes = shape
        self._rest_power = np.array(rest_power, float)
        self.span = span
        self.own = np.zeros((fingers, HEARD), np.float32)
        self.context = np.zeros(CONTEXT, np.float32)
        self.change = np.zeros((fingers, electrodes))
        self.samples = self._blocks = 0
        self._ring = np.zeros((span, fingers, electrodes))
        self._sums = np.zeros((2, 2, fingers, electrodes))
        self._powers = np.zeros((PAC_BLOCKS, fingers, BANDS))

    @kernel
    def update(self, seen: Observation) -> None:
        touch = seen.touch
        if touch.gap:
            self.samples = self._blocks = 0
        if touch.vibration_mode is FULL_RATE:
            for block in range(len(touch.vibration)):
                self._add_bands(touch.vibration[block])
        else:
            self._blocks = 0
        self._add_sample(seen, touch.steps if self.samples else self._fill(touch.despiked))

    def _fill(self, counts: np.ndarray) -> int:
        """Start as if the skin had been still until now, and give the steps to take."""
        self._ring[:] = counts
        for sums, length in zip(self._sums, (min(SHORT_SPAN, self.span), self.span), strict=True):
            sums[:] = length * counts, length * (length - 1) / 2 * counts
        return 1

    @property
    @helper
    def heard(self) -> bool:
        """Whether the Pac features hold."""
        return self._blocks > 0

    @helper
    def _add_bands(self, power: Floats2D) -> None:
        powers = self._powers
        own = self.own
        blocks = self._blocks
        for finger in range(power.shape[0]):
            for band in range(power.shape[1]):
                level = math.log(0.5 + power[finger, band] / self._rest_power[band])
                for age in range(1 if blocks else PAC_BLOCKS):
                    powers[(blocks - age) % PAC_BLOCKS, finger, band] = level
                at, total = MOTION + 5 * band, 0.0
                for age in range(PAC_BLOCKS):
                    value = powers[(blocks - age) % PAC_BLOCKS, finger, band]
                    total += value
                    if age < 3:
                        own[finger, at + age] = value
                    elif age == 5:
                        own[finger, at + 3] = total / 6
                own[finger, at + 4] = total / PAC_BLOCKS
        self._blocks = blocks + 1

    @helper
    def _add_sample(self, seen: Observation, steps: int) -> None:
        counts = seen.touch.despiked
        watched = seen.watched
        ring = self._ring
        change = self.change
        context = self.context
        samples = self.samples
        span, fingers, electrodes = ring.shape
        steps = min(steps, span)
        for scale in range(2):
            length = min(SHORT_SPAN, span) if scale == 0 else span
            # Of each value, and of it times its age.
            plain, aged = self._sums[scale, 0], self._sums[scale, 1]
            for step in range(steps):
                leaving = ring[(samples + step - length) % span]
                for finger in range(fingers):
                    for e in range(electrodes):
                        old = leaving[finger, e] if step < length else counts[finger, e]
                        aged[finger, e] += plain[finger, e] - length * old
                        plain[finger, e] += counts[finger, e] - old
            middle, gain = (length - 1) / 2, 12 / (length * length - 1)
            for finger in range(fingers):
                if watched[finger]:
                    for e in range(electrodes):
                        change[finger, e] = gain * (middle * plain[finger, e] - aged[finger, e])
                    _summarise(change[finger], self.own[finger], 7 * (1 - scale))
        for step in range(steps):
            newest = ring[(samples + step) % span]
            for finger in range(fingers):
                for e in range(electrodes):
                    newest[finger, e] = counts[finger, e]
        count = 0
        for finger in range(fingers):
            count += watched[finger]
        context[0] = 1 / max(count, 1)
        context[1] = max(1 - seen.since_squeeze_s / OWN_MOTION_S, 0)
        context[2] = max(1 - seen.since_eased_s / OWN_MOTION_S, 0)
        moving = max(1 - seen.since_arm_moved_s / OWN_MOTION_S, 0)
        context[3] = moving * (1 + min(seen.arm_speed_rad_s, 1))
        self.samples = samples + steps


@helper
def _summarise(change: np.ndarray, out: np.ndarray, at: int) -> None:
    """Seven sizes of a change that do not depend on where on the skin it happens."""
    rise = fall = total = size = squares = 0.0
    for value in change:
        rise, fall = max(rise, value), max(fall, -value)
        total, size, squares = total + value, size + abs(value), squares + value * value
    count = len(change)
    mean, size = total / count, size / count
    spread = math.sqrt(max(squares / count - mean * mean, 0))
    sizes = max(rise, fall), min(rise, fall), abs(mean), size, spread, size - abs(mean)
    for index in range(6):
        out[at + index] = math.log(np.float32(2 + sizes[index]))
    out[at + 6] = mean / (2 + size)


@kernel
def slip_outputs(
    first: Singles2D, output: Singles2D, own: Singles2D, context: Singles,
    watched: Bools, scratch: Singles2D, out: Floats,
) -> float:  # fmt: skip
    """Put each finger's output into `out`, and give the highest; -inf where none is watched.

    Args:
        scratch: From `slip_scratch`.
    """
    out[:] = highest = -np.inf
    if not watched.any():
        return highest
    width, units = (len(first) - 1 - CONTEXT) // 2, len(output)
    if len(scratch) < len(own) + 2 or scratch.shape[1] < max(units + 1, width + CONTEXT):
        raise ValueError("the scratch space is too small")
    common = scratch[-1:, : width + CONTEXT]
    shared = scratch[-2:-1, : units + 1]
    sums = scratch[: len(own), : units + 1]
    for index in range(width):
        mean = np.float32(0)
        for finger in range(len(own)):
            mean += own[finger, index] * context[0] * watched[finger]
        common[0, index] = mean
    for index in range(CONTEXT):
        common[0, width + index] = context[index]
    for unit in range(units + 1):
        shared[0, unit] = first[-1, unit]
    add_products(common, first[width:], shared)
    for finger in range(len(own)):
        for unit in range(units + 1):
            scratch[finger, unit] = scratch[-2, unit]
    add_products(own[:, :width], first, sums)
    for finger in range(len(own)):
        if watched[finger]:
            total = np.float64(sums[finger, units])
            for unit in range(units):
                total += max(sums[finger, unit], 0) * output[unit, 0]
            out[finger] = total
            highest = max(highest, total)
    return highest


def slip_scratch(fingers: int, *first: np.ndarray) -> np.ndarray:
    """Scratch space for `slip_outputs` with any of those first layers."""
    return np.zeros((fingers + 2, max(max(one.shape) for one in first)), np.float32)


@compiled
def patterns(levels: np.ndarray, changes: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """What the pattern and direction networks read, shape (n, `pattern_width`).

    Args:
        levels: Log impedance above its reference, shape (n, electrodes).
        changes: `Features.change`, likewise.
        filled: The share of the span that samples have filled, shape (n,).
    """
    count, electrodes = levels.shape
    out = np.empty((count, 4 * electrodes + 12), np.float32)
    ordered = np.empty(electrodes)
    for row in range(count):
        for e in range(electrodes):  # An insertion sort: NumPy's takes seconds to compile.
            at = e
            while at and ordered[at - 1] > levels[row, e]:
                ordered[at], at = ordered[at - 1], at - 1
            ordered[at] = levels[row, e]
        middle = (ordered[electrodes // 2] + ordered[(electrodes - 1) // 2]) / 2
        size = 0.02**2
        for level in ordered:
            size += (level - middle) ** 2 / electrodes
        size = math.sqrt(size)
        moving = out[row, 2 * electrodes + 4 :]
        for e in range(electrodes):
            contrast = levels[row, e] - middle  # Drift moves all the electrodes together.
            out[row, e] = _compressed(contrast / 0.05)
            out[row, electrodes + e] = contrast / size
            moving[8 + e] = _compressed(changes[row, e] / 6)
            moving[8 + electrodes + e] = math.log(np.float32(4 + abs(changes[row, e])))
        for index, rank in enumerate((1, 3, 6)):
            out[row, 2 * electrodes + index] = math.log(ordered[-rank] - middle + 0.02)
        out[row, 2 * electrodes + 3] = math.log(size)
        _summarise(changes[row], moving, 0)
        moving[7] = filled[row]
    return out


@compiled
def _compressed(value: float) -> float:
    """The inverse hyperbolic sine, in single precision, which is quicker."""
    return math.copysign(math.log(np.float32(abs(value) + math.sqrt(value * value + 1))), value)
