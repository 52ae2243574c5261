"""The warning before a slip: the rim of each contact lets go while the centre still holds."""

import math
from functools import cache

import numpy as np

from slip_control.compiled import compiled
from slip_control.detection.protocol import Observation
from slip_control.estimation.perceptron import Perceptron, forward
from slip_control.resources import resource
from slip_control.stored import load_json
from slip_control.tactile.frame import FINGERS
from slip_control.tactile.pac_bands import LOAD, RING, SLIDE, THUD, PacMode

WARNING_SHARE = 0.88
"""It warns when it reckons that this share of the friction limit is in use."""
FEATURES = 26
_QUICK, _SLOW, _SLOWEST = 0.12, 0.03, 0.008
"""Per block of 10 ms: memories of about 0.08, 0.3 and 1.2 s."""
_SETTLED_BLOCKS = 30


@cache
def shipped_incipient_model() -> Perceptron:
    """From the features to the share of the friction limit in use. Fitted to simulated trials."""
    return load_json(resource("config", "models", "incipient.json"), Perceptron)


class IncipientSlip:
    """Reckons how much of the friction limit is in use, without knowing the coefficient.

    Near the limit the skin's shear grows faster than the load, the fingers that still stick take
    over from those that do not, and each blow makes the rims rub, which Pac hears below 25 Hz.

    Attributes:
        features: The network's last inputs; they are also what it is fitted to.
        ready: The last frame gave an answer.
    """

    def __init__(self, model: Perceptron | None = None) -> None:
        self._hidden, self._output = (model or shipped_incipient_model()).packed()
        self._units = np.zeros(self._hidden.shape[1] + 1)
        self._by_finger, self._pooled = np.zeros((len(FINGERS), 10)), np.zeros(10)
        self.features = np.zeros(FEATURES)
        self.ready = False
        self._blocks = 0
        self._share = 0.0

    def update(self, seen: Observation) -> float:
        """The share in use; 0 without trusted shear, full-rate Pac and two fingers that hold."""
        touch, shear = seen.touch, seen.shear
        if shear is None or not seen.shear_trusted or touch.pac_mode is not PacMode.FULL:
            self._blocks = 0
        else:
            for power in touch.pac:
                self._share = _reckon(
                    power,
                    shear.shear_n,
                    shear.normal_n,
                    seen.watched,
                    (seen.since_squeeze_s, seen.arm_speed_rad_s, seen.arm_acceleration_rad_s2),
                    self._blocks,
                    self._by_finger,
                    self._pooled,
                    self.features,
                    self._hidden,
                    self._output,
                    self._units,
                )
                self._blocks = self._blocks + 1 if self._share >= 0 else 0
        self.ready = self._blocks >= _SETTLED_BLOCKS
        return self._share if self.ready else 0.0

    def fingers(self, seen: Observation) -> np.ndarray:
        """Shape (5,), bool: those whose shear is highest for their normal force."""
        ratios = self._by_finger[:, 5] * seen.watched
        return seen.watched & (ratios >= 0.85 * ratios.max())


@compiled
def _reckon(
    power: np.ndarray,
    shear_n: np.ndarray,
    normal_n: np.ndarray,
    watched: np.ndarray,
    motion: tuple[float, float, float],
    blocks: int,
    by_finger: np.ndarray,
    pooled: np.ndarray,
    out: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
    units: np.ndarray,
) -> float:
    """Add one block to the running means and give the share, or -1 with too few fingers."""
    count, grip = 0, 0.0
    for finger in range(len(watched)):
        count += watched[finger] and normal_n[finger] > 0
        grip += watched[finger] * normal_n[finger]
    if count < 2:
        return -1.0
    least = 1 / (blocks + 1)
    quick, slow, slowest = max(_QUICK, least), max(_SLOW, least), max(_SLOWEST, least)
    load = 0.0
    out[:] = 0.0
    out[3] = out[8] = out[10] = np.inf
    out[4] = out[9] = out[11] = -np.inf
    for finger in range(len(watched)):
        if not watched[finger] or normal_n[finger] <= 0:
            continue
        own, part = by_finger[finger], normal_n[finger] / grip
        drag = math.sqrt(
            shear_n[finger, 0] ** 2 + shear_n[finger, 1] ** 2 + shear_n[finger, 2] ** 2
        )
        rub, ratio = math.log(power[finger, LOAD] + 5), min(drag / normal_n[finger], 2.0)
        load += drag
        own[0] += quick * (rub - own[0])
        own[1] += slow * (rub - own[1])
        own[2] += slowest * (rub - own[2])
        own[3] += slow * (power[finger, SLIDE] - own[3])
        own[4] += slow * (power[finger, THUD] + power[finger, RING] - own[4])
        own[5] += quick * (ratio - own[5])
        own[6] += slow * (ratio - own[6])
        own[7] += slowest * (ratio - own[7])
        for memory in range(3):
            out[memory] += own[memory] / count
        out[3], out[4] = min(out[3], own[1]), max(out[4], own[1])
        out[5] += part * own[1]
        out[6] += math.log(own[3] + 5) / count
        out[7] += math.log(own[4] + 5) / count
        out[8], out[9] = min(out[8], own[5]), max(out[9], own[5])
        out[10], out[11] = min(out[10], own[6] - own[7]), max(out[11], own[6] - own[7])
        out[12] += part * own[5]
        out[13] += own[5] / count
        out[14] += part * (own[5] - own[6])
        out[15] += abs(own[5] - own[6]) / count
    squeezing = math.exp(-motion[0] / 0.05)
    now = (load, load, load, math.log(grip), math.log(grip), squeezing, squeezing)
    rates = (quick, slow, slowest, quick, slow, slow, slowest)
    for index in range(len(now)):
        pooled[index] += rates[index] * (now[index] - pooled[index])
    pooled[7] += slow * (min(motion[1], 0.5) - pooled[7])
    pooled[8] += slow * (min(motion[2], 3.0) - pooled[8])
    pooled[9] += slow * (abs(pooled[3] - pooled[4]) - pooled[9])
    out[16], out[17] = (pooled[0] - pooled[1]) / grip, (pooled[1] - pooled[2]) / grip
    out[18], out[19], out[20] = pooled[3], pooled[3] - pooled[4], squeezing
    out[21:] = pooled[5:]
    forward(hidden, output, out, units[:-1], units[-1:])
    return max(units[-1], 0.0)
