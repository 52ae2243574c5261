"""Building frames from sources that give each fingertip by itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slip_control.tactile.biotac.frame import (
    FINGERS,
    MISSING,
    Counts,
    TactileFrame,
    electrode_count_problem,
)


class Tip(NamedTuple):
    """One fingertip's counts. A tip without electrodes is absent."""

    electrodes: Sequence[int] | Counts = ()
    pac: Sequence[int] | Counts = ()
    pdc: int = MISSING
    tac: int = MISSING
    tdc: int = MISSING


class FrameBuilder:
    """Builds the frames of one recording, whose tips must all be the same kind of sensor."""

    def __init__(self) -> None:
        self._electrodes = 0

    def __call__(self, time_s: float, tips: Sequence[Tip]) -> TactileFrame:
        """The frame of five `tips`; raises `ValueError` with the cause if they make none."""
        if len(tips) != len(FINGERS):
            raise ValueError(f"has {len(tips)} fingers; expected {len(FINGERS)}")
        present = {slot: tip for slot, tip in enumerate(tips) if len(tip.electrodes)}
        if not present:
            raise ValueError(f"every finger {electrode_count_problem(0)}")
        for slot, tip in present.items():
            self._check(FINGERS[slot], len(tip.electrodes))
        pac_start = 3 + self._electrodes
        samples = max(len(tip.pac) for tip in present.values())
        table = np.full((len(FINGERS), pac_start + samples), MISSING, np.int16)
        for slot, tip in present.items():
            table[slot, :3] = tip.pdc, tip.tac, tip.tdc
            table[slot, 3:pac_start] = tip.electrodes
            table[slot, pac_start : pac_start + len(tip.pac)] = tip.pac
        electrodes, pac = table[:, 3:pac_start], table[:, pac_start:]
        return TactileFrame(time_s, electrodes, pac, table[:, 0], table[:, 1], table[:, 2])

    def _check(self, finger: str, count: int) -> None:
        if problem := electrode_count_problem(count):
            raise ValueError(f"finger {finger} {problem}")
        self._electrodes = self._electrodes or count
        if count != self._electrodes:
            raise ValueError(f"finger {finger} has {count} electrodes, the rest {self._electrodes}")
