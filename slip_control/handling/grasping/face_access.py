"""The arm's way to a grasp of a gripper without fingers, which comes in along its axis."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.handling.grasping.access import OUT_OF_REACH, ApproachPlanner, ReachableGrasp
from slip_control.robot.adhesion_spec import AdhesionSpec
from slip_control.robot.lab import GRASP_IN_WORLD, GraspSettings
from slip_control.robot.robot import Robot
from slip_control.sim.adhesion.face import adhesion_of
from slip_control.trials.adhesion.task import APPROACH_M, STANDOFF_M


def grasp_at(point: np.ndarray, axes: np.ndarray, adhesion: AdhesionSpec) -> GraspSettings:
    """The face at a point of the standing object, with its x, y and z as the rows of `axes`."""
    position_m = adhesion.face_m - axes @ point
    rotation_rad = Rotation.from_matrix(axes @ GRASP_IN_WORLD).as_rotvec()
    return GraspSettings().model_copy(
        update={
            "posture_rad": {},
            "object_position_m": tuple(position_m.round(5).tolist()),
            "object_rotation_rad": tuple(rotation_rad.round(5).tolist()),
        }
    )


def _half_turned(grasp: GraspSettings, robot: Robot) -> GraspSettings:
    adhesion = adhesion_of(robot)
    axes = Rotation.from_rotvec(grasp.object_rotation_rad).as_matrix() @ GRASP_IN_WORLD.T
    point = np.subtract(adhesion.face_m, grasp.object_position_m) @ axes
    turned = grasp_at(point, np.diag([-1, -1, 1]) @ axes, adhesion)
    return turned.model_copy(update={"planned_mass_kg": grasp.planned_mass_kg})


class FacePlanner(ApproachPlanner):
    """The `arm` that it gives is where the guarded move starts."""

    def find(self, grasp: GraspSettings) -> ReachableGrasp | str:
        """If it finds no way, it tries with the tool half a turn round its axis."""
        if isinstance(found := super().find(grasp), str):
            cause = found
            if isinstance(found := super().find(_half_turned(grasp, self._robot)), str):
                return cause
        grasp = found.grasp
        palm = grasp.palm_pose(self._settings.lab.object_centre(self._settings.object.height_m))
        palm[:3, 3] -= STANDOFF_M * palm[:3, 2]
        back = self._reach.line(found.arm, palm)
        return OUT_OF_REACH if back is None else found._replace(arm=back[-1])

    def _offsets(self, grasp: GraspSettings, palm: np.ndarray) -> Iterator[np.ndarray]:
        for share in (1.0, 2.5):  # From further out, the way from home may clear the object.
            yield -share * APPROACH_M * palm[:3, 2]
