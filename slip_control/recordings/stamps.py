"""Seconds to ROS stamps and back."""

import math

NS_PER_S = 1_000_000_000


def seconds_to_stamp(time_s: float) -> tuple[int, int]:
    """The nearest stamp, as (sec, nanosec) with 0 <= nanosec < 1e9."""
    sec = math.floor(time_s)
    carry, nanosec = divmod(round((time_s - sec) * NS_PER_S), NS_PER_S)
    return sec + carry, nanosec


def stamp_to_seconds(sec: int, nanosec: int) -> float:
    """The nearest float. A time that has been through a stamp once is unchanged by another."""
    return (sec * NS_PER_S + nanosec) / NS_PER_S  # Python's int / int rounds only once.
