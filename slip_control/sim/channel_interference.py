"""A drawn robot's noise on any sensor's channels, in proportion to the sensor's own."""

import math

import numpy as np

from slip_control.compiled import in_place
from slip_control.sim.mismatch import Mismatch
from slip_control.sim.noise import DrawnAhead

_NOMINAL_COUNTS = 11.0
"""A BioTac's noise, in which the settings are stated."""
_TREMOR_HZ = 8.0, 25.0
_TREMOR_TONES = 4


class ChannelInterference:
    """More noise, mains hum, the motors' noise while they move, and tremor in contact.

    Each channel picks up hum and tremor with a sign of its own, so that a pad's summed force has
    them in the same proportion to its noise as a BioTac's Pac does. A robot that is drawn
    quieter than the nominal one keeps the nominal noise.
    """

    def __init__(
        self, mismatch: Mismatch, shape: tuple[int, int], rng: np.random.Generator
    ) -> None:
        pads = shape[0]
        self._white = max(mismatch.pac_noise**2 - 1, 0.0)
        self._motor = (mismatch.motor_noise_counts / _NOMINAL_COUNTS) ** 2
        self._hum = math.sqrt(2) * mismatch.hum_counts / _NOMINAL_COUNTS
        self._tremor = math.sqrt(2 / _TREMOR_TONES) * mismatch.tremor_counts / _NOMINAL_COUNTS
        self._hum_rad_s = 2 * math.pi * (mismatch.hum_hz + rng.uniform(-0.1, 0.1))
        self._tremor_rad_s = 2 * math.pi * rng.uniform(*_TREMOR_HZ, (pads, _TREMOR_TONES))
        self._pickup = rng.choice((-1.0, 1.0), shape)
        self._phase_s = rng.uniform(0, 100)
        self._normals = DrawnAhead(rng.standard_normal, *shape)
        self._mixed = np.zeros(shape)
        self.acts = any((self._white, self._motor, self._hum, self._tremor))

    def add_to(
        self,
        values: np.ndarray,
        noise: float | np.ndarray,
        time_s: float,
        normal_n: np.ndarray,
        motor_speed: np.ndarray,
    ) -> None:
        """Change one frame's channels, shape (pads, channels), in place.

        Args:
            noise: The standard deviation of each channel's own noise.
        """
        time_s += self._phase_s
        _mix(
            self._white,
            self._motor,
            self._hum * math.sin(self._hum_rad_s * time_s),
            self._tremor,
            self._tremor_rad_s,
            self._pickup,
            time_s,
            normal_n,
            motor_speed,
            next(self._normals),
            self._mixed,
        )
        values += noise * self._mixed


@in_place
def _mix(
    white: float,
    motor: float,
    hum: float,
    tremor: float,
    tremor_rad_s: np.ndarray,
    pickup: np.ndarray,
    time_s: float,
    normal_n: np.ndarray,
    motor_speed: np.ndarray,
    normals: np.ndarray,
    mixed: np.ndarray,
) -> None:
    """Fill `mixed`, in standard deviations of each channel's noise."""
    for pad in range(len(mixed)):
        tones = 0.0
        for tone in range(_TREMOR_TONES):
            tones += math.sin(tremor_rad_s[pad, tone] * time_s)
        common = tremor * (normal_n[pad] > 0) * tones + hum
        spread = math.sqrt(white + motor * (motor_speed[pad] > 0))
        for channel in range(mixed.shape[1]):
            mixed[pad, channel] = common * pickup[pad, channel] + spread * normals[pad, channel]
