"""Where things stand in the lab, and how the hand takes hold of the object."""

import numpy as np
from pydantic import Field, field_validator
from scipy.spatial.transform import Rotation

from slip_control.robot.kinematics import chain
from slip_control.robot.shadow.description import PALM_LINK, joint_limits
from slip_control.robot.shadow.joints import ARM, HAND_JOINTS, JOINT_INDEX, JOINTS
from slip_control.settings import Settings

Vector = tuple[float, float, float]

TABLE_CENTRE_M: Vector = (0.6, 0.0, -0.021)
TABLE_SIZE_M: Vector = (1.7, 1.1, 0.04)
STAND_WIDTH_M = 0.09
FUNNEL_GAP_M = 0.13
"""From the lifted container's rim up to the spout."""
FUNNEL_RADIUS_M = 0.06
FUNNEL_HEIGHT_M = 0.11
POST_OFFSET_M = 0.22
"""From the funnel to the post that carries it."""
APPROACH_CLEARANCE_M = 0.075
"""By default the hand comes down around the object from this far above its rim."""

HOME_RAD = (-0.75, -1.75, 2.15, -0.7, 0.85, -1.4)
"""The arm's starting pose: drawn back, with the hand upright and clear of the funnel."""

GRASP_IN_WORLD = np.array([[0.0, 0, 1], [0, -1, 0], [1, 0, 0]])
"""The frame that `grasp.object_rotation_rad` places in the palm: x is up and z is ahead."""

_OPEN_POSTURE_RAD = {
    "rh_WRJ2": 0.12,
    **{"rh_FFJ4": 0.259, "rh_FFJ3": -0.106, "rh_FFJ2": 0.39},
    **{"rh_MFJ4": 0.256, "rh_MFJ3": 0.072, "rh_MFJ2": 0.41},
    **{"rh_RFJ4": -0.259, "rh_RFJ3": -0.182, "rh_RFJ2": 0.92},
    **{"rh_LFJ5": 0.341, "rh_LFJ4": -0.299, "rh_LFJ3": -0.212, "rh_LFJ2": 0.46},
    **{"rh_THJ5": 0.757, "rh_THJ4": 1.140, "rh_THJ3": 0.169, "rh_THJ2": -0.30, "rh_THJ1": -0.197},
}


class LabSettings(Settings):
    """The robot's base is the origin, on the table's top."""

    stand_x_m: float = Field(1.0, ge=-1.5, le=1.5)
    """Where the object stands, ahead of the robot's base."""
    stand_y_m: float = Field(0.0, ge=-1.5, le=1.5)
    """Where the object stands, to the robot's left."""
    stand_height_m: float = Field(0.22, ge=0.02, le=1.2)
    """The stand under the object, which keeps the forearm off the table."""
    lift_m: float = Field(0.15, ge=0.12, le=0.3)
    """How far the object is lifted."""
    robot: str = ""
    """A vendor's URDF or xacro of the arm, the hand or both, to simulate in place of ours."""
    robot_arguments: str = ""
    """Its xacro arguments, as in `ur_type:=ur10e name:=ur`."""

    def object_centre(self, object_height_m: float) -> np.ndarray:
        """Where the object's centre is meant to be as it stands, shape (3,), m."""
        return np.array([self.stand_x_m, self.stand_y_m, self.stand_height_m + object_height_m / 2])

    def spout_height_m(self, object_height_m: float) -> float:
        """The height of the funnel's spout above the table."""
        return self.stand_height_m + self.lift_m + object_height_m + FUNNEL_GAP_M


class GraspSettings(Settings):
    """Four fingertips oppose the thumb across an upright cylinder of 60 to 85 mm.

    The angles were fitted so that a rising weight brings all five pads to their friction limit at
    about the same load, given the stiffness of each digit.
    """

    posture_rad: dict[str, float] = _OPEN_POSTURE_RAD
    """The open hand, by joint name. A joint that is not named keeps the shipped angle."""
    object_position_m: Vector = (0.001, -0.055, 0.129)
    """The object's centre in the palm frame."""
    object_rotation_rad: Vector = (0.0, -0.364, 0.2)
    """Rotation vector of a frame in the palm frame: its x is up, its z the way the arm reaches."""
    approach_m: Vector | None = None
    """Where the last, straight stretch of the reach starts, from the grasp, in the world's axes.
    By default that is above the rim."""
    taught_arm_rad: tuple[float, float, float, float, float, float] | None = None
    """The arm's joints at the grasp, from `slip-control teach`. They win over `lab.stand_*`."""

    @field_validator("posture_rad")
    @classmethod
    def _within_reach(cls, posture: dict[str, float]) -> dict[str, float]:
        limits = joint_limits()
        for name, angle in posture.items():
            if name not in HAND_JOINTS:
                raise ValueError(f"{name} is not a joint; choose from {', '.join(HAND_JOINTS)}")
            low, high = limits.lower[JOINT_INDEX[name]], limits.upper[JOINT_INDEX[name]]
            if not low <= angle <= high:
                raise ValueError(f"{name} is {angle:g}, outside {low:.3f} to {high:.3f} rad")
        return _OPEN_POSTURE_RAD | posture

    def is_shipped(self) -> bool:
        """Whether it holds the object where the shipped grasp does."""
        return self.object_position_m == GraspSettings.model_fields["object_position_m"].default

    def approach(self, object_height_m: float) -> np.ndarray:
        """From the grasp to the start of the last stretch, shape (3,), m."""
        return np.array(self.approach_m or (0, 0, object_height_m / 2 + APPROACH_CLEARANCE_M))

    def home(self) -> np.ndarray:
        """The robot at the start, shape (30,): the arm at home and the hand open."""
        joints = np.array([self.posture_rad.get(name, 0.0) for name in JOINTS])
        joints[: len(HOME_RAD)] = HOME_RAD
        return joints

    def reference(self) -> np.ndarray:
        """The open hand on the taught arm, or else at home: the way that the arm is to be bent."""
        joints = self.home()
        joints[ARM] = self.taught_arm_rad or HOME_RAD
        return joints

    def taught_palm_pose(self) -> np.ndarray | None:
        """The palm's pose at the taught grasp, shape (4, 4), by the nominal kinematics."""
        if self.taught_arm_rad is None:
            return None
        return chain("world", PALM_LINK).pose(self.reference())

    def palm_pose(self, object_centre: np.ndarray) -> np.ndarray:
        """The palm's pose in the world, shape (4, 4), that grasps an object centred there."""
        grasp_in_palm = Rotation.from_rotvec(self.object_rotation_rad).as_matrix()
        pose = np.eye(4)
        pose[:3, :3] = GRASP_IN_WORLD @ grasp_in_palm.T
        pose[:3, 3] = object_centre - pose[:3, :3] @ self.object_position_m
        return pose
