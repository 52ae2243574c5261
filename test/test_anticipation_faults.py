"""Failures that could turn the anticipating grip against the object."""

from dataclasses import replace

import numpy as np
import pytest

from slip_control.grip.checkpoint import Checkpoint
from slip_control.grip.loop import GripLoop
from slip_control.robot.shadow.joints import closure
from slip_control.tactile.biotac.frame import MISSING, THUMB
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial
from support import trials
from support.seeds import SEED, for_most_seeds

pytestmark = [pytest.mark.seeded, pytest.mark.slow]

SLIPPERY = {"object.friction": 0.5, "pour.total_kg": 0.3}
SHORT = ["pour.rate_kg_s=0.1", "pour.total_kg=0.3"]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [(lambda pac: pac[:, 18:], "only two Pac"), (lambda pac: pac * 0 + 2048, "no Pac")],
    ids=["two samples", "frozen"],
)
def test_without_full_pac_a_slippery_cup_is_held_by_the_electrodes(spoil, said):
    result = trials.run(changes=SLIPPERY, corrupt=lambda f: replace(f, pac=spoil(f.pac))).result
    assert result.held
    assert any(said in warning for warning in result.warnings)


def test_the_older_sensor_keeps_the_force_limit_past_the_knee_of_its_pdc():
    changes = {"pour.total_kg": 0.8, "grip.max_force_n": 5}
    run = trials.run(changes=changes, corrupt=lambda f: replace(f, electrodes=f.electrodes[:, :19]))
    assert 2 < run.result.peak_force_n < 5


def test_a_hum_neither_makes_a_wall_rigid_nor_tightens_the_grip_without_end():
    def hum(frame):
        tone = 25 * np.sin(2 * np.pi * 600 * (frame.time_s + np.arange(20) / 2000))
        return replace(frame, pac=(frame.pac + tone * (frame.time_s > 7)).astype(np.int16))

    changes = {"object.wall_stiffness_n_m": 1800, "pour.total_kg": 0.05, "disturbance.hold_s": 8}
    result = trials.run("paper_cup", changes | {"detector.shear": "ignored"}, hum).result
    assert result.estimated_added_mass_kg > 0.3
    assert (result.container, result.crushed) == ("soft", False)


def test_shaking_with_the_joint_states_lost_teaches_no_friction():
    trial = Trial(load_scenario(overrides=[*SHORT, "disturbance.kind=arm_motion"]), SEED)
    step = trial.loop.step
    trial.loop.step = lambda frame, joints: step(
        frame, joints * (np.nan if trial.task.stage == "hold" else 1)
    )
    result = trial.run()
    assert result.held
    assert result.peak_force_n < 8
    assert (trial.loop.perception.loads.friction.friction or 1) > 0.5
    assert result.estimated_added_mass_kg == pytest.approx(0.3, abs=0.04)


@for_most_seeds
def test_undoing_a_squeeze_keeps_what_the_load_has_come_to_need(seed):
    asked = {"pour": 0.12, "hold": 0.0}

    def squeeze(trial, *_):
        if trial.task.stage in asked:
            trial.loop.controller.squeeze(asked.pop(trial.task.stage), 0.5)

    scenario = load_scenario(overrides=["pour.rate_kg_s=0.1", "pour.total_kg=0.4"])
    assert Trial(scenario, seed).run([squeeze]).displacement_m < 0.01


@for_most_seeds
def test_a_restart_without_the_thumbs_first_frame_feels_the_same_grip_and_keeps_it(tmp_path, seed):
    """Replayed frames never answer a squeeze, so a grip just short of its aim keeps closing."""
    run = trials.held(seed)
    scenario, last = run.trial.scenario, run.outputs[-1]
    Checkpoint(tmp_path / "saved", scenario.grip).save(run.trial.loop, last)
    loop = GripLoop(scenario.detector, scenario.grip, scenario.pour.rate_kg_s)
    frames = run.frames[-100:]
    frames[0] = trials.with_values(frames[0], [THUMB], electrodes=MISSING, pdc=MISSING)
    saved = Checkpoint(tmp_path / "saved", scenario.grip)
    assert saved.restore(loop, frames[0], closure(last.hand.joints))
    output = [loop.step(frame, last.hand.joints) for frame in frames][-1]
    assert output.percept.force_n.sum() == pytest.approx(last.percept.force_n.sum(), rel=0.1)
    assert (output.target >= last.target).all()
    assert (output.target < last.target + 0.05).all()
