"""Builds a template by averaging the electrodes of many slips, aligned on their onsets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.signal import savgol_filter

from slip_control.detection.template import Template

UNCALIBRATED_THRESHOLD = 4.0
LEAD_IN = (-100, -50)
"""Samples around onset in which the load rises and nothing slides yet."""
_ABOVE_NOISE = 1.2
_SHARE_OF_STRONGEST = 0.2
_SMOOTHING = 7


def average_template(
    windows: Sequence[np.ndarray],
    samples_before: int,
    trained_on: dict[str, Any],
    lead_ins: Sequence[np.ndarray] = (),
) -> Template:
    """The mean of the windows, lightly smoothed.

    An electrode whose mean barely moves is stored as flat: it would add only noise to the sum.

    Args:
        windows: Raw counts, each of shape (samples, 5, electrodes), NaN for a finger not working.
        lead_ins: Likewise, over `LEAD_IN`. They show how the electrodes move as load is added.
            That pattern is taken out of the template, or every pour would look like a slip.
    """
    mean, error = _mean(windows)
    if len(mean) >= _SMOOTHING:
        mean = savgol_filter(mean, _SMOOTHING, 2, axis=0)
    if lead_ins:
        lead_in, lead_in_error = _mean(lead_ins)
        ramp = np.arange(len(lead_in)) - (len(lead_in) - 1) / 2
        loading = np.einsum("t,tfe->fe", ramp / np.linalg.norm(ramp), lead_in)
        if np.linalg.norm(loading) > 3 * np.linalg.norm(lead_in_error):
            loading /= np.linalg.norm(loading)
            mean = mean - np.einsum("tfe,fe->t", mean, loading)[:, None, None] * loading
    size = mean.std(axis=0)
    mean *= (size > _ABOVE_NOISE * error) & (size > _SHARE_OF_STRONGEST * size.max())
    return Template(
        samples_before=samples_before,
        samples_after=len(mean) - samples_before - 1,
        threshold=UNCALIBRATED_THRESHOLD,
        trained_on=trained_on,
        counts=(np.moveaxis(mean, 0, 2).round(2) + 0.0).tolist(),
    )


def _mean(windows: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The mean of windows, each about its own mean, and each electrode's standard error."""
    stack = np.array(windows)
    stack -= stack.mean(axis=1, keepdims=True)
    trials = np.maximum(np.isfinite(stack[:, 0]).sum(axis=0), 1)
    stack = np.nan_to_num(stack)
    # Steps over two samples see past repeated values; their median ignores the slip itself.
    noise = 1.05 * np.median(np.abs(stack[:, 2:] - stack[:, :-2]), axis=1)
    return stack.sum(axis=0) / trials, np.sqrt((noise**2).sum(axis=0)) / trials
