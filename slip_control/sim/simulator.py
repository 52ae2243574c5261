"""The simulated lab, stepped one tactile frame at a time."""

from typing import NamedTuple

import mujoco
import numpy as np
from pydantic import Field

from slip_control.robot.description import PALM_LINK
from slip_control.robot.joints import ARM, COUPLED_J1, J2, JOINTS
from slip_control.robot.lab import GraspSettings, LabSettings
from slip_control.settings import Settings
from slip_control.sim import scene
from slip_control.sim.biotac.pac import Pac
from slip_control.sim.biotac.slow_channels import PDC, TAC, TDC, SlowChannels
from slip_control.sim.contacts import Contacts
from slip_control.sim.container import BODY, Container, ObjectSettings
from slip_control.sim.pour import GRAVITY, Pour, PourSettings
from slip_control.sim.servos import HandSettings, Servos
from slip_control.sim.truth import NORMAL, SPEED
from slip_control.tactile.frame import FRAME_PERIOD_S, TactileFrame

TICK_S = 0.005
"""Servo inputs, loads and friction are updated, and contacts are read, this often."""
_STEPS_PER_TICK = round(TICK_S / scene.STEP_S)
_TICKS_PER_FRAME = round(FRAME_PERIOD_S / TICK_S)
PLACEMENT_ERROR_M = 0.002
TAP_N = 0.3
REFERENCE_GRIP_N = 3.2


class SimSettings(Settings):
    """Everything about the simulated world."""

    object: ObjectSettings = Field(default_factory=ObjectSettings)
    pour: PourSettings = Field(default_factory=PourSettings)
    hand: HandSettings = Field(default_factory=HandSettings)
    lab: LabSettings = Field(default_factory=LabSettings)
    grasp: GraspSettings = Field(default_factory=GraspSettings)

    def poured_kg(self) -> float:
        """How much the funnel holds."""
        if self.pour.load_share is None:
            return self.pour.total_kg
        limit_kg = self.object.friction * REFERENCE_GRIP_N / GRAVITY
        return max(self.pour.load_share * limit_kg - self.object.mass_kg, 0.0)


class SimStep(NamedTuple):
    """What the robot reports after one frame, and the truth at each of its ticks."""

    frame: TactileFrame
    joints: np.ndarray
    truth: np.ndarray


class Simulator:
    """The seed varies the sensors, their noise, the pellets, the taps and the placement."""

    def __init__(self, settings: SimSettings, seed: int, *, visuals: bool = False) -> None:
        streams = np.random.default_rng(seed).spawn(6)
        placement, servos, pellets, self._taps, slow, pac = streams
        held = settings.object
        self.model = scene.build_model(held, settings.hand, settings.lab, visuals=visuals)
        self.data = mujoco.MjData(self.model)
        home = settings.grasp.home()
        if settings.hand.coupling == "even":
            home[J2[:4]] = home[COUPLED_J1] = (home[J2[:4]] + home[COUPLED_J1]) / 2
        self.data.qpos[: len(JOINTS)] = home
        self._object_pose = self.data.qpos[len(JOINTS) :]
        self._object_pose[:2] += placement.uniform(-PLACEMENT_ERROR_M, PLACEMENT_ERROR_M, 2)

        self.servos = Servos(self.data, settings.hand, TICK_S, servos)
        self.pour = Pour(settings.pour, settings.poured_kg(), pellets)
        self._empty_kg = held.mass_kg
        self._container = Container(self.model, held)
        self._contacts = Contacts(self.model, self.data, held)
        self._slow = SlowChannels(slow)
        self._pac = Pac(pac, self._slow.pressure_gain, held.wall_stiffness_n_m, _TICKS_PER_FRAME)
        self._push = self.data.xfrc_applied[self.model.body(BODY).id, :3]
        palm = self.data.body(PALM_LINK)
        self._palm_position, self._palm_rotation = palm.xpos, palm.xquat
        body = self.data.body(BODY)
        self._object_position, self._object_rotation = body.xpos, body.xquat
        self._tap: np.ndarray | None = None
        self._ticks = 0
        mujoco.mj_forward(self.model, self.data)

    @property
    def time_s(self) -> float:
        return self._ticks / round(1 / TICK_S)  # Exact to the nanosecond, as a ROS stamp is.

    def command(self, targets: np.ndarray) -> None:
        """Set position targets, shape (30,), rad; NaN leaves a joint's target as it is."""
        self.servos.command(targets)

    def start_pour(self) -> None:
        self.pour.start(self.time_s)

    def tap(self) -> None:
        """Strike the object for 5 ms from a random direction."""
        direction = self._taps.standard_normal(3)
        self._tap = TAP_N * direction / np.linalg.norm(direction)

    def step(self) -> SimStep:
        """Advance by 10 ms."""
        start_s = self._ticks * TICK_S
        impacts: list[tuple[float, float]] = []
        truth = np.array([self._tick(impacts) for _ in range(_TICKS_PER_FRAME)])
        slow = self._slow.sample(self._contacts.pads())
        pac = self._pac.sample(
            truth[:, NORMAL].T,
            truth[:, SPEED].T,
            [(at_s - start_s, impulse) for at_s, impulse in impacts],
            self.pour.added_kg,
            max(map(abs, self.data.qvel[ARM].tolist())),
        )
        frame = TactileFrame(
            self.time_s, slow[:, :PDC], pac, slow[:, PDC], slow[:, TAC], slow[:, TDC]
        )
        return SimStep(frame, self.servos.reported(), truth)

    def _tick(self, impacts: list[tuple[float, float]]) -> list[float]:
        pour, contacts = self.pour, self._contacts
        now_s = self._ticks * TICK_S
        self._ticks += 1
        landed = pour.advance(now_s + TICK_S)
        impacts += landed
        pull_n = 0.0 if pour.adds_mass else pour.added_kg * GRAVITY
        self._push[:] = 0, 0, -pull_n - sum(impulse for _, impulse in landed) / TICK_S
        if landed:
            self._container.fill(pour.added_kg)
        if self._tap is not None:
            self._push += self._tap
            impacts.append((now_s, TAP_N * TICK_S))
            self._tap = None

        self.servos.tick()
        mujoco.mj_step(self.model, self.data, _STEPS_PER_TICK)
        contacts.update()
        return [
            now_s + TICK_S,
            *contacts.normal_n,
            *contacts.speed_m_s,
            (self._empty_kg + pour.added_kg) * GRAVITY,
            pour.added_kg,
            pour.running,
            *self._object_position.tolist(),
            *self._object_rotation.tolist(),
            *self._palm_position.tolist(),
            *self._palm_rotation.tolist(),
        ]
