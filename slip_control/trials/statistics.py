"""Confidence bounds for the figures that come from many trials."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

CONFIDENCE = 0.95


class Interval(NamedTuple):
    """An estimate and its confidence limits. A limit that the data cannot give is infinite."""

    estimate: float
    low: float
    high: float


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
        successes / trials if trials else math.nan,
        proportion_lower_bound(successes, trials, each),
        proportion_upper_bound(successes, trials, each),
    )


def trials_to_show(probability: float, confidence: float = CONFIDENCE) -> int:
    """The fewest trials, all successes, whose one-sided lower bound passes `probability`."""
    return math.floor(math.log(1 - confidence) / math.log(probability)) + 1


def mean_interval(values: Sequence[float] | np.ndarray, confidence: float = CONFIDENCE) -> Interval:
    """Student's two-sided interval of a mean. It needs two values."""
    sample = np.asarray(values, dtype=float)
    if sample.size < 2:
        return Interval(float(sample[0]) if sample.size else math.nan, -math.inf, math.inf)
    t = special.stdtrit(sample.size - 1, (1 + confidence) / 2)
    mean, half = float(sample.mean()), float(t * sample.std(ddof=1) / math.sqrt(sample.size))
    return Interval(mean, mean - half, mean + half)


def quantile_interval(
    values: Sequence[float] | np.ndarray, quantile: float, confidence: float = CONFIDENCE
) -> Interval:
    """A two-sided interval of a quantile from order statistics, valid for any distribution.

    The estimate is one of the values, which may be infinite (a slip that never ended). A median
    needs 6 values for finite limits at 95 %. For a one-sided 95 % bound, pass `confidence=0.9`.
    """
    ordered = np.sort(np.asarray(values, dtype=float))
    count, tail = ordered.size, (1 - confidence) / 2
    if count == 0:
        return Interval(math.nan, -math.inf, math.inf)
    at_most = special.bdtr(np.arange(count), count, quantile)  # P(at most k values lie under it)
    padded = np.concatenate([[-np.inf], ordered, [np.inf]])
    low, high = padded[np.sum(at_most <= tail)], padded[np.sum(at_most < 1 - tail) + 1]
    estimate = np.quantile(ordered, quantile, method="inverted_cdf")
    return Interval(float(estimate), float(low), float(high))
