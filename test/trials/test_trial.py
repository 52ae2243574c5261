import subprocess
import sys

import numpy as np
import pytest

from slip_control.grip.status import State
from support import trials
from support.seeds import SEED, for_most_seeds

pytestmark = pytest.mark.seeded


def assert_well_held(result, container):
    assert (result.held, result.crushed, result.container) == (True, False, container)
    assert result.grip_ratio < 1.8  # It has one only if the first grip would not have held.
    assert result.displacement_m < trials.MOST_DISPLACEMENT_M
    assert result.rotation_deg < trials.MOST_ROTATION_DEG
    assert result.estimated_added_mass_kg == pytest.approx(result.added_mass_kg, rel=0.1)


def test_without_correction_the_cup_falls():
    result = trials.dropped().result
    assert not result.held
    assert result.added_mass_kg < 0.3
    assert result.correction_time_s is None


def test_with_correction_the_cup_is_held():
    assert_well_held(trials.held().result, "rigid")


def test_a_cup_that_is_more_slippery_than_the_grip_expects_is_caught():
    result = trials.corrected().result
    assert result.events
    assert_well_held(result, "rigid")


@for_most_seeds
def test_a_usual_trial_is_well_inside_the_bounds_for_any_trial(seed):
    result = trials.held(seed).result
    assert result.displacement_m < 0.004
    assert result.rotation_deg < 3
    assert 1.1 < result.grip_ratio < 1.65
    assert result.estimated_added_mass_kg == pytest.approx(result.added_mass_kg, rel=0.06)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "total_kg", "container"),
    [("bottle", 0.35, "rigid"), ("soft_cup", 0.4, "soft"), ("paper_cup", 0.28, "soft")],
)
def test_each_other_container_is_held(name, total_kg, container):
    assert_well_held(trials.run(name, {"pour.total_kg": total_kg}).result, container)


@pytest.mark.slow
@pytest.mark.parametrize("diameter_m", [0.06, 0.085])
@for_most_seeds
def test_any_diameter_is_gripped_by_touch(diameter_m, seed):
    run = trials.run(changes={"object.diameter_m": diameter_m}, seed=seed)
    assert run.trial.loop.controller.gripping.all()
    assert_well_held(run.result, "rigid")


@pytest.mark.slow
def test_an_overloaded_paper_cup_ends_at_the_cap_uncrushed():
    run = trials.run("paper_cup", {"pour.total_kg": 0.8})
    assert (run.result.force_cap_reached, run.result.crushed) == (True, False)
    assert any("force cap of 3.5 N" in text for text in run.result.warnings)
    capped = [output.target for output in run.outputs if output.status.state is State.FORCE_CAP]
    assert np.ptp(capped, axis=0).max() == 0


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["arm_motion", "tap"])
@for_most_seeds
def test_a_disturbance_is_felt_but_is_no_slip(kind, seed):
    run = trials.run("no_slip", {"disturbance.kind": kind}, seed=seed)
    hold_s = run.trial.task.began_s["hold"] + 0.3
    assert max(np.ptp(frame.pac) for frame in run.frames if frame.time_s > hold_s) > 150
    assert (run.result.held, run.events_from("hold")) == (True, [])
    assert run.result.estimated_added_mass_kg == pytest.approx(run.result.added_mass_kg, rel=0.15)


@pytest.mark.slow
def test_a_seed_gives_the_same_trial_twice_and_another_seed_does_not():
    first, again = trials.held(), trials.run()
    assert again.result.model_dump(exclude={"wall_s"}) == first.result.model_dump(
        exclude={"wall_s"}
    )
    assert np.array_equal(again.truth, first.truth)
    other = trials.Trial(first.trial.scenario, SEED + 1).sim.step().frame
    assert np.abs(other.electrodes - first.frames[0].electrodes).mean() > 50


def test_the_loop_imports_neither_a_simulator_nor_ros():
    code = "import sys, slip_control.grip.loop; print({'mujoco', 'rclpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_what_is_recorded_is_the_hand_that_was_simulated():
    jaw = {"joint": "jaw", "open": 0.8, "closed": 0.1}
    result = trials.run(changes={"gripper.digits": {"ff": jaw}, "pour.total_kg": 0}).result
    assert result.provenance.robot == "UR10 + Shadow Hand"
    assert result.settings["gripper"] == {"digits": {}}
    assert any("gripper.digits" in warning for warning in result.warnings)
