"""Fits the networks that find slip, and sets their thresholds on recordings that they never saw."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from slip_control.detection.learned_model import Network, SlipHead
from slip_control.detection.learned_tape import QUIET, SLIP, SOMETIME, Tape

UNITS = 23
"""With the direct path that makes 24 sums, which the processor takes eight at a time."""
FOLDS = 3
_ROWS = 12_000
"""Drawn for each class in each round."""
_ROUNDS = 3
_MOST_MARGIN = 1.0


def fit_slip_head(
    tapes: Sequence[Tape], false_share: float, *, pac: bool
) -> tuple[SlipHead, dict[str, Any]]:
    """The head, and how it did on the held-out recordings that set its threshold.

    Args:
        false_share: Of the recordings, how many may have a false alarm.
    """
    quiet, slips = [], []
    groups = sorted({tape.group for tape in tapes})
    for fold in range(FOLDS):
        left_out = set(groups[fold::FOLDS])
        rest = [tape for tape in tapes if tape.group not in left_out]
        if left_out and teaches_both(rest, pac=pac):
            network = _fit(rest, pac=pac)
            held = [tape for tape in tapes if tape.group in left_out]
            quiet += _peaks(held, network, (QUIET,), pac=pac)
            slips += _peaks(held, network, (SLIP, SOMETIME), pac=pac)
    network = _fit(tapes, pac=pac)
    held_out = bool(quiet and slips)
    if not held_out:
        quiet = _peaks(tapes, network, (QUIET,), pac=pac)
        slips = _peaks(tapes, network, (SLIP, SOMETIME), pac=pac)
    # Weibull's positions are unbiased for the chance that the next recording goes higher.
    threshold = float(np.quantile(quiet, 1 - false_share, method="weibull"))
    threshold += float(np.clip((np.quantile(slips, 0.03) - threshold) / 2, 0, _MOST_MARGIN))
    check = {
        "held_out": held_out,
        "slips": len(slips),
        "detected": sum(peak >= threshold for peak in slips),
        "quiet": len(quiet),
        "quiet_with_alarm": sum(peak > threshold for peak in quiet),
    }
    return SlipHead(threshold=round(threshold + 1e-3, 4), network=network), check


def teaches_both(tapes: Sequence[Tape], *, pac: bool) -> bool:
    """Whether they hold both slipping and quiet frames for that head."""
    return all(
        any(len(_frames(tape, kinds, pac=pac)) for tape in tapes)
        for kinds in ((QUIET,), (SLIP, SOMETIME))
    )


def network_outputs(network: Network, inputs: np.ndarray) -> np.ndarray:
    """The same sums as the compiled code's, for inputs of shape (..., width)."""
    first, output = network.packed()
    sums = inputs @ first[:-1] + first[-1]
    return np.maximum(sums[..., : len(output)], 0) @ output + sums[..., len(output) :]


def as_network(
    centre: np.ndarray,
    scale: np.ndarray,
    perceptron: Any | None,
    direct: np.ndarray,
    bias: np.ndarray,
) -> Network:
    """From scikit-learn's weights on standardised inputs to ours on the inputs as they come."""
    hidden, hidden_bias = np.zeros((len(direct), 0)), np.zeros(0)
    output = np.zeros((0, len(bias)))
    if perceptron is not None:
        (hidden, output), hidden_bias = perceptron.coefs_, perceptron.intercepts_[0]
        bias = bias + perceptron.intercepts_[1]
    hidden, direct = hidden / scale[:, None], direct / scale[:, None]
    parts = {
        "hidden": hidden,
        "hidden_bias": hidden_bias - centre @ hidden,
        "output": output,
        "direct": direct,
        "bias": bias - centre @ direct,
    }
    return Network(
        **{name: (part.astype(float).round(5) + 0.0).tolist() for name, part in parts.items()}
    )


def standardising(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each input's centre and scale. One that never varied is scaled to nothing."""
    spread = inputs.std(axis=0, dtype=float)
    scale = np.where(spread > 1e-5, np.maximum(spread, 0.05), np.inf)
    return inputs.mean(axis=0, dtype=float).astype(np.float32), scale.astype(np.float32)


def _frames(tape: Tape, kinds: tuple[int, ...], *, pac: bool) -> np.ndarray:
    return np.flatnonzero(np.isin(tape.target, kinds) & (tape.heard if pac else tape.filled >= 1))


def _highest(tape: Tape, frames: np.ndarray, network: Network, *, pac: bool) -> np.ndarray:
    outputs = network_outputs(network, tape.slip_inputs(frames, pac=pac))[..., 0]
    return np.where(tape.watched[frames], outputs, -np.inf).max(axis=1)


def _peaks(
    tapes: Sequence[Tape], network: Network, kinds: tuple[int, ...], *, pac: bool
) -> list[float]:
    chosen = ((tape, _frames(tape, kinds, pac=pac)) for tape in tapes)
    return [float(_highest(t, at, network, pac=pac).max()) for t, at in chosen if len(at)]


def _fit(tapes: Sequence[Tape], *, pac: bool) -> Network:
    """Each round draws more of the frames that decide a recording: those that score highest."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    rng, network = np.random.default_rng(0), None
    perceptron = MLPClassifier(
        (UNITS,), alpha=0.05, batch_size=500, learning_rate_init=0.005, max_iter=6,
        warm_start=True, random_state=0,
    )  # fmt: skip
    for _ in range(_ROUNDS):
        quiet = _draw(tapes, (QUIET,), network, rng, pac=pac)
        slips = _draw(tapes, (SLIP, SOMETIME), network, rng, pac=pac)
        inputs = np.vstack([quiet, slips])
        if network is None:
            centre, scale = standardising(inputs)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            perceptron.fit((inputs - centre) / scale, np.arange(len(inputs)) >= len(quiet))
        network = as_network(centre, scale, perceptron, np.zeros((len(scale), 1)), np.zeros(1))
    assert network is not None
    return network


def _draw(
    tapes: Sequence[Tape],
    kinds: tuple[int, ...],
    network: Network | None,
    rng: np.random.Generator,
    *,
    pac: bool,
) -> np.ndarray:
    """Inputs of such frames, equally many from each recording; a quarter with one finger alone."""
    chosen = [(tape, at) for tape in tapes if len(at := _frames(tape, kinds, pac=pac))]
    rows, count = [], max(_ROWS // len(chosen), 8)
    for tape, frames in chosen:
        chance = np.full(len(frames), 1 / len(frames))
        if network is not None and tape.target[frames[0]] != SLIP:
            telling = softmax(1.5 * _highest(tape, frames, network, pac=pac).astype(float))
            chance = 0.5 * telling + 0.5 * chance if kinds == (QUIET,) else telling
        for alone, share in ((False, 0.75), (True, 0.25)):
            drawn = rng.choice(frames, round(share * count), p=chance)
            fingers = np.argmax(rng.random(tape.watched[drawn].shape) + tape.watched[drawn], axis=1)
            rows.append(tape.slip_inputs(drawn, pac=pac, alone=alone)[range(len(drawn)), fingers])
    return np.vstack(rows)
