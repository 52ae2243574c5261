"""Whether each pad's fluid pressure can be believed."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from slip_control.arrays import Bools, Floats, Ints
from slip_control.kernels import helper, kernel, slotted

_TEXTS = (None, "has frozen", "has jumped, as by an offset")
_FROZEN, _JUMPED = 1, 2
_FROZEN_S, _UNFOLLOWED_N = 0.25, 0.25
_RISES_BELOW_N = 1.3
_JUMP_N, _ALONE_S, _ALONE_SHARE = 0.9, 0.05, 0.25
_PAD = np.dtype(
    [
        (name, float)
        for name in ("pressure", "changed_s", "changed_at", "force", "jump", "jump_s", "jump_from")
    ]
)


@slotted
class PressureMonitor:
    """A watchdog that holds the pressure against the same pad's electrodes. It serves one grasp.

    The pressure is frozen if it stays exactly the same while a light force changes. It has jumped
    if it steps within one frame, stays there, and the force does not follow. Both hold only
    in the first grip: under a load, shear moves the electrodes alone.

    Attributes:
        failed: Shape (pads,), bool.
        problems: What has gone wrong so far, for the user.
    """

    failed: Bools
    problems: list[str]
    _pads: Sequence[str]
    _state: Annotated[np.ndarray, _PAD, 1]
    _found: Ints

    def __init__(self, pads: Sequence[str]) -> None:
        self._pads = pads
        self._state = np.zeros(len(pads), _PAD)
        self._state["pressure"] = math.nan
        self._found = np.zeros(len(pads), np.int64)
        self.failed = self._found > 0
        self.problems = []

    @helper
    def update(
        self, time_s: float, pressure_n: np.ndarray, force_n: np.ndarray, working: np.ndarray
    ) -> None:
        """Take one frame. `force_n` is the electrodes' own estimate."""
        if _update(time_s, pressure_n, force_n, working, self._state, self._found):
            self._describe()

    def _describe(self) -> None:
        self.failed = self._found > 0
        self.problems = [
            f"the fluid pressure of {pad} {_TEXTS[fault]}; check the sensor and its fluid"
            for pad, fault in zip(self._pads, self._found.tolist(), strict=True)
            if fault
        ]


@kernel
def _update(
    now_s: float,
    pressure_n: Floats,
    force_n: Floats,
    working: Bools,
    state: Annotated[np.ndarray, _PAD, 1],
    found: Ints,
) -> bool:
    """Add to `found`, and say whether anything is new."""
    new = False
    for pad in range(len(state)):
        one, force = state[pad], force_n[pad]
        step = pressure_n[pad] - one["pressure"] if working[pad] else np.nan
        if step != 0:
            one["changed_s"], one["changed_at"] = now_s, force
        if abs(step) > _JUMP_N:  # The second edge of a spike undoes the first.
            one["jump"], one["jump_s"] = 0.0 if one["jump"] else step, now_s
            one["jump_from"] = one["force"]
        if not working[pad] or abs(force - one["jump_from"]) > _ALONE_SHARE * abs(one["jump"]):
            one["jump"] = 0.0
        one["pressure"], one["force"] = pressure_n[pad] if working[pad] else np.nan, force
        jumped = one["jump"] != 0 and now_s - one["jump_s"] > _ALONE_S
        frozen = (
            now_s - one["changed_s"] > _FROZEN_S
            and abs(force - one["changed_at"]) > _UNFOLLOWED_N
            and min(force, one["changed_at"]) < _RISES_BELOW_N
        )
        if (jumped or frozen) and not found[pad]:
            found[pad], new = _JUMPED if jumped else _FROZEN, True
    return new
