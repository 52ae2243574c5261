"""The doctor on a broken stack. test_tutorial.py has it examine a sound one."""

import json

import pytest

from slip_control.ros import names
from slip_control.ros.children import Children
from slip_control.tactile.biotac.frame import FINGERS
from support.seeds import SEED

pytestmark = pytest.mark.seeded


def test_a_missing_control_node_and_a_wrong_qos_are_found(cli, domain):
    from sensor_msgs.msg import PointCloud2

    from slip_control.ros import qos
    from slip_control.ros.listener import listening

    with Children() as children, listening("test", "/lab") as probe:
        children.start("sim", "lab", direct=True, seed=SEED)
        frames = []
        probe.node.create_subscription(PointCloud2, names.FRAME, frames.append, qos.INPUT)
        probe.node.create_subscription(PointCloud2, names.FRAME, lambda _: None, qos.LATCHED)
        probe.spin(60, until=lambda: bool(frames))
        status, out, _ = cli("doctor", "--json", "--listen", 1.2, "--namespace", "lab")
    found = {one["check"]: one for one in map(json.loads, out.splitlines())}
    assert "backend direct" in found["nodes"]["found"]
    for check in ("Pac", *(f"fingertip {finger}" for finger in FINGERS)):
        assert found[check]["level"] == "ok"
    assert (status, found["control node"]["level"]) == (1, "fail")
    assert "gets nothing from sim on biotac/frame" in found["QoS"]["found"]
