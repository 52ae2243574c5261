"""A suction cup, a magnet or an electroadhesive pad at work among free parts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import mujoco
import numpy as np

from slip_control.robot.adhesion_spec import Suction
from slip_control.robot.robot import Robot
from slip_control.sim.adhesion.bending import Bending
from slip_control.sim.adhesion.blow_off import BlowOff
from slip_control.sim.adhesion.face import FACE, LONGEST_STEP_S, adhesion_of, mount_names
from slip_control.sim.adhesion.footprint import NOT_TOUCHING, Footprint, footprint
from slip_control.sim.adhesion.gaps import surface_gaps
from slip_control.sim.adhesion.hold import Hold
from slip_control.sim.adhesion.protocol import LOSSES, Loss, SimulatedGripper
from slip_control.sim.adhesion.strength import cannot_take, level_share, material_share
from slip_control.sim.container import ObjectSettings
from slip_control.sim.noise import DrawnAhead
from slip_control.sim.shape import Mesh
from slip_control.tactile.adhesion_reading import AdhesionReading

CHECK_S = 0.01
"""Contacts and limits are checked at least this often."""
_LEAST_LEVEL = 0.01
_RETAKE_S = 0.05
"""A part that has come off is given this long to get clear."""
_SAME_POSE_M = 1e-4


@dataclass
class _Part:
    settings: ObjectSettings
    level_share: float
    material_share: float
    lost_at_s: float = -math.inf
    cause: str | None = None
    """Why it was last lost or not taken, since the gripper was switched on."""
    refused_at: np.ndarray | None = None
    """Its pose in the face's frame when the face last found no hold on it."""

    @cached_property
    def surface(self) -> Mesh:
        return self.settings.geometry().surface


def simulated_gripper(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    robot: Robot,
    objects: Mapping[int, ObjectSettings],
    rng: np.random.Generator,
) -> SimulatedGripper:
    """The gripper of a scene compiled after `add_gripper`. It changes the model as it goes.

    Args:
        objects: The free parts by their bodies' ids. A body's frame is its shape's.
    """
    return FaceGripper(model, data, robot, objects, rng)


