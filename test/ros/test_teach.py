import json
import threading

import pytest

from slip_control.trials.scenario import load_scenario
from support.posing import STAND_M, posed


@pytest.fixture
def robot(domain):
    """Publishes the positions in the yielded dict on /lab/joint_states."""
    from sensor_msgs.msg import JointState

    from slip_control.ros.listener import listening

    positions, done = posed(), threading.Event()
    with listening("robot", "/lab") as listener:
        topic = listener.node.create_publisher(JointState, "joint_states", 10)

        def publish():
            while not done.wait(0.01):
                topic.publish(JointState(name=list(positions), position=list(positions.values())))

        thread = threading.Thread(target=publish)
        thread.start()
        yield positions
        done.set()
        thread.join()


def test_the_published_pose_is_saved_once(cli, robot):
    command = ("teach", "soft_cup", "--namespace", "lab", "--out", "bench.yaml", "--json")
    status, out, err = cli(*command)
    assert (status, err) == (0, "")
    assert json.loads(out)["stand_y_m"] == pytest.approx(STAND_M[1], abs=1e-3)
    scenario = load_scenario("bench.yaml")
    assert scenario.grasp.taught_arm_rad == pytest.approx(list(robot.values())[:6], abs=1e-5)
    assert scenario.object == load_scenario("soft_cup").object
    status, _, err = cli(*command)
    assert (status, "never overwritten" in err) == (2, True)


def test_silence_is_refused(cli, domain, monkeypatch, tmp_path):
    monkeypatch.setattr("slip_control.ros.listener.DISCOVERY_S", 0.2)
    status, _, err = cli("teach", "--out", "bench.yaml")
    assert (status, "/joint_states: nothing arrives" in err) == (2, True)
    assert not (tmp_path / "bench.yaml").exists()
