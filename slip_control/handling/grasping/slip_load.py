"""Predicts the weight at which a grasp begins to slip if the hand does not tighten.

The digits are springs, so a rising weight shifts the normal forces, brings the pads to their
friction limits one after another, and moves them over a curved surface. This follows that path
through a series of static balances. It uses MuJoCo's geometry, but none of its dynamics.
"""

from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from slip_control.robot.shadow.joints import COUPLED_J1, J2, JOINTS
from slip_control.sim import scene
from slip_control.sim.container import BODY
from slip_control.sim.pour import GRAVITY
from slip_control.sim.servos import MOTOR_JOINTS
from slip_control.sim.simulator import SimSettings
from slip_control.trials.measures import SLIDING_M_S

_JUMPS_M_S = 2e-5
"""Over the share of friction that sliding loses, the mean creep at which the pads jump. Fitted."""
_STEP_M = 1e-4
_FURTHEST_M = 0.02
_STUCK_N_M = 2e4
_RIGID_NM_RAD = 1e4
_HEIGHT = len(JOINTS) + 2
"""The object's upward coordinate among the degrees of freedom."""


class Touch(NamedTuple):
    """The object's contacts with the hand.

    Attributes:
        geoms: Each one's geom of the hand and of the object.
        points: Shape (n, 3), m, in the world.
        normals: Into the object, shape (n, 3).
        depths_m: Shape (n,).
        forces_n: On the object, shape (n, 3); zero unless the state came from a simulation.
    """

    geoms: list[tuple[int, int]]
    points: np.ndarray
    normals: np.ndarray
    depths_m: np.ndarray
    forces_n: np.ndarray


def touch(model: mujoco.MjModel, data: mujoco.MjData, *, forces: bool = True) -> Touch:
    held, contacts, force = model.body(BODY).id, data.contact, np.zeros(6)
    bodies = model.geom_bodyid[contacts.geom]
    kept = np.flatnonzero((bodies == held).any(axis=1) & (bodies > 0).all(axis=1))
    signs = np.where(bodies[kept, 1] == held, 1, -1)
    frames = contacts.frame[kept].reshape(-1, 3, 3) * signs[:, None, None]
    pushes = np.zeros((len(kept), 3))
    for row, index in enumerate(kept if forces else ()):
        mujoco.mj_contactForce(model, data, int(index), force)
        pushes[row] = force[:3] @ frames[row]
    geoms = [
        tuple(contacts.geom[at, ::sign].tolist()) for at, sign in zip(kept, signs, strict=True)
    ]
    return Touch(geoms, contacts.pos[kept], frames[:, 0], -contacts.dist[kept], pushes)


def slip_load_n(model: mujoco.MjModel, held: mujoco.MjData, settings: SimSettings) -> float:
    """The whole weight at the onset of slip, from a state in which the object hangs in the hand.

    That is where the weight stops rising, or where the pads, at the pour's rate, creep so fast
    that their falling friction outdoes the joints' damping, and they jump.
    """
    weakening = max(1 - settings.object.kinetic_ratio, 1e-9)
    jumps_m_s = min(_JUMPS_M_S / weakening, SLIDING_M_S)
    weight_n = float(model.body(BODY).mass[0] * GRAVITY)
    for step, (load_n, pressing_n, slid_m) in enumerate(_loading(model, held, settings)):
        took_s = (load_n - weight_n) / (settings.pour.rate_kg_s * GRAVITY)
        if step and pressing_n @ slid_m > jumps_m_s * took_s * pressing_n.sum():
            return max(load_n, weight_n)
        weight_n = load_n
    return weight_n


def _loading(
    model: mujoco.MjModel, held: mujoco.MjData, settings: SimSettings
) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """Lowers the object step by step, while a balance is found.

    Yields:
        The weight that does so, and each pad's normal force and slide in that step, shape (5,).
    """
    body, data = model.body(BODY).id, mujoco.MjData(model)
    data.qpos[:] = held.qpos
    skin_n_m, springs = scene.contact_stiffness_n_m(settings.object), _springs(model, settings)
    pads = [model.geom(pad).id for pad in scene.PADS]
    first = touch(model, held)
    forces = dict(zip(first.geoms, first.forces_n, strict=True))
    moved, step, preload = np.zeros(model.nv), np.zeros(model.nv), None
    for _ in range(round(_FURTHEST_M / _STEP_M)):
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_collision(model, data)
        now = touch(model, data, forces=False)
        if len(now.geoms) < 2:
            break
        jacobians = np.array(
            [
                _jacobian(model, data, point, model.geom_bodyid[geom])
                - _jacobian(model, data, point, body)
                for (geom, _), point in zip(now.geoms, now.points, strict=True)
            ]
        )
        down = -_jacobian(model, data, data.xipos[body], body)[2]
        before = np.array([forces.get(geoms, np.zeros(3)) for geoms in now.geoms])
        before += (skin_n_m * now.depths_m - _dot(before, now.normals))[:, None] * now.normals
        friction = settings.object.friction * np.isin([geom for geom, _ in now.geoms], pads)
        if preload is None:  # What the servos and gravity do to begin with.
            preload = np.einsum("cij,ci->j", jacobians, before)
            preload[len(JOINTS) :] = 0
        law = _Coulomb(before, now.normals, friction, skin_n_m)
        problem = _Balance(law, jacobians, springs, preload - springs @ moved, down)
        if (found := problem.solve(step)) is None:
            break  # No balance lies nearby: the object snaps out.
        step, load_n = found
        after, _, slid_m = law(jacobians @ step)
        on_pad = np.equal.outer(pads, [geom for geom, _ in now.geoms]) * _dot(after, now.normals)
        pressing_n = on_pad.sum(axis=1)
        yield load_n, pressing_n, on_pad @ slid_m / np.maximum(pressing_n, 1e-9)
        forces = dict(zip(now.geoms, after, strict=True))
        moved += step
        mujoco.mj_integratePos(model, data.qpos, step, 1.0)


