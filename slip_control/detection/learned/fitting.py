"""Fits the networks that find slip, and sets their thresholds on recordings that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from slip_control.detection.learned.feature_sequence import CALM, QUIET, SLIP, SOMETIME, Tape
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
_BLUR = 1.0
"""In log odds. Without it, the threshold would follow the one or two oddest recordings."""
_MOST_MARGIN = 1.5
_SLIPPING = (SLIP, SOMETIME)


@dataclass(frozen=True)
class Fitted:
    """Attributes:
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


def teaches_both(tapes: Sequence[Tape], view: View) -> bool:
    """Whether they hold both slipping and quiet frames."""
    return all(_frames(tapes, view, kinds) for kinds in ((QUIET,), _SLIPPING))


def fit_slip_head(tapes: Sequence[Tape], view: View, false_share: float | None = None) -> Fitted:
    """Args:
    false_share: Of the recordings, how many may have a false alarm. By default, misses and
        false alarms are weighed against each other.
    """
    groups = sorted({tape.group for tape in tapes})
    networks, quiet, slips = [], [], []
    for fold in range(min(FOLDS, len(groups))):
        left_out = set(groups[fold::FOLDS])
        rest = [tape for tape in tapes if tape.group not in left_out]
        if teaches_both(rest, view):
            networks.append(_fit(rest, view, fold))
            held = [tape for tape in tapes if tape.group in left_out]
            quiet += _peaks(held, view, networks[-1], (QUIET,))
            slips += _peaks(held, view, networks[-1], _SLIPPING)
    if not (held_out := bool(quiet and slips)):
        networks = [_fit(tapes, view, 0)]
        quiet, slips = (_peaks(tapes, view, networks[0], kinds) for kinds in ((QUIET,), _SLIPPING))
    mean = ensemble(networks, [np.eye(len(view.masks)) / len(networks)] * len(networks))
    peaks = np.array(quiet), np.array(slips)
    head = SlipHead(threshold=round(choose_threshold(*peaks, false_share), 3), network=mean)
    return Fitted(head, *peaks, held_out)


def choose_threshold(quiet: np.ndarray, slips: np.ndarray, false_share: float | None) -> float:
    """From the recordings' peaks. Where there is room, it keeps clear of the quiet ones."""
    if false_share is not None:
        # Weibull's positions are unbiased for the chance that the next recording goes higher.
        lowest = float(np.quantile(quiet, 1 - false_share, method="weibull")) + 1e-3
        return lowest + float(np.clip((np.quantile(slips, 0.03) - lowest) / 2, 0, _MOST_MARGIN))
    tried = np.linspace(quiet.min(), quiet.max() + _MOST_MARGIN, 400)[:, None]
    missed, false = expit((tried - slips) / _BLUR), expit((quiet - tried) / _BLUR)
    return float(tried[np.argmin(missed.mean(axis=1) + FALSE_ALARM_COST * false.mean(axis=1)), 0])


def _frames(
    tapes: Sequence[Tape], view: View, kinds: tuple[int, ...]
) -> list[tuple[Tape, np.ndarray]]:
    found = ((one, np.flatnonzero(np.isin(one.target, kinds) & view.usable(one))) for one in tapes)
    return [(tape, frames) for tape, frames in found if len(frames)]


def _highest(tape: Tape, frames: np.ndarray, inputs: np.ndarray, packed: Any) -> np.ndarray:
    return np.where(tape.watched[frames], outputs(packed, inputs).min(axis=2), -np.inf).max(axis=1)


def _peaks(
    tapes: Sequence[Tape], view: View, network: Network, kinds: tuple[int, ...]
) -> list[float]:
    packed = network.packed()
    return [
        float(_highest(tape, frames, view.inputs(tape, frames), packed).max())
        for tape, frames in _frames(tapes, view, kinds)
    ]


def _fit(tapes: Sequence[Tape], view: View, seed: int) -> Network:
    """Later rounds draw more of the frames that decide a recording: those that score highest.

    So a label that covers a whole clip teaches the moments in which it really slips.
    """
    rng = np.random.default_rng(seed)
    classes = [_frames(tapes, view, kinds) for kinds in ((QUIET, CALM), _SLIPPING)]
    rows = int(np.clip(sum(tape.watched.sum() for tape in tapes) / 16, *_ROWS))
    trainers = [NetworkTrainer(UNITS, mask, view.decay, seed) for mask in view.masks]
    packed = None
    for _ in range(_ROUNDS):
        quiet, slips = (_draw(chosen, view, rows, packed, rng) for chosen in classes)
        inputs = np.vstack([quiet, slips])
        networks = [one.fit(inputs, np.arange(len(inputs)) >= len(quiet)) for one in trainers]
        network = ensemble(networks, list(np.eye(len(networks))[:, None]))
        packed = network.packed()
    return network


def _draw(
    chosen: list[tuple[Tape, np.ndarray]],
    view: View,
    rows: int,
    packed: Any,
    rng: np.random.Generator,
) -> np.ndarray:
    """Equally many examples from each recording."""
    examples = []
    for tape, frames in chosen:
        kind, chance = tape.target[frames[0]], None
        if packed is not None and kind != SLIP:
            frames = frames[rng.integers(min(3, len(frames))) :: 3]  # Neighbours say the same.
            highest = _highest(tape, frames, view.inputs(tape, frames), packed)
            chance = softmax(1.5 * highest.astype(float))
            chance = chance if kind == SOMETIME else (chance + 1 / len(frames)) / 2
        drawn = rng.choice(frames, max(rows // len(chosen), 4), p=chance)
        examples.append(view.examples(tape, drawn, rng))
    return np.vstack(examples)
