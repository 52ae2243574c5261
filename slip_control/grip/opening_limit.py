"""How fast any policy may ease the grip off."""

import math

from slip_control.grip.percept import Percept
from slip_control.grip.settings import GripSettings

_OPENING_PER_S = 1.0
_CALM_AFTER_FAULT_S = 5.0
"""Nothing was felt in a gap, and one fault is often followed by another: so it stays tight."""


class OpeningLimit:
    """A bound on the opening speed: 1 /s × (grip - margin × load / μ) / stiffness.

    So the grip can only approach its margin from above. The bound is 0 unless the load is measured,
    the arm is at rest, nothing hints at a slip, and all pads have worked for 5 s.

    Args:
        gap_s: A longer wait between frames counts as a fault.
    """

    def __init__(self, gap_s: float) -> None:
        self._gap_s = gap_s
        self._time_s: float | None = None
        self._faulted_s = -math.inf

    def interrupt(self) -> None:
        """The hold began before the next frame, as after a restart."""
        self._time_s = -math.inf

    def update(
        self, percept: Percept, settings: GripSettings, stiffness: float, *, all_felt: bool
    ) -> float:
        """The bound, in travel a second. Call it on every frame of a hold.

        Args:
            stiffness: Of the sum of the normal forces, N per travel.
            all_felt: Every gripping pad works. Otherwise the load is not known.
        """
        now_s, load, evidence = percept.touch.time_s, percept.load, percept.evidence
        if not all_felt or (self._time_s is not None and now_s - self._time_s > self._gap_s):
            self._faulted_s = now_s
        self._time_s = now_s
        known = load.measured and load.followable and load.steady
        alarmed = evidence.slipping or evidence.warning or evidence.hint
        if not known or alarmed or now_s - self._faulted_s <= _CALM_AFTER_FAULT_S:
            return 0.0
        needed_n = settings.margin * load.load_n / load.friction_or(settings.friction_guess)
        return _OPENING_PER_S * max(load.grip_n - needed_n, 0.0) / stiffness
