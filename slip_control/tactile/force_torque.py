"""A six-axis force/torque sensor behind each pad."""

import math

import numpy as np
from pydantic import Field, ValidationError

from slip_control.compiled import in_place
from slip_control.settings import Settings
from slip_control.tactile.channel_sensor import ChannelSensor, PadForces
from slip_control.tactile.contact_state import SHEAR, TORSION
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.tactile.sensor import SensorSetup
from slip_control.yaml_file import first_error

_LEVER_M = 0.01
"""The torques' range and errors are those of the forces, at this lever."""
_PER_NEWTON = np.array([1, 1, 1, _LEVER_M, _LEVER_M, _LEVER_M])


class ForceTorqueOptions(Settings):
    """The `options` of its sensor file. All but the range are standard deviations to simulate."""

    range_n: float = Field(50.0, gt=0)
    noise_n: float = Field(0.015, ge=0)
    """At 100 Hz."""
    gain_error: float = Field(0.015, ge=0, le=0.3)
    cross_talk: float = Field(0.01, ge=0, le=0.3)
    offset_n: float = Field(0.5, ge=0)
    drift_n_s: float = Field(0.0005, ge=0)


class ForceTorque(ChannelSensor):
    """The wrench (f, τ) on each pad, in the pad's axes.

    A flat pad's normal is y. On a dome of radius R, the wrench shows where it is touched:

        r = f × τ / |f|² - λ f,  with λ > 0 such that |r| = R

    It is simulated as (I + E) w + offset + drift × t + white noise, clipped to its range, where
    the matrix E holds each sensor's gain errors and cross-talk.
    """

    channels = ("fx_n", "fy_n", "fz_n", "tx_nm", "ty_nm", "tz_nm")
    provides = frozenset({SHEAR, TORSION})

    def __init__(self, setup: SensorSetup) -> None:
        super().__init__(setup)
        try:
            self._options = ForceTorqueOptions.model_validate(setup.spec.options)
        except ValidationError as error:
            raise first_error(error, f"{setup.spec.name}: options") from error
        # A reading at the end of the range is saturated, and the true force may be anything more.
        most = 0.999 * self._options.range_n * _PER_NEWTON
        self.limits = (-most, most)
        self.noise = self._options.noise_n * math.sqrt(setup.spec.rate_hz / 100) * _PER_NEWTON
        self._errors: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None
        self._elapsed_s = 0.0
        self._radii_m = np.array([pad.dome_radius_m or 0.0 for pad in setup.hand.pads])

    def forces(self, values: np.ndarray) -> PadForces:
        pads = len(values)
        normal_n, torsion_nm = np.empty(pads), np.empty(pads)
        shear_n, normals = np.empty((pads, 3)), np.empty((pads, 3))
        known = np.asarray(values, float), self._radii_m, float(self.setup.spec.contact.begins_n)
        _resolve(*known, normals, normal_n, shear_n, torsion_nm)
        return PadForces(normal_n=normal_n, shear_n=shear_n, torsion_nm=torsion_nm, normals=normals)

    def simulate(self, contacts: PadContacts, rng: np.random.Generator) -> np.ndarray:
        options, spec = self._options, self.setup.spec
        wrench = np.concatenate((contacts.force_n, contacts.torque_nm), axis=1) / _PER_NEWTON
        mixing, offset, drift = self._errors = self._errors or self._draw_errors(len(wrench), rng)
        self._elapsed_s += spec.period_s
        noise = rng.normal(0, options.noise_n * math.sqrt(spec.rate_hz / 100), wrench.shape)
        read = np.einsum("pij,pj->pi", mixing, wrench) + offset + drift * self._elapsed_s + noise
        return np.minimum(np.maximum(read, -options.range_n), options.range_n) * _PER_NEWTON

    def _draw_errors(
        self, pads: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        options = self._options
        spread = np.where(np.eye(6), options.gain_error, options.cross_talk)
        return (
            np.eye(6) + spread * rng.standard_normal((pads, 6, 6)),
            rng.normal(0, options.offset_n, (pads, 6)),
            rng.normal(0, options.drift_n_s, (pads, 6)),
        )


@in_place
def _normal(wrench: np.ndarray, radius_m: float, pressed_n: float) -> tuple[float, float, float]:
    """-r / R; y for a pad that is flat, or that is hardly pressed."""
    fx, fy, fz, tx, ty, tz = wrench[0], wrench[1], wrench[2], wrench[3], wrench[4], wrench[5]
    size_n = math.sqrt(fx * fx + fy * fy + fz * fz) + 1e-12
    if not (size_n > pressed_n and radius_m > 0):
        return 0.0, 1.0, 0.0
    scale = size_n**2 * (radius_m + 1e-12)
    x, y, z = (fy * tz - fz * ty) / scale, (fz * tx - fx * tz) / scale, (fx * ty - fy * tx) / scale
    sine = math.sqrt(x * x + y * y + z * z)
    along, across = math.sqrt(max(1 - sine**2, 0.0)) / size_n, 1 / max(sine, 1.0)
    return along * fx - across * x, along * fy - across * y, along * fz - across * z


@in_place
def _resolve(
    wrenches: np.ndarray,
    radii_m: np.ndarray,
    pressed_n: float,
    normals: np.ndarray,
    normal_n: np.ndarray,
    shear_n: np.ndarray,
    torsion_nm: np.ndarray,
) -> None:
    """Fill the last four: each pad's normal, and its wrench along and across that."""
    for pad in range(len(wrenches)):
        normal = _normal(wrenches[pad], radii_m[pad], pressed_n)
        normal_n[pad] = torsion_nm[pad] = 0.0
        for axis in range(3):
            normal_n[pad] += wrenches[pad, axis] * normal[axis]
            torsion_nm[pad] += wrenches[pad, 3 + axis] * normal[axis]
        for axis in range(3):
            normals[pad, axis] = normal[axis]
            shear_n[pad, axis] = wrenches[pad, axis] - normal_n[pad] * normal[axis]
