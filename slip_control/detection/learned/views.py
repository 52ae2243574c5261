"""Two ways to show tapes to a network, each with the variations that it should see through."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from slip_control.detection.learned.detector import MIRROR, facing_alike
from slip_control.detection.learned.feature_sequence import Tape
from slip_control.detection.learned.features import level_width, pattern_width, patterns, slip_width
from slip_control.detection.learned.model import Skin
from slip_control.tactile.biotac.frame import FINGERS

_PRESS_SPREAD = 0.3
_CHANGE_NOISE_COUNTS = 1.5
_ALONE_SHARE = 0.25


class View(Protocol):
    """Attributes:
    masks: The inputs that each network reads. An alarm needs all the networks to agree.
    decay: The weight of the L2 penalty.
    """

    masks: list[np.ndarray]
    decay: float

    def usable(self, tape: Tape) -> np.ndarray:
        """Shape (frames,), bool: where the detector would use this view."""

    def inputs(self, tape: Tape, frames: np.ndarray) -> np.ndarray:
        """As the detector gives them, shape (frames, fingers, width)."""

    def examples(self, tape: Tape, frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One watched finger of each frame, varied at random, shape (frames, width)."""


class Summaries:
    """Sizes of change, wherever on the skin. They carry over to other sensors."""

    decay = 0.05

    def __init__(self, *, pac: bool) -> None:
        self._pac = pac
        self.masks = [np.ones(slip_width(pac=pac), dtype=bool)]

    def usable(self, tape: Tape) -> np.ndarray:
        return tape.heard if self._pac else tape.filled >= 1

    def inputs(self, tape: Tape, frames: np.ndarray) -> np.ndarray:
        return tape.slip_inputs(frames, pac=self._pac)

    def examples(self, tape: Tape, frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Some are shown as if the finger were the only one."""
        chosen = np.arange(len(frames)), _any_finger(tape, frames, rng)
        alone = tape.slip_inputs(frames, pac=self._pac, alone=True)[chosen]
        lonely = rng.random((len(frames), 1)) < _ALONE_SHARE
        return np.where(lonely, alone, self.inputs(tape, frames)[chosen])


class Patterns:
    """Each electrode's level and change.

    One network reads only the changes and the other the levels too, so that neither a wobble nor
    a loaded but still skin raises an alarm alone.
    """

    decay = 0.5

    def __init__(self, tapes: Sequence[Tape]) -> None:
        electrodes = tapes[0].raw.shape[2]
        self._tared = all(tape.tared is not None for tape in tapes)
        self._reference = np.zeros((len(FINGERS), electrodes))
        self._drifts = np.zeros((1, electrodes))
        if not self._tared:
            self._find_rest(tapes)
        self.skin = Skin(
            levels="tared" if self._tared else "raw", reference=self._reference.round(4).tolist()
        )
        self.can_mirror = electrodes == len(MIRROR)
        columns = np.arange(pattern_width(electrodes))
        self.masks = [columns >= level_width(electrodes), columns >= 0]

    def usable(self, tape: Tape) -> np.ndarray:
        return tape.filled >= 1

    def inputs(self, tape: Tape, frames: np.ndarray) -> np.ndarray:
        levels, change = self._both(tape, frames)
        filled = tape.filled[frames].repeat(len(tape.slots))
        flat = patterns(levels.reshape(len(filled), -1), change.reshape(len(filled), -1), filled)
        return flat.reshape(len(frames), len(tape.slots), -1)

    def examples(
        self, tape: Tape, frames: np.ndarray, rng: np.random.Generator, mirror: bool | None = None
    ) -> np.ndarray:
        """Pressed harder or softer, on a drifted sensor, and by default half of them mirrored."""
        count = len(frames)
        chosen = np.arange(count), _any_finger(tape, frames, rng)
        levels, change = (part[chosen] for part in self._both(tape, frames))
        levels *= rng.lognormal(0, _PRESS_SPREAD, (count, 1))
        change += rng.normal(0, _CHANGE_NOISE_COUNTS, change.shape)
        if self.can_mirror:
            turned = rng.random(count) < (0.5 if mirror is None else mirror)
            levels[turned], change[turned] = levels[turned][:, MIRROR], change[turned][:, MIRROR]
        levels += rng.standard_normal((count, len(self._drifts))) @ self._drifts
        return patterns(levels, change, tape.filled[frames])

    def _both(self, tape: Tape, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        levels = tape.tared if self._tared and tape.tared is not None else tape.raw
        parts = levels[frames] - self._reference[tape.slots], tape.change[frames].astype(float)
        return facing_alike(parts[0], tape.slots), facing_alike(parts[1], tape.slots)

    def _find_rest(self, tapes: Sequence[Tape]) -> None:
        """Each sensor's usual levels, and how they differ from group to group, as days do."""
        seen: dict[int, dict[str, list[np.ndarray]]] = {}
        for tape in tapes:
            for column, slot in enumerate(tape.slots.tolist()):
                levels = tape.raw[tape.watched[:, column], column]
                seen.setdefault(slot, {}).setdefault(tape.group, []).append(levels[::5])
        drifts = []
        for slot, groups in seen.items():
            levels = [np.vstack(parts) for parts in groups.values()]
            self._reference[slot] = np.median(np.vstack(levels), axis=0)
            low = np.array([np.percentile(part, 25, axis=0) for part in levels])
            drifts.append(low - low.mean(axis=0))
        unseen = [slot for slot in range(len(FINGERS)) if slot not in seen]
        self._reference[unseen] = self._reference[list(seen)].mean(axis=0)
        self._drifts = np.vstack(drifts) / np.sqrt(sum(map(len, drifts)))


def _any_finger(tape: Tape, frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.argmax(rng.random(tape.watched[frames].shape) + tape.watched[frames], axis=1)
