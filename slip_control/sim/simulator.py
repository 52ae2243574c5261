"""The simulated lab, stepped one tactile frame at a time."""

import mujoco
import numpy as np

from slip_control.sim import scene, truth
from slip_control.sim.object_in_lab import PLACEMENT_ERROR_M as PLACEMENT_ERROR_M
from slip_control.sim.object_in_lab import TAP_N as TAP_N
from slip_control.sim.object_in_lab import TAP_S as TAP_S
from slip_control.sim.object_in_lab import ObjectInLab
from slip_control.sim.sensed_robot import TICK_S as TICK_S
from slip_control.sim.sensed_robot import SensedRobot
from slip_control.sim.sensed_robot import SimStep as SimStep
from slip_control.sim.settings import SimSettings
from slip_control.sim.truth_writer import TruthWriter


class Simulator(ObjectInLab, SensedRobot):
    """The robot, its sensors, the object and the funnel in MuJoCo.

    The seed varies the sensors, their noise, the pellets, the taps and the placement.

    Attributes:
        columns: The names of the values in a row of truth.
        truth: Writes those rows, and sums up the last one.
    """

    def __init__(
        self, settings: SimSettings, seed: int, *, visuals: bool = False, occasion: int = 0
    ) -> None:
        """Another `occasion` is another placement and pour on the same robot."""
        super().__init__(settings, seed, occasion)
        placement, _, pellets, taps = self._events
        robot = self.robot
        self.columns = truth.columns(robot.hand.pad_names)

        held = settings.felt_object()
        model = scene.build_model(held, settings.hand, settings.lab, robot, visuals=visuals)
        home = settings.home()
        self.mount(model, mujoco.MjData(model), held, home)
        self._put_object(settings, seed, placement, pellets, taps)
        self.truth = TruthWriter(self.data, robot, self._contacts, self.sensors.stuck)
        mujoco.mj_forward(self.model, self.data)
        self._write_truth(np.empty((1, len(self.columns))), 0)  # So that no step compiles it.

    def _sound_sources(self) -> tuple[float, float]:
        return self.mass_kg - self._empty_kg, self.truth.arm_speed_rad_s

    def _write_truth(self, rows: np.ndarray, tick: int) -> None:
        pour = self.pour
        load_n = self.load_n
        time_s = self._ticks * self.tick_s
        added_kg = pour.added_kg + self._dropped_kg
        self.truth.write(rows, tick, time_s, load_n, added_kg, pour.running, self.outside.carried_n)
