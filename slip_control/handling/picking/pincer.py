"""A hand with two opposing sides, seen as a pincer: its shape at each opening."""

import mujoco
import numpy as np

from slip_control.errors import InputError
from slip_control.grip.gripper import Gripper
from slip_control.handling.grasping.hand_model import HandModel
from slip_control.handling.picking.arm import COVER_GROWTH
from slip_control.robot.robot import Robot

_OPENINGS = 56
_DOME_MARGIN_M = 0.0012


class Pincer:
    """A table of the hand's openings, from the narrowest to the widest.

    The pinch frame has its origin between the pads, y along the closing direction, and z along the
    approach, away from the flange. Spheres are rows of a centre in that frame and a radius.

    Attributes:
        axes: The pinch frame's axes in the palm's, as columns.
        gaps_m: The room between the two sides, shape (openings,).
        centres: The pinch frame's origin in the palm's frame, shape (openings, 3).
        domes: The pads, shape (openings, domes, 4).
        sides: For each dome, -1 or 1: the side of y on which it is.
        spheres: The whole hand with a margin, fingertips first, shape (openings, spheres, 4).
    """

    def __init__(self, model: mujoco.MjModel, robot: Robot, coupling: str) -> None:
        hand = robot.hand
        if len(hand.sides) != 2:
            cause = f"{hand.name} presses from {len(hand.sides)} sides, but a pick needs two"
            raise InputError("robot.hand", None, cause)
        shape = HandModel(model, robot, coupling)
        self._names = shape.names
        postures = _closing_postures(shape, robot)
        poses = shape.in_palm(postures)
        first_side = np.isin(shape.domes.owners, next(iter(hand.sides.values())))
        self.sides = np.where(first_side, -1, 1)
        ends = [poses.pads[:, side].mean(axis=1) for side in (first_side, ~first_side)]
        centres = (ends[0] + ends[1]) / 2

        own = np.abs(postures - shape.own).sum(axis=1).argmin()
        closing = _unit(ends[1][own] - ends[0][own])
        ahead = centres[own] - shape.flange
        approach = _unit(ahead - closing * (ahead @ closing))
        self.axes = np.column_stack([np.cross(closing, approach), closing, approach])

        domes = self._spheres(poses.pads - centres[:, None], shape.domes.radii)
        faces_m = self.sides * domes[..., 1] - domes[..., 3]
        gaps_m = faces_m[:, first_side].min(axis=1) + faces_m[:, ~first_side].min(axis=1)
        rows = _widening(gaps_m)
        cover = self._spheres(poses.spheres - centres[:, None], COVER_GROWTH * shape.cover.radii)
        self.gaps_m = gaps_m[rows]
        self.centres = centres[rows]
        self.domes = domes[rows]
        self._postures = postures[rows]
        padded = domes + np.array([0, 0, 0, _DOME_MARGIN_M])
        tips_first = np.argsort(-cover[own, :, 2])
        self.spheres = np.concatenate([padded, cover[:, tips_first]], axis=1)[rows]

    def opening_for(self, gap_m: np.ndarray) -> np.ndarray:
        """The narrowest opening that leaves each gap, or else the widest."""
        return np.minimum(np.searchsorted(self.gaps_m, gap_m), len(self.gaps_m) - 1)

    def posture(self, opening: int) -> dict[str, float]:
        """The motors' positions at that opening, by their joints' names."""
        return dict(zip(self._names, self._postures[opening].tolist(), strict=True))

    def _spheres(self, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
        radii = np.broadcast_to(radii[:, None], (*centres.shape[:2], 1))
        return np.concatenate([centres @ self.axes, radii], axis=-1)


def _closing_postures(shape: HandModel, robot: Robot) -> np.ndarray:
    """From wide open, through the hand's own open posture, to closed; shape (n, motors)."""
    gripper = Gripper(open_rad=shape.own[shape.closers], robot=robot)
    wide, shut = gripper.positions(np.array([gripper.lower, gripper.upper]))[:, 0]
    postures = np.tile(shape.own, (_OPENINGS, 1))
    for posture, position in zip(postures, np.linspace(wide, shut, _OPENINGS), strict=True):
        posture[shape.closers] = gripper.positions(gripper.goal(position))
    return postures


def _widening(gaps_m: np.ndarray) -> np.ndarray:
    """The rows from the widest gap until the sides meet or part again, in reverse."""
    rows = [int(gaps_m[: len(gaps_m) // 2].argmax())]
    while (row := rows[-1] + 1) < len(gaps_m) and 0 < gaps_m[row] < gaps_m[row - 1]:
        rows.append(row)
    return np.array(rows[::-1])


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
