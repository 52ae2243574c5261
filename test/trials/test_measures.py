"""The measures, on truth made by hand: 5 s at 1 N a fingertip, under a load of 2 N."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from slip_control.sim import truth
from slip_control.sim.container import ObjectSettings
from slip_control.trials.measures import Release, is_alarm, measure


@pytest.fixture
def rows():
    rows = np.zeros((1000, len(truth.COLUMNS)))
    rows[:, truth.TIME] = np.arange(1000) / 200
    rows[:, truth.NORMAL], rows[:, truth.LOAD] = 1, 2
    rows[:, truth.OBJECT_POSE] = rows[:, truth.PALM_POSE] = 0, 0, 0, 1, 0, 0, 0
    return rows


def during(start_s, end_s=5):
    return slice(round(200 * start_s), round(200 * end_s))


def score(rows, alarms_s=()):
    return measure(rows, 0.5, list(alarms_s), ObjectSettings(friction=0.8, crush_force_n=4))


def test_onset_needs_20_ms_of_sliding_after_the_lift(rows):
    for span in (during(0.1, 0.3), during(1, 1.015), during(2, 2.05)):
        rows[span, truth.SPEED] = 0.002
    assert score(rows)["slip_onset_s"] == 2


def test_a_light_fingertip_that_slides_alone_is_no_slip(rows):
    rows[:, truth.NORMAL.start], rows[:, truth.SPEED.start] = 0.1, 0.02
    assert score(rows)["slip_onset_s"] is None


def test_correction_time_is_the_longest_slip_and_bridges_short_stops(rows):
    for span in (during(1, 1.05), during(2, 2.1), during(2.15, 2.2)):
        rows[span, truth.SPEED] = 0.002
    assert score(rows)["correction_time_s"] == pytest.approx(0.2)


def test_an_early_warning_is_not_false_but_an_idle_alarm_is(rows):
    rows[during(3, 3.1), truth.SPEED] = 0.002
    rows[during(4.5), truth.LOAD] = 0.81 * 0.8 * 5
    measures = score(rows, [1.9, 2.1, 3.05, 4.0, 4.6])
    assert measures["false_alarms"] == 2
    assert measures["detection_latency_s"] == pytest.approx(-0.9)


def test_movement_is_relative_to_the_palm(rows):
    rows[during(1), [truth.OBJECT_POSE.start, truth.PALM_POSE.start]] = 0.3
    turned = np.roll(Rotation.from_euler("y", 10, degrees=True).as_quat(), 1)
    rows[during(2, 3), truth.OBJECT_POSE] = 0.3, 0.003, -0.004, *turned
    measures = score(rows)
    assert (measures["displacement_m"], measures["rotation_deg"]) == pytest.approx((0.005, 10))


def test_grip_ratio_counts_from_when_the_first_grip_is_outweighed(rows):
    assert (score(rows)["grip_ratio"], score(rows)["correction_time_s"]) == (None, None)
    rows[during(3), truth.NORMAL], rows[during(3), truth.LOAD] = 1.5, 4.8
    assert score(rows)["grip_ratio"] == pytest.approx(7.5 / 6)
    assert score(rows)["correction_time_s"] == 0


def test_one_fingertip_over_the_crush_force_crushes(rows):
    assert not score(rows)["crushed"]
    rows[400, truth.NORMAL.stop - 1] = 4.1
    assert (score(rows)["crushed"], score(rows)["peak_force_n"]) == (True, 4.1)


def test_a_fall_ends_the_count_of_mass_and_of_alarms(rows):
    rows[:, truth.ADDED] = 0.1 * rows[:, truth.TIME]
    assert score(rows)["held"]
    rows[during(3), truth.NORMAL] = 0
    measures = score(rows, [4])
    assert (measures["held"], measures["false_alarms"]) == (False, 0)
    assert measures["added_mass_kg"] == pytest.approx(0.3)


def test_one_pad_that_twists_is_an_onset_and_excuses_an_alarm(rows):
    rows[during(2, 2.1), truth.TWIST.start] = -0.6
    rows[during(0.2, 0.3), truth.TWIST.start] = 0.6  # It only settles, in the lift.
    rows[:, truth.PALM_POSE.start + 2] = np.interp(rows[:, truth.TIME], [0.1, 0.5], [0, 0.1])
    found = score(rows, [2.05, 3])
    assert (found["first_pad_onset_s"], found["slip_onset_s"]) == (2, None)
    assert found["false_alarms"] == 1


@pytest.mark.parametrize("pads", range(1, 9))
def test_the_width_of_a_row_tells_its_pads_in_either_release(pads):
    names = truth.columns([f"p{pad}" for pad in range(pads)])
    for width in (len(names), truth.layout(pads).stuck.stop):
        assert truth.layout_of(np.zeros(width)) == truth.layout(pads)
        assert truth.completed(np.ones((2, width))).sum() == 2 * width


def test_rows_without_twist_score_as_before(rows):
    rows[during(2, 2.1), truth.SPEED] = 0.002
    assert score(rows[:, : truth.STUCK.stop], [1, 2.05]) == score(rows, [1, 2.05])


def test_movement_counts_from_when_the_object_leaves_the_stand(rows):
    palm_m = np.interp(rows[:, truth.TIME], [0.1, 0.5], [0, 0.1])
    rows[:, truth.PALM_POSE.start + 2] = palm_m
    rows[:, truth.OBJECT_POSE.start + 2] = np.maximum(palm_m - 0.025, 0)
    rows[during(0, 0.2), truth.SUPPORT] = 1
    rows[during(0.3), truth.OBJECT_POSE.start + 2] -= 0.004
    found = score(rows)
    assert (found["lift_off_s"], found["displacement_m"]) == pytest.approx((0.2, 0.004))


@pytest.mark.parametrize(
    ("opened_s", "gone_s", "held", "released"),
    [
        (3.1, 3.3, True, True),
        (2.95, 3.3, False, False),
        (None, 5, True, False),
        (3.1, 2.5, False, False),
    ],
)
def test_held_means_held_until_the_release_is_due(rows, opened_s, gone_s, held, released):
    rows[during(3), truth.SUPPORT] = 1
    rows[during(gone_s), truth.NORMAL] = 0
    rows[during(3.05), truth.OBJECT_POSE.start] = 0.1
    release = Release(asked_s=1, cue="place", opened_s=opened_s)
    found = measure(rows, 0.5, [3.2], ObjectSettings(), release)
    assert (found["held"], found["released"], found["displacement_m"]) == (held, released, 0)
    assert found["release_delay_s"] == (opened_s and pytest.approx(opened_s - 3))
    assert found["false_alarms"] == 0


def test_a_reaction_to_load_is_no_alarm():
    kinds = ("slip", "incipient", "hint", "load")
    assert [is_alarm({"kind": kind}) for kind in kinds] == [True, True, True, False]
