"""All that the report, the figures and the film show of a run, and the moments that matter."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from slip_control.reports.traces import Traces
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.robot import reference_robot
from slip_control.sim import truth as truth_columns
from slip_control.sim.adhesion.truth import as_one_pad
from slip_control.tactile.sensor_frame import SensorFrame
from slip_control.tactile.taxels.layout import TaxelLayout
from slip_control.trials.adhesion.frames import CHANNELS
from slip_control.trials.measures import find_slips, is_alarm, movement
from slip_control.trials.replay import Detection
from slip_control.trials.result import TrialResult

FINGER_COLOURS = ("#0072b2", "#56b4e9", "#009e73", "#cc79a7", "#e69f00")
"""From Okabe and Ito's palette, which colour-blind readers can tell apart."""
_CLOSE_UP_S = (-0.5, 0.6)
_REST_S = 0.2

Span = tuple[float, float]


@dataclass(frozen=True)
class Truth:
    """What the simulator adds to a plot: arrays of equal length, and some moments.

    Attributes:
        shift_m, turn_deg: The object's movement in the hand; NaN outside the scored time.
    """

    time_s: np.ndarray
    grip_n: np.ndarray
    needed_n: np.ndarray
    added_kg: np.ndarray
    onsets_s: list[float]
    shift_m: np.ndarray = field(default_factory=lambda: np.zeros(0))
    turn_deg: np.ndarray = field(default_factory=lambda: np.zeros(0))
    release_due_s: float | None = None


class Focus(NamedTuple):
    """A moment that deserves a close-up. `name` is `slip`, `alarm` or `release`."""

    name: str
    time_s: float

    @property
    def title(self) -> str:
        return "The release" if self.name == "release" else f"The first {self.name}"

    @property
    def span_s(self) -> Span:
        return self.time_s + _CLOSE_UP_S[0], self.time_s + _CLOSE_UP_S[1]


@dataclass(frozen=True)
class Signals:
    """All that a report plots.

    Attributes:
        columns: From `Traces.columns`.
        reactions_s: The times of the events that are no alarms.
        slips_s: The times of the alarms that are of a slip, and not a warning of one.
        contacts_s: When a recording's pads touched, lifted or let go.
    """

    columns: dict[str, np.ndarray]
    alarms_s: list[float] = field(default_factory=list)
    truth: Truth | None = None
    hand: HandSpec = field(default_factory=lambda: reference_robot().hand)
    reactions_s: list[float] = field(default_factory=list)
    layout: TaxelLayout | None = None
    slips_s: list[float] = field(default_factory=list)
    contacts_s: list[float] = field(default_factory=list)

    @property
    def time_s(self) -> np.ndarray:
        return self.columns["time_s"]

    @property
    def fingers(self) -> list[int]:
        """Those that ever worked."""
        return np.flatnonzero(self.columns["working"].any(axis=0)).tolist()

    @property
    def is_biotac(self) -> bool:
        return self.columns["electrodes"].shape[2] > 0

    def colour(self, pad: int) -> str:
        """The first pad is blue and the last orange, however few there are."""
        last = pad == len(self.hand.pads) - 1
        return FINGER_COLOURS[-1 if last else pad % (len(FINGER_COLOURS) - 1)]

    def label(self, index: int) -> str:
        pad = self.hand.pads[index]
        return f"{pad.title} ({pad.name})" if pad.title else pad.name

    def row_at(self, time_s: float) -> int:
        return int(np.abs(self.time_s - time_s).argmin())

    def electrode_drop(self) -> np.ndarray:
        """How far each electrode is under its first values, shape (rows, pads, electrodes), counts.

        Pressing on the skin over an electrode lowers its reading.
        """
        counts = self.columns["electrodes"]
        drop = np.full_like(counts, np.nan)
        for pad in self.fingers:
            known = np.isfinite(counts[:, pad]).all(axis=1)
            if known.any():
                early = known & (self.time_s <= self.time_s[known.argmax()] + _REST_S)
                drop[:, pad] = np.median(counts[early, pad], axis=0) - counts[:, pad]
        return drop

    def focuses(self) -> list[Focus]:
        """The first slip, or else the first alarm; and the release. The simulator knows best."""
        slips_s = self.truth.onsets_s if self.truth else self.slips_s
        found = []
        if slips_s:
            found.append(Focus("slip", slips_s[0]))
        elif self.alarms_s:
            found.append(Focus("alarm", self.alarms_s[0]))
        if self.truth and self.truth.release_due_s is not None:
            found.append(Focus("release", self.truth.release_due_s))
        return found


