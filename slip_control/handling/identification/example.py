"""Makes a set of noisy experiments in MuJoCo, to try `identify` on and to test it with."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from slip_control.files import new_files
from slip_control.handling.identification import bench, rotations
from slip_control.handling.identification.description import FILE_NAME, VERSION, SampleDescription
from slip_control.handling.identification.pose_file import write_poses
from slip_control.handling.identification.rigid import Material, gravity_on_slope
from slip_control.handling.identification.sample import Sample
from slip_control.handling.identification.track import Track
from slip_control.settings import Settings
from slip_control.sim.pour import GRAVITY
from slip_control.sim.scene import SKIN_STIFFNESS_N_M
from slip_control.sim.settings import SimSettings
from slip_control.stored import save_json

TRUTH_FILE = "truth.json"
COUPON = SampleDescription(shape="box", size_m=(0.08, 0.06, 0.015))
_TILT_DEG_S = 8.0
_DESCRIPTION = f"""\
# Simulated experiments. Put your tracker's files in their place; any subset will do.
version: {VERSION}
scenario: rigid_cup  # The object's shape and mass, and every setting that is not fitted.
tracker: {{length_unit: m, up: z, window_s: 0.05}}
experiments:
  # A flat piece with the object's surface, pushed across a level sheet of fingertip skin.
  - {{kind: slide, file: slide_1.csv, sample: &piece {{shape: box, size_m: {list(COUPON.size_m)}}}}}
  - {{kind: slide, file: slide_2.csv, sample: *piece}}
  - {{kind: slide, file: slide_3.csv, sample: *piece}}
  # The same sheet, raised slowly until the piece slides.
  - {{kind: tilt, file: tilt_1.csv, sample: *piece}}
  - {{kind: tilt, file: tilt_2.csv, sample: *piece}}
  # The empty object, dropped on the table.
  - {{kind: drop, file: drop_1.csv}}
  - {{kind: drop, file: drop_2.csv}}
  - {{kind: drop, file: drop_3.csv}}
  # A fingertip pressed into its wall.
  - {{kind: press, file: press.csv, probe: fingertip}}
"""


class Truth(Settings):
    """The true parameters behind the example. `identify` never reads their file."""

    format: str = "slip_control.identification_truth"
    version: int = 1
    friction: float
    sliding_friction: float
    restitution: float
    wall_stiffness_n_m: float

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Truth":
        friction = rng.uniform(0.4, 1.1)
        return cls(
            friction=friction,
            sliding_friction=friction * rng.uniform(0.75, 1.0),
            restitution=rng.uniform(0.15, 0.8),
            wall_stiffness_n_m=np.exp(rng.uniform(np.log(800), np.log(20e3))),
        )


class Camera(NamedTuple):
    """The simulated motion tracker: its rate and its noise."""

    rate_hz: float = 240.0
    noise_m: float = 3e-4
    noise_deg: float = 0.2

    def columns(self, track: Track, rng: np.random.Generator) -> dict[str, np.ndarray]:
        seen = track.noisy(self.noise_m, np.radians(self.noise_deg), rng)
        names = ("time_s", "x_m", "y_m", "z_m", "qw", "qx", "qy", "qz")
        return dict(zip(names, [seen.time_s, *seen.position.T, *seen.rotation.T], strict=True))


def write_example(
    folder: Path, seed: int = 0, camera: Camera | None = None, truth: Truth | None = None
) -> Truth:
    """Write the experiments file, its pose files and the hidden parameters; draws those if None."""
    rng = np.random.default_rng(seed)
    truth = truth or Truth.drawn(rng)
    camera = camera or Camera()
    skin = Material(truth.friction, truth.sliding_friction, 0.0)
    names = [word.rstrip(",}") for word in _DESCRIPTION.split() if ".csv" in word]
    with new_files(folder, [FILE_NAME, TRUTH_FILE, *names]) as scratch:
        piece = Sample.described(COUPON)
        cup = Sample.of_scenario(SimSettings())
        for name in names:
            if name.startswith("slide"):
                columns = camera.columns(_slide(piece, skin, camera, rng), rng)
            elif name.startswith("tilt"):
                track, slope_deg = _tilt(piece, skin, camera, rng)
                slope_deg = slope_deg + camera.noise_deg * rng.standard_normal(len(track))
                columns = {**camera.columns(track, rng), "slope_deg": slope_deg}
            elif name.startswith("drop"):
                fall = dropped(cup, truth.restitution, rng.uniform(0.1, 0.25), camera.rate_hz)
                columns = camera.columns(fall, rng)
            else:
                columns = _press(truth.wall_stiffness_n_m, rng)
            write_poses(scratch / name, columns)
        (scratch / FILE_NAME).write_text(_DESCRIPTION, encoding="utf-8")
        save_json(scratch / TRUTH_FILE, truth)
    return truth


def dropped(sample: Sample, restitution: float, height_m: float, rate_hz: float) -> Track:
    """The body's origin in a square drop from rest, in MuJoCo."""
    time_s = np.arange(0, 0.7, 1 / rate_hz)
    state = _resting_state(sample, 0.0)
    state[2] += height_m
    track = bench.drop(
        sample, Material(0.3, 0.3, restitution), state, time_s, gravity_on_slope(0 * time_s)
    )
    origin = track.position - rotations.rotate(track.rotation, sample.centre)
    return Track(time_s, origin, track.rotation)


def _slide(piece: Sample, skin: Material, camera: Camera, rng: np.random.Generator) -> Track:
    speed = rng.uniform(1.4, 2.0)
    heading, yaw = rng.uniform(-np.pi, np.pi, 2)
    time_s = np.arange(0, speed / skin.sliding / GRAVITY + 0.15, 1 / camera.rate_hz)
    state = _resting_state(piece, yaw)
    state[7:9] = speed * np.cos(heading), speed * np.sin(heading)
    return bench.slide(piece, skin, state, time_s, gravity_on_slope(0 * time_s))


def _tilt(
    piece: Sample, skin: Material, camera: Camera, rng: np.random.Generator
) -> tuple[Track, np.ndarray]:
    """It ends where the piece has slid 0.15 m."""
    time_s = np.arange(0, 3.5, 1 / camera.rate_hz)
    slope_deg = np.degrees(np.arctan(skin.static)) + _TILT_DEG_S * (time_s - rng.uniform(1.5, 2))
    state = _resting_state(piece, rng.uniform(-np.pi, np.pi))
    track = bench.slide(piece, skin, state, time_s, gravity_on_slope(np.radians(slope_deg)))
    on_plate = track.position[:, 0] < 0.15
    return track[on_plate], slope_deg[on_plate]


def _press(wall_n_m: float, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The scene's two springs in series, read by a gauge good to 0.01 mm and a cell to 0.02 N."""
    travel_m = np.linspace(-3e-4, 4 / wall_n_m + 4 / SKIN_STIFFNESS_N_M, 200)
    force_n = np.maximum(travel_m, 0) / (1 / wall_n_m + 1 / SKIN_STIFFNESS_N_M)
    return {
        "travel_mm": 1e3 * travel_m + 0.01 * rng.standard_normal(200),
        "force_n": force_n + 0.02 * rng.standard_normal(200),
    }


def _resting_state(sample: Sample, yaw: float) -> np.ndarray:
    rotation = rotations.exp(np.array([0, 0, yaw]))
    return np.concatenate([[0, 0, sample.height_m(rotation)], rotation, np.zeros(6)])
