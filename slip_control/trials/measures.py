"""The thesis's measures, scored against the simulator's truth."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.sim import truth as columns
from slip_control.sim.container import ObjectSettings

SLIDING_M_S = 1e-3
ONSET_S = 0.02
STOPPED_S = 0.1
FALSE_LOAD_SHARE = 0.8
FORESIGHT_S = 1.0


@dataclass(frozen=True)
class Slip:
    """One slip, from onset until the sliding stopped; `end_s` is None if it never did."""

    onset_s: float
    end_s: float | None


def find_slips(truth: np.ndarray) -> list[Slip]:
    """Every slip in rows of truth that start after the lift."""
    times = truth[:, columns.TIME]
    tick_s = float(np.median(np.diff(times))) if len(times) > 1 else 1.0
    sliding = columns.sliding_speed(truth) > SLIDING_M_S
    onsets = _runs_of(sliding, ONSET_S / tick_s)
    stops = _runs_of(~sliding & columns.in_fingertips(truth), STOPPED_S / tick_s)
    slips, row = [], 0
    while (onsets := onsets[onsets >= row]).size:
        stops = stops[stops > onsets[0]]
        slips.append(Slip(float(times[onsets[0]]), float(times[stops[0]]) if stops.size else None))
        row = stops[0] if stops.size else len(times)
    return slips


def fall_row(truth: np.ndarray) -> int | None:
    """The row from which the object is out of the fingertips for good, or None if it is held."""
    held = np.flatnonzero(columns.in_fingertips(truth))
    if held.size and held[-1] == len(truth) - 1:
        return None
    return int(held[-1]) + 1 if held.size else 0


def is_false_alarm(time_s: float, truth: np.ndarray, slips: list[Slip], friction: float) -> bool:
    """No fingertip slides, the load is well under the friction limit, and no slip follows soon."""
    at = columns.layout_of(truth)
    row = truth[min(int(np.searchsorted(truth[:, columns.TIME], time_s - 1e-9)), len(truth) - 1)]
    slides = (row[at.speed][row[at.normal] > columns.TOUCH_N] > SLIDING_M_S).any()
    near_limit = row[at.load] >= FALSE_LOAD_SHARE * friction * row[at.normal].sum()
    foreseen = any(0 <= slip.onset_s - time_s <= FORESIGHT_S for slip in slips)
    return not (slides or near_limit or foreseen)


def measure(
    truth: np.ndarray, lifted_s: float | None, alarms_s: list[float], held: ObjectSettings
) -> dict[str, float | bool | None]:
    """The result fields that come from truth.

    Args:
        truth: All of a trial's rows.
        lifted_s: When the lift ended; None if it never did.
        alarms_s: The times of the slip events.
    """
    at = columns.layout_of(truth)
    peak_n = float(truth[:, at.normal].max())
    after = truth[truth[:, columns.TIME] >= (np.inf if lifted_s is None else lifted_s)]
    fell = fall_row(after) if len(after) else 0
    in_hand = after[:fell]
    slips = find_slips(after) if len(in_hand) else []
    until_s = np.inf if fell is None or not len(after) else after[fell, columns.TIME]
    false = {time_s: is_false_alarm(time_s, truth, slips, held.friction) for time_s in alarms_s}
    true_s = [time_s for time_s, is_false in false.items() if not is_false]
    grip_ratio = _grip_ratio(in_hand, held.friction)
    prevented = fell is None and grip_ratio is not None
    displacement_m, rotation_deg = _movement(after) if len(after) else (None, None)
    last = after[fell] if fell is not None and len(after) else truth[-1]
    return {
        "slip_onset_s": slips[0].onset_s if slips else None,
        "detection_latency_s": true_s[0] - slips[0].onset_s if slips and true_s else None,
        "false_alarms": sum(is_false for time_s, is_false in false.items() if time_s < until_s),
        "correction_time_s": _longest_s(slips) if slips else 0.0 if prevented else None,
        "displacement_m": displacement_m,
        "rotation_deg": rotation_deg,
        "peak_force_n": peak_n,
        "grip_ratio": grip_ratio,
        "held": fell is None,
        "crushed": peak_n > held.crush_force_n,
        "added_mass_kg": float(last[at.added]),
    }


def _longest_s(slips: list[Slip]) -> float | None:
    lengths_s = [slip.end_s - slip.onset_s for slip in slips if slip.end_s is not None]
    return max(lengths_s) if len(lengths_s) == len(slips) else None


def _runs_of(condition: np.ndarray, ticks: float) -> np.ndarray:
    """The rows from which a condition holds for that many ticks."""
    rows = round(ticks) + 1
    total = np.concatenate(([0], np.cumsum(condition)))
    return np.flatnonzero(total[rows:] - total[:-rows] == rows)


def _movement(truth: np.ndarray) -> tuple[float, float]:
    """The object's largest shift, m, and turn, degrees, in the palm frame since the first row."""
    at = columns.layout_of(truth)
    palm, held = truth[:, at.palm_pose], truth[:, at.object_pose]
    xyzw = [4, 5, 6, 3]
    to_palm = Rotation.from_quat(palm[:, xyzw]).inv()
    position = to_palm.apply(held[:, :3] - palm[:, :3])
    attitude = to_palm * Rotation.from_quat(held[:, xyzw])
    turn = (attitude * attitude[0].inv()).magnitude()
    return float(np.linalg.norm(position - position[0], axis=1).max()), float(
        np.degrees(turn.max())
    )


def _grip_ratio(truth: np.ndarray, friction: float) -> float | None:
    if not len(truth):
        return None
    at = columns.layout_of(truth)
    grip_n, needed_n = truth[:, at.normal].sum(axis=1), truth[:, at.load] / friction
    beyond = np.flatnonzero(needed_n > grip_n[0])
    return float(np.mean((grip_n / needed_n)[beyond[0] :])) if beyond.size else None
