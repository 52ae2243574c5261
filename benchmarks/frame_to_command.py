"""Frame-to-command delay of the control node over DDS, beside an empty rclpy relay.

    python benchmarks/frame_to_command.py [--seconds 60] [--planning]

The frames are those of a simulated trial with slips, made beforehand and sent at 100 Hz. Each
reader gets its own copy, half a period apart, so that neither waits for the other. The delay runs
from before the frame is published until the command is back in this process: two hops.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from slip_control.robot.hand_state import Phase
from slip_control.robot.shadow.joints import JOINTS
from slip_control.ros.children import Children
from slip_control.ros.domain import free_domain
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial

PLANNER = """
from slip_control.robot.lab import GraspSettings, LabSettings
from slip_control.sim.arm_planner import straight_move
grasp = GraspSettings()
while True:
    straight_move(grasp.home(), grasp.palm_pose(LabSettings().object_centre(0.12)), 1.0)
"""


def relay():
    import rclpy
    from sensor_msgs.msg import PointCloud2
    from std_msgs.msg import Float64MultiArray

    from slip_control.ros import names, qos
    from slip_control.ros.process import make_executor

    rclpy.init()
    node, executor = rclpy.create_node("relay", namespace="relay"), make_executor()
    out = node.create_publisher(Float64MultiArray, names.J2_COMMANDS, qos.NEWEST_OUTPUT)
    command = Float64MultiArray(data=[0.0] * 5)
    node.create_subscription(PointCloud2, names.FRAME, lambda _: out.publish(command), qos.INPUT)
    executor.add_node(node)
    while rclpy.ok():
        executor.spin_once(timeout_sec=0.1)


def cpu_s(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(steps, grasp_at, first, children, planning, scratch):
    import rclpy
    from rosgraph_msgs.msg import Clock
    from sensor_msgs.msg import JointState, PointCloud2
    from std_msgs.msg import Float64MultiArray
    from std_srvs.srv import Trigger

    from slip_control.ros import messages, names, qos
    from slip_control.ros.process import make_executor

    readers = {
        "": children.start("control", use_sim_time=True, state_file=f"{scratch}/state"),
        "relay/": children.run([sys.executable, __file__, "--relay"]),
    }
    if planning:
        children.run([sys.executable, "-c", PLANNER])
    rclpy.init()
    node, executor = rclpy.create_node("benchmark"), make_executor()
    executor.add_node(node)
    frames = {
        key: node.create_publisher(PointCloud2, key + names.FRAME, qos.OUTPUT) for key in readers
    }
    joints = node.create_publisher(JointState, names.JOINT_STATES, qos.NEWEST_OUTPUT)
    clock = node.create_publisher(Clock, names.CLOCK, qos.NEWEST_OUTPUT)
    grasp = node.create_client(Trigger, names.GRASP)
    sent, back = {key: [] for key in readers}, {key: [] for key in readers}
    for key, times in back.items():
        note = lambda _, times=times: times.append(time.perf_counter())  # noqa: E731
        node.create_subscription(Float64MultiArray, key + names.J2_COMMANDS, note, qos.OUTPUT)

    def spin_until(when_s):
        while (left_s := when_s - time.perf_counter()) > 0:
            executor.spin_once(timeout_sec=left_s)

    while not (
        grasp.service_is_ready() and all(f.get_subscription_count() for f in frames.values())
    ):
        spin_until(time.perf_counter() + 0.1)
    due_s = time.perf_counter() + 2
    for index, (frame, positions) in enumerate(steps):
        if index == grasp_at:
            grasp.call_async(Trigger.Request())
        if index == first:  # Let the answers so far come in, and count from here.
            spin_until(due_s := due_s + 0.03)
            for times in (*sent.values(), *back.values()):
                times.clear()
            began_s, used = time.perf_counter(), {key: cpu_s(one) for key, one in readers.items()}
        message = messages.frame_message(frame)
        for key in readers:
            spin_until(due_s := due_s + 0.005)
            if not key:
                clock.publish(Clock(clock=messages.to_stamp(frame.time_s)))
                joints.publish(messages.joint_message(JOINTS, positions, frame.time_s))
            sent[key].append(time.perf_counter())
            frames[key].publish(message)
    lasted_s = time.perf_counter() - began_s
    shares = {key: (cpu_s(one) - used[key]) / lasted_s for key, one in readers.items()}
    spin_until(due_s + 0.5)
    print("| | Frames | Lost | Median, ms | 99th percentile, ms | Longest, ms | CPU, % of a core |")
    print("|---|---|---|---|---|---|---|")
    for key, name in (("", "Control node"), ("relay/", "Empty relay")):
        count = min(len(sent[key]), len(back[key]))
        delays = 1e3 * np.subtract(back[key][:count], sent[key][:count])
        cells = " | ".join(f"{value:.2f}" for value in np.percentile(delays, [50, 99, 100]))
        counts = f"{len(sent[key])} | {len(sent[key]) - count}"
        print(f"| {name} | {counts} | {cells} | {100 * shares[key]:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--planning", action="store_true", help="keep a core busy planning the arm")
    parser.add_argument("--relay", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.relay:
        return relay()
    steps, phases = [], []

    def keep(trial, step, output):
        steps.append((step.frame, step.joints))
        phases.append(output.hand.phase)

    Trial(load_scenario(overrides=[f"pour.rate_kg_s={0.5 / options.seconds}"]), 1).run([keep])
    first = phases.index(Phase.HOLDING)
    del steps[first + round(100 * options.seconds) :]
    with free_domain() as environment, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(environment | {"ROS_LOG_DIR": scratch})
        with Path(scratch, "log").open("w") as log, Children(log=log) as children:
            return measure(
                steps, phases.index(Phase.CLOSING), first, children, options.planning, scratch
            )


if __name__ == "__main__":
    main()
