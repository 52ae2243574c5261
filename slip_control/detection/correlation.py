"""The correlation-peak detector: the electrodes' last moments against the slip template."""

import math

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D, Ints, Singles2D
from slip_control.detection.course_match import AT_REST, CourseMatch
from slip_control.detection.protocol import Evidence, Observation
from slip_control.detection.template import Course
from slip_control.detection.window import Window
from slip_control.estimation.row_queue import RowQueue
from slip_control.kernels import helper, kernel, power, slotted
from slip_control.rates import REFERENCE_PERIOD_S
from slip_control.tactile.contact_state import TAXELS

ALARM_S = 0.08
"""A peak marks an onset and says nothing of the end, so its alarm lasts this long."""
SETTLE_S = 0.15
"""How long the skin goes on moving after the hand or the arm has stopped."""
COURSE_TRACE = "correlation_course"
"""The trace that the threshold of a template's course is set on."""
_ARM_MOVING = 3.0
"""An arm that moves loads the pads in new ways, so the course must match this much better."""
_UNCOMMANDED = 0.45
"""What a match needs more where our commands are unknown, as something else may be moving the pad.
It was chosen on real sensors that hold still."""
_HARD_SQUEEZE = 0.2
"""A squeeze that changes the grip by this share within the course doubles what a match needs."""
_SAMPLES_TO_FALL = 20
_CUES = ("correlation",)
_NOISE_INFLATION = 1.6
"""Repeated values make a chance correlation's variance this much more than 1 / samples."""


def standardise(template: np.ndarray) -> np.ndarray:
    """Give each electrode's series (along axis 0) zero mean and unit norm; a flat one stays 0."""
    centred = template - template.mean(axis=0)
    norm = np.linalg.norm(centred, axis=0)
    return np.divide(centred, norm, out=np.zeros_like(centred), where=norm > 1e-9)


def pearson(window: np.ndarray, standardised: np.ndarray) -> np.ndarray:
    """Each taxel's correlation with the template, shape (pads, taxels); 0 if one is flat."""
    sums = np.empty((3, window[0].size))
    _correlate_doubles(_flat(window), _flat(standardised), sums)
    return sums[0].reshape(window.shape[1:])


