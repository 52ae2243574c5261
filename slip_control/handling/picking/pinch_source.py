"""Turns a part's ranked pinches into poses of a fingered hand, as the part lies in the pile."""

import math

import numpy as np

from slip_control.handling.picking.antipodal import CONE_RAD, LEVER_M, close_on, pinches_of
from slip_control.handling.picking.height_map import HeightMap
from slip_control.handling.picking.pincer import Pincer
from slip_control.handling.picking.proposals import (
    BLOCKED,
    FRICTION,
    LEAST_MARGIN,
    MOST_MARGIN,
    Proposals,
)
from slip_control.handling.picking.view import SeenPart
from slip_control.robot.hand_spec import Skin
from slip_control.sim.pour import GRAVITY

_SPARE_M = (0.016, 0.009, 0.03)
"""How much wider than the pinch the hand opens, in the order in which that is tried."""
_LEAST_SPARE_M = 0.004
_SWINGS_RAD = np.radians([0, 20, -20, 40, -40])
_RAISES_M = np.array([0, 0.005, 0.011])
_DEEPER_M = 0.006
_FLOOR_GAP_M = 0.0015
_MOST = 60
_TWIST_ARM_M = 0.012
_IN_SERIES = 0.6
"""The share of the skin's stiffness that is left with a servo behind it."""
_TOGETHER_M = 0.0015
"""Domes that meet the part within this much travel of each other both bear on it."""


