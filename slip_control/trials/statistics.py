"""The statistics of many trials or recordings, and their confidence limits."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

CONFIDENCE = 0.95
LEVELS = {"median": 0.5, "p95": 0.95, "worst": 1.0}
"""The quantiles that have names. The only other named statistic is `share`."""
_RESAMPLES = 1000
_MELDING_LEVELS = (np.arange(400) + 0.5) / 400
_TAILS = (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2

Sample = Sequence[float] | np.ndarray


class Interval(NamedTuple):
    """An estimate and its confidence limits. A limit that the data cannot give is infinite."""

    estimate: float
    low: float
    high: float


UNKNOWN = Interval(estimate=math.nan, low=-math.inf, high=math.inf)


def statistic_of(statistic: str, values: Sample) -> float | None:
    """`share` of ones and zeros, or one of `LEVELS`; None without values."""
    if not len(values):
        return None
    if statistic == "share":
        return float(np.mean(values))
    return quantile_of(values, LEVELS[statistic])


def statistic_interval(statistic: str, values: Sample, confidence: float = CONFIDENCE) -> Interval:
    """The same statistic with its two-sided limits."""
    if statistic == "share":
        return proportion_interval(round(sum(values)), len(values), confidence)
    return quantile_interval(values, LEVELS[statistic], confidence)


def proportion_lower_bound(successes: int, trials: int, confidence: float = CONFIDENCE) -> float:
    """The exact (Clopper-Pearson) one-sided lower bound of a probability; 0 with no trials."""
    if not 0 <= successes <= trials:
        raise ValueError(f"{successes} successes do not fit in {trials} trials")
    if successes == 0:
        return 0.0
    return float(special.betaincinv(successes, trials - successes + 1, 1 - confidence))


def proportion_upper_bound(successes: int, trials: int, confidence: float = CONFIDENCE) -> float:
    """The exact one-sided upper bound of a probability; 1 with no trials."""
    return 1 - proportion_lower_bound(trials - successes, trials, confidence)


def proportion_interval(successes: int, trials: int, confidence: float = CONFIDENCE) -> Interval:
    """The exact two-sided interval of a probability. With no trials the estimate is NaN."""
    each = (1 + confidence) / 2
    return Interval(
        estimate=successes / trials if trials else math.nan,
        low=proportion_lower_bound(successes, trials, each),
        high=proportion_upper_bound(successes, trials, each),
    )


def trials_to_show(probability: float, confidence: float = CONFIDENCE) -> int:
    """The fewest trials, all successes, whose one-sided lower bound passes `probability`."""
    return math.floor(math.log(1 - confidence) / math.log(probability)) + 1


def mean_interval(values: Sample, confidence: float = CONFIDENCE) -> Interval:
    """Student's two-sided interval of a mean. Its limits need two values, and all finite."""
    sample = np.asarray(values, dtype=float)
    if not sample.size:
        return UNKNOWN
    mean = float(sample.mean())
    if sample.size < 2 or math.isinf(mean):
        return UNKNOWN._replace(estimate=mean)
    t = special.stdtrit(sample.size - 1, (1 + confidence) / 2)
    half_width = float(t * sample.std(ddof=1) / math.sqrt(sample.size))
    return Interval(estimate=mean, low=mean - half_width, high=mean + half_width)


def quantile_of(values: Sample, quantile: float) -> float:
    """Linear between the order statistics, as NumPy's default is, but values may be infinite."""
    ordered = np.sort(np.asarray(values, dtype=float))
    rank = quantile * (ordered.size - 1)
    below = float(ordered[math.floor(rank)])
    above = float(ordered[math.ceil(rank)])
    if math.isinf(below) or math.isinf(above):
        return below + above
    return below + (rank % 1) * (above - below)


def quantile_interval(values: Sample, quantile: float, confidence: float = CONFIDENCE) -> Interval:
    """A two-sided interval of a quantile from order statistics, valid for any distribution.

    Values may be infinite (a slip that never ended). A median needs 6 values for finite limits
    at 95 %. For a one-sided 95 % bound, pass `confidence=0.9`.
    """
    ordered = np.sort(np.asarray(values, dtype=float))
    count = ordered.size
    if count == 0:
        return UNKNOWN
    tail = (1 - confidence) / 2
    at_most = special.bdtr(np.arange(count), count, quantile)  # P(at most k values lie under it)
    padded = np.concatenate([[-np.inf], ordered, [np.inf]])
    return Interval(
        estimate=quantile_of(ordered, quantile),
        low=float(padded[np.sum(at_most <= tail)]),
        high=float(padded[np.sum(at_most < 1 - tail) + 1]),
    )


def paired_interval(statistic: str, values: np.ndarray, reference: np.ndarray) -> Interval:
    """How far `values` lie above the `reference` that each is paired with; both of shape (pairs,).

    For `share` that is the difference of the two shares, and otherwise that quantile of the
    differences. Two infinite values are equally bad, so they differ by 0.
    """
    with np.errstate(invalid="ignore"):
        differences = np.where(values == reference, 0.0, values - reference)
    if statistic != "share" or not differences.size:
        return quantile_interval(differences, LEVELS.get(statistic, 0.5))
    gained = int(np.sum(differences > 0))
    lost = int(np.sum(differences < 0))
    return Interval(
        estimate=(gained - lost) / differences.size,
        low=_paired_lower_bound(gained, lost, differences.size),
        high=-_paired_lower_bound(lost, gained, differences.size),
    )


