"""A suction cup, a magnet or an electroadhesive pad in the cell, with its reflex."""

from collections import deque

import mujoco
import numpy as np

from slip_control.grip.adhesion.loop import AdhesionCommand, AdhesionLoop
from slip_control.grip.status import GripStatus
from slip_control.handling.picking.world import World
from slip_control.sim.servos import Servos

_CONTACT_N = 4.0
"""Short of a seal, it presses this hard, which turns the face to a slanted part."""


class Face:
    """The `Holder` of a gripper without fingers. Of the mismatch, the two delays apply.

    Args:
        part: The one that it is to take.
        arm: Where the robot starts.
        seed: Of the scene, which fixes the delays.
    """

    period_s = 0.01
    centring_m_s = 0.0

    def __init__(
        self, world: World, part: int, arm: np.ndarray, posture: dict[str, float], seed: int
    ) -> None:
        scenario, model, data = world.scenario, world.model, world.data
        assert world.gripper is not None
        self._world = world
        self._gripper = world.gripper
        self._body = int(world.bodies.ids[part])
        self._loop = AdhesionLoop(world.robot.hand, scenario.grip)
        robot_dofs = world.bodies.dofs.min()
        data.qpos[:robot_dofs] = data.qvel[:robot_dofs] = 0
        data.qpos[: len(arm)] = arm
        mismatch = scenario.mismatch.draw(seed, 1)
        self._servos = Servos(
            data,
            scenario.hand,
            self.period_s,
            np.random.default_rng(seed),
            world.robot,
            mismatch.command_delay_s,
        )
        mujoco.mj_forward(model, data)
        self._steps = round(self.period_s / model.opt.timestep)
        late = round((mismatch.sensing_delay_s + mismatch.command_delay_s) / self.period_s)
        self._commands = deque[AdhesionCommand](maxlen=late + 1)

    @property
    def status(self) -> GripStatus:
        return self._loop.status

    @property
    def speed_scale(self) -> float:
        return self._loop.command.speed_scale

    @property
    def has_arrived(self) -> bool:
        return self._loop.feels_part or self._loop.load.pull_n < -_CONTACT_N

    @property
    def peak_n(self) -> np.ndarray:
        loads_n = self._gripper.peak_load_n
        return np.array([loads_n.get(int(body), 0.0) for body in self._world.bodies.ids])

    @property
    def slip_m(self) -> float:
        return self._gripper.slide_m

    def step(self, arm: np.ndarray) -> None:
        self._servos.command(arm)
        self._servos.tick()
        self._gripper.step(self._steps)
        self._commands.append(self._loop.step(self._gripper.read()))
        self._gripper.drive(self._commands[0].level)

    def grasp(self) -> None:
        self._loop.grasp()

    def holds(self, part: int) -> bool:
        return self._world.bodies.ids[part] in self._gripper.held

    def why_missed(self) -> str:
        return self._gripper.why_not(self._body) or self.status.reason

    def why_lost(self) -> str:
        way = self._gripper.lost_by
        return f"it came off by {way}" if way else "the tool held another part"

    def let_go(self) -> None:
        self._gripper.reset()
