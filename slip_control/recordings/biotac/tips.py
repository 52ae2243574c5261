"""Building frames from sources that give each fingertip by itself."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from slip_control.limits import PAC_BATCH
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


def on_board(tips: Sequence[Tip], ports: Sequence[int]) -> list[Tip]:
    """The five slots of tips on SynTouch's board: by their ports from 1, or else in order."""
    if len(tips) > len(FINGERS):
        raise ValueError(f"has {len(tips)} sensors; at most {len(FINGERS)} are read")
    slots = range(1, len(FINGERS) + 1)
    is_clear = len(set(ports) & set(slots)) == len(tips)
    by_port = dict(zip(ports if is_clear else slots, tips, strict=False))
    return [by_port.get(slot, Tip()) for slot in slots]


def without_empty_pac(frame: TactileFrame) -> TactileFrame:
    """A table has columns for its longest batch of Pac, and leaves the rest of a shorter empty."""
    filled = np.flatnonzero((frame.pac != MISSING).any(axis=0))
    length = filled[-1] + 1 if len(filled) else 0
    return (
        frame if length == frame.pac.shape[1] else replace(frame, pac=frame.pac[:, :length].copy())
    )


class FrameBuilder:
    """Builds the frames of one recording, whose tips must all be the same kind of sensor."""

    def __init__(self, dtype: type = np.int16) -> None:
        self._dtype = dtype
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
        if not PAC_BATCH.allows(samples):
            raise ValueError(f"Pac {PAC_BATCH.cause(samples)}")
        table: np.ndarray = np.full((len(FINGERS), pac_start + samples), MISSING, self._dtype)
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
