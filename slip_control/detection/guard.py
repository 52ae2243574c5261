"""Runs a user's detector so that nothing it does can reach the loop's own data."""

import math
from copy import copy

import numpy as np

from slip_control.detection.protocol import Detector, Evidence, Observation
from slip_control.plugins import describe
from slip_control.read_only import private_copy


class GuardedDetector:
    """A wrapper that gives a detector copies, and turns its failure into a named limitation."""

    def __init__(self, name: str, detector: Detector) -> None:
        self._name = name
        self._detector = detector

    def update(self, seen: Observation) -> Evidence:
        try:
            return _checked(self._detector.update(private_copy(seen)), len(seen.watched))
        except (Exception, SystemExit) as error:
            failed = f"the detector {self._name} failed, so no slip is found: {describe(error)}"
            return Evidence(limitation=failed)


def _checked(answer: Evidence, pads: int) -> Evidence:
    if not isinstance(answer, Evidence):
        raise TypeError(f"it must return Evidence, not {type(answer).__name__}")
    evidence = copy(answer)
    evidence.slipping = bool(answer.slipping)
    evidence.warning = bool(answer.warning)
    evidence.hint = bool(answer.hint)
    evidence.score = float(answer.score)
    evidence.speed_m_s = max(0.0, min(float(answer.speed_m_s), 1.0))
    evidence.cues = tuple(map(str, answer.cues))
    evidence.traces = {str(name): float(value) for name, value in answer.traces.items()}
    evidence.limitation = None if answer.limitation is None else str(answer.limitation)
    evidence.direction = None if answer.direction is None else str(answer.direction)
    if evidence.slipping or evidence.warning:
        if not math.isfinite(evidence.score):  # An event is stored as JSON.
            evidence.score = 1.0
        if answer.fingers is not None and np.shape(answer.fingers) != (pads,):
            raise ValueError(f"fingers must have shape ({pads},), not {np.shape(answer.fingers)}")
        evidence.fingers = None if answer.fingers is None else np.array(answer.fingers, bool)
    else:
        evidence.fingers = None
    return evidence
