"""The simulated robot, posed as a user would to teach it."""

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.joints import ARM, JOINTS
from slip_control.sim.arm_planner import straight_move

STAND_M = (0.9, 0.2, 0.3)


def posed(stand_m=STAND_M, turn_rad=(0, 0, 0.3)):
    """Positions by name, with the open hand around a 0.12 m cup on a stand, and turned about it."""
    grasp, centre = GraspSettings(), np.add(stand_m, (0, 0, 0.06))
    palm, turn = grasp.palm_pose(centre), Rotation.from_rotvec(turn_rad).as_matrix()
    palm[:3, :3], palm[:3, 3] = turn @ palm[:3, :3], centre + turn @ (palm[:3, 3] - centre)
    joints = grasp.home()
    joints[ARM] = straight_move(joints, palm, 1.0).waypoints[-1]
    return dict(zip(JOINTS, joints.tolist(), strict=True))
