"""Turns the reported positions of a robot that was posed by hand into one pose."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from slip_control.errors import InputError
from slip_control.robot.shadow.description import joint_limits
from slip_control.robot.shadow.joints import ARM_JOINTS, COUPLED_J1_JOINTS, J2_JOINTS, JOINT_INDEX

ARM_STILL_RAD, HAND_STILL_RAD = 0.003, 0.02
"""The most that a joint at rest wanders. The first is 3 mm at the hand."""
PAST_LIMIT_RAD = 0.06
"""A hand's joints read a little past their limits; more than this is a fault."""
FEWEST_READINGS = 5
_SOURCE = "joint_states"


def steady_pose(readings: Sequence[Mapping[str, float]], joints: Sequence[str]) -> dict[str, float]:
    """The mean of those joints, within their limits, with each finger's J1 folded into its J2.

    Args:
        readings: Positions by name. Each may hold only some joints, as when the arm and the hand
            have publishers of their own.
    """
    series = {
        name: [one[name] for one in readings if math.isfinite(one.get(name, math.nan))]
        for name in joints
    }
    if missing := [name for name, values in series.items() if not values]:
        cause = "no position is reported; check that the arm's and the hand's drivers both run"
        raise InputError(_SOURCE, ", ".join(missing), cause)
    pose = {}
    for name, values in series.items():
        if len(values) < FEWEST_READINGS:
            cause = f"came only {len(values)} times, too few to tell that the robot is still"
            raise InputError(_SOURCE, name, cause)
        if np.ptp(values) > (ARM_STILL_RAD if name in ARM_JOINTS else HAND_STILL_RAD):
            cause = f"moved by {np.ptp(values):.3f} rad; let go of the robot, and teach again"
            raise InputError(_SOURCE, name, cause)
        pose[name] = float(np.mean(values))
    for tip, middle in zip(COUPLED_J1_JOINTS, J2_JOINTS, strict=False):
        if tip in pose:  # One motor drives both, and the loop commands their sum as J2.
            pose[middle] += pose.pop(tip)
    return {name: _within_limits(name, angle) for name, angle in pose.items()}


def _within_limits(name: str, angle: float) -> float:
    limits, index = joint_limits(), JOINT_INDEX[name]
    low, high = float(limits.lower[index]), float(limits.upper[index])
    if not low - PAST_LIMIT_RAD <= angle <= high + PAST_LIMIT_RAD:
        curled = name in J2_JOINTS and angle > high
        fix = "open the hand" if curled else "check that joint's calibration"
        cause = f"is {angle:.3f} rad, outside {low:.3f} to {high:.3f}; {fix}"
        raise InputError(_SOURCE, name, cause)
    return min(max(round(angle, 5), low), high)
