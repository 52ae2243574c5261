"""Proposes grasps by multi-start optimisation: random hand poses, each fitted to the surface."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.handling.grasping.hand_model import CLOSING, DIGIT_OF, FREE_JOINTS
from slip_control.handling.grasping.objective import OPENING_RAD, GraspObjective
from slip_control.robot.lab import GRASP_IN_WORLD, GraspSettings
from slip_control.sim.shape import Shape
from slip_control.tactile.biotac.frame import FINGERS, THUMB

PARKED_RAD = 1.52
"""A finger that is left out starts with J2 all but closed, so the loop's search soon ends."""
_DIGIT_SETS = np.array([(1, 1, 1, 1, 1), (1, 1, 1, 0, 1), (1, 1, 0, 0, 1)], dtype=bool)
_ITERATIONS = 24
_MAX_VIOLATION_M = 0.0025
_SCALES = np.array([0.02] * 3 + [0.25] * 3 + [0.35] * len(FREE_JOINTS))
"""A typical change of each unknown: the palm's position and turn, and the joints."""
_REGULARISATION = np.array([0.1] * 3 + [0.3] * 3 + [0.15] * len(FREE_JOINTS))
"""How firmly each is drawn to its start. Each hand gets 1 to 10 times this, so they differ."""


class Proposal(NamedTuple):
    """A hand pose and posture fitted to the object, not yet checked for reach or tested.

    Attributes:
        palm: Its pose in the object's frame, shape (4, 4).
        angles: `FREE_JOINTS` at contact, shape (18,), rad.
        used: The digits that grip, shape (5,), bool.
        cost: What is left of the objective; less is better.
    """

    palm: np.ndarray
    angles: np.ndarray
    used: np.ndarray
    cost: float

    @property
    def digits(self) -> tuple[str, ...]:
        return tuple(finger for finger, used in zip(FINGERS, self.used, strict=True) if used)

    def settings(self) -> GraspSettings:
        """The open hand and its place, as a scenario holds them."""
        angles = self.angles.copy()
        angles[CLOSING] -= OPENING_RAD * self.used
        to_palm = self.palm[:3, :3].T
        turn = Rotation.from_matrix(to_palm @ GRASP_IN_WORLD).as_rotvec()
        return GraspSettings(
            posture_rad=dict(zip(FREE_JOINTS, angles.round(4).tolist(), strict=True)),
            object_position_m=(-to_palm @ self.palm[:3, 3]).round(5).tolist(),
            object_rotation_rad=turn.round(5).tolist(),
        )


