"""How the hand grips."""

from typing import Literal

from pydantic import Field

from slip_control.estimation.container_class import ContainerClass
from slip_control.settings import Settings
from slip_control.tactile.biotac.calibration import SIMULATED


class GripSettings(Settings):
    enabled: bool = True
    """Correct slip. When off, the first grip and detection still run."""
    rule: Literal["anticipate", "reflex", "thesis"] = "anticipate"
    """`thesis` closes while the object slips. `reflex` also tightens by the margin at a slip or its
    warning. `anticipate` also follows the load, up and down."""
    margin: float = Field(1.23, ge=1, le=4)
    """The grip that is aimed at, over the least that would hold."""
    friction_guess: float = Field(0.83, ge=0.1, le=3)
    """The coefficient that `anticipate` goes by until a slip or its warning shows the real one."""
    split: Literal["optimised", "equal"] = "optimised"
    """How the digits share a correction: as the gentlest forces that hold the load without turning
    it would have them, or equally. The `thesis` rule and other grippers always share equally."""
    j2_speed_rad_s: float = Field(0.5, gt=0, le=2.0)
    """How fast the J2 joints close while the object slips."""
    force_cap_n: float = Field(3.5, ge=0.5, le=50)
    """The most that one fingertip may press on a soft container."""
    max_force_n: float = Field(15.0, ge=0.5, le=50)
    """The most that one fingertip may press on anything."""
    first_grip_n: float = Field(3.2, ge=0.5, le=40)
    """The first grip's normal force, summed over the fingertips."""
    approach_speed_rad_s: float = Field(0.3, ge=0.02, le=1.0)
    """How fast each digit closes until it feels the object."""
    stiffness_n_rad: float = Field(35.0, ge=1, le=1000)
    """An upper bound on the thumb's force per radian of closing, to foresee force not yet felt."""
    calibration: str = SIMULATED
    """A file from `slip-control calibrate`, `simulated`, or `none`, which lowers both force limits
    to 60 %. On the real robot, `simulated` counts as `none`."""

    def limit_n(self, container: ContainerClass) -> float:
        """The force limit for one fingertip on such a container."""
        return min(self.force_cap_n, self.max_force_n) if container == "soft" else self.max_force_n
