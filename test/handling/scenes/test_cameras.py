from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.handling.scenes import (
    Camera,
    CameraSettings,
    SceneSettings,
    load_camera,
    load_cell_scenario,
    scene_camera,
)
from slip_control.handling.scenes.camera_models import PRESETS

LENS = (-0.25, 0.08, 0.001, -0.002, 0.01, 0.0, 0.0, 0.0)
CAMERA = Camera("camera", 640, 480, 500.0, 510.0, 300.0, 250.0, LENS)
K, D = "[500, 0, 300, 0, 510, 250, 0, 0, 1]", "[-0.25, 0.08, 1e-3, -0.002, 0.01]"
CALIBRATION = f"""image_width: 640
image_height: 480
camera_matrix: {{rows: 3, cols: 3, data: {K}}}
distortion_model: plumb_bob
distortion_coefficients: {{rows: 1, cols: 5, data: {D}}}
"""
MESSAGE = f"header: \n  seq: 1\nheight: 480\nwidth: 640\nD: {D}\nK: {K}\nbinning_x: 0\n---\n"


@pytest.mark.parametrize("seed", range(5))
def test_rays_undo_a_projection_that_is_opencv_s(seed):
    rng = np.random.default_rng(seed)
    lens = rng.uniform(-1, 1, 8) * (0.15, 0.02, 0.003, 0.003, 0.01, 0.05, 0.01, 0.005)
    camera = replace(CAMERA, distortion=tuple(lens))
    pixels = rng.uniform(0, (640, 480), (200, 2))
    points = camera.rays(pixels) * rng.uniform(0.2, 3, (200, 1))
    assert camera.project(points) == pytest.approx(pixels, abs=1e-4)
    assert camera.scaled(160).project(points) == pytest.approx((pixels + 0.5) / 4 - 0.5, abs=1e-4)
    assert np.isnan(camera.project(-points)).all()
    cv2 = pytest.importorskip("cv2")
    theirs = cv2.projectPoints(points, np.zeros(3), np.zeros(3), camera.matrix, lens)[0]
    assert theirs.reshape(-1, 2) == pytest.approx(pixels, abs=1e-4)


def test_no_ray_is_given_where_the_lens_model_folds_over():
    camera = replace(CAMERA, distortion=(-0.6, *[0.0] * 7))
    rays = camera.rays(np.array([(0, 0), (400, 300)]))
    assert np.isfinite(rays[:, 0]).tolist() == [False, True]


@pytest.mark.parametrize(("model", "tilt"), list(product([*PRESETS, "custom"], (0, 35))))
def test_the_default_height_just_shows_the_bin(model, tilt):
    camera = scene_camera(CameraSettings(model=model, tilt_deg=tilt), SceneSettings())
    corners = camera.from_scene(
        np.array(list(product((-0.208, 0.208), (-0.158, 0.158), (0, 0.12))))
    )
    off_centre = np.abs(camera.project(corners) / (camera.width, camera.height) - 0.5)
    spare_m = corners[:, 2].min() - camera.range_m[0]
    assert off_centre.max() < 0.49
    assert spare_m > -1e-9
    assert off_centre.max() > 0.47 or spare_m < 1e-9


def test_a_custom_camera_at_a_height():
    settings = CameraSettings(model="custom", focal_length_mm=9, height_m=1, width_px=None)
    camera = scene_camera(settings, SceneSettings())
    pixel = camera.project(camera.from_scene(np.array([0.1, 0.05, 0])))
    assert pixel == pytest.approx([799.5 + 200, 599.5 - 100])
    tilted = scene_camera(settings.model_copy(update={"tilt_deg": 45}), SceneSettings())
    assert tilted.position_m == pytest.approx([0, -1, 1])


@pytest.mark.parametrize(
    "text",
    [
        CALIBRATION,
        "%YAML:1.0\n---\n" + CALIBRATION.replace("{rows", "!!opencv-matrix {rows"),
        MESSAGE * 2,
        MESSAGE.lower().replace(K, "\n- ".join(["", *K[1:-1].split(", ")])),
    ],
    ids=["calibration", "opencv", "rostopic", "ros2"],
)
def test_a_camera_file_as_each_tool_saves_it(tmp_path, text):
    (tmp_path / "camera.yaml").write_text(text)
    assert load_camera(tmp_path / "camera.yaml") == CAMERA
    (tmp_path / "cell.yaml").write_text("camera: {model: camera.yaml}")
    files = load_cell_scenario((), tmp_path / "cell.yaml").files()
    assert files == {"camera.model": str(tmp_path / "camera.yaml")}


def test_a_message_s_window_and_binning(tmp_path):
    window = (
        "binning_x: 2\nbinning_y: 2\nroi: {x_offset: 100, y_offset: 40, width: 400, height: 300}"
    )
    (tmp_path / "camera.yaml").write_text(MESSAGE.replace("binning_x: 0", window))
    camera, point = load_camera(tmp_path / "camera.yaml"), np.array([0.1, -0.2, 1])
    assert (camera.width, camera.height) == (200, 150)
    assert camera.project(point) == pytest.approx((CAMERA.project(point) - (100, 40) - 0.5) / 2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (K, str([0] * 9), "has not been calibrated"),
        (K, "[500, 0, 0, 0, 510, 0, 300, 250, 1]", r"camera_matrix: must be \[fx"),
        (K, "[500, 510]", "9 numbers, not 2"),
        ("510", ".nan", "finite numbers"),
        ("width: 640", "width: 200", "outside the 200 x 480"),
        ("width: 640", "width: 640.5", "image_width: must be one whole number"),
        ("image_height", "rows", "image_height: is required"),
        ("plumb_bob", "equidistant", "distortion_model: must be plumb_bob or"),
        ("plumb_bob", "rational_polynomial", "8 numbers"),
        (CALIBRATION, "a camera", "must be a ROS camera file"),
    ],
)
def test_a_faulty_camera_file_is_refused(tmp_path, old, new, cause):
    (tmp_path / "camera.yaml").write_text(CALIBRATION.replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_cell_scenario([f"camera.model={tmp_path / 'camera.yaml'}"])


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("camera.model=kinect", "the preset cameras are realsense_d435"),
        ("camera.focal_length_mm=4", "needs camera.model=custom"),
        ("camera.height_m=0.1", "over the bin's rim"),
    ],
)
def test_a_faulty_camera_setting_is_refused(setting, cause):
    with pytest.raises(InputError, match=cause):
        load_cell_scenario([setting])
