"""Fits the networks that find slip, and sets their thresholds on recordings that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from slip_control.detection.learned.feature_sequence import (
    NEAR_SLIP,
    QUIET,
    SLIP,
    WEAK_SLIP,
    FeatureSequence,
)
from slip_control.detection.learned.model import SlipHead
from slip_control.detection.learned.views import View
from slip_control.network import Network, outputs
from slip_control.network_fitting import NetworkTrainer, ensemble

UNITS = 16
FOLDS = 4
"""A network is fitted without each fold of the groups. The model is their mean."""
FALSE_ALARM_COST = 0.6
"""Of the share of recordings with a false alarm, against the share of slips missed."""
_ROWS = 3000, 12_000
"""The least and most examples of each class in a round. More frames give more."""
_ROUNDS = 3
_SMOOTHING = 1.0
"""In log odds. Without it, the threshold would follow the one or two oddest recordings."""
_MAX_MARGIN = 1.5
_SLIPPING = (SLIP, WEAK_SLIP)


@dataclass(frozen=True)
class FittedSlipHead:
    """A trained slip classifier, with the scores from which its threshold was set.

    Attributes:
        quiet, slips: Each recording's highest output in its quiet frames, and in its slip.
        held_out: Whether those came from networks that had not seen the recording's group.
    """

    head: SlipHead
    quiet: np.ndarray
    slips: np.ndarray
    held_out: bool

    @property
    def area(self) -> float:
        """Under the ROC curve."""
        return float(np.mean(self.slips[:, None] > self.quiet))

    def summary(self) -> dict[str, Any]:
        return {
            "held_out": self.held_out,
            "slips": len(self.slips),
            "detected": int(np.sum(self.slips >= self.head.threshold)),
            "quiet": len(self.quiet),
            "quiet_with_alarm": int(np.sum(self.quiet >= self.head.threshold)),
        }


def has_both_classes(sequences: Sequence[FeatureSequence], view: View) -> bool:
    """Whether they hold both slipping and quiet frames."""
    return all(_frames(sequences, view, kinds) for kinds in ((QUIET,), _SLIPPING))


def fit_slip_head(
    sequences: Sequence[FeatureSequence], view: View, false_share: float | None = None
) -> FittedSlipHead:
    """Train by grouped cross-validation, and set the threshold on the held-out recordings.

    Args:
        false_share: Of the recordings, how many may have a false alarm. By default, misses and
            false alarms are weighed against each other.
    """
    groups = sorted({sequence.group for sequence in sequences})
    networks = []
    quiet = []
    slips = []
    for fold in range(min(FOLDS, len(groups))):
        left_out = set(groups[fold::FOLDS])
        training = [sequence for sequence in sequences if sequence.group not in left_out]
        if has_both_classes(training, view):
            networks.append(_fit(training, view, fold))
            validation = [sequence for sequence in sequences if sequence.group in left_out]
            quiet += _peaks(validation, view, networks[-1], (QUIET,))
            slips += _peaks(validation, view, networks[-1], _SLIPPING)
    if not (held_out := bool(quiet and slips)):
        networks = [_fit(sequences, view, 0)]
        quiet, slips = (
            _peaks(sequences, view, networks[0], kinds) for kinds in ((QUIET,), _SLIPPING)
        )
    mean = ensemble(networks, [np.eye(len(view.masks)) / len(networks)] * len(networks))
    peaks = np.array(quiet), np.array(slips)
    head = SlipHead(threshold=round(choose_threshold(*peaks, false_share), 3), network=mean)
    return FittedSlipHead(head, *peaks, held_out)


def choose_threshold(quiet: np.ndarray, slips: np.ndarray, false_share: float | None) -> float:
    """The alarm threshold t, from each recording's peak logit.

    By default t minimises mean sigmoid((t - slips) / s) + c mean sigmoid((quiet - t) / s), with
    s = `_SMOOTHING` and c = `FALSE_ALARM_COST`. With `false_share`, it is the quiet peaks'
    (1 - false_share) quantile, raised halfway to the slips' third percentile, by `_MAX_MARGIN`
    at most.
    """
    if false_share is not None:
        # Weibull's positions are unbiased for the chance that the next recording goes higher.
        lowest = float(np.quantile(quiet, 1 - false_share, method="weibull")) + 1e-3
        return lowest + float(np.clip((np.quantile(slips, 0.03) - lowest) / 2, 0, _MAX_MARGIN))
    tried = np.linspace(quiet.min(), quiet.max() + _MAX_MARGIN, 400)[:, None]
    missed = expit((tried - slips) / _SMOOTHING)
    false = expit((quiet - tried) / _SMOOTHING)
    return float(tried[np.argmin(missed.mean(axis=1) + FALSE_ALARM_COST * false.mean(axis=1)), 0])


def _frames(
    sequences: Sequence[FeatureSequence], view: View, kinds: tuple[int, ...]
) -> list[tuple[FeatureSequence, np.ndarray]]:
    found = (
        (one, np.flatnonzero(np.isin(one.target, kinds) & view.usable(one))) for one in sequences
    )
    return [(sequence, frames) for sequence, frames in found if len(frames)]


def _frame_scores(
    sequence: FeatureSequence, frames: np.ndarray, inputs: np.ndarray, packed: Any
) -> np.ndarray:
    return np.where(sequence.watched[frames], outputs(packed, inputs).min(axis=2), -np.inf).max(
        axis=1
    )


def _peaks(
    sequences: Sequence[FeatureSequence], view: View, network: Network, kinds: tuple[int, ...]
) -> list[float]:
    packed = network.packed()
    return [
        float(_frame_scores(sequence, frames, view.inputs(sequence, frames), packed).max())
        for sequence, frames in _frames(sequences, view, kinds)
    ]


def _fit(sequences: Sequence[FeatureSequence], view: View, seed: int) -> Network:
    """Hard example mining: later rounds draw more of the frames that score highest.

    For a weak label, which covers a whole clip, that is multiple-instance learning: it trains on
    the moments in which the clip really slips.
    """
    rng = np.random.default_rng(seed)
    classes = [_frames(sequences, view, kinds) for kinds in ((QUIET, NEAR_SLIP), _SLIPPING)]
    rows = int(np.clip(sum(sequence.watched.sum() for sequence in sequences) / 16, *_ROWS))
    trainers = [NetworkTrainer(UNITS, mask, view.decay, seed) for mask in view.masks]
    packed = None
    for _ in range(_ROUNDS):
        quiet, slips = (_sample_examples(chosen, view, rows, packed, rng) for chosen in classes)
        inputs = np.vstack([quiet, slips])
        networks = [one.fit(inputs, np.arange(len(inputs)) >= len(quiet)) for one in trainers]
        network = ensemble(networks, list(np.eye(len(networks))[:, None]))
        packed = network.packed()
    return network


def _sample_examples(
    chosen: list[tuple[FeatureSequence, np.ndarray]],
    view: View,
    rows: int,
    packed: Any,
    rng: np.random.Generator,
) -> np.ndarray:
    """Equally many examples from each recording."""
    examples = []
    for sequence, frames in chosen:
        kind = sequence.target[frames[0]]
        probabilities = None
        if packed is not None and kind != SLIP:
            frames = frames[rng.integers(min(3, len(frames))) :: 3]  # Neighbours say the same.
            highest = _frame_scores(sequence, frames, view.inputs(sequence, frames), packed)
            probabilities = softmax(1.5 * highest.astype(float))
            probabilities = (
                probabilities if kind == WEAK_SLIP else (probabilities + 1 / len(frames)) / 2
            )
        drawn = rng.choice(frames, max(rows // len(chosen), 4), p=probabilities)
        examples.append(view.examples(sequence, drawn, rng))
    return np.vstack(examples)