def _flat(series: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(series, float).reshape(len(series), -1)


@kernel
def _correlate_doubles(window: Floats2D, standardised: Floats2D, out: Floats2D) -> None:
    _correlate(window, standardised, out)


@helper
def _correlate(window: np.ndarray, standardised: np.ndarray, out: np.ndarray) -> None:
    """Put each column's correlation in `out[0]`. The other two rows are scratch space."""
    products, sums, squares, first = out[0], out[1], out[2], window[0]
    out[:] = 0.0
    for sample in range(1, len(window)):
        seen, wanted = window[sample], standardised[sample]
        for column in range(len(first)):
            change = seen[column] - first[column]
            sums[column] += change
            squares[column] += change * change
            products[column] += change * wanted[column]
    for column in range(len(first)):
        spread = max(squares[column] - sums[column] ** 2 / len(window), 0.0)
        products[column] /= math.sqrt(spread + 1e-12)


@slotted
class OutlierPeak:
    """A causal test: is the trace peaking far above its own recent level?

    An outlier counts once it stops rising, or at once if it is half as far out again.
    """

    _threshold: float
    _level: float
    _variance: float
    _last: float

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._level = 0.0
        self._variance = 0.0
        self._last = 0.0

    @helper
    def update(self, value: float, chance_sigma: float) -> tuple[float, bool]:
        """The value's height over the threshold (1 is on it), and whether it is a peak."""
        sigma = max(math.sqrt(self._variance), chance_sigma)
        height = (value - self._level) / sigma / self._threshold
        peak = height >= 1.5 or (self._last >= 1 and height <= self._last)
        self._last = height
        # Outliers are clipped, so that a slip barely moves the level it is judged against.
        deviation = value - self._level
        if abs(deviation) > 2.5 * sigma:
            deviation = math.copysign(2.5 * sigma, deviation)
        self._level += 0.002 * deviation
        self._variance += 0.002 * (deviation**2 - self._variance)
        return height, peak

    @helper
    def interrupt(self) -> None:
        """The next value does not follow on from the last."""
        self._last = 0.0


@slotted
class CorrelationDetector:
    """A template matcher: Pearson's r of each taxel's window with the template, summed.

        alarm when (Σ r - its running mean) / max(its running σ, √(1.6 taxels / samples)) peaks
        above the threshold

    Our own squeeze and the arm's moves change every taxel, so that sum sits those windows out.
    Given a course, a `CourseMatch` takes their effect out instead, and watches throughout.
    It raises the alarm too, and the sum then counts only while the match is above `AT_REST`.

    Args:
        template: Shape (samples, pads, electrodes).
        samples_after: How many of them follow the onset.
        threshold: Of the outlier test, in standard deviations.
        course: No longer than the template.
        course_scale: Of the height over `AT_REST` that the course's match needs.

    Attributes:
        score, slipping, limitation: As in the last frame's `Evidence`.
    """

    needs = frozenset({TAXELS})

    score: float
    slipping: bool
    limitation: str | None
    _template: Singles2D
    _electrodes: int
    _useful: Ints
    _spans_the_fall: bool
    _blind_s: float
    _window: Window
    _watched: RowQueue
    _scratch: Singles2D
    _by_finger: Floats
    _peaks: OutlierPeak
    _alarm_until_s: float
    _peak_until_s: float
    _fingers: Bools
    _sum: float
    _height: float
    _match: float
    _course: CourseMatch | None
    _course_height: float
    _counted: Bools
    _grips_n: RowQueue

    def __init__(
        self,
        template: np.ndarray,
        samples_after: int,
        threshold: float,
        course: Course | None = None,
        course_scale: float = 1.0,
    ) -> None:
        samples, pads, self._electrodes = template.shape
        self._watched = RowQueue(pads, most=samples_after + 1)
        self._by_finger = np.zeros(pads)
        self._spans_the_fall = samples_after > _SAMPLES_TO_FALL
        self._template = _flat(standardise(template)).astype(np.float32)
        self._useful = np.count_nonzero(standardise(template).any(axis=0), axis=1)
        self._window = Window(samples, template.shape[1:])
        self._scratch = np.zeros((3, self._template.shape[1]), np.float32)
        self._blind_s = samples * REFERENCE_PERIOD_S + SETTLE_S
        self._peaks = OutlierPeak(threshold)
        self._alarm_until_s = self._peak_until_s = -math.inf
        self._fingers, self._counted = np.zeros((2, pads), dtype=bool)
        self._sum = self._height = self._match = self.score = 0.0
        self.slipping = False
        self.limitation = self._course = None
        if course:
            self._course = CourseMatch(np.array(course.samples), course.noise, template.shape[1:])
            self._course_height = course_scale * (course.threshold - AT_REST)
            self._grips_n = RowQueue(1, most=len(course.samples) + 1)

    def update(self, seen: Observation) -> Evidence:
        self.step(seen)
        return self.evidence()

    def evidence(self) -> Evidence:
        if self.limitation:
            return Evidence(limitation=self.limitation)
        return Evidence(self.slipping, self.score, self._fingers.copy(), _CUES, self.traces())

    def traces(self) -> dict[str, float]:
        if self.limitation:
            return {}
        traces = {"correlation": self._sum, "correlation_score": self.score}
        if self._course:
            traces[COURSE_TRACE] = self._match
        return traces

    @kernel
    def step(self, seen: Observation) -> None:
        """Take one frame. `evidence` and `traces` then give its outcome."""
        touch = seen.touch
        if touch.taxels.shape[1] != self._electrodes:
            self._give_up(touch.taxels.shape[1])
            return
        self.limitation = None
        if touch.gap:
            self._window.clear()
        if touch.steps:
            self._window.push(touch.taxels, touch.steps)
            self._note_grip(seen)
            self._test(seen)
            course = self._course
            if course is None:
                self._alarm_until_s = self._peak_until_s
            else:
                self._test_course(seen, course)
        self.score = self._height
        self.slipping = touch.time_s < self._alarm_until_s

    def _give_up(self, electrodes: int) -> None:
        self.score = 0.0
        self.limitation = (
            f"no correlation: the template has {self._electrodes} electrodes a finger and this "
            f"sensor {electrodes}; make one with `slip-control train`"
        )

    @helper
    def _note_grip(self, seen: Observation) -> None:
        """What counts is the grip at the window's onset; by its end the object may be gone."""
        watched = self._watched
        counted = self._counted
        force_n = seen.force_n
        grip_n = 0.0
        for pad in range(len(force_n)):
            grip_n += force_n[pad]
        for _ in range(min(seen.touch.steps, len(self._template))):
            newest = watched.push()
            for pad in range(len(counted)):
                watched.rows[newest, pad] = seen.watched[pad]
            if self._course is not None:
                newest = self._grips_n.push()
                self._grips_n.rows[newest, 0] = grip_n
        at_onset = watched.rows[watched.at(0)]
        for pad in range(len(counted)):
            counted[pad] = at_onset[pad] and seen.touch.working[pad]

    @helper
    def _test(self, seen: Observation) -> None:
        self._sum = self._height = 0.0
        if not self._window.full:
            self._peaks.interrupt()
            return
        counted, electrodes = self._sum_up(seen.touch.working)
        eased_s = np.inf if self._spans_the_fall else seen.since_eased_s
        if (
            electrodes == 0
            or min(seen.since_squeeze_s, seen.since_arm_moved_s, eased_s) < self._blind_s
        ):
            self._peaks.interrupt()
            return
        chance = math.sqrt(_NOISE_INFLATION * electrodes / len(self._template))
        self._height, peak = self._peaks.update(counted, chance)
        if peak:
            self._peak_until_s = seen.touch.time_s + ALARM_S
        if self._height > 0.5:
            _mark_the_highest(self._by_finger, self._fingers)

    @helper
    def _sum_up(self, working: np.ndarray) -> tuple[float, int]:
        """Sum over the working fingers. Give the sum and the electrodes of those that count."""
        window = self._window
        scratch = self._scratch
        samples = window.buffer[window.start : window.start + window.length]
        _correlate(samples, self._template, scratch)
        total, counted, electrodes, each = 0.0, 0.0, 0, self._electrodes
        for finger in range(len(working)):
            value = 0.0
            for column in range(finger * each, (finger + 1) * each):
                value += scratch[0, column] * working[finger]
            counts = self._counted[finger]
            self._by_finger[finger] = value * counts
            total += value
            counted += value * counts
            electrodes += self._useful[finger] * counts
        self._sum = total
        return counted, electrodes

    @helper
    def _test_course(self, seen: Observation, course: CourseMatch) -> None:
        """The sum counts only while something is left that the squeeze and the load do not tell."""
        window = self._window
        above = 0.0
        if not self._counted.any():
            course.forget()
        elif window.full:
            samples = window.buffer[window.start : window.start + window.length]
            rest = AT_REST + _UNCOMMANDED * (seen.target is None)
            above = max(course.update(samples, self._counted, seen.touch.steps) - rest, 0.0)
        if not above:
            self._match = AT_REST
            self._height = min(self._height, 0.0)
            return
        above /= self._own_motion(seen)
        self._match = AT_REST + above
        height = np.log2(1 + above / self._course_height)
        self._height = max(self._height, height)
        self._alarm_until_s = max(self._alarm_until_s, self._peak_until_s)
        if height >= 1:
            self._alarm_until_s = seen.touch.time_s + ALARM_S
            _mark_the_highest(course.by_pad, self._fingers)

    @helper
    def _own_motion(self, seen: Observation) -> float:
        """How many times better the course must match, for what is too new to be predicted."""
        factor = _ARM_MOVING if seen.since_arm_moved_s < self._blind_s else 1.0
        if min(seen.since_squeeze_s, seen.since_eased_s) >= self._blind_s:
            return factor
        grips_n = self._grips_n
        least_n, most_n = np.inf, 0.0
        for index in range(grips_n.count):
            grip_n = grips_n.rows[grips_n.at(index), 0]
            least_n, most_n = min(least_n, grip_n), max(most_n, grip_n)
        if most_n > 0:
            factor *= 1 + power((1 - least_n / most_n) / _HARD_SQUEEZE, 4)
        return factor


@helper
def _mark_the_highest(values: np.ndarray, marks: np.ndarray) -> None:
    """Those that are positive, and at least half as high as any."""
    highest = 0.0
    for value in values:
        highest = max(highest, value)
    for index in range(len(values)):
        marks[index] = values[index] > 0 and values[index] >= 0.5 * highest
