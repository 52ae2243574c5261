"""What a real bench adds to Pac: mains hum, the finger motors' noise, and tremor in contact."""

import math
from functools import lru_cache

import numpy as np

from slip_control.compiled import in_place
from slip_control.sim.mismatch import Mismatch
from slip_control.sim.noise import DrawnAhead
from slip_control.tactile.biotac.frame import PAC_RATE_HZ

MOTOR_HZ, TREMOR_HZ = (60.0, 150.0), (8.0, 25.0)
FULL_MOTOR_SPEED = 0.005
"""From this share of its top speed on, a motor makes all of its noise."""
_MOTOR_RUN_DOWN_S = 0.015
_MAINS_ERROR_HZ = 0.05
_THIRD_HARMONIC = 0.15
_FIRM_TOUCH_N = 0.05
_SECTIONS = 2


class BandNoise:
    """Gaussian noise of unit variance on each pad, through a fourth-order Butterworth band-pass."""

    def __init__(
        self, rng: np.random.Generator, band_hz: tuple[float, float], pads: int, samples: int
    ) -> None:
        self._band_hz = band_hz
        self._state = np.zeros((pads, _SECTIONS, 2))
        self._out = np.zeros((pads, samples))
        self._white = DrawnAhead(rng.standard_normal, pads, samples)

    def sample(self) -> np.ndarray:
        """The next frame's, shape (pads, samples). The next call overwrites it."""
        _filter(_band_pass(*self._band_hz), self._state, next(self._white), self._out)
        return self._out


@lru_cache(maxsize=256)
def _band_pass(low_hz: float, high_hz: float) -> np.ndarray:
    """Second-order sections that keep the variance of white noise."""
    from scipy import signal  # It is slow to import, and the nominal robot needs no such noise.

    sections = signal.butter(_SECTIONS, (low_hz, high_hz), "bandpass", output="sos", fs=PAC_RATE_HZ)
    response = signal.sosfilt(sections, signal.unit_impulse(2 * PAC_RATE_HZ))
    sections[0, :3] /= np.linalg.norm(response)
    return sections


class Interference:
    """The sum of the three, in counts. Each pad picks up the hum in its own phase."""

    def __init__(self, rng: np.random.Generator, mismatch: Mismatch, samples: int) -> None:
        pads = len(mismatch.normal_gain)
        levels = mismatch.hum_counts, mismatch.motor_noise_counts, mismatch.tremor_counts
        self._levels = np.array(levels, float)
        self._acts = any(levels)
        for band_hz in (MOTOR_HZ, TREMOR_HZ) * self._acts:  # Now, and not in the first frame.
            _band_pass(*band_hz)
        self._motors = BandNoise(rng, MOTOR_HZ, pads, samples)
        self._tremor = BandNoise(rng, TREMOR_HZ, pads, samples)
        mains_hz = mismatch.hum_hz + rng.uniform(-_MAINS_ERROR_HZ, _MAINS_ERROR_HZ)
        self._turn_rad = 2 * math.pi * mains_hz / PAC_RATE_HZ
        self._state = np.array([rng.uniform(0, 2 * math.pi, pads), np.zeros(pads)])
        self._out = np.zeros((pads, samples))

    def sample(self, normal_n: np.ndarray, motor_speed: np.ndarray) -> np.ndarray:
        """The next frame's, shape (pads, samples). The next call overwrites it.

        Args:
            normal_n: Each pad's force at each tick of the frame, shape (pads, ticks).
            motor_speed: Of the motor that closes each pad, as a share of its top speed.
        """
        if self._acts:
            sounds = self._motors.sample(), self._tremor.sample()
            state = self._state, self._out
            _mix(self._levels, self._turn_rad, normal_n, motor_speed, *sounds, *state)
        return self._out


@in_place
def _filter(sections: np.ndarray, state: np.ndarray, white: np.ndarray, out: np.ndarray) -> None:
    """As `scipy.signal.sosfilt`, whose call costs more than all the rest of a frame's Pac."""
    for pad in range(len(out)):
        for index in range(len(sections)):
            b0, b1, b2, _, a1, a2 = sections[index]
            first, second = state[pad, index]
            for sample in range(out.shape[1]):
                given = out[pad, sample] if index else white[pad, sample]
                value = out[pad, sample] = b0 * given + first
                first, second = b1 * given - a1 * value + second, b2 * given - a2 * value
            state[pad, index, 0], state[pad, index, 1] = first, second


@in_place
def _mix(
    levels: np.ndarray,
    turn_rad: float,
    normal_n: np.ndarray,
    motor_speed: np.ndarray,
    motors: np.ndarray,
    tremor: np.ndarray,
    state: np.ndarray,
    out: np.ndarray,
) -> None:
    """`state` holds each pad's phase of the mains, and its motor's loudness."""
    hum_peak = levels[0] * math.sqrt(2 / (1 + _THIRD_HARMONIC**2))
    kept = math.exp(-1 / (_MOTOR_RUN_DOWN_S * PAC_RATE_HZ))
    for pad in range(len(out)):
        running = min(motor_speed[pad] / FULL_MOTOR_SPEED, 1.0)
        touching = min(normal_n[pad, -1] / _FIRM_TOUCH_N, 1.0)
        for sample in range(out.shape[1]):
            state[0, pad] = (state[0, pad] + turn_rad) % (2 * math.pi)
            state[1, pad] = max(running, kept * state[1, pad] + 1e-12)
            mains = math.sin(state[0, pad])
            mains += _THIRD_HARMONIC * mains * (3 - 4 * mains * mains)
            out[pad, sample] = (
                hum_peak * mains
                + levels[1] * state[1, pad] * motors[pad, sample]
                + levels[2] * touching * tremor[pad, sample]
            )