class FaceGripper:
    """A `SimulatedGripper` of any shipped kind."""

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        robot: Robot,
        objects: Mapping[int, ObjectSettings],
        rng: np.random.Generator,
    ) -> None:
        if model.opt.timestep > LONGEST_STEP_S:
            raise ValueError(f"the face's spring needs a step of {LONGEST_STEP_S} s or less")
        self._model = model
        self._data = data
        self._adhesion = adhesion = adhesion_of(robot)
        self._points = adhesion.points()
        self._rated_n = adhesion.rated_force_n
        self._wall_share = adhesion.fingertip_share
        self._parts = {
            int(body): _Part(part, level_share(adhesion, part), material_share(adhesion, part))
            for body, part in objects.items()
        }
        self._palm = model.body(robot.hand.palm).id
        self._face = model.body(adhesion.link).id
        self._disc = model.geom(FACE).id
        self._tool = [self._palm]
        for body in range(self._palm + 1, model.nbody):
            if model.body_parentid[body] in self._tool and model.body_geomnum[body]:
                self._tool.append(body)
        self._of_tool = np.isin(model.geom_bodyid, self._tool)
        self._holds = [Hold(model, data, name) for name in mount_names(adhesion)]
        self._bending = Bending(model, data)
        wrist = adhesion.wrist
        noise = np.repeat(
            [adhesion.level_noise, wrist.force_noise_n, wrist.torque_noise_nm], (1, 3, 3)
        )
        self._noise = DrawnAhead(lambda size: noise * rng.standard_normal(size), len(noise))
        self._blow_off: BlowOff | None = None
        self.reset()

    def reset(self) -> None:
        self._bending.reset()
        self._end_blow_off()
        for hold in self._holds:
            if hold.body:
                hold.let_go()
            hold.slide_m = 0.0
        for part in self._parts.values():
            part.lost_at_s = -math.inf
            part.cause = part.refused_at = None
        self._asked = self._level = self.press_n = 0.0
        self._releasing = False
        self._touched: list[int] = []
        self._contact_wrench = np.zeros(6)
        self.peak_load_n: dict[int, float] = {}
        self.lost_by: Loss | None = None

    def drive(self, level: float) -> None:
        if not math.isfinite(level):
            return
        if level > 0 and not self._asked:
            self._releasing = False
            self._end_blow_off()
            for part in self._parts.values():
                part.cause = part.refused_at = None
        self._asked = min(max(level, 0.0), 1.0)

    def release(self) -> None:
        if not self._releasing and isinstance(self._adhesion, Suction):
            body = self._holds[0].body
            self._blow_off = BlowOff(self._model, self._data, self._adhesion, self._level, body)
        self._asked = 0.0
        self._releasing = True

    def step(self, count: int = 1) -> None:
        step_s = self._model.opt.timestep
        while count > 0:
            steps = math.ceil(count / math.ceil(count / round(CHECK_S / step_s)))
            if self._blow_off:
                steps = 1
                self._blow_off.before_step(bool(self._holds[0].body))
            mujoco.mj_step(self._model, self._data, steps)
            self._check(steps * step_s)
            count -= steps

    def read(self) -> AdhesionReading:
        data, noise = self._data, next(self._noise)
        axes = data.xmat[self._palm].reshape(3, 3)
        force_n, torque_nm = self._contact_wrench.reshape(2, 3) @ axes
        for hold in self._holds:
            if hold.body:
                face_axes = axes.T @ data.xmat[self._face].reshape(3, 3)
                pull_n, moment_nm = np.reshape(hold.wrench, (2, 3)) @ face_axes.T
                arm_m = (data.xpos[self._face] - self._rest_m()) @ axes
                force_n = force_n + pull_n
                torque_nm = torque_nm + moment_nm + _cross(arm_m, pull_n)
        level = self._level + float(noise[0])
        attached = bool(self.held) and level > self._adhesion.present_above
        return AdhesionReading(
            data.time, level, attached, force_n + noise[1:4], torque_nm + noise[4:]
        )

    @property
    def held(self) -> tuple[int, ...]:
        return tuple(hold.body for hold in self._holds if hold.body)

    @property
    def hold_force_n(self) -> float:
        return sum(hold.force_n for hold in self._holds)

    @property
    def load_share(self) -> float:
        return max(hold.load_share for hold in self._holds)

    @property
    def slide_m(self) -> float:
        return sum(hold.slide_m for hold in self._holds)

    def why_not(self, body: int) -> str | None:
        part = self._parts[body]
        if body in self.held:
            return None
        if cause := cannot_take(self._adhesion, part.settings) or part.cause:
            return cause
        if isinstance(found := self._fit(body), str):
            return found
        return NOT_TOUCHING if self._asked else "the gripper is switched off"

    def _check(self, elapsed_s: float) -> None:
        presses_n = self._read_contacts()
        self._follow_drive(elapsed_s)
        self._bending.update()
        for hold in self._holds:
            if hold.body and not hold.is_welded:
                hold.let_go()
            if hold.body:
                hold.measure(elapsed_s)
                presses_n[hold.body] = presses_n.get(hold.body, 0.0) + max(-hold.wrench[2], 0.0)
                self._keep(hold, elapsed_s)
        self.press_n = max(presses_n.values(), default=0.0)
        for hold in self._holds:
            if hold.body:
                presses_n[hold.body] += self._wall_share * hold.force_n
        for body, load_n in presses_n.items():
            self.peak_load_n[body] = max(self.peak_load_n.get(body, 0.0), load_n)
        if self._asked > _LEAST_LEVEL:
            for body in self._touched:
                self._try_to_take(body, presses_n[body])

    def _read_contacts(self) -> dict[int, float]:
        """Note what the face touches, and give the tool's press on each part."""
        model, data = self._model, self._data
        presses_n: dict[int, float] = {}
        self._touched = []
        self._contact_wrench[:] = 0
        contacts = data.contact
        geoms = contacts.geom
        ours = self._of_tool[geoms]
        if not ours.any():
            return presses_n
        indices, sides = ours.nonzero()
        forces_n = np.zeros((len(indices), 6))
        for index, side, force_n in zip(indices.tolist(), sides.tolist(), forces_n, strict=True):
            mujoco.mj_contactForce(model, data, index, force_n)
            if (body := int(model.geom_bodyid[geoms[index, 1 - side]])) in self._parts:
                presses_n[body] = presses_n.get(body, 0.0) + float(force_n[0])
                if geoms[index, side] == self._disc and body not in self._touched:
                    self._touched.append(body)
        frames = contacts.frame[indices].reshape(-1, 3, 3)
        pushes_n = (forces_n[:, None, :3] @ frames)[:, 0] * (2 * sides[:, None] - 1)
        moments = (contacts.pos[indices] - self._rest_m()).T @ pushes_n
        self._contact_wrench[:3] = pushes_n.sum(axis=0)
        self._contact_wrench[3:] = (moments - moments.T)[(1, 2, 0), (2, 0, 1)]
        return presses_n

    def _rest_m(self) -> np.ndarray:
        """Where the middle of the unloaded face is in the world."""
        axes = self._data.xmat[self._palm].reshape(3, 3)
        return np.asarray(self._data.xpos[self._palm] + axes @ self._adhesion.face_m)

    def _follow_drive(self, elapsed_s: float) -> None:
        adhesion, goal = self._adhesion, self._asked
        if self._blow_off:
            self._level = self._blow_off.level
            if self._blow_off.is_over:
                self._end_blow_off()
            return
        falls_s = adhesion.decay_s
        if isinstance(adhesion, Suction):
            body = self._holds[0].body
            kept = self._parts[body].level_share if body else 0.0
            goal *= kept
            falls_s *= kept  # What leaks in also ends the vacuum sooner.
        elif self._releasing:
            falls_s = adhesion.release_s
        lag_s = adhesion.rise_s if goal > self._level else falls_s
        self._level = goal + (self._level - goal) * (math.exp(-elapsed_s / lag_s) if lag_s else 0.0)

    def _keep(self, hold: Hold, elapsed_s: float) -> None:
        if hold.has_moved:
            if isinstance(found := self._fit(hold.body), str):
                self._lose(hold, "shear" if hold.sliding else "seal")
                return
            hold.refit(found)
        if loss := self._bear(hold):
            self._lose(hold, loss)
        elif max(self._level, self._asked) <= _LEAST_LEVEL:
            hold.let_go()
        else:
            hold.seat(elapsed_s)

    def _bear(self, hold: Hold) -> Loss | None:
        adhesion, part = self._adhesion, self._parts[hold.body]
        share = adhesion.force_share(self._level) * part.material_share * hold.footprint.share
        friction = adhesion.friction_share * part.settings.friction
        if hold.sliding:
            friction *= part.settings.kinetic_ratio
        return hold.bear(self._rated_n * share, friction)

    def _lose(self, hold: Hold, loss: Loss) -> None:
        part = self._parts[hold.body]
        part.lost_at_s = self._data.time
        if not self._releasing:
            self.lost_by = loss
            part.cause = LOSSES[loss]
        hold.let_go()

    def _try_to_take(self, body: int, press_n: float) -> None:
        part = self._parts[body]
        free = [hold for hold in self._holds if not hold.body]
        if not free or not part.material_share or body in self.held:
            return
        if 0 <= self._data.time - part.lost_at_s < _RETAKE_S:
            return
        rotation, position = self._pose(body)
        pose = np.append(self._adhesion.radius_m * rotation, position)
        if part.refused_at is not None and np.abs(pose - part.refused_at).max() < _SAME_POSE_M:
            return
        if isinstance(found := self._fit(body), str):
            part.refused_at = pose if len(self._touched) == 1 else None
            if part.cause not in LOSSES.values():
                part.cause = found
            return
        free[0].take(body, found)
        free[0].wrench[2] = -press_n
        self._bear(free[0])
        self.lost_by = part.cause = part.refused_at = None

    def _fit(self, body: int) -> Footprint | str:
        """The face's hold on a part where it is now. Each point goes to the nearest part."""
        gaps_m, slopes = self._gaps(body)
        for hold in self._holds:
            if hold.body not in (0, body):
                gaps_m[hold.footprint.touching] = np.inf
        for other in {*self._touched} - {body, *self.held}:
            covered = self._gaps(other)[0] < gaps_m
            if isinstance(self._adhesion, Suction) and covered.any():
                return "no seal: the lip lies on two parts"
            gaps_m[covered] = np.inf
        return footprint(self._adhesion, self._points, gaps_m, slopes)

    def _gaps(self, body: int) -> tuple[np.ndarray, np.ndarray]:
        return surface_gaps(self._parts[body].surface, *self._pose(body), self._points)

    def _pose(self, body: int) -> tuple[np.ndarray, np.ndarray]:
        """A part's rotation and position in the face's frame."""
        data = self._data
        axes = data.xmat[self._face].reshape(3, 3)
        position = (data.xpos[body] - data.xpos[self._face]) @ axes
        return axes.T @ data.xmat[body].reshape(3, 3), position

    def _end_blow_off(self) -> None:
        if self._blow_off:
            self._blow_off.end()
        self._blow_off = None


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """NumPy's own takes twenty times as long."""
    product = np.zeros(3)
    mujoco.mju_cross(product, first, second)
    return product