class _Coulomb(NamedTuple):
    """Contacts that are elastic until they reach their friction limit."""

    forces_n: np.ndarray
    normals: np.ndarray
    friction: np.ndarray
    skin_n_m: float

    def __call__(self, shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The forces (n, 3) after the pads shift (n, 3), their slopes (n, 3, 3), and the slides."""
        normals = self.normals
        along = normals[:, :, None] * normals[:, None]
        across = np.eye(3) - along
        pressing = np.maximum(_dot(self.forces_n + self.skin_n_m * shifts, normals), 0)
        drag = np.einsum("cij,cj->ci", across, self.forces_n + _STUCK_N_M * shifts)
        size = np.linalg.norm(drag, axis=1) + 1e-12
        kept = np.minimum(self.friction * pressing / size, 1)
        way = drag / size[:, None] * (kept < 1)[:, None]
        slopes = (_STUCK_N_M * kept)[:, None, None] * (across - way[:, :, None] * way[:, None])
        grows = (normals + self.friction[:, None] * way) * (pressing > 0)[:, None]
        slopes += self.skin_n_m * grows[:, :, None] * normals[:, None]
        forces = pressing[:, None] * normals + kept[:, None] * drag
        return forces, slopes, size * (1 - kept) / _STUCK_N_M


class _Balance(NamedTuple):
    """The object is lowered a little; the unknowns are all other motion and the weight."""

    law: _Coulomb
    jacobians: np.ndarray
    springs: np.ndarray
    servos: np.ndarray
    down: np.ndarray

    def solve(self, last_step: np.ndarray) -> tuple[np.ndarray, float] | None:
        """Tries the last step as a first guess, then steps in which no pad slides."""
        if last_step[_HEIGHT] == -_STEP_M and (found := self._newton(last_step, self.law)):
            return found
        stuck = self.law._replace(friction=1e3 * self.law.friction)
        for share in (1, 0.3, 2):
            guess = self._newton(-share * _STEP_M * np.eye(len(last_step))[_HEIGHT], stuck)
            if guess and (found := self._newton(guess[0], self.law)):
                return found
        return None

    def _newton(self, step: np.ndarray, law: _Coulomb) -> tuple[np.ndarray, float] | None:
        flat = self.jacobians.reshape(-1, len(step))

        def unbalanced(step: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
            forces, slopes, _ = law(self.jacobians @ step)
            rest = self.servos - self.springs @ step - flat.T @ forces.ravel()
            return rest + rest[_HEIGHT] * self.down, slopes, float(rest[_HEIGHT])

        levers = np.full(len(step), 20.0)  # Torques count as forces at 50 mm.
        levers[_HEIGHT - 2 : _HEIGHT + 1] = 1
        rest, slopes, weight_n = unbalanced(step)
        for _ in range(25):
            if (error := np.linalg.norm(levers * rest)) < 1e-3:
                return (step, weight_n) if weight_n > 0 else None
            stiffness = self.springs + flat.T @ (slopes @ self.jacobians).reshape(flat.shape)
            stiffness += 1e-4 * np.eye(len(step))
            stiffness[:, _HEIGHT] = -self.down
            change = np.linalg.solve(stiffness, rest)
            change[_HEIGHT] = 0
            for share in (1, 0.5, 0.2, 0.05, 0.01):
                rest, slopes, weight_n = unbalanced(tried := step + share * change)
                if np.linalg.norm(levers * rest) < error:
                    break
            step = tried
        return None


def _springs(model: mujoco.MjModel, settings: SimSettings) -> np.ndarray:
    """The servos' stiffness, shape (nv, nv). A finger's motor drives J1 + J2."""
    one = np.eye(model.nv)
    drives = {name: one[JOINTS.index(name)].copy() for name in MOTOR_JOINTS}
    springs = np.zeros((model.nv, model.nv))
    for j1, j2 in zip(COUPLED_J1, J2, strict=False):
        drives[JOINTS[j2]] += one[j1]
        fixed = one[j1] - one[j2] * (settings.hand.coupling == "even")
        springs += _RIGID_NM_RAD * np.outer(fixed, fixed)
    for name, drive in drives.items():
        springs += model.actuator(name).gainprm[0] * np.outer(drive, drive)
    return springs


def _jacobian(
    model: mujoco.MjModel, data: mujoco.MjData, point: np.ndarray, body: int
) -> np.ndarray:
    jacobian = np.zeros((3, model.nv))
    mujoco.mj_jac(model, data, jacobian, None, point, body)
    return jacobian


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("ci,ci->c", one, other)
