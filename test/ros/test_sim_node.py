import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs rclpy: install the ros extra, or source ROS 2 Jazzy")

from geometry_msgs.msg import PoseStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState, PointCloud2
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.joints import JOINT_INDEX, JOINTS
from slip_control.ros import messages, names, qos
from slip_control.ros.nodes.sim import SimNode
from slip_control.sim import truth
from support.seeds import SEED

pytestmark = pytest.mark.seeded


def collect_joints(graph, topic):
    return graph.collect(JointState, topic, convert=lambda m: messages.read_joints(m, topic))


def wait_for_more(graph, received, count):
    goal = len(received) + count
    graph.until(lambda: len(received) >= goal, f"{count} more messages")


def test_publishes_frames_truth_and_clock_and_obeys_its_services(graph):
    graph.add(SimNode, seed=SEED, namespace="bench", real_time_factor=2.0)
    frames = graph.collect(
        PointCloud2, f"bench/{names.FRAME}", qos.OUTPUT, lambda m: messages.read_frame(m, "")
    )
    rows = graph.collect(
        PointCloud2,
        f"bench/{names.TRUTH}",
        convert=lambda m: messages.read_table(m, truth.COLUMNS, ""),
    )
    poses, clock = (
        graph.collect(PoseStamped, f"bench/{names.OBJECT_POSE}"),
        graph.collect(Clock, names.CLOCK),
    )
    wait_for_more(graph, frames, 20)
    assert np.diff([frame.time_s for frame in frames]) == pytest.approx(0.01)
    assert frames[-1].pac.shape == (5, 20)
    assert poses[-1].pose.position.z == pytest.approx(0.28, abs=0.002)
    assert clock

    assert graph.call(f"bench/{names.POUR}").success
    graph.until(lambda: rows[-1][-1, truth.ADDED] > 0.01, "pellets")
    assert graph.call(f"bench/{names.PAUSE}", True).success
    assert graph.call(f"bench/{names.RESET}").success
    paused_at = len(frames)
    diagnostics = graph.diagnostics()
    graph.until(lambda: "/bench/sim: physics" in diagnostics)
    assert diagnostics["/bench/sim: physics"].message == "paused"
    assert len(frames) <= paused_at + 1
    assert graph.call(f"bench/{names.PAUSE}", False).success
    wait_for_more(graph, frames, 5)
    assert frames[-1].time_s < 0.1
    assert rows[-1][-1, truth.ADDED] == 0


def test_fault_15_nan_and_the_initial_pose_move_nothing(graph):
    graph.add(SimNode, seed=SEED, real_time_factor=2.0)
    joints = collect_joints(graph, names.HARDWARE_STATES)
    commands = graph.publisher(JointState, names.HARDWARE_COMMANDS)
    home = GraspSettings().home()
    for start_up in (np.full(len(JOINTS), np.nan), np.zeros(len(JOINTS))):
        commands.publish(messages.joint_message(JOINTS, start_up, 0.0))
        wait_for_more(graph, joints, 30)
    assert np.abs(np.array(joints) - home).max() < 0.04

    home[JOINT_INDEX["rh_THJ2"]] += 0.08
    commands.publish(messages.joint_message(JOINTS, home, 0.0))
    graph.until(lambda: abs(joints[-1] - home)[JOINT_INDEX["rh_THJ2"]] < 0.01, "the thumb to obey")


def test_malformed_commands_are_dropped(graph):
    node = graph.add(SimNode, seed=SEED, direct=True)
    joints = collect_joints(graph, names.JOINT_STATES)
    graph.publisher(Float64MultiArray, names.J2_COMMANDS).publish(Float64MultiArray(data=[0.5] * 4))
    graph.publisher(JointTrajectory, names.ARM_TRAJECTORY).publish(JointTrajectory())
    graph.until(lambda: node.dropped.total() == 2, "two drops")
    wait_for_more(graph, joints, 10)
    assert np.abs(joints[-1] - GraspSettings().home()).max() < 0.04
