from dataclasses import asdict, replace

import numpy as np
import pytest
import yaml

from slip_control.errors import InputError
from slip_control.handling.identification import rotations
from slip_control.handling.identification.example import Camera
from slip_control.handling.identification.loading import load_recorded
from slip_control.handling.identification.pose_file import write_poses
from slip_control.handling.identification.suction import bench
from slip_control.handling.identification.suction.falls import STEP_S, Falls, Release
from slip_control.handling.identification.suction.force_model import ReleaseModel
from slip_control.handling.identification.suction.hand_file import changed_cup, hand_of, hand_text
from slip_control.handling.identification.suction.hangs import Hang
from slip_control.handling.identification.suction.release_fit import FREE_FALL, LEARNED, predictions
from slip_control.handling.identification.suction.result import fit_cup
from slip_control.handling.identification.suction.stiffness_fit import COUPLED, fit_stiffness
from slip_control.handling.identification.track import Track
from slip_control.mechanics.suction.stiffness import CupStiffness
from slip_control.trials.scenario import load_scenario

CUP = CupStiffness(3000, 8000, 2.6, 1.2, 45)
TILTS_DEG = [(0, 0), (20, 0), (45, 0), (70, 0), (0, 60), (-45, 0), (0, -60)]
PLATE, COLUMN, OFF_CENTRE = (1.7, (0, 0, 0.01)), (1.7, (0, 0, 0.08)), (1.0, (0.04, 0, 0.02))
DOWN = np.array([0.0, 1, 0, 0])


@pytest.fixture(scope="module")
def scenario():
    return load_scenario(overrides=["robot.hand=suction"])


def hang(payload, rng, tilts_deg=TILTS_DEG, cup=CUP):
    """Rest poses with noise, in a payload's axes that are turned at random."""
    mass_kg, centre_m = payload
    tool = rotations.exp(np.radians(np.pad(tilts_deg, ((0, 0), (0, 1)))))
    down = rotations.rotate(rotations.inverse(tool), np.array([0.0, 0, 1]))
    position, turn = cup.rest_pose(mass_kg * 9.81 * down, centre_m)
    axes = rotations.exp(rng.normal(0, 1, 3))
    return Hang(
        name="hang.csv",
        attachment=payload,
        mass_kg=mass_kg,
        centre_m=rotations.rotate(rotations.inverse(axes), np.array(centre_m, float)),
        down=down + rng.normal(0, 3e-4, down.shape),
        lip_m=position + rng.normal(0, 0.1, 3) + rng.normal(0, 5e-5, position.shape),
        rotation=rotations.product(rotations.exp(turn + rng.normal(0, 5e-4, turn.shape)), axes),
        noise=(5e-5, 5e-4),
    )


def undetermined(fit):
    return {name: one.note for name, one in fit.parameters.items() if one.value is None}


def test_three_payloads_determine_the_five_parameters():
    rng = np.random.default_rng(0)
    fit = fit_stiffness([hang(payload, rng) for payload in (PLATE, COLUMN, OFF_CENTRE)])
    for name, true in asdict(CUP).items():
        one = fit.parameters[name]
        assert 0.85 * true < one.low < true < one.high < 1.15 * true


def test_centred_payloads_leave_the_torsion_open():
    rng = np.random.default_rng(1)
    left = undetermined(fit_stiffness([hang(PLATE, rng), hang(COLUMN, rng)]))
    assert list(left) == ["torsion_nm_rad"]
    assert "off the axis" in left["torsion_nm_rad"]


@pytest.mark.parametrize("poses", [1, 6])
def test_an_upright_tool_determines_nothing_and_changes_nothing(poses, scenario):
    upright = hang(COLUMN, np.random.default_rng(2), [(0, 0)] * poses)
    found, cup, _ = fit_cup([upright], None, hand_of(scenario))
    left = undetermined(found.stiffness)
    assert len(left) == 5
    assert all("incline the tool" in left[name] for name in COUPLED)
    assert cup == hand_of(scenario).adhesion


def test_a_cup_too_stiff_to_stretch_gets_a_lower_bound():
    rng = np.random.default_rng(3)
    stiff = replace(CUP, axial_n_m=1e8)
    fit = fit_stiffness([hang(payload, rng, cup=stiff) for payload in (PLATE, COLUMN)])
    axial = fit.parameters["axial_n_m"]
    assert axial.value is None
    assert axial.low > 5e4


def test_a_payload_that_slipped_is_warned_of(scenario):
    rng = np.random.default_rng(4)
    plate = hang(PLATE, rng)
    plate.lip_m[3:, 0] += 0.01
    _, _, warnings = fit_cup([plate, hang(COLUMN, rng)], None, hand_of(scenario))
    assert any("did not slip" in warning for warning in warnings)


def test_a_cup_that_never_points_down_is_warned_of(scenario):
    upright = hang(PLATE, np.random.default_rng(5), [(0, 0)] * 2)
    _, _, warnings = fit_cup([replace(upright, down=-upright.down)], None, hand_of(scenario))
    assert any("reverse tracker.cup_axis" in warning for warning in warnings)


def test_a_model_fitted_without_a_mass_predicts_its_simulated_fall_within_2_mm(scenario):
    masses_kg = np.geomspace(0.16, 2.2, 9).tolist()
    time_s = np.arange(0, 0.25, STEP_S)
    simulated = bench.drops_m(hand_of(scenario), masses_kg, time_s)
    for seed in range(5):
        rng = np.random.default_rng(seed)
        falls = Falls.of(
            [
                Release("", mass_kg, drop_m + rng.normal(0, 3e-4, len(time_s)))
                for mass_kg, drop_m in zip(masses_kg, simulated, strict=True)
                for _ in range(3)
            ]
        )
        assert falls.time_s[-1] > 0.18
        misses_m = {LEARNED: [], FREE_FALL: []}
        for index in range(1, 8):
            predicted = predictions(falls.without(index), masses_kg[index])
            for model, found in misses_m.items():
                found.append(np.abs(predicted[model] - simulated[index, : len(falls.time_s)]).max())
        assert max(misses_m[LEARNED]) < 0.002 < max(misses_m[FREE_FALL])


