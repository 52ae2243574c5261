"""Tells slips from a hand's own contact, lift and release, in a recording without joint states.

A detector cannot know that the fingers are closing or that the arm moves, so both raise alarms.
A recording allows hindsight: each alarm is judged two seconds later, by what the forces did around
it. An alarm that stands keeps the time at which it was raised.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from slip_control.grip.percept import EVENT_GAP_S, EventMaker, Percept, SlipEvent
from slip_control.tactile.contact_state import ContactState, Shear
from slip_control.tactile.vibration import VibrationMode
from slip_control.trials.grasp_finder import Grasp, GraspFinder

CONTACT, MOTION, RELEASE = "contact", "motion", "release"
_SLIP, _NOISE = "slip", "noise"

_HINDSIGHT_S = 2.0
_SNAPSHOT_S = 0.1
_AHEAD_S = 0.25
"""An alarm is as strong as its highest score within this time."""
_BREAK_S = 0.05
"""A shorter pause does not end a run of alarms."""
_CONTACT_MARGIN_S = 0.2
_CONTACT_SCORE = 8.0
_FREE_SCORE = 5.0
_FREE_STRAIN = 0.06
_SHIFT_STRAIN = 0.04
_SHIFTED_SNAPSHOTS = 3
_LIFT_S = 2.5
_MOTION_SCORE = 3.5
_MOTION_RUN_S = 0.25
_MOTION_RUN_WITHOUT_PAC_S = 0.6
_ONE_MOTION_S = 1.0
_SAFE_RATIO = 0.3
"""Shear over normal force. Hardly any surface slips on a fingertip under this."""
_LOADED_RATIO = 0.6
_MEASURED_LOAD_RATIO = 0.15
"""A pad that measures its shear shows a load from here on; an estimate may be as large without."""
_OPENING_S = 0.05
_LOSS_S = 1.2
_UNLOADED_SHARE = 0.5
_RECOVERY_S = 0.5
_SLIDING_SCORE = 5.5
_REST_S = 0.5
_TIME = attrgetter("time_s")


class _Friction(NamedTuple):
    """Each pad's shear over the sum of the normal forces, and the sum of their sizes."""

    shares: np.ndarray
    ratio: float


@dataclass
class _Episode:
    """Alarms that the detector counts as one slip.

    Attributes:
        before: The friction shortly before it.
        unloaded_s: When the shear had first lost half of what it was before.
        loud_s: When its score first left no doubt that something slid.
        peak: Its highest score.
        judged: The kinds that it has been listed as, each with the grasp that it fell in.
    """

    start_s: float
    before: _Friction
    unloaded_s: float = math.inf
    loud_s: float = math.inf
    peak: float = 0.0
    judged: set[tuple[str, int]] = field(default_factory=set)


@dataclass
class _Run:
    start_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s


class _Alarm(NamedTuple):
    """One frame's alarm. `event` is on the frames' own clock."""

    time_s: float
    event: SlipEvent
    episode: _Episode
    run: _Run
    ratio: float
    skin_is_still: bool
    has_vibration: bool


