import math

import numpy as np
import pytest
from scipy import stats

from slip_control.trials import statistics as st


@pytest.mark.parametrize(("successes", "trials"), [(0, 5), (9, 10), (10, 10), (297, 300)])
def test_proportions_match_scipys_exact_test(successes, trials):
    def limits(alternative):
        return stats.binomtest(successes, trials, alternative=alternative).proportion_ci()

    assert st.proportion_interval(successes, trials)[1:] == pytest.approx(limits("two-sided"))
    assert st.proportion_lower_bound(successes, trials) == pytest.approx(limits("greater").low)
    assert st.proportion_upper_bound(successes, trials) == pytest.approx(limits("less").high)


@pytest.mark.parametrize("probability", [0.9, 0.97, 0.99])
def test_trials_to_show_is_the_least_that_does(probability):
    n = st.trials_to_show(probability)
    assert st.proportion_lower_bound(n - 1, n - 1) <= probability < st.proportion_lower_bound(n, n)


def test_mean_matches_scipys_t_test():
    values = np.random.default_rng(0).normal(3, 2, 12)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert st.mean_interval(values)[1:] == pytest.approx(expected)


@pytest.mark.parametrize(("count", "quantile"), [(20, 0.5), (100, 0.5), (200, 0.95), (57, 0.1)])
def test_quantile_matches_scipys_quantile_test(count, quantile):
    if not hasattr(stats, "quantile_test"):
        pytest.skip("needs SciPy 1.12")
    values = np.random.default_rng(count).exponential(size=count)
    expected = stats.quantile_test(values, p=quantile).confidence_interval()
    assert st.quantile_interval(values, quantile)[1:] == pytest.approx(expected)


def test_too_few_values_give_no_limits():
    assert st.mean_interval([2.0]) == (2.0, -math.inf, math.inf)
    assert st.quantile_interval([1, 2, 3, 4, 5], 0.5) == (3, -math.inf, math.inf)
    assert st.quantile_interval([1, 2, 3, 4, 5, math.inf], 0.5) == (3.5, 1, math.inf)
    assert st.mean_interval([1, 2, math.inf]) == (math.inf, -math.inf, math.inf)
    assert st.proportion_interval(0, 0)[1:] == (0, 1)
