from pathlib import Path

import pytest

from slip_control.stored import load_json
from slip_control.trials.outcome import outcome
from slip_control.trials.result import TrialResult

STORED = load_json(Path(__file__).parents[1] / "stored" / "result_v1.json", TrialResult)
HELD = {
    **{"held": True, "lift_off_s": 5.0, "simulated_s": 12.0, "slip_onset_s": None},
    **{"displacement_m": 0.004, "added_mass_kg": 0.0, "peak_force_n": 6.0},
    **{"warnings": [], "settings": {}},
}
LOST = {"held": False}
CASES = [
    ({"added_mass_kg": 0.5}, "held the object while 500 g was poured in; the object never slipped"),
    (
        {"task": "tug", "slip_onset_s": 6.3},
        "held the object against the tug; the object first slipped at 6.3 s, and moved 4.0 mm in "
        "the hand",
    ),
    (
        {"crushed": True},
        "held the object, but crushed it with 6.0 N on one pad; the object never slipped",
    ),
    ({"released": True}, "held the object and let go when it should; the object never slipped"),
    ({"released": False}, "held the object and did not let go; the object never slipped"),
    (
        {"task": "tilt", "warnings": ["the task stopped in its tilt stage: a fault"]},
        "held the object until the task stopped in its tilt stage; the object never slipped",
    ),
    (
        LOST | {"task": "sudden_load", "added_mass_kg": 0.15, "slip_onset_s": 7.0},
        "dropped the object after 150 g had gone in; the object first slipped at 7.0 s",
    ),
    (LOST | {"release_delay_s": -0.5}, "let go of the object 0.50 s too early"),
    (LOST | {"simulated_s": 6.4}, "lost the object as it tried to lift it"),
    (LOST | {"lift_off_s": None, "displacement_m": None}, "touched the object but never lifted it"),
    (LOST | {"displacement_m": None, "peak_force_n": 0.0}, "never touched the object"),
]


@pytest.mark.parametrize(("fields", "told"), CASES)
def test_each_outcome_has_its_sentence(fields, told):
    assert outcome(STORED.model_copy(update=HELD | fields)) == f"The hand {told}."


def test_a_stored_trial_without_correction_says_so():
    assert outcome(STORED).startswith("With correction off, the hand dropped the object after ")
