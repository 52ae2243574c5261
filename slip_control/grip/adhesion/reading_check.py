"""Whether a gripper's readings can be believed."""

import math

from slip_control.robot.adhesion_spec import AdhesionSpec
from slip_control.tactile.adhesion_reading import AdhesionReading

FROZEN_AFTER_S = 0.1
LONGEST_STEP_S = 0.05
"""A longer gap between readings counts as this long, so that no filter or time-out leaps."""
_LEVELS = (-0.5, 1.5)
_MOST_N = 1e6


class ReadingCheck:
    """Finds missing, invalid and frozen readings.

    Attributes:
        dt_s: The time between the last two readings whose stamps advanced.
        fault: What is wrong with the last reading; None if it is sound.
    """

    def __init__(self, adhesion: AdhesionSpec) -> None:
        self._is_noisy = adhesion.wrist.force_noise_n > 0
        self._time_s = -math.inf
        self._wrench: list[float] = []
        self._same_s = 0.0
        self.dt_s = 0.01
        self.fault: str | None = None

    def wrench_of(self, reading: AdhesionReading | None) -> list[float] | None:
        """The force and the torque as six numbers; None if the reading has a fault."""
        self.fault = "no reading came" if reading is None else self._fault_of(reading)
        return None if self.fault else self._wrench

    def _fault_of(self, reading: AdhesionReading) -> str | None:
        if not math.isfinite(reading.time_s):
            return "a reading has no valid stamp"
        elapsed_s = reading.time_s - self._time_s
        self._time_s = reading.time_s
        if elapsed_s <= 0:
            return "the readings' stamps do not advance"
        if math.isfinite(elapsed_s):
            self.dt_s = min(elapsed_s, LONGEST_STEP_S)
        if not _LEVELS[0] <= reading.level <= _LEVELS[1]:
            return "the measured drive level is not a valid number"
        wrench = [*map(float, reading.force_n), *map(float, reading.torque_nm)]
        if len(wrench) != 6 or not all(abs(value) < _MOST_N for value in wrench):
            return "the wrist sensor's values are not valid numbers"
        repeats = self._is_noisy and wrench == self._wrench
        self._same_s = self._same_s + self.dt_s if repeats else 0.0
        self._wrench = wrench
        return "the wrist sensor is frozen" if self._same_s >= FROZEN_AFTER_S else None
