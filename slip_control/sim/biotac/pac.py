"""Pac: the fluid's pressure, band-passed and amplified, with everything that shakes it."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from slip_control.arrays import Floats2D
from slip_control.compiled import in_place
from slip_control.kernels import kernel
from slip_control.remembered import remembered
from slip_control.sim.biotac import skin
from slip_control.sim.biotac.interference import BandNoise, Interference
from slip_control.sim.mismatch import Mismatch
from slip_control.sim.noise import DrawnAhead
from slip_control.tactile.biotac.frame import (
    FRAME_PERIOD_S,
    FULL_SCALE,
    PAC_RATE_HZ,
    Counts,
)
from slip_control.tactile.biotac.units import PAC_GAIN

SAMPLES = round(PAC_RATE_HZ * FRAME_PERIOD_S)

SP_NOISE_RMS, OLDER_NOISE_RMS = (9.4, 12.6), (3.2, 6.8)
"""The range of real sensors, in counts."""
NOISE_CORRELATION = 0.6
"""Between neighbouring samples at rest."""
SLIDING_RMS, SLIDING_M_S, SLIDING_N = 135.0, 0.025, 0.3
"""Counts on the median real slide, and that slide's speed and force."""
FORCE_EXPONENT = 0.3
"""Fitted to the real slides. They all have one speed, so the next is our choice."""
SLIDING_EXPONENT = 0.75
ROUGHNESS_SPREAD = 0.15
"""Between surfaces, at equal force."""
MICRO_SLIP_M_S = 1e-3
"""The most that is heard. Near the friction limit a given force leaves the skin's speed all but
free, and the spikes that result would announce each slip."""
WAVINESS_HZ = 8.0
"""Two poles here, behind the high-pass, give a real slide's power in every band."""
TEXTURE_HZ, TEXTURE_SHARE = 80.0, 0.04
IMPACT_COUNTS_PER_N_S = 2e5
"""The first peak of an empty rigid cup's ring: about 150 counts for a pellet."""
GEAR_RATIO = 101
"""The arm's strain-wave gears shake it twice in each turn of a motor."""


def _waviness_gain() -> float:
    """Brings white noise back to unit variance after the two poles and the high-pass."""
    delay = np.exp(-1j * np.linspace(0, np.pi, 4000))
    high_pass = _HIGH_PASS * (1 - delay) / (1 - (2 * _HIGH_PASS - 1) * delay)
    return float(np.mean(np.abs(high_pass / (1 - _WAVINESS * delay) ** 2) ** 2) ** -0.5)


@remembered
def _low_pass(corner_hz: float, rate_hz: float) -> tuple[float, float, float]:
    from scipy import signal  # It is slow to import.

    numerator, denominator = signal.butter(2, corner_hz, fs=rate_hz)
    return float(numerator[0]), float(denominator[1]), float(denominator[2])


_PAD = _low_pass(25.0, PAC_RATE_HZ)
"""The gain and the feedback of the pad's second-order low-pass, whose numerator is 1, 2, 1."""
_HIGH_PASS = 1 / (1 + math.tan(math.pi * 10 / PAC_RATE_HZ))
_WAVINESS, _TEXTURE = (
    math.exp(-2 * math.pi * hz / PAC_RATE_HZ) for hz in (WAVINESS_HZ, TEXTURE_HZ)
)
_WAVINESS_GAIN = _waviness_gain()
_NOMINAL_SURFACE = np.zeros((0, SAMPLES))
_SENSOR = np.dtype(
    [
        (name, float)
        for name in (
            *("gain", "offset", "noise_rms", "ring_coupling", "arm_coupling", "roughness"),
            *("rim", "load", "sliding", "coupling"),
            *("pad_1", "pad_2", "high_pass", "hiss", "wave_1", "wave_2", "wave_3", "texture"),
        )
    ]
)
"""What sets a sensor apart, its levels at the last tick, and its filters' states."""
_SHAKER = np.dtype(
    [(name, float) for name in ("loudness", "a_1", "a_2", "ring_1", "ring_2", "angle", "rumble")]
)


