"""The motions here are written from the textbook's formulas, not made by a model that is fitted."""

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.handling.identification import rotations
from slip_control.handling.identification.example import Camera, write_example
from slip_control.handling.identification.fit import Problem, best_fit
from slip_control.handling.identification.grip_slide import GripSlide
from slip_control.handling.identification.loading import load_experiments
from slip_control.handling.identification.parameters import (
    LOSSES,
    RESTITUTION,
    SLIDING,
    STATIC,
    WALL,
)
from slip_control.handling.identification.pose_file import write_poses
from slip_control.handling.identification.result import identify
from slip_control.handling.identification.scenario_file import fitted_settings
from slip_control.handling.identification.track import Track
from slip_control.recordings import RecordingWriter
from slip_control.tactile.biotac.frame import FINGERS, TactileFrame
from slip_control.trials.scenario import Scenario

G, RATE = 9.81, 200
BOX = "sample: {shape: box, size_m: [0.08, 0.06, 0.02]}"
BALL = "sample: {shape: sphere, size_m: 0.06}"


@pytest.fixture
def load(tmp_path):
    def loaded(entry, track, tracker="{}", **more):
        seen = Camera().columns(track, np.random.default_rng(0)) if track else {}
        write_poses(tmp_path / "a.csv", seen | more)
        text = f"tracker: {tracker}\nexperiments: [{{file: a.csv, {entry}}}]"
        (tmp_path / "experiments.yaml").write_text(text)
        return load_experiments(tmp_path)[1]

    return loaded


def along_x(time_s, speed):
    distance = np.cumsum(np.append(0, (speed[1:] + speed[:-1]) / 2)) / RATE
    places = np.column_stack([distance, 0 * time_s, 0 * time_s + 0.01])
    return Track(time_s, places, np.tile(rotations.IDENTITY, (len(time_s), 1)))


def pushed(friction):
    time_s = np.arange(0, 1.2, 1 / RATE)
    speed = np.minimum(8 * (time_s - 0.2), 1.6 - friction * G * (time_s - 0.4))
    return along_x(time_s, np.maximum(speed, 0))


def tilted(static, sliding, until_s):
    time_s = np.arange(0, until_s, 1 / RATE)
    slope = np.radians(20 + 8 * time_s)
    gain = G * (np.sin(slope) - sliding * np.cos(slope)) * (np.tan(slope) > static)
    return along_x(time_s, np.cumsum(gain) / RATE), slope


def bouncing_ball(friction, restitution):
    """Thrown so fast that it slips all through its first two bounces."""
    time_s, places, angles = np.arange(0, 0.75, 1 / RATE), [], []
    start_s, x, height, angle, forward, up, spin = 0.0, 0.0, 0.2, 0.0, 4.0, 0.0, 0.0
    for now in time_s:
        flight = (up + np.sqrt(up**2 + 2 * G * height)) / G
        if now > start_s + flight:
            landing = G * flight - up
            braked = friction * (1 + restitution) * landing
            start_s, x, angle = start_s + flight, x + forward * flight, angle + spin * flight
            forward, spin = forward - braked, spin + 2.5 * braked / 0.03
            height, up = 0.0, restitution * landing
        t = now - start_s
        places.append([x + forward * t, 0, 0.03 + height + up * t - G * t**2 / 2])
        angles.append([0, angle + spin * t, 0])
    return Track(time_s, np.array(places), rotations.exp(np.array(angles)))


@pytest.mark.parametrize("loss", LOSSES)
def test_each_loss_finds_sliding_friction_after_a_push(load, loss):
    fit = best_fit(Problem(load(f"kind: slide, {BOX}", pushed(0.45)), loss))
    assert fit == {SLIDING: pytest.approx(0.45, rel=0.02)}


def test_a_slide_down_a_slope_into_a_stop(load):
    time_s = np.arange(0, 1, 1 / RATE)
    speed = np.maximum(time_s - 0.2, 0) * G * (0.5 - 0.4 * np.sqrt(0.75)) * (time_s < 0.8)
    experiments = load(f"kind: slide, slope_deg: 30, {BOX}", along_x(time_s, speed))
    assert best_fit(Problem(experiments, "velocity"))[SLIDING] == pytest.approx(0.4, rel=0.02)


def test_a_slide_leaves_static_friction_open_and_the_scenario_says_so(load):
    found = identify(load(f"kind: slide, {BOX}", pushed(0.45)), compare=False)
    assert found.parameters[SLIDING].low < 0.45 < found.parameters[SLIDING].high
    assert found.parameters[STATIC].value is None
    settings, notes = fitted_settings(Scenario(), found)
    assert settings == {"object.friction": pytest.approx(0.5, rel=0.02)}
    assert "not measured" in notes[0]


