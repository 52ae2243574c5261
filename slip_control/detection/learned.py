"""The learned detector: small networks over each fingertip's last 250 ms."""

import math

import numpy as np

from slip_control.detection.learned_features import Features, class_outputs, patterns, slip_outputs
from slip_control.detection.learned_model import STABLE, DirectionHead, LearnedModel
from slip_control.detection.protocol import Evidence, Observation
from slip_control.tactile.conditioning import Touch
from slip_control.tactile.frame import FINGERS, FULL_SCALE, SP_ELECTRODES
from slip_control.tactile.pac_bands import REST_POWER, PacMode

UNHEARD_ALARM_S = 0.08
"""The electrodes show that a slip began better than that it goes on, so their alarm lasts."""
_SCORE_SCALE = 2.0
_FELT_WITHIN = 2.0
"""A finger is named if its output is within this of the highest."""
_CUES = ("learned",)


def log_levels(touch: Touch, *, tared: bool) -> np.ndarray:
    """Each electrode's log impedance, shape (5, electrodes): over its tare, or over the load's."""
    if tared:
        return np.log1p(np.maximum(touch.strain, -0.9))
    return np.log(FULL_SCALE / np.minimum(np.maximum(touch.despiked, 1), FULL_SCALE - 1) - 1)


class LearnedDetector:
    """Every finger goes through the same network, so any number of them will do.

    Args:
        threshold: Scales the score that an alarm needs.
        always_direction: Name a direction, or `stable`, outside alarms too.
    """

    def __init__(
        self, model: LearnedModel, threshold: float = 1.0, *, always_direction: bool = False
    ) -> None:
        self._span, self._threshold, self._always = model.span, threshold, always_direction
        self._felt = *model.electrodes.network.packed(), model.electrodes.threshold
        self._heard = model.pac and (*model.pac.network.packed(), model.pac.threshold)
        self._compass = model.direction and _Compass(model.direction)
        self._outputs = np.zeros(len(FINGERS))
        self._start(SP_ELECTRODES)
        self._warm_up()
        self._start(SP_ELECTRODES)

    def update(self, seen: Observation) -> Evidence:
        touch = seen.touch
        if touch.despiked.shape[1] != self._electrodes:
            self._start(touch.despiked.shape[1])
        features = self._features
        features.update(seen)
        heard = self._heard if features.heard else None
        first, output, threshold = heard or self._felt
        highest = slip_outputs(
            first, output, features.own, features.context, seen.watched, self._outputs
        )
        score = 0.0
        if heard or features.samples >= self._span:
            above = min((highest - threshold) / _SCORE_SCALE, 50.0)
            score = math.log2(1 + math.exp(above)) / self._threshold
        if score >= 1:
            self._fingers = self._outputs >= highest - _FELT_WITHIN
            self._until_s = touch.time_s + (0.0 if heard else UNHEARD_ALARM_S)
        slipping, direction = score >= 1 or touch.time_s < self._until_s, None
        if self._compass and (slipping or self._always):
            direction = self._compass.read(seen, features, slipping=slipping)
        return Evidence(
            slipping, score, self._fingers, _CUES, {"learned_score": score}, None, direction
        )

    def _start(self, electrodes: int) -> None:
        self._electrodes = electrodes
        self._features = Features(electrodes, self._span)
        self._fingers = np.zeros(len(FINGERS), dtype=bool)
        self._until_s = -math.inf

    def _warm_up(self) -> None:
        """Load the compiled code now, so that no frame waits for it."""
        fingers = np.ones(len(FINGERS), dtype=bool)
        zeros, power = np.zeros(len(FINGERS)), np.tile(REST_POWER, (len(FINGERS), 1))
        counts = np.full((len(FINGERS), SP_ELECTRODES), 3000.0)
        touch = Touch(0.0, 1, False, fingers, counts, counts, counts, zeros, [power], PacMode.FULL)
        seen = Observation(touch, zeros, fingers, math.inf, math.inf, 0.0, math.inf)
        self.update(seen)
        if self._compass:
            self._compass.read(seen, self._features, slipping=True)


class _Compass:
    """Names the direction from the pattern on the skin and how it changes."""

    def __init__(self, head: DirectionHead) -> None:
        self._classes, self._tared = head.classes, head.levels == "tared"
        self._reference = np.array(head.reference)
        self._network = head.network.packed()
        self._not_stable = np.where([name == STABLE for name in head.classes], -np.inf, 0.0)

    def read(self, seen: Observation, features: Features, *, slipping: bool) -> str | None:
        fingers = np.flatnonzero(seen.watched)
        if not len(fingers) or features.change.shape != self._reference.shape:
            return None
        levels = log_levels(seen.touch, tared=self._tared) - self._reference
        filled = np.full(len(fingers), min(features.samples / features.span, 1.0))
        inputs = patterns(levels[fingers], features.change[fingers], filled)
        outputs = class_outputs(*self._network, inputs)
        return self._classes[int(np.argmax(outputs + self._not_stable if slipping else outputs))]
