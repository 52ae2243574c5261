"""The moment to let go, from the wrist's force."""

import math

from slip_control.grip.release_cue import BORNE_SHARE, LEAST_WEIGHT_N, lasting_s
from slip_control.grip.status import RefusedError


class WeightCue:
    """Due once the force along the weight has stayed under 0.4 of it, as `ReleaseCue` is.

    Args:
        weight_n: The force while the gripper bears the part alone. The tool must not turn after it.
    """

    def __init__(self, cue: str, weight_n: list[float]) -> None:
        self._lasting_s = lasting_s(cue)
        if math.hypot(*weight_n) < LEAST_WEIGHT_N:
            raise RefusedError("the gripper bears too little weight to feel it being taken")
        self._weight_n = weight_n
        self._unloaded_s = 0.0

    def is_due(self, force_n: list[float], dt_s: float) -> bool:
        along = sum(now * was for now, was in zip(force_n, self._weight_n, strict=True))
        unloaded = along < BORNE_SHARE * math.hypot(*self._weight_n) ** 2
        self._unloaded_s = self._unloaded_s + dt_s if unloaded else 0.0
        return self._unloaded_s >= self._lasting_s
