"""How much delay the bridge adds each way: `python benchmarks/bridge_delay.py [SECONDS]`.

Inwards runs from a ROS 1 publisher's write to a ROS 2 subscriber's callback, and outwards from a
ROS 2 publish to the arrival of the last of five ROS 1 targets. Each therefore includes a DDS hop
and a TCPROS hop as well as the bridge. Needs rclpy, pytest and apt's ROS 1 master and rospy.
"""

import gc
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from slip_control.robot.shadow.joints import J2
from support.ros1 import HOME, Probe, ScriptedHand, running_master
from support.ros_domain import private_domain

LIMIT_MS = 3.0
CLOSING = ("ffj0", "mfj0", "rfj0", "lfj0", "thj2")


def measure(probe: Probe, hand: ScriptedHand, count: int) -> dict[str, tuple[list[float], int]]:
    """Each way's delays, s, and how many messages were lost."""
    first_frame, first_sent = len(probe.frames), len(hand.sent_s)
    targets, commanded_s = HOME.copy(), []
    for number in range(count):
        # Half a period after each frame, so that this process's own two ends do not collide.
        time.sleep(0.01 - (time.monotonic() - hand.sent_s[-1] - 0.005) % 0.01)
        targets[J2] = HOME[J2] + 1e-6 * (number + 1)
        commanded_s.append(time.monotonic())
        probe.command(targets)
    sent = len(hand.sent_s) - first_sent
    time.sleep(0.2)
    frames = [(int(frame.tdc[0]), at_s) for frame, _, at_s in probe.frames[first_frame:]]
    inwards = [at_s - hand.sent_s[n] for n, at_s in frames if 0 <= n - first_sent < sent]

    arrivals: dict[int, list[float]] = {}
    for motor, name in zip(J2, CLOSING, strict=True):
        times_s = hand.arrivals_s[hand.hand.controller(motor, "command")]
        for value, at_s in zip(hand.values(name), times_s, strict=True):
            arrivals.setdefault(round((value - HOME[motor]) * 1e6) - 1, []).append(at_s)
    outwards = [max(all_s) - commanded_s[n] for n, all_s in arrivals.items()]
    return {"in": (inwards, sent - len(inwards)), "out": (outwards, count - len(outwards))}


def main() -> int:
    seconds = min(float(sys.argv[1]), 240) if len(sys.argv) > 1 else 30
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder, private_domain(Path(folder)) as environment:
        os.environ.update(environment)
        with (
            running_master() as master,
            closing(ScriptedHand(master.uri)) as hand,
            closing(Probe()) as probe,
        ):
            probe.command(np.full_like(HOME, np.nan))
            probe.start("bridge", master_uri=master.uri)
            probe.says("commands", "obeyed")
            probe.more_frames(200)
            gc.disable()  # Only here: a pause of the measuring process is not the bridge's.
            results = measure(probe, hand, round(100 * seconds))
    worst_ms = 0.0
    for way, (delays_s, lost) in results.items():
        median, p99, longest = 1e3 * np.percentile(delays_s, [50, 99, 100])
        worst_ms = max(worst_ms, p99)
        print(
            f"{way:>3}: median {median:.2f} ms, 99th percentile {p99:.2f} ms, "
            f"longest {longest:.2f} ms; {len(delays_s)} messages, {lost} lost"
        )
    return int(worst_ms >= LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
