"""A sensor's messages, less the old ones, on this computer's clock."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable

from slip_control.ros.shadow.ros1.clock import RemoteClock, WallStamps
from slip_control.ros.shadow.ros1.codec import Message
from slip_control.ros.shadow.ros1.standard import stamp_s
from slip_control.ros.shadow.ros1.subscription import MALFORMED, Reader
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S


class Stream:
    """Args:
    take: Given each timely message and its new stamp; says whether it passed it on.
    complain: Told why a message is malformed.
    stamp: A message's time on its sender's clock, or 0.

    Attributes:
        clock: That of the publisher heard last.
        counts: How many messages were `passed` on, too `old`, or `withheld` by `take`.
        heard_s: The steady clock's time of the last timely message.
        old_s: Likewise of the last old one.
    """

    def __init__(
        self,
        max_age_s: float,
        take: Callable[[Message, float], bool],
        complain: Callable[[Exception], None],
        stamp: Callable[[Message], float] = stamp_s,
    ) -> None:
        self.clock = RemoteClock(FRAME_PERIOD_S, max_age_s)
        self.counts = Counter(passed=0, old=0, withheld=0)
        self.heard_s = self.old_s = -math.inf
        self._max_age_s, self._take, self._complain, self._stamp = max_age_s, take, complain, stamp
        self._stamps = WallStamps()
        self._lock = threading.Lock()
        self._rated = time.monotonic(), 0, 0.0

    def reader(self) -> Reader:
        """For one connection, since each publisher may have a clock of its own."""
        clock = RemoteClock(FRAME_PERIOD_S, self._max_age_s)

        def read(messages: list[Message]) -> None:
            with self._lock:
                self.clock = clock
                self._read(messages)

        return read

    def rate_hz(self) -> float:
        """Of the messages passed on, over a second or so."""
        now_s, passed = time.monotonic(), self.counts["passed"]
        since_s, before, _ = self._rated
        if now_s - since_s > 0.9:
            self._rated = now_s, passed, (passed - before) / (now_s - since_s)
        return self._rated[2]

    def _read(self, batch: list[Message]) -> None:
        now_s, wall_s = time.monotonic(), time.time()
        stamps_s, messages = [], []
        for message in batch:
            try:
                stamps_s.append(self._stamp(message))
                messages.append(message)
            except MALFORMED as error:
                self._complain(error)
        for message, age_s in zip(messages, self.clock.ages(stamps_s, now_s), strict=True):
            # This process may itself be held up, between one message and the next.
            if age_s + time.monotonic() - now_s > self._max_age_s:
                self.counts["old"] += 1
                self.old_s = now_s
                continue
            try:
                taken = self._take(message, self._stamps(wall_s - age_s, time.time()))
            except MALFORMED as error:
                self._complain(error)
            else:
                self.counts["passed" if taken else "withheld"] += 1
                self.heard_s = now_s
