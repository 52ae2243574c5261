import numpy as np
import pytest

from slip_control.learning.envs.snapshot import Snapshot
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial, TrialLog


@pytest.mark.parametrize("rig", [[], ["robot.hand=parallel_jaw", "robot.sensor=uskin"]])
def test_a_restored_trial_goes_on_as_the_uninterrupted_one_did(rig):
    trial = Trial(load_scenario(overrides=["mismatch.level=field", "task.name=sudden_load", *rig]))
    log, script = TrialLog(trial), trial.task.experiment()
    while trial.task.stage != "lifted":
        assert log.advance(*trial.step(), script)
    snapshot = Snapshot(log)

    def go_on(script):
        for _ in range(130):
            log.advance(*trial.step(), script)
        return np.vstack(log.rows)

    first = go_on(script)
    snapshot.restore()
    np.testing.assert_array_equal(go_on(trial.task.after_lift()), first)
