"""Pac: the fluid's pressure, band-passed and amplified, with everything that shakes it."""

import math

import numpy as np
from scipy import signal

from slip_control.sim.biotac import skin
from slip_control.tactile.frame import FINGERS, FRAME_PERIOD_S, FULL_SCALE, PAC_RATE_HZ, Counts
from slip_control.tactile.units import PAC_GAIN

SAMPLES = round(PAC_RATE_HZ * FRAME_PERIOD_S)

NOISE_CORRELATION = 0.6
"""Between neighbouring samples at rest."""
SLIDING_RMS = 200.0
"""Counts at 25 mm/s and 0.3 N, ahead of the high-pass, which leaves a real slide's 138 or so."""
SLIDING_EXPONENT = 0.75
WAVINESS_HZ = 20.0
"""Most of a real slide's power lies below this; fine texture adds the little that is above."""
TEXTURE_HZ, TEXTURE_SHARE = 80.0, 0.1
IMPACT_COUNTS_PER_N_S = 2e5
"""The first peak of an empty rigid cup's ring: about 150 counts for a pellet."""
GEAR_RATIO = 101
"""The arm's strain-wave gears shake it twice in each turn of a motor."""
_CHUNK = 200


class Pac:
    """Args:
    pressure_gain: Each sensor's transducer gain, shape (5,).
    wall_stiffness_n_m: Of the object. A soft wall rings lower, more briefly and more weakly.
    ticks: How many contact readings come with each frame.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        pressure_gain: np.ndarray,
        wall_stiffness_n_m: float,
        ticks: int,
    ) -> None:
        count = len(FINGERS)
        self._rng = rng
        self._gain = pressure_gain[:, None]
        self._offset = rng.uniform(2036, 2052, (count, 1)) + 0.5
        self._noise_rms = rng.uniform(9.4, 12.6, (count, 1))
        self._ring_coupling = rng.lognormal(0, 0.2, (count, 1))
        self._arm_coupling = rng.lognormal(0, 0.2, (count, 1))

        stiffness = min(wall_stiffness_n_m / 50e3, 1.0)
        turn = 2 * np.pi * 700 * stiffness**0.2 * rng.uniform(0.88, 1.12) / PAC_RATE_HZ
        decay = math.exp(-turn * 0.06 * stiffness**-0.2)
        loudness = IMPACT_COUNTS_PER_N_S * stiffness**0.15 * math.sin(turn)
        self._ring = _Filter([loudness], [1, -2 * decay * math.cos(turn), decay**2])
        self._pad = _Filter(*signal.butter(2, 25, fs=PAC_RATE_HZ), count)
        self._high_pass = _Filter(*signal.butter(1, 10, "highpass", fs=PAC_RATE_HZ), count)
        self._hiss = _unit_noise_filter([NOISE_CORRELATION], count)
        self._waviness = _unit_noise_filter([_pole(WAVINESS_HZ)] * 2, count)
        self._texture = _unit_noise_filter([_pole(TEXTURE_HZ)], count + 1)

        knots = np.linspace(0, SAMPLES, ticks + 1)
        self._ramps = np.array(
            [np.interp(np.arange(1, SAMPLES + 1), knots, one) for one in np.eye(ticks + 1)]
        )
        self._levels = np.zeros((3, count, ticks + 1))
        self._gear_angle = 0.0
        self._frame = 0

    def sample(
        self,
        normal_n: np.ndarray,
        speed_m_s: np.ndarray,
        impacts: list[tuple[float, float]],
        added_kg: float,
        arm_speed_rad_s: float,
    ) -> Counts:
        """The next frame's samples, shape (5, 20).

        Args:
            normal_n: Each pad's force at each tick of the frame, shape (5, ticks).
            speed_m_s: Each pad's sliding speed, likewise.
            impacts: Blows on the object: seconds into the frame, and impulse in N s.
            added_kg: What the object holds, which muffles them.
            arm_speed_rad_s: The speed of the fastest arm joint.
        """
        if self._frame % _CHUNK == 0:
            self._draw_noise()
        start = self._frame % _CHUNK * SAMPLES
        now = np.s_[:, start : start + SAMPLES]
        self._frame += 1

        levels = self._levels
        levels[..., 0] = levels[..., -1]
        pressed = np.sqrt(np.minimum(normal_n, skin.PDC_KNEE_N) / 0.3)
        levels[0, :, 1:] = -PAC_GAIN * skin.fluid_pressure(normal_n)
        levels[1, :, 1:] = (
            SLIDING_RMS * pressed * (np.minimum(speed_m_s, 0.15) / 0.025) ** SLIDING_EXPONENT
        )
        levels[2, :, 1:] = np.minimum(pressed, 1) * self._ring_coupling
        load, sliding, coupling = levels @ self._ramps

        blows = np.zeros(SAMPLES)
        for at_s, impulse in impacts:
            blows[min(max(int(at_s * PAC_RATE_HZ), 0), SAMPLES - 1)] += impulse
        ring = self._ring(blows / math.sqrt(1 + added_kg / 0.25))

        texture = self._texture_noise[now]
        pressure = self._pad(load) + sliding * texture[:-1] + coupling * ring
        if arm_speed_rad_s > 1e-3:
            pressure += self._arm_coupling * self._arm_shake(arm_speed_rad_s, texture[-1])
        counts = self._high_pass(self._gain * pressure) + self._rest_noise[now]
        return np.minimum(np.maximum(counts, 0), FULL_SCALE).astype(np.int16)

    def _arm_shake(self, speed_rad_s: float, rumble: np.ndarray) -> np.ndarray:
        step = 2 * GEAR_RATIO * speed_rad_s / PAC_RATE_HZ
        angles = self._gear_angle + step * np.arange(1, SAMPLES + 1)
        self._gear_angle = angles[-1]
        return math.tanh(speed_rad_s / 0.3) * (
            30 * np.sin(angles) + 10 * np.sin(2 * angles) + 12 * rumble
        )

    def _draw_noise(self) -> None:
        size = _CHUNK * SAMPLES
        hiss = self._hiss(self._rng.standard_normal((len(FINGERS), size)))
        self._rest_noise = self._offset + self._noise_rms * hiss
        self._texture_noise = self._texture(self._rng.standard_normal((len(FINGERS) + 1, size)))
        self._texture_noise[:-1] *= TEXTURE_SHARE
        self._texture_noise[:-1] += self._waviness(self._rng.standard_normal((len(FINGERS), size)))


class _Filter:
    """An IIR filter along the last axis that keeps its state between calls."""

    def __init__(self, numerator: list[float], denominator: list[float], *rows: int) -> None:
        self._b, self._a = np.array(numerator), np.array(denominator)
        self._state = np.zeros((*rows, len(denominator) - 1))

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        out, self._state = signal.lfilter(self._b, self._a, samples, zi=self._state)
        return out


def _pole(corner_hz: float) -> float:
    return math.exp(-2 * np.pi * corner_hz / PAC_RATE_HZ)


def _unit_noise_filter(poles: list[float], rows: int) -> _Filter:
    """Colours white noise and keeps its variance."""
    denominator = np.poly(poles).tolist()
    response = signal.lfilter([1], denominator, signal.unit_impulse(PAC_RATE_HZ))
    return _Filter([1 / float(np.linalg.norm(response))], denominator, rows)
