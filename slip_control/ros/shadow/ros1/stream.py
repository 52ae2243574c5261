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
    """A filter that drops a topic's old messages and restamps the rest on our clock.

    Args:
        on_message: Given each timely message and its new stamp; says whether it passed it on.
        on_error: Told why a message is malformed.
        stamp: A message's time on its sender's clock, or 0.

    Attributes:
        clock: That of the publisher heard last.
        counts: How many messages were `passed` on, too `old`, or `withheld` by `on_message`.
        last_timely_s: The steady clock's time of the last timely message.
        last_old_s: Likewise of the last old one.
    """

    def __init__(
        self,
        max_age_s: float,
        on_message: Callable[[Message, float], bool],
        on_error: Callable[[Exception], None],
        stamp: Callable[[Message], float] = stamp_s,
    ) -> None:
        self.clock = RemoteClock(FRAME_PERIOD_S, max_age_s)
        self.counts = Counter(passed=0, old=0, withheld=0)
        self.last_timely_s = self.last_old_s = -math.inf
        self._max_age_s = max_age_s
        self._on_message = on_message
        self._on_error = on_error
        self._stamp = stamp
        self._stamps = WallStamps()
        self._lock = threading.Lock()
        self._last_rate = time.monotonic(), 0, 0.0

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
        since_s, before, _ = self._last_rate
        if now_s - since_s > 0.9:
            self._last_rate = now_s, passed, (passed - before) / (now_s - since_s)
        return self._last_rate[2]

    def _read(self, batch: list[Message]) -> None:
        now_s, wall_s = time.monotonic(), time.time()
        stamps_s, messages = [], []
        for message in batch:
            try:
                stamps_s.append(self._stamp(message))
                messages.append(message)
            except MALFORMED as error:
                self._on_error(error)
        for message, age_s in zip(messages, self.clock.ages(stamps_s, now_s), strict=True):
            # This process may itself be held up, between one message and the next.
            if age_s + time.monotonic() - now_s > self._max_age_s:
                self.counts["old"] += 1
                self.last_old_s = now_s
                continue
            try:
                passed_on = self._on_message(message, self._stamps(wall_s - age_s, time.time()))
            except MALFORMED as error:
                self._on_error(error)
            else:
                self.counts["passed" if passed_on else "withheld"] += 1
                self.last_timely_s = now_s
