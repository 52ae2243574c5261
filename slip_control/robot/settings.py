"""Which hand, arm and sensor a scenario uses."""

from pydantic import Field

from slip_control.robot.arm_spec import DEFAULT_ARM
from slip_control.robot.hand_spec import DEFAULT_HAND
from slip_control.robot.robot import Robot, load_robot
from slip_control.settings import Settings

DEFAULT_SENSOR = "biotac_sp"


class RobotSettings(Settings):
    """The `robot.*` settings."""

    hand: str = DEFAULT_HAND
    """`shadow`, `parallel_jaw`, or a hand file."""
    arm: str = DEFAULT_ARM
    """`ur10`, `floating`, or an arm file."""
    sensor: str = DEFAULT_SENSOR
    """What every pad carries: `biotac_sp`, `force_torque`, a sensor file, or `module:Class`."""
    sensor_rate_hz: float | None = Field(None, ge=20, le=1000)
    """Frames a second, in place of the rate that the sensor's file states."""

    def load(self) -> Robot:
        """The arm with the hand on it."""
        return load_robot(self.hand, self.arm)
