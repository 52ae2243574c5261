import numpy as np
import pytest

from slip_control.sim import truth
from support import trials
from support.seeds import for_most_seeds
from support.trials import bench_frames, perceive, pressed_from

pytestmark = pytest.mark.seeded


@pytest.mark.parametrize("force_n", [0.3, 2.0, 15.0])
def test_force_is_felt_on_both_sides_of_the_knee(force_n):
    percepts = perceive((frame, None) for frame in bench_frames(1.5, pressed_from(0.5, force_n)))
    felt_n = np.mean([percept.force_n for percept in percepts[-30:]])
    assert felt_n == pytest.approx(force_n, rel=0.15, abs=0.1)


def test_the_first_grip_reaches_its_force_by_touch():
    run = trials.held()
    lifted = run.truth[run.truth[:, truth.TIME] >= run.trial.task.began_s["lifted"]][0]
    assert lifted[truth.NORMAL].sum() == pytest.approx(3.2, rel=0.12)
    assert lifted[truth.NORMAL].min() > 0.2


@for_most_seeds
def test_the_weight_follows_the_pour_through_slips_and_corrections(seed):
    run = trials.corrected(seed)
    estimate_kg = np.array([output.percept.added_kg for output in run.outputs])
    assert run.result.events
    assert np.abs(estimate_kg - run.truth[1::2, truth.ADDED]).max() < 0.055


@pytest.mark.slow
def test_slip_and_squeeze_without_pellets_are_not_heard_as_a_pour():
    changes = {"pour.kind": "force_ramp", "disturbance.kind": "squeeze", "grip.rule": "thesis"}
    run = trials.run(changes=changes)
    assert run.result.held
    assert run.result.events
    assert run.trial.loop.perception.weight.added_kg < 0.02
