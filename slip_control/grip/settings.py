"""How the hand grips."""

from typing import Literal

from pydantic import Field, field_validator

from slip_control.estimation.container_class import ContainerClass
from slip_control.estimation.load_sources import LOAD_PLUGINS, LOAD_SOURCES
from slip_control.grip.policies.factory import POLICY_PLUGINS, RULES, names_a_policy_file
from slip_control.settings import Settings
from slip_control.tactile.calibration import SIMULATED

Softness = Literal["auto", "soft", "rigid"]


class GripSettings(Settings):
    """The `grip.*` settings. Those in radians are the Shadow Hand's, and scale any other's file."""

    enabled: bool = True
    """Correct slip. When off, the first grip and detection still run."""
    rule: str = "anticipate"
    """`thesis` closes while the object slips. `reflex` also tightens by the margin at a slip or its
    warning. `anticipate` also follows the load, up and down. Or your own policy: a class, or a
    trained policy's `.json` file. Two are yardsticks: `timed` has no detector, and `oracle` reads
    the simulator's truth."""
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)
    """For a policy from your own package."""
    load_source: str = "shear"
    """What tells the load: `shear`, which times the pour where shear is not trusted; `pour`;
    `none`; or your own."""
    margin: float = Field(1.23, ge=1, le=4)
    """The grip that is aimed at, over the least that would hold."""
    friction_guess: float = Field(0.83, ge=0.1, le=3)
    """The coefficient that `anticipate` goes by until a slip or its warning shows the real one."""
    split: Literal["optimised", "equal"] = "optimised"
    """How the digits share a correction: as the gentlest forces that hold the load without turning
    it would have them, or equally. The `thesis` rule and other robots always share equally."""
    j2_speed_rad_s: float = Field(0.5, gt=0, le=2.0)
    """How fast the hand closes while the object slips. On another hand, this and the other
    settings in radians scale the value in its file by their ratio to their default."""
    force_cap_n: float = Field(3.5, ge=0.5, le=50)
    """The most that one fingertip may press on a soft container."""
    max_force_n: float = Field(15.0, ge=0.5, le=50)
    """The most that one fingertip may press on anything."""
    softness: Softness = "auto"
    """`soft` or `rigid` says which of those two limits holds, in place of what the hand feels."""
    first_grip_n: float = Field(3.2, ge=0.5, le=80)
    """The first grip's normal force, summed over the fingertips."""
    approach_speed_rad_s: float = Field(0.3, ge=0.02, le=1.0)
    """How fast each digit closes until it feels the object."""
    stiffness_n_rad: float = Field(35.0, ge=1, le=1000)
    """An upper bound on one side's force per radian of closing, to foresee force not yet felt."""
    calibration: str = SIMULATED
    """A file from `slip-control calibrate`. With `none` or `simulated`, each grasp earns the full
    force limits by evidence, from 60 % of them. With `guided`, a simulated trial first runs the
    guided routine on its robot."""

    @field_validator("rule")
    @classmethod
    def _is_a_rule(cls, name: str) -> str:
        if names_a_policy_file(name):
            return name
        return POLICY_PLUGINS.check(name, (*RULES, "FILE.json"))

    @field_validator("load_source")
    @classmethod
    def _is_a_source(cls, name: str) -> str:
        return LOAD_PLUGINS.check(name, LOAD_SOURCES)

    def limit_n(self, container: ContainerClass) -> float:
        """The force limit for one fingertip on such a container."""
        return min(self.force_cap_n, self.max_force_n) if container == "soft" else self.max_force_n
