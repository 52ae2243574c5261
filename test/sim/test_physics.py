import numpy as np
import pytest

import trials
from slip_control.sim import truth
from slip_control.sim.pour import GRAVITY, PELLET_FALL_M, Pour, PourSettings
from slip_control.sim.simulator import SimSettings, Simulator


def load_over_limit(run, friction, impacts_n):
    """While the object slides slowly on every pad, so that next to no force accelerates it."""
    rows = run.truth[run.truth[:, truth.TIME] > run.result.slip_onset_s]
    rows = rows[(rows[:, truth.SPEED] > 2e-3).all(axis=1)][:5]
    assert len(rows) == 5
    return np.mean(
        (rows[:, truth.LOAD] + impacts_n) / (friction * rows[:, truth.NORMAL].sum(axis=1))
    )


@pytest.mark.parametrize(("kind", "friction"), [("force_ramp", 0.5), ("pellets", 0.8)])
def test_the_object_slips_at_friction_times_the_summed_normal_force(kind, friction):
    changes = {"pour.kind": kind, "pour.rate_kg_s": 0.05, "grip.enabled": False}
    run = trials.run(changes=changes | {"object.friction": friction, "object.kinetic_ratio": 1})
    # Landing pellets push down too, by the momentum that they bring each second.
    impacts_n = 0.05 * np.sqrt(2 * GRAVITY * PELLET_FALL_M) * (kind == "pellets")
    assert load_over_limit(run, friction, impacts_n) == pytest.approx(1, abs=0.05)


def test_a_held_object_does_not_creep():
    run = trials.held()
    last_second = run.truth[-200:]
    assert truth.sliding_speed(last_second).max() < 1e-4


def test_a_filled_container_falls_freely():
    sim = Simulator(SimSettings(pour=PourSettings(rate_kg_s=1, total_kg=0.3)), 0)
    sim.start_pour()
    while sim.pour.running:
        sim.step()
    assert sim.model.body("object").mass[0] == pytest.approx(0.35, abs=1e-3)
    sim.data.joint("object").qpos[2] += 1
    sim.data.joint("object").qvel[:] = 0
    for _ in range(10):
        sim.step()
    assert sim.data.joint("object").qvel[2] == pytest.approx(-GRAVITY * 0.1, rel=1e-3)


def test_pellets_arrive_at_the_funnels_rate():
    pour = Pour(PourSettings(rate_kg_s=0.05), 0.5, np.random.default_rng(0))
    assert pour.advance(1) == []
    pour.start(1)
    pour.advance(6)
    assert pour.added_kg == pytest.approx(0.25, rel=0.08)
    pour.advance(20)
    assert pour.added_kg == pytest.approx(0.5, abs=1e-3)
    assert not pour.running
