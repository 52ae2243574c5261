"""The learned detector: small networks over each fingertip's last 250 ms."""

import math

import numpy as np

from slip_control.arrays import Bools, Floats, Singles2D
from slip_control.detection.learned.features import Features, patterns, slip_outputs, slip_scratch
from slip_control.detection.learned.model import STABLE, LearnedModel, SlipHead
from slip_control.detection.protocol import Evidence, Observation
from slip_control.kernels import kernel, slotted
from slip_control.network import outputs
from slip_control.robot.robot import reference_robot
from slip_control.tactile.biotac.electrode_patterns import facing_alike, log_levels
from slip_control.tactile.contact_state import ELECTRODES
from slip_control.tactile.sensor import SensorSetup

UNHEARD_ALARM_S = 0.08
"""The electrodes show that a slip began better than that it goes on, so their alarm lasts."""
_DIRECTION_S = 0.045
"""Naming the direction costs several times the rest, so an alarm does it every fifth frame."""
_SCORE_SCALE = 2.0
_FELT_WITHIN = 2.0
"""A finger is named if its output is within this of the highest."""
_CUES = ("learned",)
TRACE = "learned_score"


@slotted
class _Head:
    """A `SlipHead` for `slip_outputs`, with its own threshold or another."""

    first: Singles2D
    output: Singles2D
    threshold: float

    def __init__(self, head: SlipHead, threshold: float | None = None) -> None:
        self.first, self.output = head.network.packed()
        self.threshold = head.threshold if threshold is None else threshold


