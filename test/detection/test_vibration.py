import pytest

from slip_control.sim import truth
from support import trials
from support.seeds import for_most_seeds

pytestmark = pytest.mark.seeded


@for_most_seeds
def test_a_slide_is_heard_at_once_through_the_pellets(seed):
    """A creep of 1 or 2 mm/s, which may come first, is too quiet; correlation finds that."""
    run = trials.dropped(seed)
    lifted = run.truth[run.truth[:, truth.TIME] > run.trial.task.began_s["lifted"]]
    slide_s = lifted[truth.sliding_speed(lifted) > 0.01][0, truth.TIME]
    first_s = trials.alarm_times(trials.perceive(run.samples, name="vibration"))[0]
    assert run.result.slip_onset_s - 0.2 < first_s < slide_s + 0.08
