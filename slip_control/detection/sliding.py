"""The sliding detector: a network that hears and feels each pad slide, on any drawn robot."""

import math
from functools import cache

import numpy as np

from slip_control.arrays import Floats, Singles2D
from slip_control.detection.learned.features import slip_outputs, slip_scratch
from slip_control.detection.pad_features import PadFeatures
from slip_control.detection.protocol import Evidence, Observation
from slip_control.kernels import helper, kernel, slotted
from slip_control.network import Network, NetworkFile
from slip_control.resources import resource
from slip_control.stored import load_json

_FELT_WITHIN = 2.0
"""A pad is named if its log-odds are within this of the highest."""
_RELEASE = 0.6
"""An alarm lasts until the score falls under this."""
_CUES = ("sliding",)
TRACE = "sliding_score"


@cache
def shipped_pad_model(name: str) -> Network:
    """From a pad's features to log-odds, 0 at the threshold. Fitted to simulated trials."""
    return load_json(resource("config", "models", f"{name}.json"), NetworkFile)


@slotted
class PadNetwork:
    """A network that every pad goes through, with its own features and their mean over the pads.

    score = log₂(1 + exp(the highest pad's log-odds / 2)), which is 1 at the threshold.
    """

    _first: Singles2D
    _output: Singles2D
    _features: PadFeatures
    _sums: Singles2D
    _odds: Floats

    def __init__(self, model: Network, features: PadFeatures) -> None:
        self._first, self._output = model.packed()
        self._features = features
        self._sums = slip_scratch(len(features.pads), self._first)
        self._odds = np.zeros(len(features.pads))

    @kernel
    def score(self) -> float:
        """Of the features as they are now; 0 if they are not ready."""
        features = self._features
        if not features.ready:
            return 0.0
        inputs = features.own, features.context, features.pads
        highest = slip_outputs(self._first, self._output, *inputs, self._sums, self._odds)
        return float(np.log2(1 + math.exp(min(highest / 2, 50.0))))

    def fingers(self) -> np.ndarray:
        """Shape (pads,), bool: those that gave the last score."""
        return self._odds >= self._odds.max() - _FELT_WITHIN


@slotted
class SlidingDetector:
    """A `PadNetwork` that says whether a pad slides or twists now.

    It reads vibration in every band against the pad's own background, and relative changes of its
    forces. So it needs no calibration, and it works while the hand closes.

    Args:
        features: Whoever owns them updates them before each frame.

    Attributes:
        score, slipping: As in the last frame's `Evidence`.
    """

    score: float
    slipping: bool
    _network: PadNetwork

    def __init__(self, features: PadFeatures, model: Network | None = None) -> None:
        self._network = PadNetwork(model or shipped_pad_model("sliding"), features)
        self.score = 0.0
        self.slipping = False

    def update(self, seen: Observation) -> Evidence:
        self.step()
        return self.evidence()

    @helper
    def step(self) -> None:
        """Take the features of one frame. `evidence` then gives its outcome."""
        self.score = self._network.score()
        self.slipping = self.score >= (_RELEASE if self.slipping else 1)

    def evidence(self) -> Evidence:
        fingers = self._network.fingers() if self.slipping else None
        return Evidence(self.slipping, self.score, fingers, _CUES, {TRACE: self.score})
