"""The cameras that a scene can have, and where they hang."""

import os
from itertools import product
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.handling.scenes.camera import Camera
from slip_control.handling.scenes.camera_file import read_camera
from slip_control.handling.scenes.settings import CameraSettings, SceneSettings

CUSTOM = "custom"
_BORDER = 0.02
"""The share of the picture that is left beside the container, when the height is chosen."""


def _centred(name: str, width: int, height: int, focal_px: float, *range_m: float) -> Camera:
    middle = ((width - 1) / 2, (height - 1) / 2)
    return Camera(
        name, width, height, focal_px, focal_px, *middle, range_m=(range_m[0], range_m[1])
    )


PRESETS = {
    camera.name: camera
    for camera in (
        _centred("realsense_d435", 1920, 1080, 1386.0, 0.28, 10.0),
        _centred("photoneo", 2064, 1544, 2345.0, 0.458, 1.118),
        _centred("zed2i_4mm", 2208, 1242, 2000.0, 0.5, 35.0),
        _centred("zed2i_2.1mm", 2208, 1242, 1050.0, 0.3, 20.0),
    )
}
"""Nominal values of rectified pictures. Each real camera has a calibration of its own."""


def names_a_camera_file(name: str) -> bool:
    return name.lower() not in (*PRESETS, CUSTOM)


def load_camera(name: str | Path) -> Camera:
    """A preset, or the camera of a ROS `camera_info` file, at its full size and with no pose."""
    if str(name).lower() in PRESETS:
        return PRESETS[str(name).lower()]
    path = os.path.expanduser(name)  # noqa: PTH111 (it never raises)
    if not os.path.exists(path):  # noqa: PTH110 (nor does this)
        raise InputError(name, None, f"no such file; the preset cameras are {', '.join(PRESETS)}")
    return read_camera(Path(path))


def scene_camera(settings: CameraSettings, scene: SceneSettings) -> Camera:
    """The camera of those settings, scaled, and posed in the container's frame.

    With no tilt, the picture's right is the container's +x, and its top is +y.
    """
    camera = _custom(settings) if settings.model.lower() == CUSTOM else _model(settings)
    if settings.width_px and settings.width_px < camera.width:
        camera = camera.scaled(settings.width_px)
    axes = Rotation.from_euler("x", 180 + settings.tilt_deg, degrees=True).as_matrix()
    if settings.height_m is None:
        return camera.placed(-_distance_m(camera, axes, scene) * axes[:, 2], axes)
    if scene.container == "bin" and settings.height_m <= scene.size_m[2]:
        cause = f"must be over the bin's rim, which is {scene.size_m[2]:g} m high"
        raise InputError("camera.height_m", None, cause)
    return camera.placed(settings.height_m * axes[:, 2] / axes[2, 2], axes)


def _model(settings: CameraSettings) -> Camera:
    for name in ("focal_length_mm", "sensor_size_mm", "resolution"):
        if getattr(settings, name) != CameraSettings.model_fields[name].default:
            raise InputError(f"camera.{name}", None, f"needs camera.model={CUSTOM}")
    try:
        return load_camera(settings.model)
    except InputError as error:
        raise InputError("camera.model", None, str(error)) from error


def _custom(settings: CameraSettings) -> Camera:
    width, height = settings.resolution
    fx, fy = settings.focal_length_mm * np.divide(settings.resolution, settings.sensor_size_mm)
    return Camera(CUSTOM, width, height, float(fx), float(fy), (width - 1) / 2, (height - 1) / 2)


def _distance_m(camera: Camera, axes: np.ndarray, scene: SceneSettings) -> float:
    """The least from the middle of the floor at which the container is in view and in range."""
    x, y = np.divide(scene.size_m[:2], 2) + scene.wall_m
    corners = np.array(list(product((-x, x), (-y, y), (0, scene.size_m[2])))) @ axes
    size = np.array([camera.width, camera.height])
    least, most = _BORDER * size, (1 - _BORDER) * size
    edges = [
        (least[0], camera.cy),
        (camera.cx, least[1]),
        (most[0], camera.cy),
        (camera.cx, most[1]),
    ]
    slopes = camera.rays(np.array(edges))[range(4), [0, 1, 0, 1]]
    depths = np.nanmax(np.tile(corners[:, :2], 2) / slopes, axis=1, initial=camera.range_m[0])
    return float((depths - corners[:, 2]).max())
