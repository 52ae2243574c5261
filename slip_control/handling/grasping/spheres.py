"""A hand's collision shapes as spheres, whose distance from an object is one look-up each."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial.distance import cdist

from slip_control.robot.robot import Robot
from slip_control.sim import scene
from slip_control.sim.shape import convex_hull, depth_in

_MOST_SPHERES = 72
_FLAT_PAD_RADIUS_M = 0.008
_LEAST_SPACING_M = 0.012


class Spheres(NamedTuple):
    """Spheres in the palm's frame. Each array has a row for each.

    Attributes:
        links: What carries it: 0 for the palm, or else one more than the index of its joint.
        owners: For a dome, its pad's index. For any other, its body's id.
    """

    centres: np.ndarray
    radii: np.ndarray
    links: np.ndarray
    owners: np.ndarray


def pad_spheres(
    model: mujoco.MjModel, data: mujoco.MjData, robot: Robot, links: np.ndarray
) -> tuple[Spheres, np.ndarray]:
    """The pads' domes, and the way that each faces. A pad of another shape gets one at its face.

    Args:
        links: Each body's link.
    """
    rows, facing = [], []
    for index, geoms in enumerate(scene.pad_geoms(model, robot.hand)):
        frame = data.body(robot.hand.pads[index].link)
        outward = -frame.xmat.reshape(3, 3)[:, 1]
        domes = [
            (data.geom_xpos[geom], model.geom_size[geom, 0])
            for geom in geoms
            if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_SPHERE
        ]
        if not domes:
            balls = (ball for geom in geoms for ball in filling_spheres(model, data, geom))
            face_m = max((centre - frame.xpos) @ outward + radius for centre, radius in balls)
            domes = [(frame.xpos + (face_m - _FLAT_PAD_RADIUS_M) * outward, _FLAT_PAD_RADIUS_M)]
        rows += [(*dome, links[model.geom_bodyid[geoms[0]]], index) for dome in domes]
        facing += [outward] * len(domes)
    return _in_palm(rows, data, robot), facing @ data.body(robot.hand.palm).xmat.reshape(3, 3)


def covering_spheres(
    model: mujoco.MjModel, data: mujoco.MjData, robot: Robot, links: np.ndarray
) -> Spheres:
    """The hand but for its domes, a little short at the corners."""
    pads = np.concatenate(scene.pad_geoms(model, robot.hand))
    domes = pads[model.geom_type[pads] == mujoco.mjtGeom.mjGEOM_SPHERE]
    rows = [
        (*ball, links[model.geom_bodyid[geom]], model.geom_bodyid[geom])
        for geom in np.setdiff1d(hand_geoms(model, robot), domes)
        for ball in filling_spheres(model, data, geom)
    ]
    palm = data.body(robot.hand.palm)
    rows = sorted(rows, key=lambda row: -row[1]) or [(palm.xpos, 0.005, 0, palm.id)]
    spheres = _in_palm(rows, data, robot)
    apart = cdist(spheres.centres, spheres.centres)
    stands_out_m = apart + spheres.radii[:, None] - spheres.radii
    stands_out_m[spheres.links[:, None] != spheres.links] = np.inf
    for tolerance_m in np.geomspace(0.002, 0.05, 16):
        kept: list[int] = []
        for index, row in enumerate(stands_out_m):
            if (row[kept] > tolerance_m).all():
                kept.append(index)
        if len(kept) <= _MOST_SPHERES:
            break
    return Spheres(*(column[kept] for column in spheres))


def hand_bodies(model: mujoco.MjModel, robot: Robot) -> np.ndarray:
    """Shape (bodies,), bool: those beyond the arm's flange."""
    beyond = np.zeros(model.nbody, dtype=bool)
    flange = model.body(robot.arm.flange).id
    for body, parent in enumerate(model.body_parentid):
        beyond[body] = parent == flange or beyond[parent]
    return beyond


def hand_geoms(model: mujoco.MjModel, robot: Robot) -> np.ndarray:
    """The ids of their collision shapes."""
    solid = model.geom_group == scene.SOLID_GROUP
    return np.flatnonzero(hand_bodies(model, robot)[model.geom_bodyid] & solid)


def filling_spheres(
    model: mujoco.MjModel, data: mujoco.MjData, geom: int
) -> Iterator[tuple[np.ndarray, float]]:
    """Spheres that fill it, in the world."""
    middle, half = model.geom_aabb[geom].reshape(2, 3)
    if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        hull = convex_hull(model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]].astype(float))
        centres = middle + half * np.array(list(product(np.linspace(-0.75, 0.75, 5), repeat=3)))
        radii = depth_in(hull, centres)
        deep = radii >= 0.3 * radii.max()
        centres, radii = centres[deep], radii[deep] + 0.001
    else:
        inner = half - half.min()
        counts = np.round(2 * inner / max(1.2 * half.min(), _LEAST_SPACING_M) + 0.25).astype(int)
        ends = inner * (counts > 0)
        centres = middle + np.array(list(product(*map(np.linspace, -ends, ends, counts + 1))))
        radii = np.full(len(centres), half.min())
    centres = data.geom_xpos[geom] + centres @ data.geom_xmat[geom].reshape(3, 3).T
    return zip(centres, radii.tolist(), strict=True)


def _in_palm(rows: list[tuple], data: mujoco.MjData, robot: Robot) -> Spheres:
    palm = data.body(robot.hand.palm)
    centres, *rest = map(np.array, zip(*rows, strict=True))
    return Spheres((centres - palm.xpos) @ palm.xmat.reshape(3, 3), *rest)
