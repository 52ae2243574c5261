import subprocess
import sys

import pytest

from support.seeds import SEED

pytestmark = [pytest.mark.seeded, pytest.mark.slow]

SCRIPT = """
import sys
from numba.core.dispatcher import Dispatcher
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial

def loaded():
    modules = [m for name, m in sys.modules.items() if name.startswith("slip_control")]
    found = (v for m in modules for v in vars(m).values() if isinstance(v, Dispatcher))
    return {(f.__name__, str(signature)) for f in found for signature in f.signatures}

scenario = load_scenario("rigid_cup", ["grip.enabled=false", "pour.rate_kg_s=0.1"])
trial = Trial(scenario, int(sys.argv[1]))
before = loaded()
assert before and trial.run().events
print(sorted(loaded() - before))
"""


def test_no_frame_of_a_trial_waits_for_the_compiler():
    done = subprocess.run([sys.executable, "-c", SCRIPT, str(SEED)], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stdout + done.stderr