class AlarmJudge:
    """Sorts the alarms of one unbroken stretch of frames. The first rule that fits decides.

    - Release: the grasp ends, and the alarm began only as the grip eased, or the load came off.
      Not so if the pads measure shear and still carried the load, for then the object fell.
    - Contact: the force is still rising after the first touch.
    - Noise: the pads are free, as a release or a still skin before a contact shows.
    - Motion: the alarm is faint and brief, and either follows the grip by under 2.5 s or comes
      with little shear; and the object stays in the hand.
    - Otherwise it is a slip. Without a grasp, as in a clip that starts in contact, that is every
      alarm but a faint and brief one on a still skin.

    Args:
        shear_of: The shear at a frame, where the sensor has not estimated it.
        hears_motion: The detector takes the arm's motion for slip unless it is told of it.
        measures_shear: The pads' shear is a reading, and not an estimate from electrodes.
    """

    def __init__(
        self,
        pads: Sequence[str],
        shear_of: Callable[[ContactState], Shear],
        *,
        hears_motion: bool,
        measures_shear: bool,
    ) -> None:
        self._pads = pads
        self._shear_of = shear_of
        self._hears_motion = hears_motion
        self._measures_shear = measures_shear
        self._finder = GraspFinder()
        self._grasps: list[Grasp] = []
        self._shifts = 0
        self._waiting: deque[_Alarm] = deque()
        self._snapshots = deque([_Friction(np.zeros((len(pads), 3)), 0.0)] * 2, maxlen=2)
        self._snapshot_at_s = -math.inf
        self._latest: _Alarm | None = None
        self._slips: list[_Alarm] = []
        self._noises: list[_Alarm] = []
        self._motions: list[_Alarm] = []
        self._last: Percept | None = None
        self._start_s = math.inf

    def update(self, time_s: float, percept: Percept) -> None:
        """Take one frame."""
        self._last = percept
        self._finder.update(time_s, percept)
        if percept.evidence.slipping:
            self._add_alarm(time_s, percept)
        if time_s >= self._snapshot_at_s:
            self._snapshot_at_s = time_s + _SNAPSHOT_S
            self._start_s = min(self._start_s, time_s)
            self._snapshots.append(self._friction(percept.touch))
            if not (self._grasps or any(percept.contact.tolist())):
                self._shifts = 0 if _is_still(percept.touch, _SHIFT_STRAIN) else self._shifts + 1
            self._take_grasps()
            self._judge_until(time_s - _HINDSIGHT_S)

    def finish(self) -> tuple[list[SlipEvent], list[dict[str, Any]]]:
        """The slips; and each contact, motion and release, at the time that `update` was given."""
        if self._last:
            self._finder.check(self._last)
        self._take_grasps()
        self._judge_until(math.inf)
        grasps = self._grasps
        last_contact_s = max((grasp.contact_s for grasp in grasps), default=-math.inf)
        slips = list(self._slips)
        motions = list(self._motions)
        for one in self._noises:
            if one.time_s > last_contact_s:  # Nothing proves that the pads were free.
                is_knock = self._hears_motion and _is_slight(one, one.episode.peak)
                (motions if is_knock else slips).append(one)
        slips.sort(key=_TIME)
        motions.sort(key=_TIME)
        others = [entry for grasp in grasps for entry in self._entries(grasp)]
        for earlier, one in zip([None, *motions], motions, strict=False):
            if earlier is None or one.time_s - earlier.time_s > _ONE_MOTION_S:
                others.append(_entry(one.time_s, MOTION, one.event.fingers))
        return [one.event for one in slips], sorted(others, key=lambda entry: entry["time_s"])

    def _entries(self, grasp: Grasp) -> Iterator[dict[str, Any]]:
        fingers = [self._pads[pad] for pad in sorted(grasp.pads)]
        for time_s, kind in ((grasp.contact_s, CONTACT), (grasp.released_s, RELEASE)):
            if math.isfinite(time_s):
                yield _entry(time_s, kind, fingers)

    def _friction(self, touch: ContactState) -> _Friction:
        shear = self._shear_of(touch)
        return _Friction(shear.shear_n / (shear.grip_n or math.inf), shear.ratio)

    def _add_alarm(self, time_s: float, percept: Percept) -> None:
        touch = percept.touch
        latest = self._latest
        if latest and time_s - latest.time_s <= EVENT_GAP_S:
            episode = latest.episode
        else:
            episode = _Episode(time_s, self._snapshots[0])
        goes_on = latest is not None and time_s - latest.time_s <= max(_BREAK_S, 1.5 * touch.dt_s)
        run = latest.run if latest and goes_on else _Run(time_s, time_s)
        run.end_s = time_s
        friction = self._friction(touch)
        before = episode.before.shares
        if np.vdot(friction.shares, before) < _UNLOADED_SHARE * np.vdot(before, before):
            episode.unloaded_s = min(episode.unloaded_s, time_s)
        episode.peak = max(episode.peak, percept.evidence.score)
        if episode.peak >= _SLIDING_SCORE:
            episode.loud_s = min(episode.loud_s, time_s)
        event = EventMaker(self._pads).update(touch.time_s, percept.evidence)
        assert event is not None
        self._latest = _Alarm(
            time_s=time_s,
            event=event,
            episode=episode,
            run=run,
            ratio=friction.ratio,
            skin_is_still=_is_still(touch, _FREE_STRAIN),
            has_vibration=touch.vibration_mode is VibrationMode.FULL,
        )
        self._waiting.append(self._latest)

    def _judge_until(self, time_s: float) -> None:
        while self._waiting and self._waiting[0].time_s <= time_s:
            alarm = self._waiting[0]
            number = self._grasps_begun(alarm.time_s + _CONTACT_MARGIN_S)
            if (_SLIP, number) not in alarm.episode.judged:
                self._judge(alarm, number)
            self._waiting.popleft()

    def _grasps_begun(self, time_s: float) -> int:
        grasps = self._grasps
        number = len(grasps)
        while number and grasps[number - 1].contact_s > time_s:
            number -= 1
        return number

    def _judge(self, alarm: _Alarm, number: int) -> None:
        """`number` grasps have begun by then."""
        kind = self._kind(alarm, self._grasps[number - 1] if number else None)
        judged = alarm.episode.judged
        if (kind, number) in judged:
            return
        if kind == _SLIP:
            self._slips.append(self._noises.pop() if (_NOISE, number) in judged else alarm)
            if (MOTION, number) in judged and self._motions[-1].time_s > alarm.time_s - _AHEAD_S:
                self._motions.pop()
        elif kind == _NOISE:
            self._noises.append(alarm)
        elif kind == MOTION:
            self._motions.append(alarm)
        judged.add((kind, number))

    def _take_grasps(self) -> None:
        """A pad that was tared in contact also gains force as it is rubbed, but its skin moves
        while it seems free. Once one grasp has been believed, the tare is."""
        waiting = self._finder.grasps
        while waiting and (waiting[0].is_firm or waiting[0].released_s < math.inf):
            grasp = waiting.pop(0)
            has_rested = grasp.contact_s > self._start_s + _REST_S and not self._slips
            was_free = self._shifts < _SHIFTED_SNAPSHOTS and (len(grasp.pads) > 1 or has_rested)
            if grasp.is_firm and (self._grasps or was_free):
                self._grasps.append(grasp)

    def _kind(self, alarm: _Alarm, grasp: Grasp | None) -> str:
        score = self._peak_score(alarm)
        if grasp is None:
            return _NOISE if alarm.has_vibration and alarm.skin_is_still else _SLIP
        if alarm.time_s > grasp.released_s:
            is_after = alarm.time_s < grasp.released_s + _RECOVERY_S
            return RELEASE if is_after or (alarm.has_vibration and score < _FREE_SCORE) else _SLIP
        is_dropped = self._measures_shear and _is_loaded_to_the_end(alarm.episode, grasp)
        if _is_release(alarm.episode, grasp) and not is_dropped:
            return RELEASE
        if alarm.time_s <= grasp.closed_s + _CONTACT_MARGIN_S and score < _CONTACT_SCORE:
            return CONTACT
        return MOTION if self._hears_motion and _is_motion(alarm, grasp, score) else _SLIP

    def _peak_score(self, alarm: _Alarm) -> float:
        peak = 0.0
        for later in self._waiting:
            if later.time_s > alarm.time_s + _AHEAD_S:
                break
            peak = max(peak, later.event.score)
        return peak


