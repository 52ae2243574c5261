"""How old a message is, when its stamp is from a clock that cannot be trusted."""

import math
from collections.abc import Sequence

DRIFT = 0.005
"""The other clock may run slow by this share. NTP slews by a tenth of it at most."""
SETTLE_S = 1.0
STEADY_S = 0.02


class RemoteClock:
    """An estimator of a publisher's clock offset: a minimum filter on the stream's lag.

    Delay only ever adds to the lag, so a smaller lag is believed at once, and a larger one only as
    fast as clocks drift. A stamp that goes back is a step of the other clock. A stream that stays
    late by the same amount for `SETTLE_S` is taken for one too, as nothing tells the two apart.

    Args:
        period_s: The usual time between messages.
        late_s: The age from which the caller drops them.

    Attributes:
        offset_s: What to add to a stamp to get our time; infinite before the first.
        steps: How often the other clock has been seen to step.
    """

    def __init__(self, period_s: float, late_s: float) -> None:
        self.offset_s = math.inf
        self.steps = 0
        self._period_s, self._late_s = period_s, late_s
        self._stamp_s = math.nan
        self._late: tuple[float, float, float] | None = None

    def ages(self, stamps_s: Sequence[float], now_s: float) -> list[float]:
        """The age of each message of a batch that was read at `now_s`. A stamp of 0 is none."""
        ages = [self._age(stamp_s, now_s) for stamp_s in stamps_s]
        # Whatever the clocks did, a message is older than the one that queued up behind it.
        for at in reversed(range(len(ages) - 1)):
            gap_s = stamps_s[at + 1] - stamps_s[at]
            gap_s = gap_s if 0 < gap_s < self._period_s else self._period_s
            ages[at] = max(ages[at], ages[at + 1] + gap_s)
        return ages

    def _age(self, stamp_s: float, now_s: float) -> float:
        gap_s = stamp_s - self._stamp_s
        if stamp_s == 0 or gap_s == 0 or not math.isfinite(stamp_s):
            return 0.0
        self._stamp_s, lag_s = stamp_s, now_s - stamp_s
        if gap_s < 0:
            self.offset_s += self._period_s - gap_s
            self.steps += 1
        elif gap_s > 0:
            self.offset_s += DRIFT * gap_s
            self.steps += self.offset_s - lag_s > SETTLE_S
        self.offset_s = min(self.offset_s, lag_s)
        if lag_s - self.offset_s > self._late_s:
            self._settle(lag_s, now_s)
        else:
            self._late = None
        return lag_s - self.offset_s

    def _settle(self, lag_s: float, now_s: float) -> None:
        """Watch the least lag of a late stream. It falls in a burst and rises in a backlog."""
        since_s, least_s, seen_s = self._late or (now_s, math.inf, now_s)
        if lag_s < least_s - STEADY_S or now_s - seen_s > SETTLE_S / 4:
            since_s, least_s = now_s, lag_s
        if lag_s <= least_s + STEADY_S:
            seen_s = now_s
            if now_s - since_s >= SETTLE_S:
                self.offset_s = min(least_s, lag_s)
                self.steps += 1
        self._late = since_s, least_s, seen_s


class WallStamps:
    """A source of stamps for one outgoing stream, which rise and never lead the wall clock.

    Only if that clock is itself set back do they go back, with it.
    """

    def __init__(self) -> None:
        self._last_s = -math.inf

    def __call__(self, wanted_s: float, wall_s: float) -> float:
        self._last_s = min(max(wanted_s, self._last_s + 1e-6), wall_s)
        return self._last_s
