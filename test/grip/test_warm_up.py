"""Once a loop is built, no frame waits for an import or for compiled code to load."""

import subprocess
import sys

import pytest

from support.seeds import SEED

pytestmark = pytest.mark.seeded

IN_A_NEW_PROCESS = """
import sys
from numba.core.dispatcher import Dispatcher
from slip_control.grip.loop import GripLoop
from slip_control.kernels.calls import all_kernels
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial

def compiled():
    yield from (one.dispatcher for one in all_kernels())
    for name, module in list(sys.modules.items()):
        if name.startswith("slip_control."):
            yield from (one for one in vars(module).values() if isinstance(one, Dispatcher))

def watched(method):
    def call(*arguments, **named):
        before = len(sys.modules), [len(one.overloads) for one in functions]
        answer = method(*arguments, **named)
        for name in list(sys.modules)[before[0]:]:
            print("imported", name)
        for one, count in zip(functions, before[1]):
            if len(one.overloads) > count:
                print("compiled", one.py_func.__module__, one.__name__, one.signatures[-1])
        return answer
    return call

trial = Trial(load_scenario(overrides=sys.argv[2:]), int(sys.argv[1]))
functions = list(compiled())
GripLoop.step, GripLoop.grasp = watched(GripLoop.step), watched(GripLoop.grasp)
trial.run()
print("ran with", len(functions))
"""


@pytest.mark.parametrize("sensor", ["biotac_sp", "force_torque"])
def test_a_grasp_and_its_slips_load_nothing(sensor):
    changes = [f"robot.sensor={sensor}", "object.friction=0.5", "pour.rate_kg_s=0.25"]
    command = [sys.executable, "-c", IN_A_NEW_PROCESS, str(SEED), *changes]
    *loaded, last = subprocess.check_output(command, text=True).splitlines()
    assert int(last.removeprefix("ran with ")) > 20
    assert loaded == []
