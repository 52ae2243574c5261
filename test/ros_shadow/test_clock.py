"""Streams made of numbers, so that nothing here depends on the machine's speed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.ros.shadow.ros1.clock import RemoteClock, WallStamps

LATE_S = 0.04
SENT = 100 + 0.01 * np.arange(1000)
ARRIVED = SENT + np.random.default_rng(0).uniform(0.0002, 0.003, len(SENT))
AFTER = np.arange(len(SENT)) >= 300


def ages(stamps, arrived):
    """Messages that arrive together are one batch."""
    clock = RemoteClock(0.01, LATE_S)
    batches = [(stamps[arrived == now].tolist(), now) for now in np.unique(arrived)]
    return np.concatenate([clock.ages(*batch) for batch in batches])


@pytest.mark.parametrize("skew", [0, 5e-4, -5e-4, -3e-3])
@pytest.mark.parametrize("offset_s", [-90, 0, 1.8e9])
def test_spacing_is_kept_under_offset_and_skew(offset_s, skew):
    restamped = ARRIVED - ages(SENT * (1 + skew) + offset_s, ARRIVED)
    assert np.abs(restamped - SENT)[50:].max() < 0.002
    assert np.median(np.abs(np.diff(restamped) - 0.01)) < 1e-4


@pytest.mark.parametrize("step_s", [-50, -0.5, -0.02, -0.005, 0.005, 0.5, 3600])
def test_a_clock_step_costs_no_frame(step_s):
    assert ages(SENT + step_s * AFTER, ARRIVED).max() < 0.01


def test_one_wild_stamp_costs_no_frame():
    assert ages(SENT + 1e6 * (np.arange(len(SENT)) == 300), ARRIVED).max() < 0.01


@pytest.mark.parametrize("stall_s", [0.5, 3.0])
@pytest.mark.parametrize("drain_s", [0, 0.0005, 0.004])
def test_a_burst_is_old_and_the_delay_recovers(stall_s, drain_s):
    queued = SENT[300] + stall_s + drain_s * (np.arange(len(SENT)) - 300)
    arrived = np.where(AFTER, np.maximum(ARRIVED, queued), ARRIVED)
    found = ages(SENT, arrived)
    assert (arrived - SENT)[found <= LATE_S].max() < LATE_S + 0.03
    assert found[-100:].max() < 0.005


@pytest.mark.parametrize("stamps", [SENT + 60 * (SENT > 103.1), 0 * SENT, 0 * SENT + 5])
def test_a_burst_is_old_whatever_its_stamps(stamps):
    arrived = np.where(AFTER, np.maximum(ARRIVED, SENT[350]), ARRIVED)
    assert (ages(stamps, arrived)[300:345] > LATE_S).all()


def test_a_step_hidden_in_a_silence_is_learnt():
    found = ages(SENT, ARRIVED + 0.5 * AFTER)
    assert (found[300:395] > LATE_S).all()
    assert found[410:].max() < 0.005


def test_a_growing_backlog_is_never_taken_for_a_step():
    assert (ages(SENT, ARRIVED + 0.2 * (SENT - SENT[0]))[50:] > LATE_S).all()


@given(st.lists(st.floats(0, 4e9), min_size=1, max_size=50))
def test_new_stamps_rise_and_are_never_ahead(stamps):
    clock, restamp, last = RemoteClock(0.01, LATE_S), WallStamps(), 0.0
    for now, stamp in zip(ARRIVED, stamps, strict=False):
        new = restamp(now - clock.ages([stamp], now)[0], now)
        assert last < new <= now
        last = new
