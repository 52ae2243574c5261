"""What happened in a trial, in one plain sentence."""

import re

from slip_control.sim.truth import TOUCH_N
from slip_control.trials.result import TrialResult
from slip_control.trials.task_spec import POUR

_LIFT_S = 1.7
"""A trial whose object does not come along ends within this time of the lift's start."""
_THROUGH = {
    "carry": " through the arm's moves",
    "tilt": " through the tilt",
    "tug": " against the tug",
}
_STOPPED = re.compile(r"the task stopped in its (\w+) stage")


def outcome(result: TrialResult) -> str:
    """The sentence says only what the result's fields show."""
    off = "" if result.settings.get("grip", {}).get("enabled", True) else "with correction off, "
    text = _held(result) if result.held else _not_held(result)
    if result.crushed:
        text += f"; it crushed the object, with {result.peak_force_n:.1f} N on one pad"
    text = f"{off}the hand {text}."
    return text[0].upper() + text[1:]


def let_go_early(result: TrialResult) -> bool:
    return not result.held and result.release_delay_s is not None and result.release_delay_s < 0


def _held(result: TrialResult) -> str:
    text = "held the object"
    if stage := _stopped_in(result):
        text += f" until the task stopped in its {stage} stage"
    elif _grams(result):
        text += f" while {_grams(result)} g {'was poured' if result.task == POUR else 'went'} in"
    else:
        text += _THROUGH.get(result.task, "")
    if result.slip_onset_s is None:
        text += ", without a slip"
    else:
        text += f", with a first slip at {result.slip_onset_s:.1f} s"
        if result.displacement_m is not None:
            text += f" and at most {1e3 * result.displacement_m:.1f} mm of movement"
    if result.released:
        text += ", and let go when it should"
    elif result.released is not None:
        text += ", but did not let go"
    return text


def _not_held(result: TrialResult) -> str:
    if result.peak_force_n < TOUCH_N:
        return "never touched the object"
    if result.lift_off_s is None:
        return "touched the object, but never lifted it"
    if let_go_early(result):
        return f"let go of the object {-(result.release_delay_s or 0):.2f} s too early"
    if _stopped_in(result) == "lift":
        return "did not finish lifting the object"
    if result.simulated_s - result.lift_off_s < _LIFT_S:
        return "lost the object as it tried to lift it"
    text = "dropped the object"
    if _grams(result):
        text += f" after {_grams(result)} g had {'been poured' if result.task == POUR else 'gone'} in"
    if result.slip_onset_s is not None:
        text += f", with a first slip at {result.slip_onset_s:.1f} s"
    return text


def _grams(result: TrialResult) -> int:
    return round(1e3 * result.added_mass_kg)


def _stopped_in(result: TrialResult) -> str | None:
    found = filter(None, map(_STOPPED.match, result.warnings))
    return next((match[1].replace("_", " ") for match in found), None)