def _is_release(episode: _Episode, grasp: Grasp) -> bool:
    lead_s = grasp.eased_s - episode.start_s
    if lead_s <= _OPENING_S and episode.before.ratio < _LOADED_RATIO:
        return True
    was_carried = episode.before.ratio >= _SAFE_RATIO and episode.start_s > grasp.closed_s + _LIFT_S
    is_set_down = episode.unloaded_s < grasp.eased_s < episode.loud_s + _OPENING_S
    return was_carried and is_set_down and lead_s <= _LOSS_S


def _is_loaded_to_the_end(episode: _Episode, grasp: Grasp) -> bool:
    """An object that slides off the pads ends the grasp as abruptly as a hand that opens."""
    is_unloaded = episode.unloaded_s <= max(grasp.eased_s, episode.start_s)
    return episode.before.ratio >= _MEASURED_LOAD_RATIO and not is_unloaded


def _is_motion(alarm: _Alarm, grasp: Grasp, score: float) -> bool:
    if grasp.contact_s == -math.inf:  # Without a tare, the shear is not known.
        return False
    if alarm.ratio >= _SAFE_RATIO and alarm.episode.start_s > grasp.closed_s + _LIFT_S:
        return False
    if alarm.has_vibration:
        return _is_slight(alarm, score)
    is_lost = grasp.released_s - alarm.time_s < _LOSS_S
    return alarm.run.length_s < _MOTION_RUN_WITHOUT_PAC_S and len(grasp.pads) > 1 and not is_lost


def _is_slight(alarm: _Alarm, score: float) -> bool:
    return score < _MOTION_SCORE and alarm.run.length_s < _MOTION_RUN_S


def _is_still(touch: ContactState, strain: float) -> bool:
    """A lone pad whose strain is exactly 0 has electrodes that show nothing."""
    largest = float(np.abs(touch.strain).max(initial=0.0))
    return largest < strain and (largest > 0 or int(touch.working.sum()) > 1)


def _entry(time_s: float, kind: str, fingers: Sequence[str]) -> dict[str, Any]:
    return {"time_s": round(time_s, 6), "kind": kind, "fingers": list(fingers)}
