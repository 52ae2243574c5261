import numpy as np
import pytest
from scipy import stats

from slip_control.detection.correlation import OutlierPeak, pearson, standardise
from slip_control.detection.factory import DetectorSettings, make_detector
from slip_control.detection.template import load_template
from slip_control.errors import InputError
from support import trials
from support.seeds import for_most_seeds, seeds
from support.trials import alarm_times, perceive

pytestmark = pytest.mark.seeded


def test_each_electrodes_correlation_is_scipys():
    window, template = np.random.default_rng(0).normal(3000, 20, (2, 36, 5, 24))
    expected = [
        [stats.pearsonr(window[:, f, e], template[:, f, e])[0] for e in range(24)] for f in range(5)
    ]
    np.testing.assert_allclose(pearson(window, standardise(template)), expected, atol=1e-9)


def test_a_flat_electrode_adds_nothing():
    window, template = np.random.default_rng(0).normal(3000, 20, (2, 36, 5, 24))
    window[:, 0, 0], template[:, 1, 1] = 137, 0
    correlation = pearson(window, standardise(template))
    assert correlation[0, 0] == correlation[1, 1] == 0


def test_the_trace_is_the_sum_of_scipys_correlations_over_the_last_frames():
    run, template = trials.dropped(), load_template("control").window()
    end = round(100 * run.result.slip_onset_s) + 10
    window = np.array([frame.electrodes for frame in run.frames[end - 35 : end + 1]], dtype=float)
    used = np.argwhere(template.any(axis=0))
    expected = sum(stats.pearsonr(window[:, f, e], template[:, f, e])[0] for f, e in used)
    assert run.outputs[end].percept.evidence.traces["correlation"] == pytest.approx(expected)


def test_a_peak_counts_when_it_stops_rising_or_is_far_out():
    def peaks(values):
        test = OutlierPeak(threshold=4)
        return [index for index, value in enumerate(values) if test.update(value, 1.0)[1]]

    assert peaks([0, 3, 3.9, 3, 0]) == []
    assert peaks([0, 4.2, 5, 3, 0]) == [3]
    assert peaks([0, 7]) == [1]


@pytest.mark.parametrize("name", ["fused"])
@for_most_seeds
def test_the_slip_is_found_in_time_and_nothing_long_before(name, seed):
    run = trials.dropped(seed)
    first_s = min(alarm_times(perceive(run.samples, name=name)), default=np.inf)
    assert -0.6 < first_s - run.result.slip_onset_s <= 0.2


def test_correlation_alone_finds_some_slips_in_time():
    """It is late or silent in about a quarter of trials; see docs/results.md."""

    def in_time(run):
        first_s = min(alarm_times(perceive(run.samples, name="correlation")), default=np.inf)
        return -0.6 < first_s - run.result.slip_onset_s <= 0.2

    assert any(in_time(trials.dropped(seed)) for seed in seeds(4))


@pytest.mark.slow
@for_most_seeds
def test_correlation_alone_saves_a_slippery_cup_while_the_grip_follows_the_load(seed):
    run = trials.run(changes=trials.SLIPPERY | {"detector.name": "correlation"}, seed=seed)
    assert any(output.percept.evidence.slipping for output in run.outputs)
    assert run.result.held
    assert run.result.false_alarms <= 1


@for_most_seeds
def test_correlation_works_on_three_fingers(seed):
    run = trials.dropped(seed)
    three = [(trials.without_sensors(frame, [2, 3]), hand) for frame, hand in run.samples]
    first_s = min(alarm_times(perceive(three, name="correlation")), default=np.inf)
    assert -0.6 < first_s - run.result.slip_onset_s <= 0.2


@pytest.mark.slow
@for_most_seeds
def test_the_thesis_template_peaks_late(seed):
    changes = {"detector.name": "correlation", "detector.model": "thesis", "grip.enabled": False}
    assert load_template("thesis").window().shape == (151, 5, 24)
    latency_s = trials.run(changes=changes, seed=seed).result.detection_latency_s
    assert latency_s is not None
    assert 0.2 < latency_s < 2


def test_a_window_longer_than_the_template_is_refused():
    with pytest.raises(InputError, match=r"detector\.samples_after: is 11.*holds 10"):
        make_detector(DetectorSettings(samples_after=11))