def test_a_tilt_tracked_in_the_room_with_y_up(load, tmp_path):
    on_plate, slope = tilted(0.6, 0.5, 1.8)
    y_up = rotations.exp(np.array([-np.pi / 2, 0, 0]))
    turned = rotations.exp(np.outer(slope, rotations.rotate(y_up, np.array([0, 1.0, 0]))))
    hinge = np.tile([1.0, 0.8, -2.0], (len(slope), 1))
    places = hinge + rotations.rotate(turned, rotations.rotate(y_up, on_plate.position))
    plate = Camera().columns(Track(on_plate.time_s, hinge, turned), np.random.default_rng(1))
    write_poses(tmp_path / "plate.csv", plate)
    entry = f"kind: tilt, plate: plate.csv, {BOX}"
    experiments = load(entry, Track(on_plate.time_s, places, turned), "{up: y}")
    fit = best_fit(Problem(experiments, "trajectory"))
    assert fit == pytest.approx({STATIC: 0.6, SLIDING: 0.5}, rel=0.03)


def test_a_tilt_that_never_slides_gives_only_a_bound(load):
    track, slope = tilted(2, 2, 0.8)
    found = identify(load(f"kind: tilt, {BOX}", track, slope_rad=slope), compare=False)
    static = found.parameters[STATIC]
    assert (static.value, static.high) == (None, None)
    assert static.low == pytest.approx(np.tan(slope[-1]), rel=0.1)
    assert fitted_settings(Scenario(), found)[0] == {}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [20000, 20011, 20013])
def test_a_bounce_that_ends_within_the_smoothing_window_is_not_taken_for_none(tmp_path, seed):
    truth = write_example(tmp_path / "set", seed)
    drops = [one for one in load_experiments(tmp_path / "set")[1] if one.kind == "drop"]
    assert truth.restitution < 0.18
    found = best_fit(Problem(drops, "velocity"))[RESTITUTION]
    assert found == pytest.approx(truth.restitution, abs=0.03)


def test_an_oblique_bounce_gives_friction_and_restitution(load):
    (drop,) = load(f"kind: drop, surface: skin, {BALL}", bouncing_ball(0.15, 0.7))
    fit = best_fit(Problem([drop], "velocity"))
    assert fit == pytest.approx({SLIDING: 0.15, RESTITUTION: 0.7}, rel=0.03)
    landing = np.sqrt(2 * G * 0.2)
    after = np.hypot(4 - 0.15 * 1.7 * landing, 0.7 * landing)
    assert drop.impact_speeds(fit)[0] == pytest.approx((landing / G, after, after), rel=0.02)


@pytest.mark.parametrize(("wall", "expected"), [(1200, pytest.approx(1200, rel=0.05)), (5e5, None)])
def test_a_fingertip_measures_a_soft_wall_and_only_bounds_a_stiff_one(load, wall, expected):
    force = np.linspace(0, 4, 100)
    travel = force * (1 / wall + 1 / 2500) + np.random.default_rng(0).normal(0, 2e-5, 100)
    found = identify(load("kind: press", None, travel_mm=7 - 1e3 * travel, force_n=-force))
    assert found.parameters[WALL].value == expected
    assert found.parameters[WALL].low < wall


def test_a_recorded_fall_between_the_fingertips(tmp_path):
    with RecordingWriter(tmp_path / "recording.mcap", {}) as writer:
        ones = np.ones((5, 24), dtype=np.int16)
        writer.write(TactileFrame(1.0, ones, ones[:, :22], *ones.T[:3]), None)
        for row in range(60):
            falling_s = max(row - 20, 0) * 0.005
            gain = G * (1 - 0.6 * 3 / 2)
            truth = {f"{finger}_normal_n": 0.6 for finger in FINGERS}
            truth |= {f"{finger}_speed_m_s": gain * falling_s for finger in FINGERS}
            height = 0.15 * (row > 0) - gain * falling_s**2 / 2
            truth |= {"load_n": 2.0, "added_kg": 0.1, "pouring": 0.0, "object_z": height}
            writer.write_truth(1 + row * 0.005, truth)
    (held,) = load_experiments(tmp_path)[1]
    assert isinstance(held, GripSlide)
    assert best_fit(Problem([held], "velocity"))[SLIDING] == pytest.approx(0.6, rel=0.01)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (f"kind: drop, {BOX}", "no free fall"),
        (f"kind: tilt, {BOX}", "slope never changes"),
        (f"kind: slide, {BALL}", "flat face"),
        (f"kind: slide, end_s: 0.18, {BOX}", "never moves"),
        (f"kind: slide, start_s: 9, {BOX}", "the file lasts"),
        ("kind: press", "needs force_n"),
    ],
)
def test_a_recording_that_is_not_what_it_is_said_to_be(load, entry, cause):
    with pytest.raises(InputError, match=cause):
        load(entry, pushed(0.45))
