"""The simulated lab, stepped one tactile frame at a time."""

from typing import NamedTuple

import mujoco
import numpy as np
from pydantic import Field

from slip_control.compiled import compiled
from slip_control.mechanics import rim_slip
from slip_control.robot.lab import GraspSettings, LabSettings
from slip_control.robot.shadow.description import PALM_LINK
from slip_control.robot.shadow.joints import ARM, COUPLED_J1, J2, JOINTS
from slip_control.settings import Settings
from slip_control.sim import scene, truth
from slip_control.sim.biotac.sensors import BioTacs
from slip_control.sim.contacts import Contacts
from slip_control.sim.container import BODY, Container, ObjectSettings
from slip_control.sim.pour import GRAVITY, Pour, PourSettings
from slip_control.sim.servos import HandSettings, Servos
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S, TactileFrame

TICK_S = 0.005
"""Servo inputs, loads and friction are updated, and contacts are read, this often."""
_STEPS_PER_TICK = round(TICK_S / scene.STEP_S)
_TICKS_PER_FRAME = round(FRAME_PERIOD_S / TICK_S)
PLACEMENT_ERROR_M = 0.002
TAP_N = 0.3
REFERENCE_GRIP_N = 3.2
_FILL_STEP = 0.01
_NORMAL, _SPEED, _STUCK = truth.NORMAL.start, truth.SPEED.start, truth.STUCK.start
_POSES = (truth.OBJECT_POSE.start, truth.PALM_POSE.start)
_ARM_JOINTS = ARM.stop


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
        self._empty_kg, self._filled_kg = held.mass_kg, 0.0
        self._container = Container(self.model, held)
        self._contacts = Contacts(self.model, self.data, held)
        self.sensors = BioTacs(slow, pac, held.wall_stiffness_n_m, _TICKS_PER_FRAME)
        self._push = self.data.xfrc_applied[self.model.body(BODY).id, :3]
        self._watched = (
            self._contacts.now.normal_n,
            self._contacts.now.speed_m_s,
            self.sensors.skin,
            (self.model.body(BODY).id, self.model.body(PALM_LINK).id),
            self.data.xpos,
            self.data.xquat,
            self.data.qvel,
        )
        self._tap: np.ndarray | None = None
        self._ticks = 0
        mujoco.mj_forward(self.model, self.data)
        self._note(np.empty((1, len(truth.COLUMNS))), 0)  # Compiles, so that no step has to.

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
        rows = np.empty((_TICKS_PER_FRAME, len(truth.COLUMNS)))
        for tick in range(_TICKS_PER_FRAME):
            self._load(impacts, start_s)
            self.servos.tick()
            mujoco.mj_step(self.model, self.data, _STEPS_PER_TICK)
            self._contacts.update()
            self.sensors.touch(self._contacts.now)
            arm_speed = self._note(rows, tick)
        frame = self.sensors.frame(self.time_s, impacts, self.pour.added_kg, arm_speed)
        return SimStep(frame, self.servos.reported(), rows)

    def _load(self, impacts: list[tuple[float, float]], start_s: float) -> None:
        """Set the next tick's outside force, and list its blows by their time since `start_s`."""
        pour, push = self.pour, self._push
        now_s = self._ticks * TICK_S
        self._ticks += 1
        landed = pour.advance(now_s + TICK_S)
        # The body's inertia is updated in small steps. In between, the rest acts as a weight.
        extra_kg = pour.added_kg - self._filled_kg
        step_kg = _FILL_STEP * (self._empty_kg + self._filled_kg) if pour.running else 0.0
        if extra_kg > step_kg and pour.adds_mass:
            self._container.fill(pour.added_kg)
            self._filled_kg, extra_kg = pour.added_kg, 0.0
        down_n = extra_kg * GRAVITY + pour.jet_n
        for at_s, impulse in landed:
            down_n += impulse / TICK_S
            impacts.append((at_s - start_s, impulse))
        push[0], push[1], push[2] = 0.0, 0.0, -down_n
        if self._tap is not None:
            push += self._tap
            impacts.append((now_s - start_s, TAP_N * TICK_S))
            self._tap = None

    def _note(self, rows: np.ndarray, tick: int) -> float:
        """Fill one row of truth; returns the speed of the fastest arm joint."""
        pour = self.pour
        load_n = (self._empty_kg + pour.added_kg) * GRAVITY
        poured = (self._ticks * TICK_S, load_n, float(pour.added_kg), float(pour.running))
        return _write_truth(rows, tick, poured, *self._watched)


@compiled
def _write_truth(
    rows: np.ndarray,
    tick: int,
    poured: tuple[float, float, float, float],
    normal_n: np.ndarray,
    speed_m_s: np.ndarray,
    skin: np.ndarray,
    bodies: tuple[int, int],
    xpos: np.ndarray,
    xquat: np.ndarray,
    qvel: np.ndarray,
) -> float:
    row = rows[tick]
    row[truth.TIME], row[truth.LOAD], row[truth.ADDED], row[truth.POURING] = poured
    for pad in range(len(normal_n)):
        row[_NORMAL + pad], row[_SPEED + pad] = normal_n[pad], speed_m_s[pad]
        row[_STUCK + pad] = skin[pad, rim_slip.STUCK]
    for index in range(2):
        for part in range(7):
            value = xpos[bodies[index], part] if part < 3 else xquat[bodies[index], part - 3]
            row[_POSES[index] + part] = value
    fastest = 0.0
    for joint in range(_ARM_JOINTS):
        fastest = max(fastest, abs(qvel[joint]))
    return fastest
