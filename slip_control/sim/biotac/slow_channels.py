"""Electrodes, Pdc, Tac and Tdc: baselines, noise, spikes, drift, and how they are polled."""

import numpy as np

from slip_control.sim.biotac import skin
from slip_control.sim.contacts import PadContacts
from slip_control.tactile.frame import FINGERS, FRAME_PERIOD_S, FULL_SCALE, SP_ELECTRODES, Counts
from slip_control.tactile.units import electrode_counts, impedance_ohm

PDC, TAC, TDC = SP_ELECTRODES, SP_ELECTRODES + 1, SP_ELECTRODES + 2
_SHAPE = (len(FINGERS), SP_ELECTRODES + 3)
_ELECTRODES = np.s_[..., :SP_ELECTRODES]

POLL_CYCLE_MS = 14
"""The hand reads two slow channels a millisecond, so each is fresh 71 times a second."""
SENSOR_GAIN_SPREAD = 0.05
ELECTRODE_GAIN_SPREAD = 0.08
SKIN_LAG_S = 0.008
WARM_UP_S = 300.0
_NOISE_CHUNK = 250


class SlowChannels:
    """Five sensors, each with its own baselines, gains, noise level and drift."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        count = len(FINGERS)
        size = (count, SP_ELECTRODES)
        rest = rng.uniform(3100, 3550, (count, 1)) - rng.gamma(1.6, 170, size)
        self._rest_impedance = impedance_ohm(np.maximum(rest, 1750))
        self._gain = rng.lognormal(0, SENSOR_GAIN_SPREAD, (count, 1))
        self._gain = self._gain * rng.lognormal(0, ELECTRODE_GAIN_SPREAD, size)
        self.pressure_gain = rng.lognormal(0, 0.1, count)
        self._noisiness = rng.uniform(0, 1, (count, 1)) ** 2 * rng.uniform(0.6, 1.4, size)

        self._offset = np.zeros(_SHAPE)
        self._offset[:, PDC:] = rng.uniform((1680, 1988, 2250), (2810, 2010, 2316), (count, 3))
        self._drift = np.zeros(_SHAPE)
        self._drift[_ELECTRODES] = rng.uniform(0.5, 0.8, (count, 1)) * rng.normal(1, 0.2, size)
        self._drift[:, PDC] = -0.75 * rng.uniform(0, 1, count) ** 2
        self._drift[:, TDC] = rng.uniform(0.7, 1.2, count)

        slots = np.arange(_SHAPE[1]) // 2 + rng.integers(POLL_CYCLE_MS)
        period_ms = round(FRAME_PERIOD_S * 1000)
        frames = np.arange(POLL_CYCLE_MS)[:, None]
        self._age = (frames * period_ms - slots) % POLL_CYCLE_MS / period_ms

        self._frame = 0
        self._strain = np.zeros(size)
        self._heat_flow = np.zeros(count)
        self._cooling = np.zeros(count)
        self._noise = self._draw_noise()
        self._clean = self._noise_free(np.zeros(count))
        self._held = self._clean + self._draw_noise()[0]

    def sample(self, pads: PadContacts) -> Counts:
        """The next frame's values, shape (5, 27): the electrodes, then Pdc, Tac and Tdc."""
        strain = skin.impedance_change(pads.normal_n, pads.place, pads.shear_n)
        self._strain += (strain - self._strain) * (FRAME_PERIOD_S / (SKIN_LAG_S + FRAME_PERIOD_S))
        # The heated core loses heat to what it touches: Tac rises, and Tdc slowly follows.
        touch = pads.normal_n / (pads.normal_n + 1)
        self._heat_flow += (touch - self._heat_flow) * FRAME_PERIOD_S / 0.8
        self._cooling += (touch - self._cooling) * FRAME_PERIOD_S / 25

        before, self._clean = self._clean, self._noise_free(pads.normal_n)
        age = self._age[self._frame % POLL_CYCLE_MS]
        fresh = self._clean + (before - self._clean) * age + self._noise[self._frame % _NOISE_CHUNK]
        self._held = np.where(age < 1, fresh, self._held)
        self._frame += 1
        if self._frame % _NOISE_CHUNK == 0:
            self._noise = self._draw_noise()
        return np.minimum(np.maximum(self._held + 0.5, 0), FULL_SCALE).astype(np.int16)

    def _noise_free(self, normal_n: np.ndarray) -> np.ndarray:
        warmed_s = -WARM_UP_S * np.expm1(-self._frame * FRAME_PERIOD_S / WARM_UP_S)
        values = self._offset + self._drift * warmed_s
        impedance = self._rest_impedance * (1 + self._gain * self._strain)
        values[_ELECTRODES] += electrode_counts(impedance)
        values[:, PDC] += self.pressure_gain * skin.fluid_pressure(normal_n)
        values[:, TAC] += 160 * (self._heat_flow - self._cooling)
        values[:, TDC] += 120 * self._cooling
        return values

    def _draw_noise(self) -> np.ndarray:
        """Gaussian noise, a part that a sensor's electrodes share, and downward dips and spikes."""
        rng, level = self._rng, self._noisiness
        size = (_NOISE_CHUNK, *level.shape)
        noise = rng.standard_normal((_NOISE_CHUNK, *_SHAPE))
        noise[..., PDC:] *= (0.9, 1.1, 0.6)
        noise[_ELECTRODES] *= 3.1 + 1.3 * level
        noise[_ELECTRODES] += rng.standard_normal((*size[:2], 1))
        chance, depth = rng.random(size), rng.standard_exponential(size)
        dips = (chance < 0.04 + 0.13 * level) * (6 + 4 * depth)
        spikes = (chance > 0.997) * (10 + (8 + 24 * level) * depth)
        noise[_ELECTRODES] -= dips + spikes
        return noise
