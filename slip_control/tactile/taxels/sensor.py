"""A grid of taxels on each pad."""

import math

import numpy as np

from slip_control.compiled import in_place
from slip_control.errors import InputError
from slip_control.tactile.channel_sensor import ChannelSensor, PadForces
from slip_control.tactile.contact_state import SHEAR, TAXEL_FORCES, TAXELS, TORSION
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.tactile.sensor import SensorSetup
from slip_control.tactile.sensor_frame import SensorFrame
from slip_control.tactile.sensor_spec import SensorSpec
from slip_control.tactile.taxels.bed import ElasticBed
from slip_control.tactile.taxels.layout import TaxelLayout
from slip_control.tactile.taxels.readout import Readout, digitise
from slip_control.tactile.taxels.surface import on_grid, surface_axes

_FIRM_PRESS_N = 8.0
"""On a whole pad."""
_MOST_SINE = 0.9
_FEWEST_CELLS = 4


class TaxelGrid(ChannelSensor):
    """The sum of the taxels' forces, and their moment about the centre of pressure.

    On a dome the grid is taken to be wrapped around it, so the centre of pressure gives the
    contact's normal. It is simulated by an `ElasticBed` and a `Readout`.
    """

    _out_of_range = "a taxel is saturated or sends junk; see taxels.limits"

    def __init__(self, setup: SensorSetup) -> None:
        super().__init__(setup)
        self._layout = layout = _layout_of(setup.spec)
        if layout.axes == 1 and layout.count < _FEWEST_CELLS:
            cause = f"with one axis, slip shows only in a pattern of {_FEWEST_CELLS} taxels or more"
            raise InputError(setup.spec.name, "taxels", cause)
        named = layout.turn_deg if isinstance(layout.turn_deg, dict) else {}
        if strangers := [pad for pad in named if pad not in setup.pads]:
            cause = f"{strangers[0]} is not a pad of {setup.hand.name} ({', '.join(setup.pads)})"
            raise InputError(setup.spec.name, "taxels.turn_deg", cause)
        if layout.limits:
            low, high = layout.limits
            rests_at_low = layout.axes == 1 and layout.scale[2] > 0  # As a resistive cell does.
            self.limits = (
                low if rests_at_low else math.nextafter(low, high),
                math.nextafter(high, low),
            )
        self._radii_m = np.array([pad.dome_radius_m or 0.0 for pad in setup.hand.pads])
        self._turns_rad = layout.turns_rad(setup.pads)
        self._positions_m = layout.positions_m()
        self._scale = layout.scale
        self._axes = np.zeros((3, 3))
        self._model: tuple[ElasticBed, Readout] | None = None
        self._surface = 1.0, 1.0

    @classmethod
    def channels_of(cls, spec: SensorSpec) -> tuple[str, ...]:
        return _layout_of(spec).channels

    @classmethod
    def provided_by(cls, spec: SensorSpec) -> frozenset[str]:
        sheared = {SHEAR, TORSION} if _layout_of(spec).axes == 3 else set()
        return frozenset({TAXELS, TAXEL_FORCES, *sheared})

    def forces(self, values: np.ndarray) -> PadForces:
        layout, pads = self._layout, len(values)
        taxel_n = np.zeros((pads, layout.count, 3))
        taxel_n[..., -layout.axes :] = values.reshape(pads, layout.count, -1)
        taxel_n /= self._scale
        normal_n, torsion_nm = np.empty((2, pads))
        shear_n, normals = np.empty((2, pads, 3))
        known = self._positions_m, self._radii_m, self._turns_rad, self.setup.spec.contact.begins_n
        _resolve(taxel_n, *known, self._axes, normal_n, shear_n, torsion_nm, normals)
        sheared = layout.axes == 3
        return PadForces(
            normal_n=normal_n,
            shear_n=shear_n if sheared else None,
            torsion_nm=torsion_nm if sheared else None,
            taxels=taxel_n[..., 2] * (layout.count / _FIRM_PRESS_N),
            normals=normals,
            taxel_force_n=taxel_n,
        )

    def warm_up_frame(self, time_s: float, pressed: bool) -> SensorFrame:
        frame = super().warm_up_frame(time_s, pressed)
        return SensorFrame(time_s, frame.values + abs(self._scale).min() * (pressed + time_s / 100))

    def simulate(self, contacts: PadContacts, rng: np.random.Generator) -> np.ndarray:
        period_s = self.setup.spec.period_s
        if self._model is None:
            bed = ElasticBed(self._layout, self._radii_m, self._turns_rad, rng)
            bed.softening, bed.texture = self._surface[0], self._surface[1] * bed.texture
            self._model = bed, Readout(self._layout, len(self._radii_m), period_s, rng)
            self.noise = self._model[1].noise
        bed, readout = self._model
        return readout.read(bed.press(contacts, period_s))

    def vary_surface(self, softening: float, roughness: float) -> None:
        self._surface = softening, roughness

    def digitise(self, values: np.ndarray) -> np.ndarray:
        layout = self._layout
        values = np.array(values, float, order="C")
        low, high = layout.limits or (-math.inf, math.inf)
        digitise(values, float(layout.simulation.step), float(low), float(high))
        return values


def _layout_of(spec: SensorSpec) -> TaxelLayout:
    if spec.taxels is None:
        raise InputError(spec.name, "taxels", "is required: give its rows, columns and pitch_m")
    return spec.taxels


@in_place
def _resolve(
    taxel_n: np.ndarray,
    positions_m: np.ndarray,
    radii_m: np.ndarray,
    turns_rad: np.ndarray,
    pressed_n: float,
    axes: np.ndarray,
    normal_n: np.ndarray,
    shear_n: np.ndarray,
    torsion_nm: np.ndarray,
    normals: np.ndarray,
) -> None:
    """Fill the last four."""
    for pad in range(len(taxel_n)):
        x_n = y_n = z_n = moment = x_m = y_m = 0.0
        for taxel in range(len(positions_m)):
            force, at = taxel_n[pad, taxel], positions_m[taxel]
            x_n += force[0]
            y_n += force[1]
            z_n += force[2]
            moment += at[0] * force[1] - at[1] * force[0]
            x_m += at[0] * force[2]
            y_m += at[1] * force[2]
        x_m, y_m = (x_m / z_n, y_m / z_n) if z_n > pressed_n else (0.0, 0.0)
        along_m, sideways_m = on_grid(x_m, y_m, turns_rad[pad])
        radius_m = radii_m[pad] if radii_m[pad] > 0 else math.inf
        radius_m = max(radius_m, math.hypot(along_m, sideways_m) / _MOST_SINE)
        normals[pad, 0], normals[pad, 2] = -along_m / radius_m, -sideways_m / radius_m
        normals[pad, 1] = math.sqrt(1 - normals[pad, 0] ** 2 - normals[pad, 2] ** 2)
        surface_axes(normals[pad], turns_rad[pad], axes)
        normal_n[pad] = z_n
        torsion_nm[pad] = moment - x_m * y_n + y_m * x_n
        for axis in range(3):
            shear_n[pad, axis] = x_n * axes[0, axis] + y_n * axes[1, axis]
