"""The warning before a slip: the rim of each contact lets go while the centre still holds."""

import math
from functools import cache

import numpy as np

from slip_control.compiled import in_place
from slip_control.detection.protocol import Observation
from slip_control.network import Network, NetworkFile, forward
from slip_control.resources import resource
from slip_control.stored import load_json
from slip_control.tactile.vibration import LOAD, RING, SLIDE, THUD, VibrationMode

_RATES = (0.5, 0.12, 0.03, 0.008)
"""Of the running means, per 10 ms: memories of about 0.015, 0.08, 0.3 and 1.2 s."""
_RUB, _HISS, _BLOWS, _RATIO, _DRAG, _NORMAL, _FLUID, _JERK, _TREMOR, _SHEAR = range(10)
_SIGNALS, _SIGNS, _OWN_MOVES = _SHEAR + 3, 23, 8
FEATURES = 4 * _SIGNS + _OWN_MOVES
_PDC_PER_N = 80.0
_SETTLED_BLOCKS = 30


@cache
def shipped_incipient_model() -> Network:
    """From the features to log-odds of a slip, 0 at the threshold. Fitted to simulated trials."""
    return load_json(resource("config", "models", "incipient.json"), NetworkFile)


class IncipientSlip:
    """A network that feels when the friction limit is near, without knowing the coefficient.

        score = log₂(1 + exp(log-odds / 2)),  from running means of each pad's signals

    Near it the skin's shear grows faster than the load and in small jerks, the fingers that still
    stick take over force from those that do not, and the rims rub, which Pac hears below 25 Hz.

    Attributes:
        features: The network's last inputs, which are also what it is fitted to.
        ready: The last frame gave an answer.
    """

    def __init__(self, pads: int, model: Network | None = None) -> None:
        self._layers = (model or shipped_incipient_model()).layers()
        self._units, self._odds = np.zeros(self._layers[0].shape[1]), np.zeros(1)
        self._means = np.zeros((pads + 1, _SIGNALS, len(_RATES)))
        self.features = np.zeros(FEATURES)
        self.ready = False
        self._blocks = 0

    def update(self, seen: Observation) -> float:
        """The score, which warns from 1. It needs trusted shear, full-rate Pac and two fingers."""
        touch, shear = seen.touch, seen.shear
        if (
            shear is None
            or not seen.shear_trusted
            or touch.vibration_mode is not VibrationMode.FULL
        ):
            self._blocks, self.ready = 0, False
            return 0.0
        if touch.gap:
            self._blocks = 0
        moves = seen.since_squeeze_s, seen.arm_speed_rad_s, seen.arm_acceleration_rad_s2
        for power in touch.vibration:
            felt = power, shear.shear_n, shear.normal_n, touch.pressure, seen.watched
            held = _add_block(*felt, moves, self._blocks == 0, self._means, self.features)
            self._blocks = self._blocks + 1 if held else 0
        self.ready = self._blocks >= _SETTLED_BLOCKS
        if not self.ready:
            return 0.0
        forward(*self._layers, self.features, self._units, self._odds)
        return math.log2(1 + math.exp(min(self._odds.item() / 2, 50.0)))

    def fingers(self, seen: Observation) -> np.ndarray:
        """Shape (pads,), bool: those whose shear is highest for their normal force."""
        ratios = self._means[:-1, _RATIO, 1] * seen.watched
        return seen.watched & (ratios >= 0.85 * ratios.max())


@in_place
def _remember(means: np.ndarray, signal: int, value: float, fresh: bool) -> None:
    for memory, rate in enumerate(_RATES):
        means[signal, memory] += (1.0 if fresh else rate) * (value - means[signal, memory])


