"""Trains the learned detector on labelled recordings."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from slip_control.detection.learned.direction import fit_direction_head
from slip_control.detection.learned.feature_sequence import Tape
from slip_control.detection.learned.features import LONGEST_SPAN
from slip_control.detection.learned.fitting import fit_slip_head, teaches_both
from slip_control.detection.learned.model import LearnedModel
from slip_control.detection.learned.views import Patterns, Summaries
from slip_control.errors import InputError
from slip_control.extras import require_extra
from slip_control.learning.feature_sequences import read_tape
from slip_control.recordings import Label


def read_tapes(
    labels: Sequence[Label], warn: Callable[[str], None], span: int = LONGEST_SPAN
) -> dict[Label, Tape]:
    """A recording that cannot be used, or is of another kind of sensor than most, is skipped."""
    require_extra("training the learned detector", "train", "sklearn")
    tapes = {}
    for label in dict.fromkeys(labels):
        try:
            tapes[label] = read_tape(label, span)
        except InputError as error:
            warn(f"skipped {error}")
    counts = Counter(tape.raw.shape[2] for tape in tapes.values())
    for label, tape in list(tapes.items()):
        if (own := tape.raw.shape[2]) != (usual := counts.most_common(1)[0][0]):
            warn(f"skipped {label.file}: has {own} electrodes a finger, the others {usual}")
            del tapes[label]
    return tapes


def fit_learned(
    tapes: Sequence[Tape],
    trained_on: dict[str, Any],
    span: int = LONGEST_SPAN,
    false_share: float | None = None,
) -> LearnedModel:
    """Fit every head that the tapes can teach.

    Args:
        trained_on: Names the data; its `source` is what an error names.
        false_share: See `fit_slip_head`.
    """
    felt, heard = Summaries(pac=False), Summaries(pac=True)
    if not teaches_both(tapes, felt):
        cause = (
            "training needs slips and quiet frames: stable recordings, or slips whose onset_s "
            "comes over 1.3 s after their start"
        )
        raise InputError(trained_on["source"], "label", cause)
    view = Patterns(tapes)
    fitted = {"electrodes": fit_slip_head(tapes, felt, false_share)}
    pattern = fit_slip_head(tapes, view, false_share)
    if pattern.held_out and pattern.area > fitted["electrodes"].area:
        fitted["pattern"] = pattern
    if teaches_both(tapes, heard):
        fitted["pac"] = fit_slip_head(tapes, heard, false_share)
    direction = fit_direction_head(tapes, view)
    return LearnedModel(
        trained_on=trained_on | {"checks": {name: one.summary() for name, one in fitted.items()}},
        span=span,
        direction=direction,
        skin=view.skin if direction or "pattern" in fitted else None,
        **{name: one.head for name, one in fitted.items()},
    )
