import json
import unittest

import launch_testing
import pytest
from std_msgs.msg import String

from slip_control.ros import names, qos
from slip_control.trials.recorder import TrialRecorder
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial
from support.launching import PATIENCE_S, scratch_folder, stack
from support.ros_probe import Graph


@pytest.mark.launch_test
def generate_test_description():
    changes = ["pour.rate_kg_s=0.1", "pour.total_kg=0.3", "grip.rule=thesis"]
    trial = Trial(load_scenario("rigid_cup", changes), 4)
    path = scratch_folder() / "trial.mcap"
    with TrialRecorder(path, trial) as recorder:
        events = trial.run([recorder]).events
    description, context = stack(backend="bag", bag=str(path), rate="2")
    return description, context | {"expected": events}


class TestRunning(unittest.TestCase):
    def test_the_recorded_events_come_again(self, expected, proc_info):
        assert expected
        with Graph() as graph:
            events = graph.collect(String, names.SLIP_EVENTS, qos.LOG, lambda m: json.loads(m.data))
            graph.until(lambda: len(events) >= len(expected), "the events", PATIENCE_S)
        assert [event["time_s"] for event in events] == [event["time_s"] for event in expected]
        proc_info.assertWaitForShutdown(process="player", timeout=PATIENCE_S)


@launch_testing.post_shutdown_test()
class TestAfterwards(unittest.TestCase):
    def test_exit_codes(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
