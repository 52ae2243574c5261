"""Finds when a hand takes hold and lets go, from the pads' forces alone."""

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import compress

from slip_control.grip.percept import Percept

HISTORY_S = 1.5
_SAMPLE_S = 0.0095
_CHECK_S = 0.1
_GRIP_N = 0.5
"""The sum of the normal forces has to rise by this much within `HISTORY_S`."""
_TOUCH_N = 0.15
_RISING_S = 0.3
_RISING_SHARE = 0.08
_LONGEST_CLOSING_S = 2.0
_FIRM_SHARE = 0.75
_LET_GO_SHARE = 0.25
_LET_GO_N = 1.0
_FIRM_S = 0.4


@dataclass
class Grasp:
    """The times of one grasp. Each is infinite until it is known.

    Attributes:
        contact_s: The first touch; -inf if the recording begins after it.
        closed_s: The force has stopped rising.
        eased_s: The force begins its last fall.
        released_s: The pads are free again.
        pads: The indices of those that touched.
        is_firm: The force has stayed over 1 N for 0.4 s, which a passing object does not give.
    """

    contact_s: float
    closed_s: float = math.inf
    eased_s: float = math.inf
    released_s: float = math.inf
    pads: set[int] = field(default_factory=set)
    is_firm: bool = False


class GraspFinder:
    """A two-state detector on F, the sum of the normal forces, which looks back ten times a second.

    A grasp begins when a pad touches and F has risen by 0.5 N within 1.5 s. It ends when no pad
    touches, or when F is under 1 N and under a quarter of its recent peak: the skin recovers
    slowly, so a pad may seem to touch for a while longer.

    Attributes:
        grasps: In order. The caller may take them away.
    """

    def __init__(self) -> None:
        self.grasps: list[Grasp] = []
        self._held: Grasp | None = None
        self._times_s: deque[float] = deque()
        self._forces_n: deque[float] = deque()
        self._sample_at_s = self._check_at_s = -math.inf
        self._touched = False

    def update(self, time_s: float, percept: Percept) -> None:
        """Take one frame."""
        if time_s >= self._sample_at_s:
            self._sample_at_s = time_s + _SAMPLE_S
            self._times_s.append(time_s)
            self._forces_n.append(sum(percept.force_n.tolist()))
            if time_s >= self._check_at_s:
                self.check(percept)

    def check(self, percept: Percept) -> None:
        """Bring `grasps` up to the newest frame, which is `percept`."""
        times_s, forces_n = self._times_s, self._forces_n
        is_first = self._check_at_s == -math.inf
        self._check_at_s = times_s[-1] + _CHECK_S
        while times_s[0] < times_s[-1] - HISTORY_S:
            times_s.popleft()
            forces_n.popleft()
        contact = percept.contact.tolist()
        if self._held is None and any(contact):
            lowest_n = min(forces_n)
            if is_first and lowest_n > _GRIP_N:
                self._begin(Grasp(-math.inf, -math.inf))
            elif forces_n[-1] > lowest_n + _GRIP_N:
                self._begin(Grasp(self._last_s(-math.inf, lowest_n + _TOUCH_N)))
        if grasp := self._held:
            if grasp.closed_s == math.inf or not grasp.pads:
                grasp.pads.update(compress(range(len(contact)), contact))
                self._check_closing(grasp)
            if not grasp.is_firm:
                grasp.is_firm = times_s[-1] - self._last_s(-math.inf, _LET_GO_N) >= _FIRM_S
            self._check_release(grasp, any(contact) or self._touched)
        self._touched = any(contact)

    def _begin(self, grasp: Grasp) -> None:
        self._held = grasp
        self.grasps.append(grasp)

    def _check_closing(self, grasp: Grasp) -> None:
        now_s, force_n = self._times_s[-1], self._forces_n[-1]
        rising_s = self._last_s(-math.inf, force_n * (1 - _RISING_SHARE) - _TOUCH_N)
        if now_s - rising_s > _RISING_S or now_s - grasp.contact_s > _LONGEST_CLOSING_S:
            grasp.closed_s = min(grasp.closed_s, max(rising_s, grasp.contact_s))

    def _check_release(self, grasp: Grasp, touches: bool) -> None:
        force_n = self._forces_n[-1]
        if touches and force_n >= _LET_GO_N:
            return
        peak_n = max(self._forces_n)
        free_n = min(_LET_GO_SHARE * peak_n, _LET_GO_N)
        if touches and force_n >= free_n:
            return
        grasp.eased_s = self._last_s(_FIRM_SHARE * peak_n, math.inf)
        grasp.released_s = self._last_s(free_n, math.inf)
        grasp.closed_s = min(grasp.closed_s, grasp.eased_s)
        self._held = None
        while len(self._times_s) > 1:  # The next rise counts from here.
            self._times_s.popleft()
            self._forces_n.popleft()

    def _last_s(self, low_n: float, high_n: float) -> float:
        """When F was last within those bounds, or else the oldest time that is kept."""
        history = zip(reversed(self._times_s), reversed(self._forces_n), strict=True)
        return next((at for at, force in history if low_n <= force <= high_n), self._times_s[0])
