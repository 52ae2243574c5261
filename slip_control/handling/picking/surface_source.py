"""Turns a part's ranked surface grasps into poses of a fingerless tool, as the part lies."""

import math
from dataclasses import replace
from functools import lru_cache

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.handling.grasping.spheres import filling_spheres, hand_geoms
from slip_control.handling.grasping.surface_grasps import SurfaceGrasps, surface_grasps
from slip_control.handling.picking.arm import COVER_GROWTH
from slip_control.handling.picking.height_map import HeightMap
from slip_control.handling.picking.proposals import (
    BLOCKED,
    FRICTION,
    LEAST_MARGIN,
    MOST_MARGIN,
    Proposals,
)
from slip_control.handling.picking.view import SeenPart
from slip_control.handling.scenes.bodies import contact_pieces
from slip_control.robot.robot import Robot
from slip_control.sim.container import ObjectSettings
from slip_control.sim.shape import depth_in

_PLACES = 400
_RIM_BACK_M, _RIM_RADIUS_M, _RIM_POINTS = 0.006, 0.001, 16
"""The face's rim must clear the map this far short of the part, which it is meant to touch."""
_OVER_SURFACE_M = 0.001
_SAFE_MARGIN = 2.0


class SurfaceSource:
    """The `GraspSource` of a suction cup, a magnet or an electroadhesive pad.

        quality = contact × cos²(lean) × margin / (margin + 2)

    `contact` is the place's seal or contact share, and `margin` is the attraction over what the
    part's weight needs as it lies. A tool that leans pushes the part aside before it is seated.
    """

    kind = "surface"
    stand_off_m = 0.008
    details = ("contact", "log_margin", "log_peel_margin", "log_pull_margin")

    def __init__(self, model: mujoco.MjModel, robot: Robot) -> None:
        adhesion = robot.hand.adhesion
        assert adhesion is not None
        self._hand = robot.hand
        self._friction = FRICTION * adhesion.friction_share
        self._face_m = np.array(adhesion.face_m)
        self._places_of = lru_cache(maxsize=256)(self._find_places)

        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        palm, face = data.body(robot.hand.palm), model.body(adhesion.link).id
        around = np.linspace(0, 2 * np.pi, _RIM_POINTS, endpoint=False)
        rim = adhesion.radius_m * np.column_stack([np.cos(around), np.sin(around)])
        spheres = [[x, y, -_RIM_BACK_M, _RIM_RADIUS_M] for x, y in (*rim, (0, 0))]
        self._rim = np.array(spheres)[:, :3] * (1, 1, _OVER_SURFACE_M / _RIM_BACK_M)
        for geom in (geom for geom in hand_geoms(model, robot) if model.geom_bodyid[geom] != face):
            for centre, radius in filling_spheres(model, data, geom):
                in_tool = (centre - palm.xpos) @ palm.xmat.reshape(3, 3) - self._face_m
                spheres.append([*in_tool, COVER_GROWTH * radius])
        at_part = np.array(spheres)
        self._spheres = np.vstack([at_part, at_part - [0, 0, self.stand_off_m, 0]])[None]

    def tool(self, opening: int) -> np.ndarray:
        pose = np.eye(4)
        pose[:3, 3] = self._face_m
        return pose

    def posture(self, opening: int) -> dict[str, float]:
        return {}

    def propose(
        self, seen: SeenPart, heights: HeightMap, ready: np.ndarray, steepest_rad: float
    ) -> Proposals | str:
        grasps = self._places_of(seen.part.object)
        if not len(grasps):
            return grasps.cause
        down = -seen.rotation[2]
        grasps = grasps.chosen(-grasps.normals @ down >= math.cos(steepest_rad))
        if not len(grasps):
            return "as it lies, no side that the tool can hold faces up"
        approach = -grasps.normals @ seen.rotation.T
        axes = np.cross(ready[:, 2], approach)
        angles_rad = np.arccos(np.minimum(approach @ ready[:, 2], 1))
        leans = Rotation.from_rotvec(axes / np.sinc(angles_rad / np.pi)[:, None])
        rotations, places = leans.as_matrix() @ ready, seen.to_scene(grasps.points)
        clear = heights.clears(rotations, places, self._spheres, np.zeros(len(places)))
        if not clear.any():
            return BLOCKED
        needs_n = np.maximum(grasps.needs_n(down), grasps.force_n[:, None] / MOST_MARGIN)
        pull, peel, shear = (grasps.force_n[:, None] / needs_n).T
        margin = np.minimum.reduce([pull, peel, shear])
        kept = clear & (margin > LEAST_MARGIN)
        if not kept.any():
            return "its weight would peel or shear it off wherever the tool can reach"
        quality = grasps.quality * approach[:, 2] ** 2 * margin / (margin + _SAFE_MARGIN)
        details = np.column_stack([grasps.quality, *np.log([margin, peel, pull])])
        return Proposals(
            rotations[kept], places[kept], quality[kept], np.zeros(kept.sum(), int), details[kept]
        )

    def _find_places(self, held: ObjectSettings) -> SurfaceGrasps:
        found = surface_grasps(held, self._hand, _PLACES, np.random.default_rng(0))
        return replace(found.chosen(self._exposed(found, held)), friction=self._friction)

    def _exposed(self, found: SurfaceGrasps, held: ObjectSettings) -> np.ndarray:
        """Not those in a hollow that the part's convex pieces fill, which nothing can enter."""
        pieces = contact_pieces(held.geometry())
        if len(pieces) == 1 or not len(found):
            return np.ones(len(found), bool)
        rims = (found.points[:, None] + self._rim @ found.axes).reshape(-1, 3)
        filled = np.zeros(len(rims), bool)
        for piece in pieces:
            low, high = piece.vertices.min(axis=0), piece.vertices.max(axis=0)
            near = np.flatnonzero(((rims > low) & (rims < high)).all(axis=1))
            if len(near):
                filled[near] |= depth_in(piece, rims[near]) > 0
        exposed = filled.reshape(len(found), -1).sum(axis=1) == 0
        return exposed if exposed.any() else ~exposed
