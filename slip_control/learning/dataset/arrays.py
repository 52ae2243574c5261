"""Every array in a trial's file: its shape, unit and meaning, and whether a real robot has it."""

from pydantic import BaseModel

FORMAT = "slip_control.dataset_trial"
VERSION = 1


class ArraySpec(BaseModel):
    """One array of a trial's file.

    Attributes:
        shape: The names of its axes. A rig's `shapes` give their lengths.
        on_robot: A real robot has it too, so a model may take it as an input.
    """

    shape: list[str]
    unit: str
    meaning: str
    on_robot: bool


def _specs(on_robot: bool, **rows: tuple[str, str, str]) -> dict[str, ArraySpec]:
    return {
        name: ArraySpec(shape=shape.split(), unit=unit, meaning=meaning, on_robot=on_robot)
        for name, (shape, unit, meaning) in rows.items()
    }


_PADS = "frames pads"
_JOINTS = "frames joints"
_POSE = "in the world: x, y, z, and the quaternion w, x, y, z"

ARRAYS = _specs(
    True,
    time_s=("frames", "s", "The time since the first frame, as the result counts it."),
    raw_values=(f"{_PADS} channels", "the sensor's own", "The reading of any sensor but a BioTac."),
    raw_electrodes=(f"{_PADS} electrodes", "counts", "A BioTac's electrodes."),
    raw_pac=(f"{_PADS} samples", "counts", "A BioTac's vibration samples at 2 kHz, oldest first."),
    raw_pdc=(_PADS, "counts", "A BioTac's static pressure."),
    raw_tac=(_PADS, "counts", "A BioTac's heat flow."),
    raw_tdc=(_PADS, "counts", "A BioTac's temperature."),
    joint_position=(_JOINTS, "rad or m", "As the drivers report it; the arm's joints come first."),
    joint_effort=(_JOINTS, "N m or N", "As the drivers report it; NaN without a gauge."),
    joint_command=(_JOINTS, "rad or m", "The position targets that were sent after the frame."),
    grip_command=("frames actuators", "rad or m", "The loop's closures; NaN before the grasp."),
    grip_phase=("frames", "", "0 open, 1 closing, 2 holding, 3 releasing, 4 dropped."),
    estimate_working=(_PADS, "", "The loop takes the pad to be working."),
    estimate_contact=(_PADS, "", "The loop takes the pad to be touching."),
    estimate_normal_n=(_PADS, "N", "The loop's estimate of the normal force."),
    estimate_shear_n=(
        f"{_PADS} xyz",
        "N",
        "The loop's estimate of the friction force, in the pad's axes; NaN if it has none.",
    ),
    estimate_torsion_nm=(
        _PADS,
        "N m",
        "The loop's estimate of the moment about the normal; NaN if it has none.",
    ),
    estimate_load_n=("frames", "N", "The loop's estimate of the load that friction carries."),
    estimate_slip_score=("frames", "", "The detector's score, which is 1 at its threshold."),
    estimate_slipping=("frames", "", "The detector's alarm."),
) | _specs(
    False,
    true_normal_n=(_PADS, "N", "The normal force."),
    true_shear_n=(f"{_PADS} xyz", "N", "The friction force on the pad, in its axes."),
    true_torsion_nm=(_PADS, "N m", "The friction's moment about the normal."),
    true_slide_m_s=(_PADS, "m/s", "How fast the object slides over the pad."),
    true_twist_rad_s=(_PADS, "rad/s", "How fast the object spins about the pad's normal."),
    true_stuck_share=(
        _PADS,
        "",
        "The share of the contact patch that has not slipped, by the sensor's skin model; "
        "0 without contact.",
    ),
    true_load_n=("frames", "N", "The size of the object's weight plus any outside pull."),
    true_added_kg=("frames", "kg", "The mass that was poured or dropped in."),
    true_support_n=("frames", "N", "What the stand, the table or a second hand bears."),
    true_object_pose=("frames pose", "m, 1", f"The object {_POSE}."),
    true_palm_pose=("frames pose", "m, 1", f"The palm {_POSE}."),
    label_contact=(_PADS, "", "The pad presses with over 0.01 N."),
    label_slide=(_PADS, "", "The pad touches, and slides at over 1 mm/s, for 20 ms or more."),
    label_twist=(
        _PADS,
        "",
        "The pad touches, and twists at over 0.5 rad/s, for 20 ms or more. That is 1 mm/s at "
        "the patch's radius of 2 mm.",
    ),
    label_slip=(
        _PADS,
        "",
        "The pad touches, and the root sum square of those two speeds is over 1 mm/s, for "
        "20 ms or more. This is the rule of the result's first_pad_onset_s.",
    ),
    label_object_slip=(
        "frames",
        "",
        "From the force-weighted mean sliding speed passing 1 mm/s for 20 ms, until it stays "
        "under that for 100 ms; only in label_in_hand. This is the rule of the result's "
        "slip_onset_s.",
    ),
    label_in_hand=(
        "frames",
        "",
        "From lift-off until the object falls or its release is due. Outside it, pads also "
        "rub as the hand closes and opens.",
    ),
)
RAW = "raw_"
"""Followed by the name of a field of the sensor's frame."""
LABEL = "label_"