@in_place
def _add_block(
    power: np.ndarray,
    shear_n: np.ndarray,
    normal_n: np.ndarray,
    pressure: np.ndarray,
    watched: np.ndarray,
    moves: tuple[float, float, float],
    fresh: bool,
    means: np.ndarray,
    out: np.ndarray,
) -> bool:
    """Update the running means, and fill `out`. False with fewer than two fingers.

    Each of a finger's signs is pooled over the fingers four ways: the mean, the mean weighted by
    force, the largest and the smallest. What the robot itself is doing comes last.
    """
    count, grip = 0, 0.0
    for finger in range(len(watched)):
        count += watched[finger] and normal_n[finger] > 0
        grip += watched[finger] * normal_n[finger]
    if count < 2:
        return False
    mean, weighted = out[:_SIGNS], out[_SIGNS : 2 * _SIGNS]
    most, least = out[2 * _SIGNS : 3 * _SIGNS], out[3 * _SIGNS : 4 * _SIGNS]
    mean[:], weighted[:], most[:], least[:] = 0.0, 0.0, -np.inf, np.inf
    for finger in range(len(watched)):
        m, normal = means[finger], normal_n[finger]
        if not watched[finger] or normal <= 0:
            m[_NORMAL, 0] = 0.0
            continue
        new = fresh or m[_NORMAL, 0] == 0
        scale, drag, jerk = 1 / math.sqrt(max(normal, 0.02) * grip / 5), 0.0, 0.0
        for axis in range(3):
            _remember(m, _SHEAR + axis, shear_n[finger, axis], new)
            drag += shear_n[finger, axis] ** 2
            jerk += (shear_n[finger, axis] - m[_SHEAR + axis, 1]) ** 2
        drag, fluid = math.sqrt(drag), pressure[finger] / _PDC_PER_N
        _remember(m, _RUB, math.log(power[finger, LOAD] + 5), new)
        _remember(m, _HISS, power[finger, SLIDE], new)
        _remember(m, _BLOWS, power[finger, THUD] + power[finger, RING], new)
        _remember(m, _RATIO, min(drag / normal, 2.0), new)
        _remember(m, _DRAG, drag, new)
        _remember(m, _NORMAL, normal, new)
        _remember(m, _FLUID, fluid, new)
        _remember(m, _JERK, math.sqrt(jerk) * scale, new)
        _remember(m, _TREMOR, math.log(abs(fluid - m[_FLUID, 1]) * scale + 0.003), new)
        signs = (
            *(m[_RUB, 0], m[_RUB, 1], m[_RUB, 2], m[_RUB, 3]),
            *(math.log(m[_HISS, 0] + 5), math.log(m[_HISS, 2] + 5)),
            *(math.log(m[_BLOWS, 1] + 5), math.log(m[_BLOWS, 2] + 5)),
            *(m[_RATIO, 1], m[_JERK, 1], m[_JERK, 2]),
            *(m[_TREMOR, 0], m[_TREMOR, 1], m[_TREMOR, 2], m[_TREMOR, 3]),
            (drag - m[_DRAG, 1]) * scale,
            (m[_DRAG, 1] - m[_DRAG, 2]) * scale,
            (m[_DRAG, 2] - m[_DRAG, 3]) * scale,
            (m[_NORMAL, 0] - m[_NORMAL, 2]) * scale,
            (fluid - m[_FLUID, 0]) * scale,
            (fluid - m[_FLUID, 1]) * scale,
            (m[_FLUID, 1] - m[_FLUID, 2]) * scale,
            (m[_FLUID, 2] - m[_FLUID, 3]) * scale,
        )
        for index, sign in enumerate(signs):
            mean[index] += sign / count
            weighted[index] += sign * normal / grip
            most[index], least[index] = max(most[index], sign), min(least[index], sign)
    own = means[-1]
    _remember(own, 0, math.exp(-moves[0] / 0.05), fresh)
    _remember(own, 1, min(moves[1], 0.5), fresh)
    _remember(own, 2, min(moves[2], 3.0), fresh)
    last = (own[0, 0], own[0, 2], own[0, 3], own[1, 0], own[1, 2], own[2, 0], own[2, 2])
    for index, value in enumerate(last):
        out[4 * _SIGNS + index] = value
    out[-1] = math.log(grip)
    return True
