"""The UR driver's own controller stopper, with our parameters, on the real controller manager."""

import random
import time

from slip_control.robot.shadow.joints import J2_JOINTS
from slip_control.ros.launching import ur10
from support.mock_stack import CONTROLLERS, mock_stack, need_packages, spin_until


def test_stopping_the_arm_program_stops_only_the_arm(tmp_path, monkeypatch):
    need_packages("ur_robot_driver", "controller_manager", "launch_ros")
    from controller_manager_msgs.srv import ListControllers
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Bool, Float64MultiArray

    from slip_control.ros import names, qos

    with mock_stack(tmp_path, monkeypatch, "stopper") as node:
        running = node.create_publisher(Bool, ur10.PROGRAM_RUNNING, qos.LATCHED)
        commands = node.create_publisher(Float64MultiArray, names.J2_COMMANDS, qos.OUTPUT)
        listing = node.create_client(ListControllers, "controller_manager/list_controllers")
        joints = {}
        node.create_subscription(
            JointState,
            names.JOINT_STATES,
            lambda state: joints.update(zip(state.name, state.position, strict=True)),
            qos.NEWEST_INPUT,
        )

        def states():
            answer = listing.call_async(ListControllers.Request())
            spin_until(node, answer.done)
            return {each.name: each.state for each in answer.result().controller}

        def arm_becomes(state):
            now = states()
            assert [name for name in CONTROLLERS[:-1] if now[name] != "active"] == []
            return now["arm_controller"] == state

        def hand_follows(angle):
            commands.publish(Float64MultiArray(data=[angle] * 5))
            return all(joints.get(name) == angle for name in J2_JOINTS)

        spin_until(node, lambda: listing.service_is_ready() and running.get_subscription_count())
        # The spawner activates the arm's controller last, and the stopper at once deactivates it.
        spin_until(node, lambda: (tmp_path / "spawned").exists())
        spin_until(node, lambda: arm_becomes("inactive"))
        chance = random.Random(17)
        for trial in range(10):
            running.publish(Bool(data=True))
            spin_until(node, lambda: arm_becomes("active"))
            time.sleep(chance.uniform(0.0, 1.0))
            running.publish(Bool(data=False))
            spin_until(node, lambda: arm_becomes("inactive"))
            spin_until(node, lambda trial=trial: hand_follows(0.1 + 0.02 * trial))
