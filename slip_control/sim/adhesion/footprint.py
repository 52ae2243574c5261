"""Where a face bears on a part, and the loads that such a contact can carry."""

import math
from dataclasses import dataclass

import numpy as np

from slip_control.robot.adhesion_spec import AdhesionSpec, SharedFace, Suction

SLACK_M = 0.003
"""The convex parts that collide may stand this far out from the true surface."""
_PATCH_SHARE = 0.2
"""The radius of each of 25 points, as a share of the face's."""
_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
NOT_TOUCHING = "the face does not touch it"


@dataclass(frozen=True)
class Footprint:
    """The part of a face that holds one part, in the face's frame.

    Attributes:
        share: Of the face's force.
        centre_m: Where the attraction acts: x and y.
        tipping: Shape (directions, 2). Times a moment's x and y about the centre, each row gives
            the normal force that keeps the part from tipping over the edge that lies that way.
        twist_arm_m: The mean distance from the centre at which friction acts.
        touching: Which of the face's points it takes, shape (k,).
        seat: How the part's surface must move to lie flat on the face: its gap at the middle of
            the face, and its slopes along x and y.
    """

    share: float
    centre_m: tuple[float, float]
    tipping: np.ndarray
    twist_arm_m: float
    touching: np.ndarray
    seat: tuple[float, float, float] = (0.0, 0.0, 0.0)


def footprint(
    adhesion: AdhesionSpec, points: np.ndarray, gaps_m: np.ndarray, slopes: np.ndarray
) -> Footprint | str:
    """The footprint on a surface with those gaps and slopes, or why there is none."""
    if gaps_m.min() > SLACK_M:
        return NOT_TOUCHING
    if isinstance(adhesion, Suction):
        for cause, leaks in adhesion.leaks(gaps_m).items():
            if leaks:
                return f"no seal: {cause}"
        tipping = _DIRECTIONS / (adhesion.radius_m * adhesion.peel_share)
        return Footprint(1.0, (0.0, 0.0), tipping, adhesion.radius_m, np.ones(len(points), bool))
    slope = _best_slope(adhesion, points, gaps_m, slopes)
    seated_m = gaps_m - points @ slope
    touching = adhesion.touching(seated_m)
    centre = points[touching].mean(axis=0)
    arms = points[touching] - centre
    patch_m = _PATCH_SHARE * adhesion.radius_m
    edges_m = (arms @ _DIRECTIONS.T).max(axis=0) + patch_m
    return Footprint(
        share=float(touching.mean()),
        centre_m=(float(centre[0]), float(centre[1])),
        tipping=_DIRECTIONS[:, ::-1] * (-1, 1) / (adhesion.peel_share * edges_m[:, None]),
        twist_arm_m=float(np.maximum(np.hypot(*arms.T), 2 / 3 * patch_m).mean()),
        touching=touching,
        seat=(float(seated_m.min()), float(slope[0]), float(slope[1])),
    )


def _best_slope(
    adhesion: SharedFace, points: np.ndarray, gaps_m: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    """Of the surface's slopes that the face can draw flat, the one at which most points touch."""
    slopes = np.vstack([slopes[np.isfinite(gaps_m)], np.zeros(2)])
    slopes = slopes[np.hypot(*slopes.T) <= math.tan(adhesion.seat_rad)]
    seated_m = gaps_m - slopes @ points.T
    above_m = seated_m - seated_m.min(axis=1, keepdims=True)
    touching = above_m <= adhesion.reach_m
    left_m = np.where(touching, above_m, 0.0).sum(axis=1)
    return np.asarray(slopes[np.lexsort((left_m, -touching.sum(axis=1)))[0]])