class Pac:
    """The simulated Pac channel of each sensor.

    Args:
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
        mismatch: Mismatch | None = None,
        noise_rms: tuple[float, float] = SP_NOISE_RMS,
    ) -> None:
        count = len(pressure_gain)
        mismatch = mismatch or Mismatch.none(count)
        self._sensors = sensors = np.zeros(count, _SENSOR)
        sensors["gain"] = pressure_gain
        sensors["offset"] = rng.uniform(2036, 2052, count) + 0.5
        sensors["noise_rms"] = rng.uniform(*noise_rms, count) * mismatch.pac_noise
        sensors["ring_coupling"] = rng.lognormal(0, 0.2, count)
        sensors["arm_coupling"] = rng.lognormal(0, 0.2, count)
        sensors["roughness"] = rng.lognormal(0, ROUGHNESS_SPREAD) * mismatch.sliding_level
        sensors["rim"] = mismatch.softening

        stiffness = min(wall_stiffness_n_m / 50e3, 1.0)
        turn = 2 * np.pi * 700 * stiffness**0.2 * rng.uniform(0.88, 1.12) / PAC_RATE_HZ
        decay = math.exp(-turn * 0.06 * stiffness**-0.2)
        self._shaker = np.zeros(1, _SHAKER)
        self._shaker["loudness"] = IMPACT_COUNTS_PER_N_S * stiffness**0.15 * math.sin(turn)
        self._shaker["a_1"], self._shaker["a_2"] = -2 * decay * math.cos(turn), decay**2

        self._normals = DrawnAhead(rng.standard_normal, 3 * count + 1, SAMPLES)
        self._shaking = np.zeros((2, SAMPLES))
        self._none, self._still = np.zeros((count, ticks)), np.zeros(count)
        bench, surface = rng.spawn(2)
        self._interference = Interference(bench, mismatch, SAMPLES)
        centre_hz = mismatch.sliding_centre_hz
        octave_hz = centre_hz / math.sqrt(2), min(centre_hz * math.sqrt(2), 0.49 * PAC_RATE_HZ)
        self._surface = BandNoise(surface, octave_hz, count, SAMPLES) if centre_hz else None
        self.sample(self._none, self._none, [(0.0, 0.0)], 0.0, 0.0)  # Compiles.

    def sample(
        self,
        normal_n: np.ndarray,
        speed_m_s: np.ndarray,
        impacts: Sequence[tuple[float, float]],
        added_kg: float,
        arm_speed_rad_s: float,
        micro_slip_m_s: np.ndarray | None = None,
        motor_speed: np.ndarray | None = None,
    ) -> Counts:
        """The next frame's samples, shape (5, 20).

        Args:
            normal_n: Each pad's force at each tick of the frame, shape (5, ticks).
            speed_m_s: Each pad's sliding speed, likewise.
            impacts: Blows on the object: seconds into the frame, and impulse in N s.
            added_kg: What the object holds, which muffles them.
            arm_speed_rad_s: The speed of the fastest arm joint.
            micro_slip_m_s: The rim's slip, averaged over the patch, shape (5, ticks).
            motor_speed: Of the motor that closes each pad, as a share of its top speed, shape (5,).
        """
        for at_s, impulse in impacts:
            _strike(self._shaking, at_s, impulse, added_kg)
        counts = np.empty((len(normal_n), SAMPLES), np.int16)
        motors = self._still if motor_speed is None else motor_speed
        _hear(
            self._sensors,
            normal_n,
            speed_m_s,
            self._none if micro_slip_m_s is None else micro_slip_m_s,
            self._shaker,
            arm_speed_rad_s,
            self._shaking,
            next(self._normals),
            self._surface.sample() if self._surface else _NOMINAL_SURFACE,
            self._interference.sample(normal_n, motors),
            counts,
        )
        return counts


@kernel
def _strike(shaking: Floats2D, at_s: float, impulse_n_s: float, added_kg: float) -> None:
    """Add a blow to row 0 of `shaking`."""
    sample = min(max(int(at_s * PAC_RATE_HZ), 0), SAMPLES - 1)
    shaking[0, sample] += impulse_n_s / math.sqrt(1 + added_kg / 0.25)


@in_place
def _shake(state: np.ndarray, arm_rad_s: float, normals: np.ndarray, shaking: np.ndarray) -> None:
    """Turn the blows in row 0 of `shaking` into the wall's ring, and fill row 1 with the arm's."""
    shaker = state[0]
    strength = math.tanh(arm_rad_s / 0.3) if arm_rad_s > 1e-3 else 0.0
    for k in range(SAMPLES):
        ring = shaker["loudness"] * shaking[0, k]
        ring -= shaker["a_1"] * shaker["ring_1"] + shaker["a_2"] * shaker["ring_2"]
        shaker["ring_2"], shaker["ring_1"] = shaker["ring_1"], ring if abs(ring) > 1e-30 else 0.0
        shaking[0, k], shaking[1, k] = ring, 0.0
        if strength:
            shaker["angle"] += 2 * GEAR_RATIO * arm_rad_s / PAC_RATE_HZ
            shaker["rumble"] = _coloured(shaker["rumble"], _TEXTURE, normals[-1, k])
            gears = 30 * math.sin(shaker["angle"]) + 10 * math.sin(2 * shaker["angle"])
            shaking[1, k] = strength * (gears + 12 * shaker["rumble"])


@kernel
def _hear(
    sensors: Annotated[np.ndarray, _SENSOR, 1],
    normal_n: Floats2D,
    speed_m_s: Floats2D,
    micro_slip_m_s: Floats2D,
    shaker: Annotated[np.ndarray, _SHAKER, 1],
    arm_rad_s: float,
    shaking: Floats2D,
    normals: Floats2D,
    drawn_surface: Floats2D,
    interference: Floats2D,
    counts: Annotated[np.ndarray, np.int16, 2],
) -> None:
    """Fill `counts`, and clear the ring's row for the next blows. Levels ramp between ticks.

    No recording shows micro-slip by itself. So it gets the least that a real slide implies: the
    same sound, in proportion to the distance that the skin rubs.
    """
    _shake(shaker, arm_rad_s, normals, shaking)
    ticks = normal_n.shape[1]
    span = SAMPLES // ticks
    for i in range(len(sensors)):
        s = sensors[i]
        for tick in range(ticks):
            force = min(max(normal_n[i, tick], 0.0), skin.PDC_KNEE_N) / SLIDING_N
            rubbing = (min(speed_m_s[i, tick], 0.15) / SLIDING_M_S) ** SLIDING_EXPONENT
            rubbing += s["rim"] * min(micro_slip_m_s[i, tick], MICRO_SLIP_M_S) / SLIDING_M_S
            load = -PAC_GAIN * skin.fluid_pressure(normal_n[i, tick])
            sliding = SLIDING_RMS * s["roughness"] * force**FORCE_EXPONENT * rubbing
            coupling = min(math.sqrt(force), 1.0) * s["ring_coupling"]
            for step in range(span):
                k, old = tick * span + step, 1 - (step + 1) / span
                pushed = _PAD[0] * (load + (s["load"] - load) * old) + 1e-30
                inner = pushed - _PAD[1] * s["pad_1"] - _PAD[2] * s["pad_2"]
                fluid = inner + 2 * s["pad_1"] + s["pad_2"]
                s["pad_2"], s["pad_1"] = s["pad_1"], inner
                fluid += (coupling + (s["coupling"] - coupling) * old) * shaking[0, k]
                fluid += s["arm_coupling"] * shaking[1, k]
                heard, s["high_pass"] = _high_pass(fluid, s["high_pass"])

                # High-passed before it is scaled, or a change of speed would sound as a step.
                s["wave_1"] = _WAVINESS * s["wave_1"] + _WAVINESS_GAIN * normals[3 * i, k]
                s["wave_2"] = _WAVINESS * s["wave_2"] + s["wave_1"]
                surface, s["wave_3"] = _high_pass(s["wave_2"], s["wave_3"])
                s["texture"] = _coloured(s["texture"], _TEXTURE, normals[3 * i + 1, k])
                surface += TEXTURE_SHARE * s["texture"]
                if len(drawn_surface):
                    surface = drawn_surface[i, k]
                heard += (sliding + (s["sliding"] - sliding) * old) * surface

                s["hiss"] = _coloured(s["hiss"], NOISE_CORRELATION, normals[3 * i + 2, k])
                value = s["offset"] + s["gain"] * heard + s["noise_rms"] * s["hiss"]
                value += interference[i, k]
                counts[i, k] = min(max(value, 0.0), FULL_SCALE)
            s["load"], s["sliding"], s["coupling"] = load, sliding, coupling
    shaking[0] = 0.0


@in_place
def _coloured(last: float, pole: float, white: float) -> float:
    """The next sample of low-passed noise of unit variance."""
    return pole * last + math.sqrt(1 - pole * pole) * white


@in_place
def _high_pass(value: float, state: float) -> tuple[float, float]:
    """The output of the sensor's 10 Hz high-pass, and its next state."""
    out = _HIGH_PASS * value + state
    return out, (2 * _HIGH_PASS - 1) * out - _HIGH_PASS * value
