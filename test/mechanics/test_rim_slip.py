"""The real-time fingertip, against the full model and under a simulator's forces."""

import numpy as np
import pytest

from slip_control.mechanics.fingertip import BIOTAC, PAPER, Fingertip
from slip_control.mechanics.motion import Motion
from slip_control.mechanics.rim_slip import (
    BIOTAC_PAD,
    FORCE,
    MICRO_SLIP,
    OUTPUTS,
    SHIFT,
    STUCK,
    TWIST,
    load_pads,
    new_state,
)
from slip_control.mechanics.ring_fit import fit_pad, mismatch, replay
from slip_control.mechanics.stick_slip import simulate


def full(normal_n, motion, tip=BIOTAC):
    tip = tip.pressed_by(normal_n)
    return simulate(tip, *motion.path(tip, 60))


class Pad:
    def __init__(self):
        self.state, self.out = new_state(1), np.zeros((1, OUTPUTS))

    def __call__(self, shear, normal=1.0, sliding=0.0, spin=0.0, step_s=0.005):
        shear = np.array([(shear, 0, 0) if np.isscalar(shear) else shear], dtype=float)
        normal, friction, sliding, spin = np.array([[normal], [0.8], [sliding], [spin]])
        load_pads(BIOTAC_PAD, self.state, normal, shear, friction, sliding, spin, step_s, self.out)
        return self.out[0].copy()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("normal_n", "motion"),
    [
        (0.4, Motion(speed_m_s=0.025, direction_deg=50)),
        (6.0, Motion(speed_m_s=0.001, direction_deg=-120)),
        (1.0, Motion(kind="reversal", direction_deg=15)),
        (3.0, Motion(kind="corner")),
        (2.0, Motion(kind="twist_reversal")),
        (0.7, Motion(kind="slide_twist", twist_ratio=-1.0)),
        (4.0, Motion(kind="slide_twist", twist_ratio=2.2)),
    ],
)
def test_within_a_tenth_of_the_full_model_on_loadings_it_was_not_fitted_to(normal_n, motion):
    worst = mismatch(BIOTAC_PAD, full(normal_n, motion))
    assert max(worst.force, worst.torque, worst.stuck) < 0.1


@pytest.mark.slow
def test_another_tip_needs_its_own_fit_and_gets_it():
    run = full(3.0, Motion(kind="reversal"), PAPER)
    assert mismatch(BIOTAC_PAD, run).force > 0.1
    worst = mismatch(fit_pad(PAPER, (1.0, 8.0), nodes=300), run)
    assert worst.force < 0.03
    assert worst.stuck < 0.1
    with pytest.raises(ValueError, match="only a hemisphere"):
        fit_pad(Fingertip(shape="cylinder"))


def test_given_the_full_models_force_it_finds_its_shift_stuck_area_and_micro_slip():
    run, pad = full(2.0, Motion(travel_m=2.3e-4)), Pad()
    out = np.array([pad((*force, 0), 2.0, step_s=run.step_s) for force in run.force_n])
    assert 0 < run.stuck_share[-1] < 0.15
    assert out[:, SHIFT] == pytest.approx(run.path[:, 0], abs=0.02 * 2.3e-4)
    assert out[:, STUCK] == pytest.approx(run.stuck_share, abs=0.06)
    assert out[:, STUCK] == pytest.approx(replay(BIOTAC_PAD, run)[:, STUCK], abs=0.03)
    assert (np.diff(out[::10, MICRO_SLIP]) > 0).all()


def test_the_shift_softens_and_remembers():
    pad = Pad()
    shifts = [pad(force)[SHIFT] for force in (0.25, 0.5, 0.75, 0.0)]
    assert shifts[1] == pytest.approx(0.09e-3, rel=0.05)
    assert shifts[2] - shifts[1] > 1.25 * shifts[0]
    assert shifts[3] > 0.08 * shifts[2]


def test_nothing_sticks_at_the_limit_or_in_sliding():
    assert Pad()(0.8)[STUCK] == Pad()(2.0)[STUCK] == Pad()(0.7, sliding=0.01)[STUCK] == 0


@pytest.mark.parametrize(("shear", "normal"), [(0.65, 1.0), (0.78, 2.0)])
def test_unloading_or_a_squeeze_sticks_it_again(shear, normal):
    pad = Pad()
    assert pad(0.78)[STUCK] < 0.1
    assert pad(shear, normal)[STUCK] > 0.85


def test_a_steady_force_is_silent_and_its_noise_hardly_shows():
    pad = Pad()
    steady = [pad(0.5) for _ in range(10)][-1]
    assert steady[MICRO_SLIP] < 1e-7
    noisy = np.array([pad(f) for f in np.random.default_rng(1000).normal(0.5, 0.005, 400)])
    assert noisy[:, STUCK] == pytest.approx(steady[STUCK], abs=0.06)


def test_twist_saturates_and_all_springs_back_on_release():
    pad = Pad()
    twists = [pad(0.0, spin=1.0)[TWIST] for _ in range(100)]
    assert twists[0] == pytest.approx(0.005, rel=0.05)
    assert twists[-1] == pytest.approx(twists[60], rel=1e-3)
    assert twists[-1] == pytest.approx(0.05, rel=0.15)
    held = pad(0.2)
    freed = np.array([pad(0.0, normal=0.0) for _ in range(60)])
    for column in (SHIFT, TWIST):
        assert 0.5 < freed[0, column] / held[column] < 0.9
        assert abs(freed[-1, column]) < 1e-6 * held[column]
    assert pad(0.0)[STUCK] == pytest.approx(1, abs=1e-3)


def test_any_force_is_carried_and_a_broken_one_leaves_no_trace():
    rng, pad = np.random.default_rng(1001), Pad()
    for tick in range(3000):
        normal = 10 ** rng.uniform(-2.9, 1.5)
        shear = rng.normal(0, 0.4 * normal, 3)
        if tick % 100 == 0:
            assert np.isfinite(pad(np.nan, rng.choice([np.inf, -1, 1]))).all()
        out = pad(shear, normal, rng.exponential(5e-4), rng.normal() * 10 ** rng.uniform(-3, 1))
        assert np.abs(out[FORCE : FORCE + 3] - shear).max() < 1e-3 * normal
        assert 0 <= out[STUCK] <= 1
        assert np.isfinite(out).all()
