"""How much of a measure's variance each setting explains, on grids and random draws alike.

The measure is fitted as a sum of one step function of each setting, so a response may bend or
peak. A setting's share is what the fit loses without it, less what as many steps would gain by
chance. It estimates the first-order Sobol index; what settings do only together is left out.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

SIGNIFICANT = 0.01


class Effect(NamedTuple):
    """How much of one measure's variance one setting explains.

    Attributes:
        share: Of the variance, from 0 to 1. NaN if the measure is constant or the trials too few.
        p_value: Of the F test that the setting does nothing.
    """

    share: float
    p_value: float

    @property
    def clear(self) -> bool:
        return self.p_value < SIGNIFICANT


def effects(codes: Sequence[np.ndarray], values: np.ndarray) -> list[Effect]:
    """An effect for each setting.

    Args:
        codes: For each setting, every trial's level, shape (trials,).
        values: The measure, shape (trials,). Trials with NaN are left out. If any value is
            infinite, there is no variance, so the values' ranks take their place.
    """
    known = ~np.isnan(values)
    unknown = Effect(share=math.nan, p_value=math.nan)
    response = _ranks(values[known]) if np.isinf(values).any() else values[known]
    if not response.size or np.ptp(response) == 0:
        return [unknown] * len(codes)
    centred = response - response.mean()
    steps = [level[known, None] == np.unique(level[known])[1:] for level in codes]
    residual, rank = _fit(steps, centred)
    total = float(centred @ centred)
    freedom = centred.size - rank
    found = []
    for index in range(len(steps)):
        without, smaller_rank = _fit(steps[:index] + steps[index + 1 :], centred)
        gained = max(without - residual, 0.0)
        used = rank - smaller_rank
        if freedom == 0 or used == 0:
            found.append(unknown)
            continue
        noise = max(residual / freedom, 1e-12 * total)
        p_value = float(special.fdtrc(used, freedom, gained / used / noise))
        found.append(Effect(share=max(gained - used * noise, 0.0) / total, p_value=p_value))
    return found


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share the mean of their ranks."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[index]


def seed_effects(
    codes: Sequence[np.ndarray], values: np.ndarray, seeds: np.ndarray
) -> list[Effect]:
    """`effects` of settings that are drawn once for each seed, where trials share seeds.

    They are fitted to the seeds' means, so that a seed's own effect is not taken for a setting's.

    Args:
        codes: For each setting, every seed's level, shape (seeds,).
        seeds: Each trial's index among those, shape (trials,).
    """
    known = ~np.isnan(values)
    response = _ranks(values[known]) if np.isinf(values).any() else values[known]
    counts = np.bincount(seeds[known], minlength=seeds.max() + 1)
    means = np.bincount(seeds[known], response, counts.size) / np.where(counts, counts, np.nan)
    between = means[seeds[known]].var() / response.var() if np.ptp(response) else math.nan
    if between < 1e-12:  # Only rounding tells the means apart.
        return [Effect(share=0.0, p_value=1.0)] * len(codes)
    return [one._replace(share=float(one.share * between)) for one in effects(codes, means)]


def _fit(steps: list[np.ndarray], values: np.ndarray) -> tuple[float, int]:
    """The residual sum of squares, and the number of free parameters."""
    design = np.hstack([np.ones((values.size, 1)), *steps])
    weights, _, rank, _ = np.linalg.lstsq(design, values, rcond=None)
    return float(np.sum((values - design @ weights) ** 2)), int(rank)
