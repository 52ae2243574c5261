"""The real controller manager and our controllers on mock hardware, for tests that need them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from slip_control.resources import resource
from slip_control.robot.shadow.description import robot_urdf

CONTROLLERS = ("joint_state_broadcaster", "posture_controller", "j2_controller", "arm_controller")


def need_packages(*packages):
    """Skip, naming the first ROS package that is not installed."""
    index = pytest.importorskip("ament_index_python", reason=f"needs ROS 2 with {packages[0]}")
    for package in packages:
        if package not in index.get_packages_with_prefixes():
            pytest.skip(f"needs the ROS package {package}")


@contextmanager
def mock_stack(folder, monkeypatch, *options):
    """Launch it in a namespace of its own, and give a node in that namespace.

    The file `spawned` appears in `folder` once the spawner has finished.
    """
    import rclpy

    monkeypatch.setenv("ROS_HOME", str(folder))
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(80 + os.getpid() % 5))
    namespace = f"/lab_{os.getpid()}"
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node("test", namespace=namespace, context=context)
    executor = rclpy.executors.SingleThreadedExecutor(context=context)
    executor.add_node(node)
    launched = subprocess.Popen([sys.executable, __file__, namespace, *options])
    try:
        yield node
    finally:
        launched.send_signal(signal.SIGINT)
        launched.wait(60)
        node.destroy_node()
        context.shutdown()


def spin_until(node, done, timeout_s=120):
    end_s = time.monotonic() + timeout_s
    while not done():
        assert time.monotonic() < end_s, "timed out"
        node.executor.spin_once(timeout_sec=0.01)


def _launch(namespace, *options):
    from launch.actions import OpaqueFunction
    from launch_ros.actions import Node, PushRosNamespace

    from launch import LaunchDescription, LaunchService
    from slip_control.ros.launching import ur10

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell may have passed it ignored.
    clock = {"use_sim_time": "sim_time" in options}
    description = {"robot_description": robot_urdf(backend="mock")}
    controllers = str(resource("config", "controllers.yaml"))
    publisher, manager = "robot_state_publisher", "controller_manager"
    spawned = [OpaqueFunction(function=lambda _: Path(os.environ["ROS_HOME"], "spawned").touch())]
    actions = [
        PushRosNamespace(namespace),
        Node(package=publisher, executable=publisher, parameters=[description, clock]),
        Node(package=manager, executable="ros2_control_node", parameters=[controllers, clock]),
        Node(package=manager, executable="spawner", arguments=list(CONTROLLERS), on_exit=spawned),
    ]
    if "stopper" in options:  # The one helper that opens no connection to a robot.
        helpers = ur10.actions("127.0.0.1")
        actions += [each for each in helpers if each.node_executable == "controller_stopper_node"]
    service = LaunchService(noninteractive=True)  # Or it would not pass SIGINT on.
    service.include_launch_description(LaunchDescription(actions))
    return service.run()


if __name__ == "__main__":
    sys.exit(_launch(*sys.argv[1:]))
