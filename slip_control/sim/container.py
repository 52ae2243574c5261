"""The held object: an upright cylinder with a compliant wall, which fills from the bottom."""

from typing import Literal

import mujoco
import numpy as np
from pydantic import Field

from slip_control.settings import Settings

BODY = "object"
PELLET_BULK_DENSITY_KG_M3 = 4700.0


class ObjectSettings(Settings):
    """The empty container. The loop never reads these."""

    mass_kg: float = Field(0.05, ge=0.005, le=1.0)
    """Mass when empty."""
    diameter_m: float = Field(0.07, ge=0.05, le=0.09)
    """Outer diameter."""
    height_m: float = Field(0.12, ge=0.1, le=0.25)
    """Height of the wall; the hand grasps at half of it."""
    friction: float = Field(0.8, ge=0.1, le=2.0)
    """Static friction against the fingertips."""
    kinetic_ratio: float = Field(0.9, ge=0.5, le=1.0)
    """Sliding friction as a share of static friction."""
    crush_force_n: float = Field(40.0, gt=0, le=1000)
    """It is crushed when any fingertip presses harder than this."""
    wall_stiffness_n_m: float = Field(50e3, ge=300, le=1e6)
    """Force per depth of a dent under one fingertip. It also sets how the wall rings."""
    restitution: float | None = Field(None, ge=0, le=1)
    """The share of its speed that it keeps when it hits the stand or table; unset, almost none."""
    look: Literal["plastic_cup", "soft_cup", "paper_cup", "bottle"] = "plastic_cup"
    """How it is drawn."""


class Container:
    """Keeps the compiled body's mass, centre and inertia in step with what was poured in."""

    def __init__(self, model: mujoco.MjModel, settings: ObjectSettings) -> None:
        self._model = model
        self._settings = settings
        self._body = model.body(BODY).id
        self._fill = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, "fill")

    def fill(self, added_kg: float) -> None:
        """Set the poured mass. `mj_setConst` would also change the contacts' stiffness."""
        model, body = self._model, self._body
        mass, centre, inertia = mass_properties(self._settings, added_kg)
        model.body_subtreemass[0] += mass - model.body_mass[body]
        model.body_mass[body] = model.body_subtreemass[body] = mass
        model.body_ipos[body, 2] = centre
        model.body_inertia[body] = inertia
        if self._fill >= 0:
            depth = max(_fill_depth(self._settings, added_kg), 1e-4)
            model.geom_size[self._fill, 1] = depth / 2
            model.geom_pos[self._fill, 2] = (depth - self._settings.height_m) / 2 + 1e-3


def mass_properties(
    settings: ObjectSettings, added_kg: float
) -> tuple[float, float, tuple[float, float, float]]:
    """Mass, height of its centre above the wall's middle, and principal inertia about it."""
    radius, height = settings.diameter_m / 2, settings.height_m
    bottom_kg = settings.mass_kg * radius / (radius + 2 * height)
    wall_kg = settings.mass_kg - bottom_kg
    depth = _fill_depth(settings, added_kg)
    # Mass, centre, length, and squared radius of gyration about the axis.
    parts = (
        (wall_kg, 0.0, height, radius**2),
        (bottom_kg, -height / 2, 0.0, radius**2 / 2),
        (added_kg, (depth - height) / 2, depth, radius**2 / 2),
    )
    mass = settings.mass_kg + added_kg
    centre = sum(kg * z for kg, z, _, _ in parts) / mass
    axial = sum(kg * gyration for kg, _, _, gyration in parts)
    across = axial / 2 + sum(kg * (long**2 / 12 + (z - centre) ** 2) for kg, z, long, _ in parts)
    return mass, centre, (across, across, axial)


def _fill_depth(settings: ObjectSettings, added_kg: float) -> float:
    area = np.pi * settings.diameter_m**2 / 4
    return min(added_kg / PELLET_BULK_DENSITY_KG_M3 / area, settings.height_m)
