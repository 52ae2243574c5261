"""MATLAB files in the layout of the Penn Haptic Adjective Corpus (PHAC-2)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.recordings.biotac.tips import FrameBuilder, Tip
from slip_control.recordings.cells import INT16_RANGE
from slip_control.recordings.mat_file import read_matrices
from slip_control.recordings.recording import Recording, Sample
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, MISSING, Counts

_RATE_HZ = round(1 / FRAME_PERIOD_S)


class MatlabRecording(Recording):
    """A recording in a MATLAB file.

    Variables `F0Electrodes`, `F0pac`, `F0pdc`, `F0tac`, `F0tdc`, `F1...`: a column a frame.

    `F0` takes the first slot, `F1` the second, and so on. The file is loaded whole.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        variables = {name.lower(): value for name, value in read_matrices(path).items()}
        slots = [slot for slot in range(len(FINGERS)) if f"f{slot}electrodes" in variables]
        if not slots:
            raise InputError(path, "F0Electrodes", "is missing, so this is not tactile data")
        self._frames = np.shape(variables[f"f{slots[0]}electrodes"])[-1]
        if not self._frames:
            raise InputError(path, f"F{slots[0]}Electrodes", "holds no frames")
        self._fingers = {
            slot: [
                self._channel(variables, f"F{slot}{channel}")
                for channel in ("Electrodes", "pac", "pdc", "tac", "tdc")
            ]
            for slot in slots
        }
        next(self._samples())

    def _samples(self) -> Iterator[Sample]:
        build = FrameBuilder()
        for index in range(self._frames):
            tips = [Tip()] * len(FINGERS)
            for slot, channels in self._fingers.items():
                electrodes, pac, *slow = (channel[index] for channel in channels)
                tips[slot] = Tip(electrodes, pac, *(v[0] if len(v) else MISSING for v in slow))
            try:
                frame = build(index / _RATE_HZ, tips)
            except ValueError as error:
                raise InputError(self.path, "Electrodes", str(error)) from error
            yield Sample(frame, None)

    def _channel(self, variables: dict[str, np.ndarray], name: str) -> Counts:
        """Shape (frames, values per frame); no values if the variable is absent."""
        values = variables.get(name.lower(), np.empty((0, self._frames)))
        one_row = not name.endswith(("Electrodes", "pac"))
        if values.ndim != 2 or values.shape[1] != self._frames or (one_row and len(values) > 1):
            cause = f"has shape {values.shape}; expected a column for each of {self._frames} frames"
            raise InputError(self.path, name, cause)
        if not np.all(
            (values >= INT16_RANGE[0]) & (values <= INT16_RANGE[-1]) & (values == values.round())
        ):
            raise InputError(self.path, name, "does not hold raw counts, which are whole numbers")
        return values.T.astype(np.int16)
