"""Gathers the events of a replay."""

import math
from typing import Any

from slip_control.grip.percept import Percept, SlipEvent
from slip_control.grip.perception import REWIND_S
from slip_control.rates import REFERENCE_PERIOD_S
from slip_control.tactile.biotac.shear import ShearEstimator
from slip_control.tactile.contact_state import ContactState, Shear
from slip_control.trials.alarm_judge import AlarmJudge


class EventLog:
    """The loop's own events where the hand's state is known, and judged ones where it is not.

    Args:
        has_electrodes: The pads are BioTacs, whose shear a replay does not otherwise estimate.
        hears_motion: As for `AlarmJudge`.

    Attributes:
        events: The slips and the warnings of one. Complete after `finish`.
        contacts: Each contact, motion and release. Complete after `finish`.
    """

    def __init__(self, pads: tuple[str, ...], *, has_electrodes: bool, hears_motion: bool) -> None:
        self.events: list[dict[str, Any]] = []
        self.contacts: list[dict[str, Any]] = []
        self._pads = pads
        self._has_electrodes = has_electrodes
        self._hears_motion = hears_motion
        self._estimators: dict[int, ShearEstimator] = {}
        self._judge: AlarmJudge | None = None
        self._unjudged: list[SlipEvent] = []
        self._knows_hand = False
        self._start_s = 0.0
        self._last_s = -math.inf

    def add(self, time_s: float, percept: Percept, knows_hand: bool) -> None:
        """Take one frame, with its time from the first."""
        if time_s < self._last_s - REWIND_S or (knows_hand and not self._knows_hand):
            self.finish()
            self._knows_hand = knows_hand or self._knows_hand
        self._last_s = time_s
        event = percept.event
        if self._knows_hand:
            if event:
                self.events.append(event.as_dict(percept.touch.time_s - time_s))
            return
        if self._judge is None:
            self._judge = AlarmJudge(
                self._pads,
                self._shear,
                hears_motion=self._hears_motion,
                measures_shear=not self._has_electrodes,
            )
            self._start_s = percept.touch.time_s - time_s
        self._judge.update(time_s, percept)
        if event and event.kind != "slip":
            self._unjudged.append(event)

    def finish(self) -> None:
        """Judge the alarms that still wait."""
        if self._judge:
            slips, contacts = self._judge.finish()
            events = sorted(slips + self._unjudged, key=lambda event: event.time_s)
            self.events += [event.as_dict(self._start_s) for event in events]
            self.contacts += contacts
        self._judge = None
        self._unjudged = []

    def _shear(self, touch: ContactState) -> Shear:
        if not self._has_electrodes:
            return touch.shear
        count = touch.strain.shape[1]
        if count not in self._estimators:
            self._estimators[count] = ShearEstimator(len(self._pads), 1.0, electrodes=count)
        self._estimators[count].update(touch.strain, touch.contact, REFERENCE_PERIOD_S)
        return self._estimators[count].shear
