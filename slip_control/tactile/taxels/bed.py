"""Spreads a pad's force over its surface: an elastic foundation with Coulomb friction."""

import math

import numpy as np

from slip_control.compiled import in_place
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.tactile.taxels.layout import TaxelLayout
from slip_control.tactile.taxels.surface import on_grid, surface_axes

_MOST_SPRINGS = 150
_UNEVEN_M = 3e-5
"""The standard deviation of the springs' heights."""
_TEXTURE_M = 0.001
"""A sliding surface's texture is renewed over this distance."""
_LEAST_SLIDE_M = 1e-5
_ITERATIONS = 8
_X, _Y, _PRESSURE = range(3)


class ElasticBed:
    """A Winkler foundation under each pad: independent springs, each of which sticks or slides.

        p = k × max(depth - |r - centre|² / 2R, 0),   s ← s + shift + twist × r,   |s| ≤ μ p

    The depth, the shift and the twist are found at each frame such that the springs bear the pad's
    normal force, its shear and its torsion. Every spring that sticks takes the same step of shear,
    so the lightly pressed ones at the rim slide first, as in Cattaneo's and Mindlin's solution.
    A taxel feels the springs in its receptive field.

    Args:
        radii_m: Each pad's dome; 0 for a flat one.

    Attributes:
        softening: With less than 1, that share of the pattern is the one without any sliding.
        texture: As in the sensor's file.
    """

    def __init__(
        self,
        layout: TaxelLayout,
        radii_m: np.ndarray,
        turns_rad: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        model = layout.simulation
        parts = max(min(int(math.sqrt(_MOST_SPRINGS / layout.count)), 3), 1) if model.blur_m else 1
        self._spots_m = spots_m = layout.positions_m(parts)
        apart = np.linalg.norm(spots_m[:, None] - layout.positions_m(), axis=2)
        apart -= apart.min(axis=1, keepdims=True) * (not model.blur_m)
        fields = np.exp(-0.5 * (apart / max(model.blur_m, 1e-6)) ** 2) + 1e-300
        self._fields = (fields / fields.sum(axis=1, keepdims=True)).T.copy()
        self._radii_m, self._turns_rad = radii_m, turns_rad
        self._rng = rng
        shape = len(radii_m), len(spots_m)
        self._heights_m = rng.normal(0, _UNEVEN_M, shape)
        self._grain = rng.standard_normal((*shape, 2))
        self._springs, self._felt = np.zeros((2, *shape, 3))
        self._stiffness = model.stiffness_n_m / len(spots_m)
        self._curvature_m = model.curvature_radius_m
        self._lever_m = float(spots_m.max()) / 2
        self._slid_m = np.zeros(len(radii_m))
        self._axes = np.zeros((3, 3))
        self.softening = 1.0
        self.texture = model.texture

    def press(self, contacts: PadContacts, dt_s: float) -> np.ndarray:
        """The force on each taxel in the sensor's axes, shape (pads, taxels, 3), N."""
        moves = contacts.speed_m_s, contacts.twist_rad_s, self._lever_m, dt_s
        if _slide(self._slid_m, *moves) > _LEAST_SLIDE_M:
            _renew(self._grain, self._slid_m, self._rng.standard_normal(self._grain.shape))
        _press(
            contacts.normal_n,
            contacts.shear_n,
            contacts.torque_nm,
            contacts.place,
            contacts.point_m,
            contacts.friction,
            self._radii_m,
            self._turns_rad,
            self._spots_m,
            self._heights_m,
            self._grain,
            self._stiffness,
            self._curvature_m,
            float(self.softening),
            float(self.texture),
            self._axes,
            self._springs,
            self._felt,
        )
        return self._fields @ self._felt


@in_place
def _slide(
    slid_m: np.ndarray, speed_m_s: np.ndarray, twist_rad_s: np.ndarray, lever_m: float, dt_s: float
) -> float:
    """Add one frame's rubbing to `slid_m`, and give its largest."""
    furthest_m = 0.0
    for pad in range(len(slid_m)):
        slid_m[pad] += math.hypot(speed_m_s[pad], twist_rad_s[pad] * lever_m) * dt_s
        furthest_m = max(furthest_m, slid_m[pad])
    return furthest_m


@in_place
def _renew(grain: np.ndarray, slid_m: np.ndarray, normals: np.ndarray) -> None:
    """Mix in as much new texture as has slid by, and clear `slid_m`."""
    for pad in range(len(grain)):
        kept = math.exp(-slid_m[pad] / _TEXTURE_M)
        new = math.sqrt(1 - kept**2)
        slid_m[pad] = 0.0
        for spot in range(grain.shape[1]):
            for part in range(grain.shape[2]):
                grain[pad, spot, part] = (
                    kept * grain[pad, spot, part] + new * normals[pad, spot, part]
                )


@in_place
def _press(
    normal_n: np.ndarray,
    shear_n: np.ndarray,
    torque_nm: np.ndarray,
    place: np.ndarray,
    point_m: np.ndarray,
    friction: np.ndarray,
    radii_m: np.ndarray,
    turns_rad: np.ndarray,
    spots_m: np.ndarray,
    heights_m: np.ndarray,
    grain: np.ndarray,
    stiffness: float,
    curvature_m: float,
    softening: float,
    texture: float,
    axes: np.ndarray,
    springs: np.ndarray,
    felt: np.ndarray,
) -> None:
    for pad in range(len(normal_n)):
        if normal_n[pad] <= 0:
            springs[pad] = 0.0
            felt[pad] = 0.0
            continue
        size = math.sqrt(place[pad, 0] ** 2 + place[pad, 1] ** 2 + place[pad, 2] ** 2) + 1e-12
        for axis in range(3):
            axes[2, axis] = -place[pad, axis] / size
        surface_axes(axes[2], turns_rad[pad], axes)
        shear_x = shear_y = torsion = 0.0
        for axis in range(3):
            second, third = (axis + 1) % 3, (axis + 2) % 3
            moment = point_m[pad, second] * shear_n[pad, third]
            moment -= point_m[pad, third] * shear_n[pad, second]
            shear_x += shear_n[pad, axis] * axes[0, axis]
            shear_y += shear_n[pad, axis] * axes[1, axis]
            torsion += (torque_nm[pad, axis] - moment) * axes[2, axis]
        along_m, sideways_m = point_m[pad, 0], point_m[pad, 2]
        if radii_m[pad] > 0:
            along_m, sideways_m = -radii_m[pad] * axes[2, 0], -radii_m[pad] * axes[2, 2]
        x_m, y_m = on_grid(along_m, sideways_m, turns_rad[pad])
        x_m = min(max(x_m, spots_m[0, 0]), spots_m[-1, 0])
        y_m = min(max(y_m, spots_m[0, 1]), spots_m[-1, 1])
        for spot in range(len(spots_m)):
            squared = (spots_m[spot, 0] - x_m) ** 2 + (spots_m[spot, 1] - y_m) ** 2
            felt[pad, spot, 0] = stiffness * (squared / (2 * curvature_m) - heights_m[pad, spot])
        _indent(normal_n[pad], felt[pad, :, 0], grain[pad], texture, springs[pad])
        _drag(
            (shear_x, shear_y, torsion), friction[pad], spots_m, grain[pad], texture, springs[pad]
        )
        _blend(shear_x, shear_y, softening, springs[pad], felt[pad])


@in_place
def _indent(
    normal_n: float, gaps_n: np.ndarray, grain: np.ndarray, texture: float, springs: np.ndarray
) -> None:
    """Set the pressures. `gaps_n` is each spring's distance from the object, times its rate."""
    depth_n = math.inf
    for gap_n in gaps_n:
        depth_n = min(depth_n, gap_n + normal_n)
    for _ in range(2 * _ITERATIONS):  # Newton's method, which comes down on a convex function.
        borne_n, touching = 0.0, 0
        for gap_n in gaps_n:
            borne_n += max(depth_n - gap_n, 0.0)
            touching += depth_n > gap_n
        if borne_n - normal_n < 1e-9:
            break
        depth_n -= (borne_n - normal_n) / touching
    borne_n = 1e-12
    for spot in range(len(springs)):
        rough = max(1 + texture * grain[spot, 0], 0.0)
        springs[spot, _PRESSURE] = max(depth_n - gaps_n[spot], 0.0) * rough
        borne_n += springs[spot, _PRESSURE]
    for spot in range(len(springs)):
        springs[spot, _PRESSURE] *= normal_n / borne_n


@in_place
def _drag(
    load: tuple[float, float, float],
    friction: float,
    spots_m: np.ndarray,
    grain: np.ndarray,
    texture: float,
    springs: np.ndarray,
) -> None:
    """Move the springs' tips together until they bear the shear and the torsion, or all slide."""
    shear_x, shear_y, torsion = load
    normal_n, x_m, y_m = 1e-12, 0.0, 0.0
    for spot in range(len(springs)):
        normal_n += springs[spot, _PRESSURE]
        x_m += springs[spot, _PRESSURE] * spots_m[spot, 0]
        y_m += springs[spot, _PRESSURE] * spots_m[spot, 1]
    x_m, y_m = x_m / normal_n, y_m / normal_n
    lever_m = 0.0
    for spot in range(len(springs)):
        apart_m = math.hypot(spots_m[spot, 0] - x_m, spots_m[spot, 1] - y_m)
        lever_m += springs[spot, _PRESSURE] * apart_m / normal_n
    # The hand's pad may be longer than the sensor's patch, which bears only the torsion it can.
    spare_n = math.sqrt(max((friction * normal_n) ** 2 - shear_x**2 - shear_y**2, 0.0))
    torsion = min(max(torsion, -0.5 * spare_n * lever_m), 0.5 * spare_n * lever_m)
    step_x = step_y = turn = 0.0
    for _ in range(_ITERATIONS):
        miss_x, miss_y, miss_turn, stuck, touching, inertia = shear_x, shear_y, torsion, 0, 0, 1e-12
        for spot in range(len(springs)):
            spring = springs[spot]
            if spring[_PRESSURE] <= 0:
                spring[_X] = spring[_Y] = 0.0
                continue
            dx, dy = spots_m[spot, 0] - x_m, spots_m[spot, 1] - y_m
            spring[_X] += step_x - turn * dy
            spring[_Y] += step_y + turn * dx
            most_n = friction * spring[_PRESSURE] * max(1 + texture * grain[spot, 1], 0.0)
            size_n = math.sqrt(spring[_X] ** 2 + spring[_Y] ** 2)
            if size_n > most_n:
                spring[_X] *= most_n / size_n
                spring[_Y] *= most_n / size_n
            stuck += size_n < most_n
            touching += 1
            inertia += dx * dx + dy * dy
            miss_x -= spring[_X]
            miss_y -= spring[_Y]
            miss_turn -= dx * spring[_Y] - dy * spring[_X]
        # Sliding springs still yield sideways, so a step counted on the stuck ones would overshoot.
        yielding = max(stuck, 0.6 * touching, 1.0)
        step_x, step_y, turn = miss_x / yielding, miss_y / yielding, miss_turn / inertia
        if abs(miss_x) + abs(miss_y) + abs(turn) * lever_m < 1e-4 * normal_n:
            break


@in_place
def _blend(
    shear_x: float, shear_y: float, softening: float, springs: np.ndarray, felt: np.ndarray
) -> None:
    """Fill `felt`, so that it adds up to the pad's shear exactly."""
    normal_n, borne_x, borne_y, touching = 1e-12, 0.0, 0.0, 1e-12
    for spot in range(len(springs)):
        normal_n += springs[spot, _PRESSURE]
        borne_x += springs[spot, _X]
        borne_y += springs[spot, _Y]
        touching += springs[spot, _PRESSURE] > 0
    for spot in range(len(springs)):
        share = springs[spot, _PRESSURE] / normal_n
        even = (1 - softening) * (share > 0) / touching
        felt[spot, _X] = softening * (springs[spot, _X] + share * (shear_x - borne_x))
        felt[spot, _Y] = softening * (springs[spot, _Y] + share * (shear_y - borne_y))
        felt[spot, _X] += even * shear_x
        felt[spot, _Y] += even * shear_y
        felt[spot, _PRESSURE] = springs[spot, _PRESSURE]
