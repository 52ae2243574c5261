import json

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs rclpy: install the ros extra, or source ROS 2 Jazzy")

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from slip_control.robot.lab import LabSettings
from slip_control.ros import messages, names, qos
from slip_control.ros.nodes.control import ControlNode
from slip_control.ros.nodes.sim import SimNode
from slip_control.ros.nodes.task import TaskNode
from slip_control.sim import truth
from support.seeds import SEED

pytestmark = pytest.mark.seeded


def test_an_operator_starts_and_ends_it_and_the_object_is_set_down_before_the_hand_opens(
    graph, tmp_path
):
    shared = {"set": "pour.rate_kg_s=0.1 pour.total_kg=0.3", "use_sim_time": True}
    graph.add(SimNode, seed=SEED, direct=True, real_time_factor=2.0, set=shared["set"])
    graph.add(ControlNode, **shared)
    task = graph.add(TaskNode, seed=SEED, operator=True, record=False, out=str(tmp_path), **shared)
    stages = graph.collect(String, names.TASK_STAGE, qos.LOG, lambda message: message.data)
    rows = graph.collect(
        PointCloud2, names.TRUTH, convert=lambda m: messages.read_table(m, truth.COLUMNS, "")[-1]
    )

    graph.until(lambda: "ready" in stages, "the task")
    assert not graph.call(names.TASK_FINISH).success
    assert graph.call(names.TASK_SHAPE).success
    graph.until(lambda: graph.call(names.TASK_START).success, "the start")
    graph.until(lambda: "pour" in stages, "the pour")
    assert graph.call(names.POUR).success
    graph.until(lambda: rows[-1][truth.ADDED] > 0.299, "the pour's end")
    assert graph.call(names.TASK_FINISH).success
    graph.until(lambda: task.exit_code is not None and "done" in stages, "the task's end")

    assert task.exit_code == 0
    assert stages[-5:] == ["pour", "hold", "set_down", "writing", "done"]
    log = np.array(rows)
    height = log[:, truth.OBJECT_POSE][:, 2] - LabSettings().object_centre(0.12)[2]
    let_go = np.flatnonzero(truth.in_fingertips(log))[-1]
    assert height.max() > 0.14
    assert np.abs(height[let_go - 5 :]).max() < 0.002
    assert abs(log[-1, truth.OBJECT_POSE][3]) > 0.99, "it must stand upright"
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["format"], result["held"]) == ("slip_control.bench_result", True)