def test_the_learned_force_flags_extrapolation_and_ends_in_free_fall():
    def free_m(time_s):
        return 9.81 / 2 * np.maximum(time_s - 0.04, 0) ** 2

    drop_m = free_m(np.arange(0, 0.3, STEP_S))
    model = ReleaseModel.fitted(Falls.of([Release("", mass, drop_m) for mass in (0.2, 0.201, 1)]))
    assert model.masses_kg == pytest.approx([0.2005, 1])
    assert [model.extrapolates(mass) for mass in (0.1, 0.5, 2)] == [True, False, True]
    time_s = np.array([0.02, 0.15, 0.4])
    assert model.fall_m(time_s, 0.5) == pytest.approx(free_m(time_s), abs=3e-4)


def write_bench(folder, entry, tracker=None, room=rotations.IDENTITY, tool_axes=rotations.IDENTITY):
    """A hang at three inclinations, and a fall that starts at 0.24 s and lands after 0.2 m."""
    rng = np.random.default_rng(0)
    time_s = np.arange(0, 5, 0.02)
    tilt = np.interp(time_s, [1, 2, 3, 4], np.radians([0, 30, 30, 60]))
    tool = rotations.product(DOWN, rotations.exp(np.outer(tilt, [1, 0, 0])))
    fall_s = np.arange(0, 0.6, 0.005)
    drop_m = np.minimum(9.81 / 2 * np.maximum(fall_s - 0.24, 0) ** 2, 0.2)
    tracks = {
        "tool": Track(time_s, 0 * tool[:, :3], rotations.product(tool, tool_axes)),
        "held": Track(time_s, rotations.rotate(tool, np.array([0, 0, 0.05])), tool),
        "fall": Track(fall_s, np.outer(1 - drop_m, [0, 0, 1]), np.tile(DOWN, (len(fall_s), 1))),
    }
    for name, track in tracks.items():
        position = rotations.rotate(room, track.position)
        seen = Track(track.time_s, position, rotations.product(room, track.rotation))
        write_poses(folder / f"{name}.csv", Camera().columns(seen, rng))
    content = {"tracker": tracker or {}, "experiments": entry}
    (folder / "experiments.yaml").write_text(yaml.safe_dump(content))


HANG = {"kind": "hang", "file": "held.csv", "tool": "tool.csv", "mass_kg": 1, "centre_m": [0, 0, 0]}
RELEASE = {"kind": "release", "file": "fall.csv", "mass_kg": 1, "command_s": 0.2}


@pytest.mark.parametrize(
    ("tracker", "room", "tool_axes"),
    [({}, (0, 0, 0), (0, 0, 0)), ({"up": "y", "cup_axis": "-x"}, (-90, 0, 0), (0, 90, 0))],
)
def test_still_poses_and_the_landing_are_found_in_any_axes(tmp_path, tracker, room, tool_axes):
    write_bench(tmp_path, [HANG, RELEASE], tracker, *rotations.exp(np.radians([room, tool_axes])))
    scenario, experiments, (hung,), (released,) = load_recorded(tmp_path)
    assert (scenario.robot.hand, experiments) == ("suction", [])
    assert hung.inclination_deg == pytest.approx([0, 30, 60], abs=0.3)
    assert hung.lip_m == pytest.approx(np.tile([0, 0, 0.05], (3, 1)), abs=3e-4)
    assert 0.15 < released.drop_m[-1] < 0.199


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (HANG | {"tool": ""}, "a hang needs tool"),
        (HANG | {"tool": "fall.csv"}, "fall.csv: does not cover the times"),
        (HANG | {"centre_m": [0, 0, 80]}, "is it in metres"),
        (HANG | {"start_s": 1.1, "end_s": 1.9}, "never still"),
        (HANG | {"command_s": 1}, "command_s is not for a hang"),
        (RELEASE | {"mass_kg": 500}, "mass_kg"),
        (RELEASE | {"command_s": 0.3}, "not at rest before command_s"),
        (RELEASE | {"command_s": 0}, "at rest before command_s"),
        (RELEASE | {"command_s": 12}, "counts from the file's first row"),
        (RELEASE | {"end_s": 0.29}, "must fall 30 mm"),
    ],
)
def test_a_bad_experiment_is_refused_with_its_cause(tmp_path, entry, cause):
    write_bench(tmp_path, [entry])
    with pytest.raises(InputError, match=cause):
        load_recorded(tmp_path)


def test_the_hand_must_be_a_cup(tmp_path):
    write_bench(tmp_path, [RELEASE])
    with pytest.raises(InputError, match="not magnetic"):
        load_recorded(tmp_path, ["robot.hand=magnetic"])


def test_a_resized_cup_is_not_scaled_again_from_its_fitted_file(tmp_path):
    size = "robot.face_diameter_m=0.06"
    large = load_scenario(overrides=["robot.hand=suction", size])
    cup = changed_cup(hand_of(large).adhesion, "stiffness", {"axial_n_m": 1234})
    (tmp_path / "hand.yaml").write_text(hand_text(large, cup))
    fitted = load_scenario(overrides=[f"robot.hand={tmp_path / 'hand.yaml'}", size])
    assert fitted.robot.load().hand.adhesion == cup