class PinchSource:
    """The `GraspSource` of a hand with two sides.

    Each pinch is tried from several angles, depths and openings. Those that clear the map are
    closed on the part's surface, and ranked by where the pads would meet it:

        quality = (1 - lean / 40°) / (1 + (lever / 30 mm)²)

    `lean` is the worse side's angle between its normal and the closing direction, and `lever` is
    the horizontal distance to the centre of mass. The margin is what friction bears over the load:

        margin = 2 N tan(atan μ - lean) / (weight × √(1 + (lever / 12 mm)²))

    Args:
        most_n: The force limit. N is less on a thin part, since the pads soon meet each other.
    """

    kind = "pinch"
    stand_off_m = 0.0
    details = (
        "width_m",
        "lean_rad",
        "least_lean_rad",
        "squeeze_out",
        "squeeze_sideways",
        "domes_touching",
        "least_travel_m",
        "off_centre_m",
        "twist_lever_m",
        "closing_slope",
        "log_margin",
    )

    def __init__(self, pincer: Pincer, skin: Skin, most_n: float) -> None:
        self._pincer = pincer
        self._skin = skin
        self._most_n = most_n

    def tool(self, opening: int) -> np.ndarray:
        pose = np.eye(4)
        pose[:3, :3] = self._pincer.axes
        pose[:3, 3] = self._pincer.centres[opening]
        return pose

    def posture(self, opening: int) -> dict[str, float]:
        return self._pincer.posture(opening)

    def propose(
        self, seen: SeenPart, heights: HeightMap, ready: np.ndarray, steepest_rad: float
    ) -> Proposals | str:
        pinches, widest_m = pinches_of(seen.part.shape), self._pincer.gaps_m[-1] - _LEAST_SPARE_M
        if not len(pinches.widths_m):
            return "it has no two opposing sides to pinch"
        fits = pinches.widths_m < widest_m
        if not fits.any():
            least_mm, most_mm = 1e3 * pinches.widths_m.min(), 1e3 * widest_m
            return f"it is nowhere under {least_mm:.0f} mm wide, and the hand takes {most_mm:.0f}"
        axes = pinches.axes @ seen.rotation.T
        usable = fits & (np.abs(axes[:, 2]) <= math.sin(steepest_rad))
        if not usable.any():
            return "as it lies, no two sides that fit in the hand can be reached from above"
        axes = axes[usable] * np.copysign(1, axes[usable] @ ready[:, 1])[:, None]
        centres, widths_m = seen.to_scene(pinches.centres[usable]), pinches.widths_m[usable]
        # Under the widest place of a round part, the pads cradle it.
        twice = np.arange(len(axes)).repeat(np.where(np.arange(len(axes)) % 3, 1, 2))
        lower_m = _DEEPER_M * (np.diff(twice, prepend=-1) == 0)
        centres = centres[twice] - np.outer(lower_m, [0, 0, 1])
        clear = self._clear_poses(centres, axes[twice], widths_m[twice], heights, steepest_rad)
        if not len(clear[0]):
            return BLOCKED
        return self._rated(seen, heights, *clear)

    def _clear_poses(
        self,
        centres: np.ndarray,
        axes: np.ndarray,
        widths_m: np.ndarray,
        heights: HeightMap,
        steepest_rad: float,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the best pinches, the first pose that clears: rotations, places and openings."""
        pincer = self._pincer
        down = axes * axes[:, 2:] - [0, 0, 1]
        down /= np.linalg.norm(down, axis=1, keepdims=True)
        across = np.cross(axes, down)
        waiting, found = np.arange(len(axes)), []
        for raise_m in _RAISES_M:
            for swing_rad in _SWINGS_RAD:
                approach = math.cos(swing_rad) * down + math.sin(swing_rad) * across
                rotations = np.stack([np.cross(axes, approach), axes, approach], axis=-1)
                upright = -approach[:, 2] >= math.cos(steepest_rad)
                for spare_m in _SPARE_M:
                    tried = waiting[upright[waiting]]
                    openings = pincer.opening_for(widths_m[tried] + spare_m)
                    domes = pincer.domes[openings]
                    under_m = domes[..., 3] - np.einsum(
                        "nj,ndj->nd", rotations[tried, 2], domes[..., :3]
                    )
                    places = centres[tried] - raise_m * approach[tried]
                    places[:, 2] = np.maximum(places[:, 2], under_m.max(axis=1) + _FLOOR_GAP_M)
                    clear = heights.clears(rotations[tried], places, pincer.spheres, openings)
                    found.append(
                        (tried[clear], rotations[tried[clear]], places[clear], openings[clear])
                    )
                    waiting = np.setdiff1d(waiting, tried[clear], assume_unique=True)
            if len(axes) - len(waiting) >= _MOST:
                break
        ranks, rotations, places, openings = map(np.concatenate, zip(*found, strict=True))
        best = ranks.argsort()
        kept = np.union1d(best[: _MOST // 2], best[:: max(2 * len(best) // _MOST, 1)])
        return rotations[kept], places[kept], openings[kept]

    def _rated(
        self,
        seen: SeenPart,
        heights: HeightMap,
        rotations: np.ndarray,
        places: np.ndarray,
        openings: np.ndarray,
    ) -> Proposals | str:
        pincer, domes = self._pincer, self._pincer.domes[openings]
        in_part = seen.rotation.T @ rotations, (places - seen.position_m) @ seen.rotation
        met = close_on(seen.surface.points, *in_part, domes, pincer.sides)
        travels_m, normals, touching = [], [], np.zeros(len(places))
        for side in (-1, 1):
            own = met[:, pincer.sides == side]
            travels_m.append(np.minimum(own[..., 3].min(axis=1), 1.0))
            bears = own[..., 3] < travels_m[-1][:, None] + _TOGETHER_M
            normal = (own[..., :3] * bears[..., None]).sum(axis=1)
            normals.append(normal / np.maximum(np.linalg.norm(normal, axis=1), 1e-9)[:, None])
            touching += bears.sum(axis=1)
        shift_m = (travels_m[0] - travels_m[1]) / 2
        centred = places + shift_m[:, None] * rotations[..., 1]
        may_centre = heights.clears(rotations, centred, pincer.spheres, openings)
        places = np.where(may_centre[:, None], centred, places)
        travels_m = [travels_m[0] - may_centre * shift_m, travels_m[1] + may_centre * shift_m]
        leans_rad = np.arccos(np.minimum(np.abs(np.array(normals)[..., 1]), 1))
        pushed = -(normals[0] + normals[1]) / 2
        offsets_m = seen.centre_m - places
        lever_m = np.linalg.norm(offsets_m[:, :2], axis=1)
        quality = (1 - leans_rad.max(axis=0) / CONE_RAD) / (1 + (lever_m / LEVER_M) ** 2)
        width_m = pincer.gaps_m[openings] - travels_m[0] - travels_m[1]
        margin = self._margin(seen, width_m, leans_rad.max(axis=0), lever_m)
        details = {
            "width_m": width_m,
            "log_margin": np.log(np.clip(margin, LEAST_MARGIN, MOST_MARGIN)),
            "lean_rad": leans_rad.max(axis=0),
            "least_lean_rad": leans_rad.min(axis=0),
            "squeeze_out": -np.einsum("nj,nj->n", rotations[:, 2], pushed),
            "squeeze_sideways": np.abs(pushed[:, 0]),
            "domes_touching": touching,
            "least_travel_m": np.minimum(*travels_m),
            "off_centre_m": np.abs(travels_m[0] - travels_m[1]) / 2,
            "twist_lever_m": np.abs((np.cross(offsets_m, [0, 0, 1]) * rotations[..., 1]).sum(1)),
            "closing_slope": np.abs(rotations[:, 2, 1]),
        }
        table = np.column_stack([details[name] for name in self.details])
        kept = (quality > 0) & (details["least_travel_m"] > 0)
        if not kept.any():
            return "the pads would slide off wherever they can reach"
        kept &= margin > LEAST_MARGIN
        if not kept.any():
            return (
                f"no pinch in reach bears its {1e3 * seen.part.object.mass_kg:.0f} g within "
                f"{self._most_n:g} N a pad: it is too heavy, or too thin or slanted there"
            )
        return Proposals(rotations[kept], places[kept], quality[kept], openings[kept], table[kept])

    def _margin(
        self, seen: SeenPart, width_m: np.ndarray, lean_rad: np.ndarray, lever_m: np.ndarray
    ) -> np.ndarray:
        normal_n = np.clip(_IN_SERIES * self._skin.stiffness_n_m * width_m / 2, 0, self._most_n)
        friction = np.tan(math.atan(FRICTION * self._skin.friction_share) - lean_rad)
        load_n = GRAVITY * seen.part.object.mass_kg * np.hypot(1, lever_m / _TWIST_ARM_M)
        return 2 * normal_n * friction / load_n
