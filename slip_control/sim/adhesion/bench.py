"""A gripper without fingers on a fixed stand, with parts at its face: for pull tests."""

from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from slip_control.robot.assembly import WORLD
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.robot import Robot, load_robot
from slip_control.sim.adhesion.face import add_gripper, adhesion_of
from slip_control.sim.adhesion.gripper import simulated_gripper
from slip_control.sim.container import ObjectSettings
from slip_control.sim.vendor_spec import add_mesh_geom, assembled_spec

_OVERLAP_M = 1e-4


class Bench:
    """The tool is fixed with the middle of its face at the origin, looking along the world's +z.

    So the world's axes are the face's. There is no gravity until `model.opt.gravity` is set: +z
    hangs a part straight under the tool, and any other direction stands for a tilted tool. Each
    part starts with its top on the face.

    Args:
        offsets_m: For each part, where its origin is in x and y; by default, on the axis.

    Attributes:
        bodies: The parts' ids.
    """

    def __init__(
        self,
        hand: HandSpec,
        parts: Sequence[ObjectSettings],
        offsets_m: ArrayLike = (0.0, 0.0),
        *,
        step_s: float = 0.002,
        seed: int = 0,
    ) -> None:
        robot = Robot(load_robot(arm="floating").arm, hand)
        spec = _fixed_tool(robot)
        spec.option.timestep = step_s
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        spec.option.gravity = [0, 0, 0]
        add_gripper(spec, robot)
        names = [f"part_{index}" for index in range(len(parts))]
        offsets_m = np.broadcast_to(np.asarray(offsets_m), (len(parts), 2))
        for name, part, offset_m in zip(names, parts, offsets_m, strict=True):
            _add_part(spec, name, part, offset_m)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.bodies = [self.model.body(name).id for name in names]
        objects = dict(zip(self.bodies, parts, strict=True))
        rng = np.random.default_rng(seed)
        self.gripper = simulated_gripper(self.model, self.data, robot, objects, rng)
        self._settling_s = 8 * adhesion_of(robot).rise_s + 0.1

    def grip(self, level: float = 1.0) -> None:
        """Put the parts back, switch on, and wait until the force has built up."""
        self.gripper.reset()
        mujoco.mj_resetData(self.model, self.data)
        self.gripper.drive(level)
        self.gripper.step()  # Before the contact has pushed a light part away.
        self.run(self._settling_s)

    def run(self, duration_s: float) -> None:
        self.gripper.step(round(duration_s / self.model.opt.timestep))

    def load(self, wrench: ArrayLike, duration_s: float, at_m: ArrayLike = (0, 0, 0)) -> None:
        """Raise a force and a torque on the first part smoothly from 0, and keep them there.

        Args:
            wrench: In the face's axes as it tilts, shape (6,).
            duration_s: The rise takes the first half.
            at_m: The point of the face at which the force acts.
        """
        body, data = self.bodies[0], self.data
        face = self.model.body_parentid[self.model.body("gripper_mount_0").id]
        steps = round(duration_s / self.model.opt.timestep)
        for share in np.sin(np.pi * np.minimum(np.arange(steps) / steps, 0.5)) ** 2:
            if body not in self.gripper.held:
                break
            axes = data.xmat[face].reshape(3, 3)
            force_n, torque_nm = share * np.reshape(wrench, (2, 3)) @ axes.T
            arm_m = data.xpos[face] + axes @ np.asarray(at_m) - data.xipos[body]
            data.xfrc_applied[body, :3] = force_n
            data.xfrc_applied[body, 3:] = torque_nm + np.cross(arm_m, force_n)
            self.gripper.step()


def _fixed_tool(robot: Robot) -> mujoco.MjSpec:
    """The floating mount without its joints, moved so that the face's frame is the world's."""
    spec = assembled_spec(robot, visuals=False)
    for name in robot.joints:
        spec.delete(spec.joint(name))
    palm = robot.chain(WORLD, robot.hand.palm).pose(np.zeros(len(robot.joints)))
    base = spec.worldbody.first_body()
    base.pos = -palm[:3, 3] @ palm[:3, :3] - adhesion_of(robot).face_m
    base.quat = np.roll(Rotation.from_matrix(palm[:3, :3].T).as_quat(), 1)
    return spec


def _add_part(spec: mujoco.MjSpec, name: str, part: ObjectSettings, offset_m: np.ndarray) -> None:
    """Upside down, since the tool looks up."""
    shape = part.geometry()
    centre_m, inertia = shape.moments
    gyration, axes = np.linalg.eigh(inertia)
    axes[:, 0] *= np.linalg.det(axes)
    body = spec.worldbody.add_body(
        name=name,
        pos=[*offset_m, shape.bounds[1, 2] - _OVERLAP_M],
        quat=[0, 1, 0, 0],
        explicitinertial=True,
        mass=part.mass_kg,
        ipos=centre_m,
        iquat=np.roll(Rotation.from_matrix(axes).as_quat(), 1),
        inertia=part.mass_kg * gyration,
    )
    body.add_freejoint()
    for index, piece in enumerate(shape.parts):
        add_mesh_geom(spec, body, f"{name}_{index}", piece)
