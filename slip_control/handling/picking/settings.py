"""The `pick.*` settings."""

from typing import Annotated

from pydantic import Field

from slip_control.settings import Settings

_Place = Annotated[float, Field(ge=-2, le=2)]


class PickSettings(Settings):
    """The cell that `slip-control pick` simulates."""

    container_m: tuple[_Place, _Place, _Place] = (0.55, -0.1, 0.0)
    """The middle of the container's floor, from the robot's base."""
    carry_m: tuple[_Place, _Place] = (0.0, 0.35)
    """How far a part is carried along x and y, once it is lifted clear."""
    peak_m_s2: float = Field(3.0, ge=0.5, le=10)
    """The greatest acceleration of the lift and of the carry."""
    candidates: int = Field(48, ge=1, le=200)
    """The most grasps that a policy chooses from. They are shared among the parts in turn."""
    steepest_deg: float = Field(50.0, ge=5, le=80)
    """How far the tool's approach may lean from straight down."""
    least_quality: float = Field(0.25, ge=0, le=1)
    """A part is left alone while even its best grasp ranks under this. With 0, all are tried."""
    attempts_per_part: int = Field(2, ge=1, le=20)
    """A part is given up after this many failed attempts."""
    least_visible: float = Field(0.25, ge=0, le=1)
    """A part's pose is known only if the camera sees this share of its outline."""
    pose_error_m: float = Field(0.0015, ge=0, le=0.02)
    """The standard deviation of a known pose's error along each axis. It is drawn at every look."""
    pose_error_deg: float = Field(1.5, ge=0, le=20)
    """The same about each axis."""
