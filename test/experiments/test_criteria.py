from pathlib import Path

from slip_control.experiments.criteria import judge
from slip_control.experiments.result import TrialResult
from slip_control.stored import load_json

DROPPED = load_json(Path(__file__).parents[1] / "stored" / "result_v1.json", TrialResult)


def lines(**fields):
    rows = judge(DROPPED.model_copy(update=fields))
    return {row.code: (row.value, row.threshold, row.objective, row.verdict) for row in rows}


def test_a_dropped_cup_against_the_eight_measures():
    assert lines() == {
        "PDS": ("yes", "> 97 %", "> 99 %", "objective met"),
        "PFS": ("0", "< 3 %", "< 1 %", "objective met"),
        "TOS": ("65 ms", "< 5 s", "< 2 s", "objective met"),
        "TOC": ("never", "< 200 ms", "< 100 ms", "failed"),
        "OD": ("159.1 mm", "< 100 mm", "< 50 mm", "failed"),
        "OR": ("3.4°", "< 45°", "< 20°", "objective met"),
        "MGF": ("1.7 N", "< 40 N", "< 36 N", "objective met"),
        "OH": ("no", "yes", "yes", "failed"),
    }


def test_a_prevented_slip_has_no_detection_to_judge():
    found = lines(slip_onset_s=None, correction_time_s=0.0, held=True, peak_force_n=38.0)
    assert (found["PDS"][0], found["PDS"][3]) == ("prevented", "not measured")
    assert [found[code][3] for code in ("TOC", "MGF")] == ["objective met", "threshold met"]
