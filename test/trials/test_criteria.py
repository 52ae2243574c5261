from pathlib import Path

from slip_control.stored import load_json
from slip_control.studies.requirements.catalogue import shipped_requirements
from slip_control.trials.criteria import judge, shipped_criteria
from slip_control.trials.result import TrialResult

DROPPED = load_json(Path(__file__).parents[1] / "stored" / "result_v1.json", TrialResult)


def lines(**fields):
    rows = judge(DROPPED.model_copy(update=fields))
    return {row.code: (row.value, row.threshold, row.objective, row.verdict) for row in rows}


def test_a_dropped_cup_against_the_eight_measures():
    assert lines() == {
        "PDS": ("yes", "", "", "not graded"),
        "PFS": ("0", "", "", "not graded"),
        "TOS": ("65 ms", "< 5 s", "< 2 s", "objective met"),
        "TOC": ("never", "< 200 ms", "< 100 ms", "failed"),
        "OD": ("dropped", "< 100 mm", "< 50 mm", "failed"),
        "OR": ("dropped", "< 45°", "< 20°", "failed"),
        "MGF": ("1.7 N", "< 40 N", "< 36 N", "objective met"),
        "OH": ("no", "yes", "yes", "failed"),
    }


def test_a_held_cups_movement_is_judged():
    found = lines(held=True)
    assert found["OD"] == ("159.1 mm", "< 100 mm", "< 50 mm", "failed")
    assert found["OR"] == ("3.4°", "< 45°", "< 20°", "objective met")


def test_the_limits_are_those_that_verify_checks():
    entries = [entry for entry in shipped_requirements() if entry.section == "measures"]
    assert [
        (one.code, one.measure, one.threshold, one.objective) for one in shipped_criteria()
    ] == [(entry.id, entry.measure, *entry.limits()) for entry in entries]


def test_a_prevented_slip_has_no_detection_to_judge():
    found = lines(slip_onset_s=None, correction_time_s=0.0, held=True, peak_force_n=38.0)
    assert (found["PDS"][0], found["PDS"][3]) == ("prevented", "not needed")
    assert [found[code][3] for code in ("TOC", "MGF")] == ["objective met", "threshold met"]


def test_a_slip_that_the_grip_stopped_before_any_alarm_is_no_failure():
    well_held = {"held": True, "correction_time_s": 0.045, "displacement_m": 0.004}
    for latency_s in (None, 6.0):  # The second is an alarm at a later slip.
        found = lines(**well_held, detection_latency_s=latency_s, false_alarms=1)
        assert found["PDS"][0] == found["TOS"][0] == "no alarm"
        assert "failed" not in [verdict for *_, verdict in found.values()]


def test_a_slip_that_was_missed_and_went_on_is_a_failure():
    found = lines(detection_latency_s=None)
    assert (found["PDS"][0], found["TOS"][0], found["TOS"][3]) == ("no", "never", "failed")


def test_a_hold_without_a_slip_has_nothing_unmeasured_or_failed():
    still = {"slip_onset_s": None, "correction_time_s": None, "displacement_m": 0.001}
    found = lines(**still, held=True, detection_latency_s=None)
    assert {verdict for *_, verdict in found.values()} == {
        "not needed",
        "objective met",
        "not graded",
    }


def test_a_release_is_judged_by_its_moment():
    assert lines(held=True, released=True, release_delay_s=0.08)[""][::3] == (
        "after 80 ms",
        "objective met",
    )
    assert lines(held=False, released=False, release_delay_s=-0.5)[""][::3] == (
        "too early",
        "failed",
    )
    assert lines(held=True, released=False)[""][::3] == ("no", "failed")
