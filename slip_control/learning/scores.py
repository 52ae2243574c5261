"""What a detector did on labelled recordings, summed up with 95 % confidence intervals."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from slip_control.recordings import Label
from slip_control.trials.statistics import (
    CONFIDENCE,
    Interval,
    proportion_interval,
    quantile_interval,
)

_RESAMPLES = 1000
_TAILS = (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2
Limits = tuple[float | None, float | None] | None


@dataclass(frozen=True)
class Outcome:
    """One recording. Quiet time is all of a stable one, or a slip's until 1 s before its onset.

    Attributes:
        delay_s: From the onset to the alarm that detected it; negative is a warning.
        quiet_peak, slip_peak: The detector's highest score in quiet time and in the slip.
        directions: How many 50 ms windows had each pair of labelled and named direction.
    """

    label: Label
    detector: str
    detected: bool
    delay_s: float | None
    false_alarms: int
    quiet_s: float
    quiet_peak: float | None
    slip_peak: float | None
    directions: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass(frozen=True)
class Score:
    """A figure that the recordings cannot give is None, as is a limit that they are too few for.

    Attributes:
        group: None for all the recordings together.
        quiet: Recordings with quiet time; `false_alarm_share` of them have a false alarm.
        direction_accuracy: Of the 50 ms windows, with `stable` as a class beside the directions.
    """

    group: str | None
    slips: int
    detected: int
    detection_share: float | None
    detection_interval: Limits
    stable: int
    stable_with_alarm: int
    quiet: int
    quiet_with_alarm: int
    false_alarm_share: float | None
    false_alarm_interval: Limits
    false_alarms: int
    false_alarms_per_trial: float | None
    quiet_s: float
    false_alarms_per_minute: float | None
    per_minute_interval: Limits
    median_delay_s: float | None
    median_delay_interval: Limits
    p95_delay_s: float | None
    p95_delay_interval: Limits
    roc_area: float | None
    roc_area_interval: Limits
    direction_windows: int
    direction_accuracy: float | None
    direction_interval: Limits


def by_group(outcomes: Sequence[Outcome]) -> dict[str | None, list[Outcome]]:
    """All the outcomes under None, then each group's."""
    groups = sorted({one.label.group for one in outcomes if one.label.group})
    return {
        group: [one for one in outcomes if group in (None, one.label.group)]
        for group in (None, *groups)
    }


def scores(outcomes: Sequence[Outcome]) -> list[Score]:
    """The score over all recordings, then each group's."""
    return [_score(group, part) for group, part in by_group(outcomes).items()]


def roc_curve(outcomes: Sequence[Outcome]) -> np.ndarray:
    """Rows of threshold, false-alarm share and detection share; none without both kinds."""
    quiet, slips = _peaks(outcomes)
    if not len(quiet) or not len(slips):
        return np.zeros((0, 3))
    thresholds = np.r_[np.inf, np.unique(np.r_[quiet, slips])[::-1]]
    shares = [1 - np.searchsorted(np.sort(part), thresholds) / len(part) for part in (quiet, slips)]
    return np.column_stack([thresholds, *shares])


def rate_interval(count: int, exposure: float) -> Interval:
    """The exact (Garwood) interval of a Poisson rate."""
    if exposure <= 0:
        return Interval(math.nan, -math.inf, math.inf)
    low = special.gammaincinv(count, _TAILS[0]) if count else 0.0
    high = special.gammaincinv(count + 1, _TAILS[1])
    return Interval(count / exposure, low / exposure, high / exposure)


def _score(group: str | None, outcomes: list[Outcome]) -> Score:
    slips = [one for one in outcomes if one.label.slip]
    stable = [one for one in outcomes if not one.label.slip]
    quiet = [one for one in outcomes if one.quiet_peak is not None]
    detected, alarmed = sum(o.detected for o in slips), sum(o.false_alarms > 0 for o in quiet)
    false_alarms, quiet_s = sum(o.false_alarms for o in quiet), sum(o.quiet_s for o in quiet)
    delays = [one.delay_s for one in slips if one.delay_s is not None]
    median = quantile_interval(delays, 0.5)
    return Score(
        group,
        len(slips),
        detected,
        *_split(proportion_interval(detected, len(slips))),
        len(stable),
        sum(one.false_alarms > 0 for one in stable),
        len(quiet),
        alarmed,
        *_split(proportion_interval(alarmed, len(quiet))),
        false_alarms,
        round(false_alarms / len(quiet), 6) if quiet else None,
        round(quiet_s, 3),
        *_split(rate_interval(false_alarms, quiet_s / 60)),
        *_split(median._replace(estimate=float(np.median(delays))) if delays else median),
        *_split(quantile_interval(delays, 0.95)),
        *_split(_area(*_peaks(outcomes))),
        sum(one.directions.total() for one in outcomes),
        *_split(_direction_accuracy(outcomes)),
    )


def _split(interval: Interval) -> tuple[float | None, Limits]:
    value, low, high = (round(float(one), 6) if math.isfinite(one) else None for one in interval)
    return value, None if value is None else (low, high)


def _peaks(outcomes: Sequence[Outcome]) -> tuple[np.ndarray, np.ndarray]:
    quiet = [one.quiet_peak for one in outcomes if one.quiet_peak is not None]
    return np.array(quiet), np.array([o.slip_peak for o in outcomes if o.slip_peak is not None])


def _area(quiet: np.ndarray, slips: np.ndarray) -> Interval:
    """The chance that a slip outscores a quiet stretch. The limits resample the recordings."""
    if not len(quiet) or not len(slips):
        return Interval(math.nan, -math.inf, math.inf)
    wins = (np.sign(slips[:, None] - quiet) + 1) / 2
    if min(wins.shape) < 2 or not np.ptp(wins):  # Resampling would claim certainty.
        return Interval(wins.mean(), -math.inf, math.inf)
    rng = np.random.default_rng(0)
    rows, columns = (rng.multinomial(n, np.full(n, 1 / n), _RESAMPLES) / n for n in wins.shape)
    return Interval(wins.mean(), *np.quantile(np.sum(rows @ wins * columns, axis=1), _TAILS))


def _direction_accuracy(outcomes: list[Outcome]) -> Interval:
    """A recording's windows are far from independent, so the limits resample whole recordings."""
    tallies = [one.directions for one in outcomes if one.directions]
    right = np.array([sum(n for (a, b), n in tally.items() if a == b) for tally in tallies])
    windows = np.array([tally.total() for tally in tallies])
    if len(tallies) < 2:
        return Interval(right[0] / windows[0] if tallies else math.nan, -math.inf, math.inf)
    drawn = np.random.default_rng(0).integers(len(tallies), size=(_RESAMPLES, len(tallies)))
    shares = right[drawn].sum(axis=1) / windows[drawn].sum(axis=1)
    return Interval(right.sum() / windows.sum(), *np.quantile(shares, _TAILS))
