"""The learned detector: small networks over each fingertip's last 250 ms."""

import math

import numpy as np

from slip_control.detection.learned.features import Features, patterns, slip_outputs
from slip_control.detection.learned.model import STABLE, LearnedModel
from slip_control.detection.protocol import Evidence, Observation
from slip_control.network import outputs
from slip_control.tactile.biotac.conditioning import Touch
from slip_control.tactile.biotac.frame import FINGERS, FULL_SCALE, SP_ELECTRODES, THUMB
from slip_control.tactile.biotac.pac_bands import REST_POWER, PacMode

UNHEARD_ALARM_S = 0.08
"""The electrodes show that a slip began better than that it goes on, so their alarm lasts."""
MIRROR = np.r_[10:20, 0:10, 20, 22, 21, 23]
"""Each of a BioTac SP's electrodes, on the other side of the finger."""
_DIRECTION_S = 0.045
"""Naming the direction costs several times the rest, so an alarm does it every fifth frame."""
_SCORE_SCALE = 2.0
_FELT_WITHIN = 2.0
"""A finger is named if its output is within this of the highest."""
_CUES = ("learned",)


def log_levels(touch: Touch, *, tared: bool) -> np.ndarray:
    """Each electrode's log impedance, shape (5, electrodes): over its tare, or over the load's."""
    if tared:
        return np.log1p(np.maximum(touch.strain, -0.9))
    return np.log(FULL_SCALE / np.minimum(np.maximum(touch.despiked, 1), FULL_SCALE - 1) - 1)


def facing_alike(values: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Mirror the thumb's row of (..., slots, electrodes) in place: it faces the other fingers."""
    if slots[-1] == THUMB and values.shape[-1] == len(MIRROR):
        values[..., -1, :] = values[..., -1, MIRROR]
    return values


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
        self._felt = model.electrodes.network.packed(), model.electrodes.threshold
        self._heard = model.pac and (model.pac.network.packed(), model.pac.threshold)
        self._pattern = model.pattern and (model.pattern.network.packed(), model.pattern.threshold)
        self._direction = model.direction and model.direction.network.packed()
        self._classes = model.direction.classes if model.direction else []
        self._not_stable = np.where([name == STABLE for name in self._classes], -np.inf, 0.0)
        self._reference = np.array(model.skin.reference if model.skin else [[]])
        self._tared = model.skin is not None and model.skin.levels == "tared"
        self._outputs = np.zeros(len(FINGERS))
        self._named: str | None = None
        widest = max(head[0][0].shape[1] for head in (self._felt, self._heard) if head)
        self._sums = np.zeros((2, widest), np.float32)
        self._start(SP_ELECTRODES)
        self._warm_up()
        self._start(SP_ELECTRODES)

    def update(self, seen: Observation) -> Evidence:
        touch = seen.touch
        if touch.despiked.shape[1] != self._electrodes:
            self._start(touch.despiked.shape[1])
        features = self._features
        features.update(seen)
        heard, inputs = self._heard if features.heard else None, None
        if not heard and self._pattern and (inputs := self._patterns(seen)) is not None:
            network, threshold = self._pattern
            self._outputs[:] = -np.inf
            self._outputs[seen.watched] = outputs(network, inputs).min(axis=1)
            highest = float(self._outputs.max())
        else:
            (first, output), threshold = heard or self._felt
            highest = slip_outputs(
                first,
                output,
                features.own,
                features.context,
                seen.watched,
                self._sums,
                self._outputs,
            )
        score = 0.0
        if heard or features.samples >= self._span:
            above = min((highest - threshold) / _SCORE_SCALE, 50.0)
            score = math.log2(1 + math.exp(above)) / self._threshold
        if score >= 1:
            self._fingers = self._outputs >= highest - _FELT_WITHIN
            self._until_s = touch.time_s + (0.0 if heard else UNHEARD_ALARM_S)
        slipping = score >= 1 or touch.time_s < self._until_s
        if not (slipping or self._always):
            self._named, self._name_again_s = None, -math.inf
        elif self._direction and (self._always or touch.time_s >= self._name_again_s):
            self._named, self._name_again_s = None, touch.time_s + _DIRECTION_S
            if (inputs := self._patterns(seen) if inputs is None else inputs) is not None:
                votes = outputs(self._direction, inputs).sum(axis=0)
                votes = votes + self._not_stable if slipping else votes
                self._named = self._classes[votes.argmax()]
        return Evidence(
            slipping, score, self._fingers, _CUES, {"learned_score": score}, None, self._named
        )

    def _patterns(self, seen: Observation) -> np.ndarray | None:
        """Of the watched fingers; None if there are none, or they are another kind of sensor."""
        slots, features = np.flatnonzero(seen.watched), self._features
        if not len(slots) or features.change.shape != self._reference.shape:
            return None
        levels = log_levels(seen.touch, tared=self._tared) - self._reference
        return patterns(
            facing_alike(levels[slots], slots),
            facing_alike(features.change[slots], slots),
            np.full(len(slots), min(features.samples / self._span, 1.0)),
        )

    def _start(self, electrodes: int) -> None:
        self._electrodes = electrodes
        self._features = Features(electrodes, self._span)
        self._fingers = np.zeros(len(FINGERS), dtype=bool)
        self._until_s = self._name_again_s = -math.inf
        self._named = None

    def _warm_up(self) -> None:
        """Load the compiled code now, so that no frame waits for it."""
        fingers = np.ones(len(FINGERS), dtype=bool)
        zeros, power = np.zeros(len(FINGERS)), np.tile(REST_POWER, (len(FINGERS), 1))
        counts = np.full((len(FINGERS), SP_ELECTRODES), 3000.0)
        touch = Touch(0.0, 1, False, fingers, counts, counts, counts, zeros, [power], PacMode.FULL)
        self.update(Observation(touch, zeros, fingers, math.inf, math.inf, 0.0, math.inf))
        if self._reference.size:
            patterns(counts, counts, zeros)
