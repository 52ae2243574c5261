"""Fits the network that names a slip's direction."""

from collections.abc import Sequence

import numpy as np

from slip_control.detection.learned.feature_sequence import QUIET, SLIP, WEAK_SLIP, FeatureSequence
from slip_control.detection.learned.features import level_width
from slip_control.detection.learned.model import STABLE, DirectionHead
from slip_control.detection.learned.views import PatternView
from slip_control.network_fitting import NetworkTrainer, ensemble, fit_discriminant

_UNITS = 32
_PERCEPTRONS = 2
_DISCRIMINANT_SHARE = 0.5
_ROWS = 2000
"""Drawn for each class."""
_MIN_CORRELATION = 0.5


def fit_direction_head(
    sequences: Sequence[FeatureSequence], view: PatternView
) -> DirectionHead | None:
    """An ensemble classifier of the direction; None unless the labels name two or more.

    Its logits are the mean of the perceptrons' plus half those of a linear discriminant.
    """
    frames: dict[str, list[tuple[FeatureSequence, np.ndarray]]] = {}
    for sequence in sequences:
        for name, targets in ((sequence.direction, (SLIP, WEAK_SLIP)), (STABLE, (QUIET,))):
            if name and len(found := np.flatnonzero(np.isin(sequence.target, targets))):
                frames.setdefault(name, []).append((sequence, found))
    classes = sorted(frames)
    if len(set(classes) - {STABLE}) < 2:
        return None
    rng = np.random.default_rng(0)

    def draw(name: str, mirror: bool) -> np.ndarray:
        count = max(_ROWS // len(frames[name]), 4)
        return np.vstack(
            [
                view.examples(sequence, rng.choice(at, count), rng, mirror)
                for sequence, at in frames[name]
            ]
        )

    examples = [draw(name, False) for name in classes]
    if view.can_mirror:
        mirrored = [draw(name, True) for name in classes]
        for index, image in enumerate(mirror_images(classes, examples, mirrored) or ()):
            examples[image] = np.vstack([examples[image], mirrored[index]])
    inputs = np.vstack(examples)
    labels = np.repeat(range(len(classes)), list(map(len, examples)))

    electrodes = sequences[0].raw.shape[2]
    columns = np.arange(inputs.shape[1])
    signed = columns < inputs.shape[1] - electrodes
    # The discriminant is the steadier on a sensor that has drifted, if it reads plain contrasts.
    plain = signed & ((columns < electrodes) | (columns >= level_width(electrodes)))
    networks = [
        NetworkTrainer(_UNITS, signed, 0.3, seed).fit(inputs, labels)
        for seed in range(_PERCEPTRONS)
    ]
    networks.append(fit_discriminant(inputs, labels, plain))
    each = np.eye(len(classes)) if len(classes) > 2 else np.array([[0.0, 1.0]])
    mixes = [each / _PERCEPTRONS] * _PERCEPTRONS + [each * _DISCRIMINANT_SHARE]
    return DirectionHead(classes=classes, network=ensemble(networks, mixes))


def mirror_images(
    classes: list[str], examples: list[np.ndarray], mirrored: list[np.ndarray]
) -> list[int] | None:
    """The class that each becomes in a mirror along the finger, or None if some have none.

    The labels' words are the user's own, so the data has to tell.
    """
    everything = np.vstack(examples + mirrored)
    centre = everything.mean(axis=0)
    scale = everything.std(axis=0) + 0.05
    means = np.array([(rows.mean(axis=0) - centre) / scale for rows in mirrored + examples])
    correlation = np.corrcoef(means)[: len(classes), len(classes) :]
    images = correlation.argmax(axis=1).tolist()
    for index, (name, image) in enumerate(zip(classes, images, strict=True)):
        if images[image] != index or correlation[index, image] < _MIN_CORRELATION:
            return None
        if name == STABLE and image != index:
            return None
    return images
