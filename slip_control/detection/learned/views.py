"""Two input representations of a feature sequence, each with its data augmentation."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from slip_control.detection.learned.feature_sequence import FeatureSequence
from slip_control.detection.learned.features import level_width, pattern_width, patterns, slip_width
from slip_control.detection.learned.model import Skin
from slip_control.robot.robot import reference_robot
from slip_control.tactile.biotac.electrode_patterns import MIRROR, facing_alike

_PRESS_SPREAD = 0.3
_CHANGE_NOISE_COUNTS = 1.5
_ALONE_SHARE = 0.25


class View(Protocol):
    """A network's input representation of a feature sequence, and its data augmentation.

    Attributes:
        masks: The inputs that each network reads. An alarm needs all the networks to agree.
        decay: The weight of the L2 penalty.
    """

    masks: list[np.ndarray]
    decay: float

    def usable(self, sequence: FeatureSequence) -> np.ndarray:
        """Shape (frames,), bool: where the detector would use this view."""

    def inputs(self, sequence: FeatureSequence, frames: np.ndarray) -> np.ndarray:
        """As the detector gives them, shape (frames, fingers, width)."""

    def examples(
        self, sequence: FeatureSequence, frames: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """One watched finger of each frame, augmented at random, shape (frames, width)."""


class SummaryView:
    """A view of the sizes of change, wherever on the skin. It carries over to other sensors."""

    decay = 0.05

    def __init__(self, *, pac: bool) -> None:
        self._pac = pac
        self.masks = [np.ones(slip_width(pac=pac), dtype=bool)]

    def usable(self, sequence: FeatureSequence) -> np.ndarray:
        return sequence.heard if self._pac else sequence.filled >= 1

    def inputs(self, sequence: FeatureSequence, frames: np.ndarray) -> np.ndarray:
        return sequence.slip_inputs(frames, pac=self._pac)

    def examples(
        self, sequence: FeatureSequence, frames: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Some are shown as if the finger were the only one."""
        chosen = np.arange(len(frames)), _random_watched_finger(sequence, frames, rng)
        alone = sequence.slip_inputs(frames, pac=self._pac, alone=True)[chosen]
        single_finger = rng.random((len(frames), 1)) < _ALONE_SHARE
        return np.where(single_finger, alone, self.inputs(sequence, frames)[chosen])


class PatternView:
    """A view of each electrode's level and change.

    One network reads only the changes and the other the levels too, so that neither a wobble nor
    a loaded but still skin raises an alarm alone.
    """

    decay = 0.5

    def __init__(self, sequences: Sequence[FeatureSequence]) -> None:
        electrodes = sequences[0].raw.shape[2]
        self._tared = all(sequence.tared is not None for sequence in sequences)
        self._reference = np.zeros((len(reference_robot().hand.pads), electrodes))
        self._drifts = np.zeros((1, electrodes))
        if not self._tared:
            self._fit_reference(sequences)
        self.skin = Skin(
            levels="tared" if self._tared else "raw", reference=self._reference.round(4).tolist()
        )
        self.can_mirror = electrodes == len(MIRROR)
        columns = np.arange(pattern_width(electrodes))
        self.masks = [columns >= level_width(electrodes), columns >= 0]

    def usable(self, sequence: FeatureSequence) -> np.ndarray:
        return sequence.filled >= 1

    def inputs(self, sequence: FeatureSequence, frames: np.ndarray) -> np.ndarray:
        levels, change = self._levels_and_change(sequence, frames)
        filled = sequence.filled[frames].repeat(len(sequence.slots))
        flat = patterns(levels.reshape(len(filled), -1), change.reshape(len(filled), -1), filled)
        return flat.reshape(len(frames), len(sequence.slots), -1)

    def examples(
        self,
        sequence: FeatureSequence,
        frames: np.ndarray,
        rng: np.random.Generator,
        mirror: bool | None = None,
    ) -> np.ndarray:
        """Pressed harder or softer, on a drifted sensor, and by default half of them mirrored."""
        count = len(frames)
        chosen = np.arange(count), _random_watched_finger(sequence, frames, rng)
        levels, change = (part[chosen] for part in self._levels_and_change(sequence, frames))
        levels *= rng.lognormal(0, _PRESS_SPREAD, (count, 1))
        change += rng.normal(0, _CHANGE_NOISE_COUNTS, change.shape)
        if self.can_mirror:
            mirrored = rng.random(count) < (0.5 if mirror is None else mirror)
            levels[mirrored] = levels[mirrored][:, MIRROR]
            change[mirrored] = change[mirrored][:, MIRROR]
        levels += rng.standard_normal((count, len(self._drifts))) @ self._drifts
        return patterns(levels, change, sequence.filled[frames])

    def _levels_and_change(
        self, sequence: FeatureSequence, frames: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        levels = sequence.tared if self._tared and sequence.tared is not None else sequence.raw
        parts = (
            levels[frames] - self._reference[sequence.slots],
            sequence.change[frames].astype(float),
        )
        return facing_alike(parts[0], sequence.slots), facing_alike(parts[1], sequence.slots)

    def _fit_reference(self, sequences: Sequence[FeatureSequence]) -> None:
        """Each sensor's usual levels, and how they differ from group to group, as days do."""
        seen: dict[int, dict[str, list[np.ndarray]]] = {}
        for sequence in sequences:
            for column, slot in enumerate(sequence.slots.tolist()):
                levels = sequence.raw[sequence.watched[:, column], column]
                seen.setdefault(slot, {}).setdefault(sequence.group, []).append(levels[::5])
        drifts = []
        for slot, groups in seen.items():
            levels = [np.vstack(parts) for parts in groups.values()]
            self._reference[slot] = np.median(np.vstack(levels), axis=0)
            low = np.array([np.percentile(part, 25, axis=0) for part in levels])
            drifts.append(low - low.mean(axis=0))
        unseen = [slot for slot in range(len(reference_robot().hand.pads)) if slot not in seen]
        self._reference[unseen] = self._reference[list(seen)].mean(axis=0)
        self._drifts = np.vstack(drifts) / np.sqrt(sum(map(len, drifts)))


def _random_watched_finger(
    sequence: FeatureSequence, frames: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    return np.argmax(rng.random(sequence.watched[frames].shape) + sequence.watched[frames], axis=1)
