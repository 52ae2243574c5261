"""The tasks' physics, and the two yardsticks."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.reports.page import trial_part, write_page
from slip_control.reports.signals import trial_signals
from slip_control.reports.traces import Traces
from slip_control.sim import truth
from slip_control.sim.pour import GRAVITY
from slip_control.sim.simulator import Simulator
from slip_control.trials.loop import build_loop, check_simulated_loop
from slip_control.trials.oracle import TruthSensor
from slip_control.trials.scenario import load_scenario
from support import trials
from support.seeds import SEED

pytestmark = pytest.mark.seeded
SAMPLE = Path(__file__).parents[1] / "stored" / "task_v1.yaml"


@cache
def by_oracle(task):
    changes = {"task.name": str(task), "grip.rule": "oracle", "pour.total_kg": 0.03}
    return trials.run(changes=changes)


def between(run, first, then):
    began_s, times = run.trial.task.began_s, run.truth[:, truth.TIME]
    return run.truth[(times >= began_s[first]) & (times <= began_s[then])]


def filled(**changes):
    return Simulator(load_scenario().with_settings({"task.name": "tug"} | changes), SEED)


def test_the_contents_weigh_from_the_start_but_are_not_added():
    sim = filled()
    row = [sim.step() for _ in range(30)][-1].truth[-1]
    assert row[[truth.LOAD, truth.SUPPORT]] == pytest.approx(0.25 * GRAVITY, rel=0.02)
    assert row[truth.ADDED] == 0


def test_a_falling_load_shares_its_momentum_and_rings():
    sim = filled()
    sim.data.joint("object").qpos[2] += 1
    sim.add_load(0.15, 0.05)
    momentum = sim.model.body("object").mass[0] * sim.data.joint("object").qvel[2]
    assert momentum == pytest.approx(-0.15 * np.sqrt(2 * GRAVITY * 0.05))
    run = by_oracle(SAMPLE)
    at = round(run.trial.task.began_s["knock"] / run.trial.sim.period_s)
    before, after = (np.ptp([f.pac[-1] for f in run.frames[i : i + 3]]) for i in (at - 4, at))
    assert after > 3 * before


def test_a_pull_rises_stays_and_falls_and_counts_as_load():
    sim = filled()
    sim.pull(np.array([0, 0, -2.0]), 0.1, 0.6)
    rows = np.vstack([sim.step().truth for _ in range(90)])
    pull_n = np.interp([0.05, 0.11, 0.69, 0.75, 0.85], rows[:, truth.TIME], rows[:, truth.LOAD])
    assert pull_n - 0.25 * GRAVITY == pytest.approx([1, 2, 2, 1, 0], abs=0.06)


def test_the_table_never_rises_into_the_object():
    sim = filled()
    sim.move_table(0.1)
    assert 2 * sim.model.geom("stand").size[2] == pytest.approx(0.22)


def test_a_users_task_runs_every_step_and_ends_with_the_object_standing():
    run = by_oracle(SAMPLE)
    result, last = run.result, run.truth[-1]
    assert (result.held, result.released, result.warnings) == (True, True, [])
    assert result.added_mass_kg == pytest.approx(0.05, abs=1e-3)
    assert not truth.in_fingertips(last)
    assert last[truth.OBJECT_POSE][2] == pytest.approx(0.22 + 0.15 + 0.06, abs=2e-3)
    lowering = between(run, "lower", "release")[60:-20]
    assert np.diff(lowering[:, truth.PALM_POSE][:, 2]).mean() / 0.005 == pytest.approx(-0.04, 0.05)


def test_a_tilt_turns_the_object_about_its_own_centre():
    poses = between(by_oracle(SAMPLE), "tilt", "pour")[10:, truth.OBJECT_POSE]
    attitudes = Rotation.from_quat(poses[:, [4, 5, 6, 3]])
    assert np.degrees((attitudes * attitudes[0].inv()).magnitude().max()) == pytest.approx(
        10, abs=2
    )
    assert np.ptp(poses[:, :3], axis=0).max() < 0.004


def test_the_oracle_holds_through_the_knocks_and_lets_go_to_the_second_hand(tmp_path):
    run = by_oracle("handover")
    result = run.result
    assert (result.held, result.released) == (True, True)
    assert 0.1 < result.release_delay_s < 0.3  # Half of the time in which the weight is taken.
    taken = between(run, "second_hand", "release")[0]
    moved = (run.truth[-1] - taken)[truth.OBJECT_POSE]
    assert moved[0] > 0.008
    assert abs(moved[2]) < 0.015  # It sags, as our hand lets go of half the weight, but is held.
    assert result.displacement_m < 0.02

    traces = Traces()
    for frame, output in zip(run.frames[::10], run.outputs[::10], strict=True):
        traces.add(frame, output.percept)
    reaction = {"time_s": 7.0, "kind": "my_reflex"}
    result = result.model_copy(update={"events": [reaction], "slip_onset_s": None})
    signals = trial_signals(result, traces, run.truth, run.trial.start_s)
    assert (signals.alarms_s, signals.reactions_s) == ([], [7.0])
    write_page(tmp_path / "page.html", [trial_part(result, signals)])
    page = (tmp_path / "page.html").read_text()
    assert all(text in page for text in ("my reflex", "The release", "rigid_cup, handover"))
    assert 'class="failed"' not in page


@pytest.mark.parametrize(("delay_s", "frames"), [(0, 1), (0.02, 3)])
def test_the_oracle_learns_of_a_load_a_frame_after_the_sensing_delay(delay_s, frames):
    sim = filled(**{"mismatch.sensing_delay_s": delay_s})
    sensor, masses_kg = TruthSensor(sim), []
    for index in range(10):
        if index == 5:
            sim.add_load(0.1, 0)
        masses_kg.append(sensor.update(sim.step().truth).mass_kg)  # Used at the next frame.
    assert np.argmax(np.array(masses_kg) > 0.3) + 1 == 5 + frames


def test_the_oracle_is_refused_outside_a_simulated_trial():
    scenario = load_scenario(overrides=["grip.rule=oracle"])
    check_simulated_loop(scenario)
    with pytest.raises(InputError, match=r"grip\.rule: oracle reads the simulator's truth"):
        build_loop(scenario)


def test_the_timed_grip_rises_with_the_pour():
    run = trials.run(changes={"grip.rule": "timed"})
    first_n, last_n = between(run, "pour", "hold")[[0, -1], truth.NORMAL].sum(axis=1)
    assert last_n - first_n == pytest.approx(1.23 * GRAVITY * 0.35 / 0.83, rel=0.35)


def test_an_object_that_slides_out_in_the_lift_is_a_drop_with_its_true_displacement():
    changes = {"task.name": "tug", "object.friction": 0.4, "grip.enabled": False}
    result = trials.run(changes=changes).result
    assert not result.held
    assert result.displacement_m == pytest.approx(0.15, abs=0.01)
    assert result.slip_onset_s - result.lift_off_s < 0.3
