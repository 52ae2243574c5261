"""Reads a data set: its trials by split, and windows of a fixed length."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from slip_control.errors import InputError
from slip_control.learning.dataset.arrays import ARRAYS, VERSION
from slip_control.learning.dataset.description import DESCRIPTION, IN_HAND, Description, trial_file
from slip_control.stored import check_version, load_json

_JSON = ("result", "stages_s", "mismatch")


class Windows(NamedTuple):
    """Windows of frames, each with the label of its last frame.

    Attributes:
        x: Shape (windows, frames, features), float32: each input flattened, side by side.
        y: Shape (windows, ...): one frame of the label.
        trial: Shape (windows,): the number of the trial that each comes from.
        time_s: Shape (windows,): the time of its last frame in that trial.
    """

    x: np.ndarray
    y: np.ndarray
    trial: np.ndarray
    time_s: np.ndarray


@dataclass(frozen=True)
class Dataset:
    """A folder of simulated trials as arrays. A trial is read only when it is asked for.

    Its methods choose trials by `split` (`train`, `validation` or `test`; None for all), by what
    the split goes `by` (`object`, `sensor` or `trial`), and optionally by one `sensor`'s name.
    """

    folder: Path
    description: Description

    def __repr__(self) -> str:
        return f"Dataset({str(self.folder)!r}, {len(self.description.trials)} trials)"

    def numbers(
        self, split: str | None = None, *, by: str = "object", sensor: str | None = None
    ) -> list[int]:
        """The chosen trials' numbers. Raises `InputError` if there are none, and says why."""
        chosen = self.description.trials
        division = self._pick("by", by, self.description.splits)
        if split is not None:
            chosen = self._pick("split", split, division.parts()).trials
        if not chosen:
            raise InputError(self.folder, split, division.note)
        if sensor is not None:
            chosen = sorted({*chosen} & {*self._pick("sensor", sensor, self.description.sensors)})
        if not chosen:
            raise InputError(self.folder, split, f"has no trial with {sensor} in the split by {by}")
        return list(chosen)

    def trial(self, number: int) -> dict[str, Any]:
        """One trial's arrays by name, with `result`, `stages_s` and `mismatch` as dictionaries."""
        found = read_arrays(trial_file(self.folder, number))
        return found | {name: json.loads(str(found[name])) for name in _JSON}

    def trials(
        self, split: str | None = None, *, by: str = "object", sensor: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """The chosen trials, one at a time, as `trial` gives them."""
        return map(self.trial, self.numbers(split, by=by, sensor=sensor))

    def windows(
        self,
        split: str | None,
        inputs: str | Sequence[str],
        label: str = "label_slip",
        *,
        frames: int = 20,
        step: int = 1,
        by: str = "object",
        sensor: str | None = None,
        in_hand: bool = True,
    ) -> Windows:
        """The windows of all the chosen trials in memory. `cut` gives those of one trial.

        Args:
            inputs: The names of the arrays to put into `x`.
            frames: The length of a window.
            step: The frames from one window to the next.
            in_hand: Keep only the windows that end while the hand carries the object.
        """
        cuts: list[Windows] = []
        for number in self.numbers(split, by=by, sensor=sensor):
            cuts.append(self.cut(number, inputs, label, frames=frames, step=step, in_hand=in_hand))
            if [one.shape[1:] for one in cuts[0]] != [one.shape[1:] for one in cuts[-1]]:
                cause = "differ in shape between rigs; choose one `sensor`, or `cut` each trial"
                raise InputError(self.folder, "the arrays", cause)
        return Windows(*map(np.concatenate, zip(*cuts, strict=True)))

    def cut(
        self,
        number: int,
        inputs: str | Sequence[str],
        label: str = "label_slip",
        *,
        frames: int = 20,
        step: int = 1,
        in_hand: bool = True,
    ) -> Windows:
        """The windows of one trial; see `windows`. None reaches past its last frame's time."""
        for name, value in (("frames", frames), ("step", step)):
            if not isinstance(value, int | np.integer) or value < 1:
                raise InputError(name, None, f"must be a whole number from 1, not {value!r}")
        names = [inputs] if isinstance(inputs, str) else list(inputs)
        if not names:
            raise InputError("inputs", None, "must name at least one array")
        arrays = read_arrays(trial_file(self.folder, number), [*names, label, IN_HAND, "time_s"])
        count = len(arrays[IN_HAND])
        features = np.hstack([arrays[name].reshape(count, -1) for name in names], dtype=np.float32)
        ends = np.arange(frames - 1, count, step)
        if in_hand:
            ends = ends[arrays[IN_HAND][ends]]
        return Windows(
            x=features[ends[:, None] + np.arange(1 - frames, 1)],
            y=arrays[label][ends],
            trial=np.full(len(ends), number),
            time_s=arrays["time_s"][ends],
        )

    def _pick(self, field: str, name: str, choices: Mapping[str, Any]) -> Any:
        if name not in choices:
            raise InputError(
                self.folder, field, f"must be one of {', '.join(choices)}, not {name!r}"
            )
        return choices[name]


def read_dataset(folder: str | Path) -> Dataset:
    """Open the folder that `make_dataset` or `slip-control dataset` wrote."""
    folder = Path(folder)
    return Dataset(folder, load_json(folder / DESCRIPTION, Description))


def read_arrays(path: Path, names: Sequence[str] | None = None) -> dict[str, np.ndarray]:
    """All of a trial's file, or those of its arrays that have a row for each frame."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            version = stored["version"]
            known = [name for name in ARRAYS if name in stored.files]
            found = {name: stored[name] for name in stored.files if names is None or name in names}
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, zlib.error) as error:
        cause = "is missing or damaged; delete it, and repeat the command that made the set"
        raise InputError(path, None, cause) from error
    check_version(path, version, VERSION)
    for name in names or ():
        if name not in known:
            raise InputError(path, name, f"is not among this trial's arrays: {', '.join(known)}")
    return found