def trial_signals(
    result: TrialResult, traces: Traces, truth: np.ndarray, start_s: float
) -> Signals:
    """A trial's traces beside its rows of truth; `start_s` is the stamp of its first frame."""
    known = trial_truth(result, traces.hand, truth, start_s)
    return replace(_signals(traces, result.events), truth=known)


def adhesion_signals(
    result: TrialResult, hand: HandSpec, frames: Sequence[SensorFrame], truth: np.ndarray
) -> Signals:
    """Of a gripper without fingers, from its recorded frames and its own rows of truth."""
    assert hand.adhesion
    start_s = frames[0].time_s
    columns = dict(zip(CHANNELS, np.vstack([frame.values for frame in frames]).T, strict=True))
    columns["time_s"] = np.array([frame.time_s for frame in frames]) - start_s
    columns["working"] = np.zeros((len(frames), 0), bool)
    shares = map(hand.adhesion.force_share, np.maximum(columns["level"], 0))
    columns["felt_hold_n"] = hand.adhesion.rated_force_n * columns["attached"] * [*shares]
    friction = result.settings["object"]["friction"] * hand.skin.friction_share
    known = trial_truth(result, hand, as_one_pad(truth, friction), start_s)
    return _with_events(Signals(columns, truth=known, hand=hand), result.events)


def trial_truth(result: TrialResult, hand: HandSpec, truth: np.ndarray, start_s: float) -> Truth:
    at = truth_columns.layout_of(truth)
    time_s = truth[:, truth_columns.TIME] - start_s
    first_s = np.inf if result.slip_onset_s is None else result.slip_onset_s - 1e-6
    last_s = np.inf if result.release_due_s is None else result.release_due_s + 1e-6
    slips = find_slips(truth[(time_s >= first_s) & (time_s <= last_s)])
    moved = np.full((2, len(truth)), np.nan)
    if result.lift_off_s is not None:
        scored = (time_s >= result.lift_off_s - 1e-6) & (time_s <= last_s)
        moved[:, scored] = movement(truth[scored])
    friction = result.settings["object"]["friction"] * hand.skin.friction_share
    return Truth(
        time_s,
        grip_n=truth[:, at.normal].sum(axis=1),
        needed_n=truth[:, at.load] / friction,
        added_kg=truth[:, at.added],
        onsets_s=[slip.onset_s - start_s for slip in slips],
        shift_m=moved[0],
        turn_deg=moved[1],
        release_due_s=result.release_due_s,
    )


def detection_signals(found: Detection, traces: Traces) -> Signals:
    """Of a recording, which has no truth."""
    contacts_s = [entry["time_s"] for entry in found.contacts]
    return replace(_signals(traces, found.events), contacts_s=contacts_s)


def _signals(traces: Traces, events: list[dict[str, Any]]) -> Signals:
    return _with_events(Signals(traces.columns(), hand=traces.hand, layout=traces.layout), events)


def _with_events(signals: Signals, events: list[dict[str, Any]]) -> Signals:
    return replace(
        signals,
        alarms_s=[event["time_s"] for event in events if is_alarm(event)],
        reactions_s=[event["time_s"] for event in events if not is_alarm(event)],
        slips_s=[event["time_s"] for event in events if event.get("kind", "slip") == "slip"],
    )
