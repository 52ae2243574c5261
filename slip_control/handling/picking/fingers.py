"""A fingered hand in the cell, with its tactile sensors and the grip loop."""

import math

import mujoco
import numpy as np

from slip_control.grip.status import GripStatus, State
from slip_control.handling.grasping.spheres import hand_bodies
from slip_control.handling.picking.world import World
from slip_control.sim.sensed_robot import SensedRobot
from slip_control.sim.truth import TOUCH_N
from slip_control.trials.loop import build_loop

_CENTRING_M_S_N, _CENTRING_M_S = 0.001, 0.004
"""Slow enough to settle with the 0.15 s by which a pad's force lags."""
_BALANCED_N = 0.7
_LIMITED = frozenset({State.FORCE_CAP, State.TRAVEL_LIMIT})


class Fingers:
    """The `Holder` of a hand with pads. Each attempt gets a new loop, told nothing of the part.

    Args:
        part: The one that it is to take. The pads rub with its friction, and hear its wall.
        arm, posture: Where the robot starts.
        seed: Of the scene, which fixes the robot's sensors and mismatch.
    """

    speed_scale = 1.0
    has_arrived = False

    def __init__(
        self, world: World, part: int, arm: np.ndarray, posture: dict[str, float], seed: int
    ) -> None:
        scenario, robot = world.scenario, world.robot
        grasp = scenario.grasp.model_copy(
            update={"posture_rad": robot.hand.open_posture() | posture}
        )
        self._loop = build_loop(scenario.model_copy(update={"grasp": grasp}))
        self._targets = grasp.home(robot)
        self._targets[robot.arm_joints] = arm
        self._arm = robot.arm_joints
        self._commanded = robot.commanded
        self._data = world.data
        self._sim = SensedRobot(scenario, seed)
        self._sim.mount(world.model, world.data, world.felt[part], self._targets)
        mujoco.mj_forward(world.model, world.data)
        self.period_s = self._sim.period_s
        self.peak_n = np.zeros(len(world.felt))
        self.slip_m = 0.0
        self._limit = ""

        model = world.model
        self._links = np.where(hand_bodies(model, robot), np.arange(model.nbody), 0)
        parts = np.full(model.nbody, len(world.felt))
        parts[world.bodies.ids] = np.arange(len(world.felt))
        self._links, self._parts = self._links[model.geom_bodyid], parts[model.geom_bodyid]
        self._pressing_n = np.zeros((model.nbody, len(world.felt) + 1))
        pads = np.array([model.body(pad.body or pad.link).id for pad in robot.hand.pads])
        self._pad_sides = list(robot.hand.sides.values())
        self._sides = [pads[side] for side in robot.hand.sides.values()]

    @property
    def status(self) -> GripStatus:
        return self._loop.controller.status

    @property
    def centring_m_s(self) -> float:
        """Towards the side that presses harder, so that it stays while the other comes to it."""
        felt_n = self._loop.perception.force_check.by_pads_n  # The fused ones are made to agree.
        first, second = (felt_n[side].sum() for side in self._pad_sides)
        excess_n = max(abs(second - first) - _BALANCED_N, 0.0)
        return math.copysign(min(_CENTRING_M_S_N * excess_n, _CENTRING_M_S), second - first)

    def step(self, arm: np.ndarray) -> None:
        self._targets[self._arm] = arm
        self._sim.command(self._targets)
        step = self._sim.step()
        self._loop.report_efforts(step.efforts)
        output = self._loop.step(step.frame, step.joints)
        self._targets[self._commanded] = self._loop.gripper.positions(output.target)
        if output.status.state in _LIMITED:
            self._limit = output.status.reason
        self._score()

    def grasp(self) -> None:
        self._loop.grasp()

    def holds(self, part: int) -> bool:
        return all(self._pressing_n[side, part].sum() > TOUCH_N for side in self._sides)

    def why_missed(self) -> str:
        return self.status.reason

    def why_lost(self) -> str:
        return f"it slipped out{': ' if self._limit else ''}{self._limit}"

    def let_go(self) -> None:
        """Fingers exert nothing once they are moved away."""

    def _score(self) -> None:
        data, pads = self._data, self._sim.pad_contacts
        self._pressing_n[:] = 0
        if not data.ncon:
            return
        geoms, rows = data.contact.geom, data.contact.efc_address
        links = np.maximum(*self._links[geoms.T])
        by_hand = np.flatnonzero((links > 0) & (rows >= 0))
        if len(by_hand):
            parts = np.minimum(*self._parts[geoms[by_hand].T])
            np.add.at(self._pressing_n, (links[by_hand], parts), data.efc_force[rows[by_hand]])
            np.maximum(self.peak_n, self._pressing_n.max(axis=0)[:-1], out=self.peak_n)
            grip_n = max(pads.normal_n.sum(), TOUCH_N)
            self.slip_m += self.period_s * (pads.normal_n @ pads.speed_m_s) / grip_n
