"""Pictures of an episode, from the film's cameras."""

import os
from collections.abc import Sequence

import numpy as np

from slip_control.errors import InputError
from slip_control.limits import FILM_CAMERAS, FILM_SIDE
from slip_control.reports.camera import Camera
from slip_control.reports.drawn_scene import Pose
from slip_control.reports.scene_picture import RayCamera
from slip_control.reports.views import check_camera
from slip_control.sim.container import ObjectSettings
from slip_control.trials.trial import Trial


class Renderer:
    """Draws with OpenGL if `MUJOCO_GL` chooses one, and otherwise casts rays, which needs none.

    Args:
        size: The width and height in pixels, which the cameras share side by side.
    """

    def __init__(self, size: Sequence[int], cameras: Sequence[str]) -> None:
        if np.shape(size) != (2,) or np.asarray(size).dtype.kind not in "iu":
            raise InputError("render_size", None, f"must be (width, height), not {size!r}")
        for side in size:
            FILM_SIDE.check(side, "render_size")
        self._size = int(size[0]), int(size[1])
        cameras = [cameras] if isinstance(cameras, str) else cameras
        FILM_CAMERAS.check(len(cameras), "cameras")
        try:
            self._cameras = [check_camera(str(camera)) for camera in cameras]
        except InputError as error:
            raise InputError("cameras", error.field, error.cause) from error
        self._camera: Camera | RayCamera | None = None
        self._held: ObjectSettings | None = None

    def picture(self, trial: Trial) -> np.ndarray:
        """Shape (height, width, 3), uint8."""
        held = trial.scenario.object
        if self._camera is None or held != self._held:
            self.close()
            with_opengl = os.environ.get("MUJOCO_GL") in ("egl", "osmesa", "glfw")
            kind = Camera if with_opengl else RayCamera
            self._camera = kind(trial.scenario, self._size, self._cameras)
            self._held = held
        return self._camera.picture(Pose.of(trial.sim, held.mass_kg))

    def close(self) -> None:
        if isinstance(self._camera, Camera):
            self._camera.close()
        self._camera = None
