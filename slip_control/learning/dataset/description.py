"""`dataset.json`: what a data set holds, how it was made, and how it is split."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from slip_control.learning.dataset.arrays import ARRAYS, ArraySpec
from slip_control.learning.dataset.splits import Split

DESCRIPTION = "dataset.json"
CARD = "data_card.md"
TRIAL_FILES = "trials"
BALANCED = ("label_slip", "label_slide", "label_twist", "label_object_slip")
IN_HAND = "label_in_hand"


class Rig(BaseModel):
    """A robot and sensor whose trials have arrays of the same shapes.

    Attributes:
        pads, joints, actuators, channels: The names along those axes.
        shapes: Of one frame of each array that its trials have.
    """

    hand: str
    sensor: str
    rate_hz: float
    pads: list[str]
    joints: list[str]
    actuators: list[str]
    channels: list[str]
    shapes: dict[str, list[int]]
    dtypes: dict[str, str]

    @classmethod
    def of(cls, hand: str, sensor: str, arrays: Mapping[str, np.ndarray]) -> "Rig":
        by_frame = {name: arrays[name] for name in ARRAYS if name in arrays}
        names = ("pads", "joints", "actuators", "channels")
        return cls(
            hand=hand,
            sensor=sensor,
            rate_hz=float(arrays["rate_hz"]),
            shapes={name: list(values.shape[1:]) for name, values in by_frame.items()},
            dtypes={name: values.dtype.name for name, values in by_frame.items()},
            **{name: arrays[name].tolist() for name in names},
        )


class Description(BaseModel):
    """A data set's description.

    Attributes:
        trials: The numbers of those that have a file. Trial i has the seed `first_seed` + i.
        failed: Those that crashed, and have none.
        balance: All frames, those in hand, and how many of the latter have each label on any pad.
        objects, sensors: The numbers of each one's trials, by its name.
        varied: In words, the values of each setting that differs between trials.
        scenarios: Every setting before those are applied, by the scenario's name.
        files: The SHA-256 of each file that the settings name.
        notes: What a user should know before relying on the set.
    """

    format: str = "slip_control.dataset"
    version: int = 1
    origin: str = "simulated"
    labelling: str = "model-labelled"
    trials: list[int]
    failed: list[int]
    first_seed: int
    balance: dict[str, int]
    notes: list[str]
    objects: dict[str, list[int]]
    sensors: dict[str, list[int]]
    splits: dict[str, Split]
    arrays: dict[str, ArraySpec]
    rigs: list[Rig]
    varied: dict[str, str]
    scenarios: dict[str, dict[str, Any]]
    files: dict[str, str]
    software: dict[str, str]


def trial_file(folder: Path, trial: int) -> Path:
    return folder / TRIAL_FILES / f"{trial:05d}.npz"


def balance_of(arrays: Mapping[str, np.ndarray]) -> dict[str, int]:
    """One trial's part of `Description.balance`."""
    in_hand = arrays[IN_HAND]
    on_any_pad = {name: arrays[name].reshape(len(in_hand), -1).any(axis=1) for name in BALANCED}
    counts = {name: int(np.sum(labelled & in_hand)) for name, labelled in on_any_pad.items()}
    return {"frames": len(in_hand), IN_HAND: int(in_hand.sum())} | counts