@lru_cache(maxsize=4096)
def _paired_lower_bound(gained: int, lost: int, pairs: int) -> float:
    """The melded bound of θ (2β - 1), from the Clopper-Pearson distributions of θ and β.

    θ is the chance that a pair differs, and β that it is then a gain. The bound is above 0 exactly
    when the exact McNemar test finds a gain.
    """

    def lower(successes: int, trials: int) -> np.ndarray:
        if not successes:
            return np.zeros(1)
        return special.betaincinv(successes, trials - successes + 1, _MELDING_LEVELS)

    differing = gained + lost
    is_gain = proportion_interval(gained, differing).low > 0.5
    theta = lower(differing, pairs) if is_gain else 1 - lower(pairs - differing, pairs)
    return float(np.quantile(np.outer(theta, 2 * lower(gained, differing) - 1), _TAILS[0]))


def dependent_interval(statistic: str, values: np.ndarray, independent: int) -> Interval:
    """`statistic_interval` of values that come in only so many `independent` groups.

    The limits are those of one value a group, which holds even if a group's values are all alike.
    """
    whole = statistic_interval(statistic, values)
    if independent >= values.size:
        return whole
    if statistic == "share":
        successes = whole.estimate * independent
        low = proportion_interval(math.floor(successes + 1e-9), independent).low
        high = proportion_interval(math.ceil(successes - 1e-9), independent).high
        return whole._replace(low=low, high=high)
    ranks = (np.arange(independent) + 0.5) * values.size / independent
    thinned = statistic_interval(statistic, np.sort(values)[ranks.astype(int)])
    return thinned._replace(estimate=whole.estimate)


def rate_interval(count: int, exposure: float) -> Interval:
    """The exact (Garwood) interval of a Poisson rate."""
    if exposure <= 0:
        return UNKNOWN
    low = special.gammaincinv(count, _TAILS[0]) if count else 0.0
    high = special.gammaincinv(count + 1, _TAILS[1])
    return Interval(estimate=count / exposure, low=low / exposure, high=high / exposure)


def roc_area_interval(negatives: np.ndarray, positives: np.ndarray) -> Interval:
    """The chance that a positive outscores a negative, ties counting half; bootstrap limits."""
    if not len(negatives) or not len(positives):
        return UNKNOWN
    wins = (np.sign(positives[:, None] - negatives) + 1) / 2
    if min(wins.shape) < 2 or not np.ptp(wins):  # Resampling would claim certainty.
        return UNKNOWN._replace(estimate=wins.mean())
    rng = np.random.default_rng(0)
    rows, columns = (rng.multinomial(n, np.full(n, 1 / n), _RESAMPLES) / n for n in wins.shape)
    return _percentile_bootstrap(wins.mean(), np.sum(rows @ wins * columns, axis=1))


def clustered_roc_area_interval(
    negatives: Sequence[np.ndarray], positives: Sequence[np.ndarray]
) -> Interval:
    """A ROC area pooled over clusters of dependent scores. The limits resample whole clusters.

    Args:
        negatives, positives: The scores in each cluster; either may be empty.
    """
    sizes = np.array([list(map(len, negatives)), list(map(len, positives))])
    if not sizes.sum(axis=1).all():
        return UNKNOWN
    clusters, pooled = len(negatives), np.concatenate(positives)
    owner, wins = np.repeat(np.arange(clusters), sizes[1]), np.zeros((clusters, clusters))
    for cluster in np.flatnonzero(sizes[0]).tolist():
        ordered = np.sort(negatives[cluster])
        beaten = np.searchsorted(ordered, pooled) + np.searchsorted(ordered, pooled, "right")
        wins[cluster] = np.bincount(owner, beaten / 2, clusters)
    estimate = wins.sum() / sizes.sum(axis=1).prod()
    if np.count_nonzero(sizes, axis=1).min() < 2:
        return UNKNOWN._replace(estimate=estimate)
    drawn = np.random.default_rng(0).multinomial(clusters, [1 / clusters] * clusters, _RESAMPLES)
    pairs = (drawn @ sizes.T).prod(axis=1)
    won = np.sum(drawn @ wins * drawn, axis=1)
    return _percentile_bootstrap(estimate, won[pairs > 0] / pairs[pairs > 0])


def clustered_proportion_interval(successes: np.ndarray, trials: np.ndarray) -> Interval:
    """A proportion pooled over clusters of dependent trials. The limits resample whole clusters.

    Args:
        successes, trials: The counts in each cluster, shape (clusters,).
    """
    clusters = len(trials)
    if not clusters:
        return UNKNOWN
    estimate = successes.sum() / trials.sum()
    if clusters < 2:
        return UNKNOWN._replace(estimate=estimate)
    drawn = np.random.default_rng(0).integers(clusters, size=(_RESAMPLES, clusters))
    return _percentile_bootstrap(estimate, successes[drawn].sum(axis=1) / trials[drawn].sum(axis=1))


def clustered_difference_interval(counts: np.ndarray, reference: np.ndarray) -> Interval:
    """How far one pooled proportion lies above another. The limits resample the shared clusters.

    Args:
        counts, reference: The successes and the trials in each cluster, shape (2, clusters).
    """
    if not (counts[1].any() and reference[1].any()):
        return UNKNOWN
    both = np.vstack([counts, reference])
    sums = both.sum(axis=1)
    estimate = sums[0] / sums[1] - sums[2] / sums[3]
    clusters = both.shape[1]
    if clusters < 2:
        return UNKNOWN._replace(estimate=estimate)
    drawn = np.random.default_rng(0).integers(clusters, size=(_RESAMPLES, clusters))
    sums = np.array([row[drawn].sum(axis=1) for row in both])
    sums = sums[:, sums[1] * sums[3] > 0]
    return _percentile_bootstrap(estimate, sums[0] / sums[1] - sums[2] / sums[3])


def _percentile_bootstrap(estimate: float, resampled: np.ndarray) -> Interval:
    low, high = (quantile_of(resampled, tail) for tail in _TAILS)
    return Interval(estimate=estimate, low=low, high=high)