def propose(
    objective: GraspObjective, shape: Shape, starts: int, seed: list[int]
) -> list[Proposal]:
    """Those of `starts` random hands that end with their pads on the surface, and clear of it."""
    rng = np.random.default_rng(seed)
    position, rotation, angles, used = _sample_starts(objective, shape, starts, rng)
    lower, upper = _joint_ranges(objective, used)
    start = np.hstack([position, np.zeros((starts, 3)), np.clip(angles, lower, upper)])
    regularisation = _REGULARISATION * 10 ** rng.random((starts, 1, 1)) / _SCALES
    unbounded = np.full((starts, 6), np.inf)
    lower, upper = np.hstack([-unbounded, lower]), np.hstack([unbounded, upper])

    def palm_rotations(x: np.ndarray) -> np.ndarray:
        turns = Rotation.from_rotvec(x[..., 3:6].reshape(-1, 3)).as_matrix()
        return (turns.reshape(starts, -1, 3, 3) @ rotation[:, None]).reshape(-1, 3, 3)

    def evaluate(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For unknowns of shape (starts, k, 24)."""
        flat = x.reshape(-1, x.shape[2])
        copies = x.shape[1]
        fit = objective(flat[:, :3], palm_rotations(x), flat[:, 6:], used.repeat(copies, axis=0))
        drift = regularisation * (x - start[:, None])
        return np.dstack([fit.residuals.reshape(starts, copies, -1), drift]), fit.max_violation_m

    x = _levenberg_marquardt(lambda x: evaluate(x)[0], start, lower, upper)
    residuals, max_violation_m = evaluate(x[:, None])
    costs = (residuals[:, 0, : -len(_REGULARISATION)] ** 2).sum(axis=1)
    palms = np.tile(np.eye(4), (starts, 1, 1))
    palms[:, :3, :3] = palm_rotations(x[:, None])
    palms[:, :3, 3] = x[:, :3]
    return [
        Proposal(palms[index], x[index, 6:], used[index], float(costs[index]))
        for index in np.flatnonzero(max_violation_m < _MAX_VIOLATION_M)
    ]


def _sample_starts(
    objective: GraspObjective, shape: Shape, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The shipped grasp, turned and moved. A low object is taken from above, by fewer digits."""
    shipped = GraspSettings()
    foot_m, top_m = shape.bounds[:, 2]
    low = np.clip((0.12 - (top_m - foot_m)) / 0.06, 0, 1)
    probabilities = (1 - low) * np.array([0.7, 0.2, 0.1]) + low * np.array([0.35, 0.35, 0.3])
    used = _DIGIT_SETS[rng.choice(len(probabilities), count, p=probabilities)]
    roll = rng.normal(0, 0.12, count)
    yaw = rng.uniform(-1.5, 1.5, count)
    pitch = rng.uniform(-0.1 + 0.5 * low, 0.5 + 0.7 * low, count)
    turn = Rotation.from_euler("xyz", np.column_stack([roll, pitch, yaw])).as_matrix()
    rotation = turn @ shipped.palm_pose(np.zeros(3))[:3, :3]

    parts = np.array([part.vertices.mean(axis=0) for part in shape.parts])
    aim = parts[rng.integers(len(parts), size=count)]
    aim = np.where(rng.random((count, 1)) < 0.75, objective.centre, aim)
    aim[:, 2] += rng.normal(0.005, 0.12 * (top_m - foot_m), count)
    aim[:, 2] = np.minimum(np.maximum(aim[:, 2], foot_m + 0.055 - 0.03 * low), top_m - 0.01)
    held = np.tile(shipped.object_position_m, (count, 1))
    held[:, 0] += 0.009 * (~used).sum(axis=1)
    held[:, 2] += 0.01 * low
    position = aim - np.einsum("nij,nj->ni", rotation, held)

    angles = np.array([shipped.posture_rad.get(name, 0.0) for name in FREE_JOINTS])
    angles[CLOSING] += OPENING_RAD
    angles = angles + rng.normal(0, 0.08, (count, len(angles)))
    curled = np.array([name.endswith("J3") for name in FREE_JOINTS]) & ~used[:, DIGIT_OF]
    angles[curled & (rng.random((count, 1)) < 0.5)] = 1.4
    return position, rotation, angles, used


def _joint_ranges(objective: GraspObjective, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Short of the stops, with room for J2 to open before the grasp and to tighten after it."""
    lower = np.tile(objective.hand.lower + 0.04, (len(used), 1))
    upper = np.tile(objective.hand.upper - 0.04, (len(used), 1))
    lower[:, CLOSING] += OPENING_RAD - 0.03
    upper[:, CLOSING] -= 0.3
    fingers = CLOSING[:THUMB]
    for bound in (lower, upper):
        bound[:, fingers] = np.where(used[:, :THUMB], bound[:, fingers], PARKED_RAD)
    return lower, upper


def _levenberg_marquardt(
    residuals: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
) -> np.ndarray:
    """Bounded Levenberg-Marquardt, for many problems side by side.

    Each step solves (J^T J + damping I) dx = -J^T r in units of `_SCALES`, with J from forward
    differences, for three dampings, and keeps the best. An unknown at an active bound is frozen.
    """
    x = start.copy()
    identity = np.eye(start.shape[1])
    perturbations = 1e-3 * np.vstack([np.zeros(len(identity)), identity]) * _SCALES
    damping = np.full(len(x), 30.0)
    rows = np.arange(len(x))
    for _ in range(_ITERATIONS):
        values = residuals(x[:, None] + perturbations)
        current = values[:, 0]
        jacobian = (values[:, 1:] - values[:, :1]) / 1e-3
        gradient = np.einsum("nuk,nk->nu", jacobian, current)
        free = ~(((x <= lower) & (gradient > 0)) | ((x >= upper) & (gradient < 0)))
        jacobian *= free[..., None]
        dampings = damping[:, None] * np.array([0.2, 1.0, 6.0])
        hessian = jacobian @ jacobian.transpose(0, 2, 1)
        systems = hessian[:, None] + dampings[..., None, None] * identity
        steps = np.linalg.solve(systems, -(gradient * free)[:, None, :, None])[..., 0]
        tried = np.clip(x[:, None] + steps * _SCALES, lower[:, None], upper[:, None])
        costs = (residuals(tried) ** 2).sum(axis=2)
        best = costs.argmin(axis=1)
        better = costs[rows, best] < (current**2).sum(axis=1)
        x[better] = tried[rows, best][better]
        damping = np.maximum(np.where(better, dampings[rows, best], 30 * damping), 0.05)
    return x
