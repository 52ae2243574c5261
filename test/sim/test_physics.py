import subprocess
import sys

import numpy as np
import pytest

from slip_control.sim import truth
from slip_control.sim.pour import GRAVITY, PELLET_FALL_M, Pour, PourSettings
from slip_control.sim.simulator import SimSettings, Simulator
from support import trials
from support.seeds import SEED, for_most_seeds

pytestmark = pytest.mark.seeded


def load_over_limit(run, friction, impacts_n):
    """While the object slides slowly on every pad, so that next to no force accelerates it."""
    rows = run.truth[run.truth[:, truth.TIME] > run.result.slip_onset_s]
    rows = rows[(rows[:, truth.SPEED] > 2e-3).all(axis=1)][:5]
    assert len(rows) == 5
    return np.mean(
        (rows[:, truth.LOAD] + impacts_n) / (friction * rows[:, truth.NORMAL].sum(axis=1))
    )


@pytest.mark.slow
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
    sim = Simulator(SimSettings(pour=PourSettings(rate_kg_s=1, total_kg=0.3)), SEED)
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
    pour = Pour(PourSettings(rate_kg_s=0.05), 0.5, np.random.default_rng(SEED))
    assert pour.advance(1) == []
    pour.start(1)
    pour.advance(6)
    assert pour.added_kg == pytest.approx(0.25, rel=0.11)  # Four standard deviations.
    pour.advance(20)
    assert pour.added_kg == pytest.approx(0.5, abs=1e-3)
    assert not pour.running


def poured(ticks=4000, seed=SEED, **settings):
    """Added mass, jet force and impacts at each 5 ms tick, until 0.3 kg have been poured."""
    pour, rows = Pour(PourSettings(**settings), 0.3, np.random.default_rng(seed)), []
    pour.start(0)
    while pour.running and len(rows) < ticks:
        impacts = pour.advance(0.005 * (len(rows) + 1))
        rows.append((pour.added_kg, pour.jet_n, len(impacts)))
    assert pour.added_kg == pytest.approx(0.3, abs=1e-3)
    return np.array(rows).T


def test_water_pushes_steadily_without_impacts():
    _, jet_n, impacts = poured(kind="water")
    assert not impacts.any()
    assert jet_n[:-2] == pytest.approx(0.05 * np.sqrt(2 * GRAVITY * PELLET_FALL_M))
    assert not poured(kind="force_ramp")[1].any()


@pytest.mark.parametrize("kind", ["pellets", "water", "force_ramp"])
@for_most_seeds
def test_a_pour_pauses_as_often_as_asked_and_runs_at_its_true_rate(kind, seed):
    """Pellets arrive at random, and the last may land before the last pause is due."""
    added_kg, _, _ = poured(seed=seed, kind=kind, pauses=3, rate_error=-0.3)
    gaps_s = 0.005 * np.diff(np.flatnonzero(np.diff(added_kg) > 1e-9))
    pauses_s = gaps_s[gaps_s > 0.1]
    assert len(pauses_s) == 3
    assert ((pauses_s > 0.49) & (pauses_s < 2.06)).all()
    rate_kg_s = 0.3 / (0.005 * len(added_kg) - pauses_s.sum())
    assert rate_kg_s == pytest.approx(0.035, rel=0.08 if kind == "pellets" else 0.01)


@for_most_seeds
def test_the_stuck_share_shrinks_before_the_object_slips(seed):
    run = trials.dropped(seed)
    time_s, stuck = run.truth[:, truth.TIME], run.truth[:, truth.STUCK]
    onset_s, pour_s = run.result.slip_onset_s, run.trial.task.began_s["pour"]
    assert not stuck[time_s < 1].any()
    holding = stuck[(pour_s - 0.2 < time_s) & (time_s < pour_s)].mean(axis=0)
    about_to_slip = stuck[(onset_s - 0.3 < time_s) & (time_s < onset_s)].mean(axis=0)
    assert holding.mean() > 0.55  # The load is uneven: one pad may be near its limit already.
    assert 0 < about_to_slip.mean() < 0.8 * holding.mean()
    assert about_to_slip.min() < 0.3
    assert not stuck[run.truth[:, truth.SPEED] > 2e-3].any()


@pytest.mark.slow
def test_no_step_has_to_compile():
    script = """
import gc, sys, numba
from slip_control.sim.simulator import SimSettings, Simulator
def variants():
    found = [f for f in gc.get_objects() if numba.extending.is_jitted(f)]
    return sum(len(f.signatures) for f in found)
sim = Simulator(SimSettings(), int(sys.argv[1]))
before = variants()
sim.start_pour(); sim.tap(); sim.command(sim.data.qpos[:30].astype("float32"))
for _ in range(20):
    sim.step()
sys.exit(variants() != before or before == 0)
"""
    subprocess.run([sys.executable, "-c", script, str(SEED)], check=True)
