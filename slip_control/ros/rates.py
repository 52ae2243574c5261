"""Counts messages and their delays between two reports."""

import time

import numpy as np


class Meter:
    """A meter of a topic's message rate and delay."""

    def __init__(self) -> None:
        self.total = 0
        self._since_s = time.monotonic()
        self._delays_s: list[float] = []

    def add(self, delay_s: float = 0.0) -> None:
        self.total += 1
        self._delays_s.append(delay_s)

    def read(self) -> tuple[float, float, float]:
        """The rate, Hz, and the median and the longest delay, ms, since the last reading."""
        now_s = time.monotonic()
        delays_s = self._delays_s or [0.0]
        rate_hz = len(self._delays_s) / max(now_s - self._since_s, 1e-9)
        self._since_s = now_s
        self._delays_s = []
        return rate_hz, 1e3 * float(np.median(delays_s)), 1e3 * max(delays_s)