@slotted
class LearnedDetector:
    """A network that every pad goes through, so that any number of pads will do.

        score = log₂(1 + exp((the highest pad's output - threshold) / 2))

    Args:
        threshold: Scales the score that an alarm needs.
        always_direction: Name a direction, or `stable`, outside alarms too.

    Attributes:
        score: As in the last frame's `Evidence`.
    """

    needs = frozenset({ELECTRODES})

    score: float
    _slipping: bool
    _span: int
    _threshold: float
    _always: bool
    _felt: _Head
    _uncommanded: _Head
    _heard: _Head | None
    _pattern: _Head | None
    _direction: tuple[np.ndarray, np.ndarray] | None
    _classes: list[str]
    _not_stable: np.ndarray
    _slots: np.ndarray
    _rest_power: tuple[float, ...]
    _reference: np.ndarray
    _tared: bool
    _electrodes: int
    _features: Features
    _inputs: np.ndarray | None
    """This frame's patterns, if they have been worked out."""
    _sums: Singles2D
    _outputs: Floats
    _fingers: Bools
    _until_s: float
    _name_again_s: float
    _named: str | None

    def __init__(
        self,
        model: LearnedModel,
        sensor: SensorSetup,
        threshold: float = 1.0,
        *,
        always_direction: bool = False,
    ) -> None:
        self._span, self._threshold, self._always = model.span, threshold, always_direction
        self._felt = _Head(model.electrodes)
        self._uncommanded = _Head(model.electrodes, model.uncommanded_threshold)
        self._heard = _Head(model.pac) if model.pac else None
        self._pattern = _Head(model.pattern) if model.pattern else None
        self._direction = model.direction.network.packed() if model.direction else None
        self._classes = model.direction.classes if model.direction else []
        self._not_stable = np.where([name == STABLE for name in self._classes], -np.inf, 0.0)
        self._slots = np.array(sensor.hand.counterparts(reference_robot().hand))
        self._rest_power = sensor.spec.vibration.rest_power
        self._reference = np.array(model.skin.reference)[self._slots] if model.skin else np.zeros(0)
        self._tared = model.skin is not None and model.skin.levels == "tared"
        self._outputs = np.zeros(len(sensor.pads))
        layers = (head.first for head in (self._felt, self._heard) if head)
        self._sums = slip_scratch(len(sensor.pads), *layers)
        self._start(0)
        self._warm_up(sensor)
        self._start(0)

    def update(self, seen: Observation) -> Evidence:
        self.step(seen)
        return self.evidence()

    def evidence(self) -> Evidence:
        traces = {TRACE: self.score}
        return Evidence(self._slipping, self.score, self._fingers, _CUES, traces, None, self._named)

    @kernel
    def step(self, seen: Observation) -> None:
        """Take one frame. `evidence` then gives its outcome."""
        touch = seen.touch
        if touch.despiked.shape[1] != self._electrodes:
            self._start(touch.despiked.shape[1])
        features = self._features
        features.update(seen)
        self._inputs = None
        heard, pattern = self._heard if features.heard else None, self._pattern
        if heard is None and pattern is not None and self._test_patterns(seen):
            threshold = pattern.threshold
        else:
            felt = self._uncommanded if seen.target is None else self._felt
            head = felt if heard is None else heard
            inputs = features.own, features.context, seen.watched
            slip_outputs(head.first, head.output, *inputs, self._sums, self._outputs)
            threshold = head.threshold
        highest = -np.inf
        for output in self._outputs:
            highest = max(highest, output)
        self.score = 0.0
        if heard is not None or features.samples >= self._span:
            above = min((highest - threshold) / _SCORE_SCALE, 50.0)
            self.score = np.log2(1 + math.exp(above)) / self._threshold
        if self.score >= 1:
            self._mark_fingers(highest)
            self._until_s = touch.time_s + (UNHEARD_ALARM_S if heard is None else 0.0)
        self._slipping = self.score >= 1 or touch.time_s < self._until_s
        if not (self._slipping or self._always):
            self._named = None
            self._name_again_s = -np.inf
        elif self._direction is not None and (self._always or touch.time_s >= self._name_again_s):
            self._name_direction(seen)

    def _mark_fingers(self, highest: float) -> None:
        self._fingers = self._outputs >= highest - _FELT_WITHIN

    def _test_patterns(self, seen: Observation) -> bool:
        """Fill in the outputs by the pattern network, if it can read this frame."""
        self._inputs = self._patterns(seen)
        if self._inputs is None or self._pattern is None:
            return False
        network = self._pattern.first, self._pattern.output
        self._outputs[:] = -np.inf
        self._outputs[seen.watched] = outputs(network, self._inputs).min(axis=1)
        return True

    def _name_direction(self, seen: Observation) -> None:
        self._named = None
        self._name_again_s = seen.touch.time_s + _DIRECTION_S
        inputs = self._patterns(seen) if self._inputs is None else self._inputs
        if inputs is not None and self._direction:
            votes = outputs(self._direction, inputs).sum(axis=0)
            votes = votes + self._not_stable if self._slipping else votes
            self._named = self._classes[votes.argmax()]

    def _patterns(self, seen: Observation) -> np.ndarray | None:
        """Of the watched fingers; None if there are none, or they are another kind of sensor."""
        slots, features = np.flatnonzero(seen.watched), self._features
        if not len(slots) or features.change.shape != self._reference.shape:
            return None
        levels = log_levels(seen.touch, tared=self._tared) - self._reference
        return patterns(
            facing_alike(levels[slots], self._slots[slots]),
            facing_alike(features.change[slots], self._slots[slots]),
            np.full(len(slots), min(features.samples / self._span, 1.0)),
        )

    def _start(self, electrodes: int) -> None:
        self._electrodes = electrodes
        self._features = Features((len(self._slots), electrodes), self._rest_power, self._span)
        self._fingers = np.zeros(len(self._slots), dtype=bool)
        self._until_s = self._name_again_s = -math.inf
        self._named = None
        self.score = 0.0
        self._slipping = False

    def _warm_up(self, sensor: SensorSetup) -> None:
        """Load the compiled code now, so that no frame waits for it."""
        pads, reader = np.ones(len(sensor.pads), dtype=bool), sensor.build()
        touch = reader.update(reader.warm_up_frame(0.0, pressed=False), pads)
        self.update(Observation(touch, touch.normal_n, pads, math.inf, math.inf, 0.0, math.inf))
        if self._reference.size:
            patterns(touch.despiked, touch.despiked, touch.normal_n)
