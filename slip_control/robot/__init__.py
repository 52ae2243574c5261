"""Hand and arm files, the robot that they make together, and its kinematics."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    arm_spec="ArmSpec load_arm",
    hand_spec="HandSpec load_hand",
    robot="Robot load_robot reference_robot",
)
