"""The control loop of a gripper without fingers: readings in, drive and arm speed out."""

import math
from typing import NamedTuple

from slip_control.errors import InputError
from slip_control.grip.adhesion.drive_model import DriveModel
from slip_control.grip.adhesion.face_load import FaceLoad, smoothing
from slip_control.grip.adhesion.reading_check import ReadingCheck
from slip_control.grip.adhesion.slide_cue import SlideCue
from slip_control.grip.adhesion.weight_cue import WeightCue
from slip_control.grip.release_cue import LEAST_WEIGHT_N
from slip_control.grip.settings import GripSettings
from slip_control.grip.status import GripStatus, RefusedError, State
from slip_control.robot.adhesion_spec import AdhesionSpec, Suction
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.hand_state import Phase
from slip_control.tactile.adhesion_reading import AdhesionReading

CONFIRM_S = 1.0
"""How long a grasp waits for the part-present signal, besides the drive's own rise."""
RESERVE = 1.6
"""Multiplies `grip.margin`, since the wrist warns of no slip, and the arm may accelerate."""
SLOWEST = 0.2
"""The least `speed_scale`. A move still ends."""
_LEAST_CONTACT = 0.2
"""The share of a magnet's or a pad's face that the drive counts on: a line, as on a pipe."""
_OVER_PRESENT = 1.4
_LOW_MARGIN = 1.1
_SURE_FRICTION, _LEAST_FRICTION = 0.75, 0.15
"""Shares of `grip.friction_guess`: what the drive counts on, and what even an oily part has."""
_PRESENT_S, _ABSENT_S, _GONE_S = 0.03, 0.015, 0.05
_ALARM_S, _RELAX_S, _WEIGHING_S = 0.4, 2.0, 0.1
_SLOWING_PER_S, _QUICKENING_PER_S = 4.0, 1.0
_OFF, _RELEASE_S = 0.05, 2.0
_CAUSES = {
    "sag": "the drive level sags",
    "slip": "the part slides",
    "margin": "the load is close to what the gripper holds",
}
_OPEN = GripStatus(State.OPEN, "switched off")
_CLOSING = GripStatus(State.CLOSING, "switched on, and waiting for the part")
_HOLDING = GripStatus(State.HOLDING, "holding")
_RELEASING = GripStatus(State.RELEASING, "letting go")


class AdhesionCommand(NamedTuple):
    """What the gripper and the arm are to do until the next reading.

    Attributes:
        level: The drive, as a share of the rated vacuum, coil or voltage.
        release: Blow off or reverse the polarity, in place of driving.
        speed_scale: The share of its planned speed at which the arm should move.
    """

    level: float
    release: bool
    speed_scale: float


class AdhesionLoop:
    """The reflex of a suction cup, a magnet or an electroadhesive pad. It takes time from readings.

    `grip.first_grip_n` and the force limits apply to the attraction on a fingertip's area of the
    face, so that they guard against the same `object.crush_force_n` as they do with fingers.

    Attributes:
        command: The last one.
        event: What began at the last reading: `slip`, `sag`, `margin` or `drop`; else None.
        alarms: How many slips it has reported.
        load: What it feels of the load.
        first_level, most_level: The drive of the first grip, and the most that the limits allow.
    """

    def __init__(self, hand: HandSpec, settings: GripSettings | None = None) -> None:
        if hand.adhesion is None:
            raise InputError(hand.name, "adhesion", "is missing: this hand has fingers")
        self.settings = settings = settings or GripSettings()
        self._adhesion = adhesion = hand.adhesion
        self._is_cup = isinstance(adhesion, Suction)
        self._sure_share = 1.0 if self._is_cup else _LEAST_CONTACT
        self._limit_n = settings.limit_n("soft" if settings.softness == "soft" else "rigid")
        self.most_level = level_for(adhesion, self._limit_n / adhesion.fingertip_share)
        first = level_for(adhesion, settings.first_grip_n / adhesion.fingertip_share)
        self.first_level = min(max(first, _OVER_PRESENT * adhesion.present_above), self.most_level)
        self._friction_guess = settings.friction_guess * adhesion.friction_share
        self.load = FaceLoad(adhesion, _SURE_FRICTION * self._friction_guess)
        self._check = ReadingCheck(adhesion)
        self._drive = DriveModel(adhesion)
        self.command = AdhesionCommand(0.0, False, 1.0)
        self.event: str | None = None
        self.alarms = 0
        self._weight_n = [0.0] * 3
        self._cue: WeightCue | None = None
        self._wanted = self._patience_s = self._present_s = self._absent_s = 0.0
        self._enter(Phase.OPEN, _OPEN)

    @property
    def status(self) -> GripStatus:
        if fault := self._check.fault:
            return GripStatus(State.FAULT, f"{fault}; the gripper keeps its last command")
        return self._status

    @property
    def hold_force_n(self) -> float:
        """The attraction at the measured level, if the whole face bears on the best material."""
        return self._adhesion.rated_force_n * self._adhesion.force_share(max(self._drive.level, 0))

    @property
    def feels_part(self) -> bool:
        """Whether the part-present signal is on, or a cup has begun to draw a vacuum."""
        return self._present_s > 0 or (self._is_cup and self._drive.level > _OFF)

    @property
    def weight_n(self) -> float:
        """The size of the force on the wrist, averaged over 0.1 s."""
        return math.hypot(*self._weight_n)

    def grasp(self, patience_s: float = CONFIRM_S) -> None:
        """Switch on, and confirm the hold within that time. It changes nothing during a hold."""
        if self.phase is not Phase.HOLDING:
            self._enter(Phase.CLOSING, _CLOSING)
            self._drive.begin_grasp()
            self.load.friction = _SURE_FRICTION * self._friction_guess
            self._patience_s = patience_s + 5 * self._adhesion.rise_s
            self._wanted = self.first_level
            self.command = AdhesionCommand(self.first_level, False, self.command.speed_scale)

    def release(self) -> None:
        """Let go now. This works without readings too."""
        self._enter(Phase.RELEASING, _RELEASING)
        self.command = AdhesionCommand(0.0, True, self.command.speed_scale)

    def release_on(self, cue: str) -> None:
        """Let go once a table (`place`) or another hand (`handover`) bears the part."""
        if self.phase is not Phase.HOLDING:
            raise RefusedError("the gripper holds nothing that it could let go of")
        self._cue = WeightCue(cue, self._weight_n)

    def step(self, reading: AdhesionReading | None, *, arm_rests: bool = False) -> AdhesionCommand:
        """Take one reading; None stands for one that did not come.

        Args:
            arm_rests: The arm is not commanded to move. Only then can the wrist tell a slide.
        """
        self.event = None
        wrench = self._check.wrench_of(reading)
        dt_s = self._check.dt_s
        if reading is None or wrench is None:
            self._pace(slow=self.phase is Phase.HOLDING)
            return self.command
        self.load.update(wrench, dt_s)
        self._drive.update(self.command.level, reading.level, dt_s)
        gain = smoothing(dt_s, _WEIGHING_S)
        pairs = zip(self._weight_n, wrench[:3], strict=True)
        self._weight_n = [old + gain * (new - old) for old, new in pairs]
        self._phase_s += dt_s
        self._present_s = self._present_s + dt_s if reading.attached else 0.0
        self._absent_s = 0.0 if reading.attached else self._absent_s + dt_s
        if self.phase is Phase.CLOSING:
            self._confirm()
        elif self.phase is Phase.HOLDING:
            normal_n = self._sure_share * self.hold_force_n - self.load.pull_n
            ratio = self.load.shear_n / max(normal_n, 0.1)
            slides = self._slide.update(wrench, ratio, dt_s, arm_rests=arm_rests)
            self._hold(math.hypot(*wrench[:3]), dt_s, slides=slides and not self._cue)
        elif self.phase is Phase.RELEASING:
            self._let_go()
        elif self.phase is Phase.DROPPED and self._present_s >= _PRESENT_S:
            self._enter(Phase.HOLDING, _HOLDING)
        self._pace(slow=self._status.state in (State.CORRECTING, State.FORCE_CAP))
        return self.command

    def _enter(self, phase: Phase, status: GripStatus) -> None:
        self.phase = phase
        self._status = status
        self._phase_s = self._gone_s = self._alarm_s = 0.0
        self._alarm: str | None = None
        self._cue = None
        self._slide = SlideCue(self._adhesion.wrist, _LEAST_FRICTION * self._friction_guess)

    def _confirm(self) -> None:
        self._ask_for(self.first_level)
        if self._present_s >= _PRESENT_S and self._drive.has_built_up(self.command.level):
            self._drive.begin_hold()
            self._enter(Phase.HOLDING, _HOLDING)
        elif self._phase_s > self._patience_s and not self._present_s:
            self._enter(Phase.OPEN, GripStatus(State.EMPTY_HAND, self._why_empty()))
            self.command = self.command._replace(level=0.0)

    def _why_empty(self) -> str:
        level = self._drive.level
        least = self._adhesion.present_above
        if self.most_level <= least:
            return (
                f"a force limit of {self._limit_n:g} N allows a drive of {self.most_level:.0%}, "
                f"but the gripper reports a part only above {least:.0%}"
            )
        if self._is_cup and level > _OFF:
            return f"the cup leaks: the vacuum reached only {level:.0%} of its rating"
        if self._is_cup:
            return "no vacuum built up: the cup does not seal, or nothing is there"
        if level <= least:
            return f"the drive reached only {level:.0%} of its rating"
        return "nothing clings to the face: no part is there, or it is not attracted"

    def _hold(self, force_n: float, dt_s: float, *, slides: bool) -> None:
        load = self.load
        if self._cue and self._cue.is_due(load.force_n, dt_s):
            self.release()
            return
        unloaded = force_n < LEAST_WEIGHT_N + 3 * self._adhesion.wrist.force_noise_n
        self._gone_s = self._gone_s + dt_s if unloaded and self._absent_s else 0.0
        if self._gone_s >= _GONE_S:  # The drive stays on, in case the signal is what failed.
            self.event = "drop"
            self._enter(Phase.DROPPED, GripStatus(State.DROPPED, "the part has left the gripper"))
            return
        if self._gone_s:
            return
        self._alarm_s -= dt_s
        if cause := self._danger(slides=slides):
            if self._alarm_s <= 0 or (cause == "slip" and self._alarm == "margin"):
                self._alarm = self.event = cause
                self.alarms += cause == "slip"
            self._alarm_s = _ALARM_S
        if self._alarm_s <= 0:
            self._alarm = None
        if self.settings.enabled:
            self._follow_load(dt_s)
        self._status = self._holding_status()

    def _danger(self, *, slides: bool) -> str | None:
        if self._absent_s >= _ABSENT_S or (self._present_s and self._drive.sags):
            return "sag"
        if slides:
            return "slip"
        runs_out = _LOW_MARGIN * self.load.needed_n > self.hold_force_n
        return "margin" if runs_out and self._present_s else None

    def _follow_load(self, dt_s: float) -> None:
        """The level rises at once, ahead of a growing load, and relaxes slowly."""
        load = self.load
        soon_n = load.needed_n + (2 * self._adhesion.rise_s + dt_s) * load.rising_n_s
        wanted_n = max(RESERVE * self.settings.margin * load.needed_n, soon_n)
        level = max(level_for(self._adhesion, wanted_n / self._sure_share), self.first_level)
        if self._alarm:
            level = 1.0
        if self.event == "slip":
            load.friction = max(load.friction / 2, _LEAST_FRICTION * self._friction_guess)
        self._wanted = max(level, self._wanted + smoothing(dt_s, _RELAX_S) * (level - self._wanted))
        self._ask_for(self._wanted)

    def _holding_status(self) -> GripStatus:
        if not self._alarm:
            return _HOLDING
        cause = _CAUSES[self._alarm]
        if not self.settings.enabled:
            state = State.SLIPPING if self._alarm == "slip" else State.HOLDING
            return GripStatus(state, f"{cause}, and correction is off")
        if self._alarm == "margin" and self._drive.has_built_up(self.most_level):
            limit = "at full drive" if self.most_level == 1 else "within the force limit"
            return GripStatus(State.FORCE_CAP, f"{cause} {limit}; the arm is asked to slow")
        return GripStatus(State.CORRECTING, f"{cause}; the drive rises, and the arm slows")

    def _let_go(self) -> None:
        if self._drive.level < _OFF and not self._present_s:
            self._enter(Phase.OPEN, _OPEN)
            self.command = self.command._replace(release=False)
        elif self._phase_s > _RELEASE_S:
            reason = f"the gripper has not let go after {_RELEASE_S:g} s"
            self._status = GripStatus(State.RELEASING, reason, notable=True)

    def _ask_for(self, level: float) -> None:
        """Make up for a leak, but never past the limit: it may be the gauge that reads low."""
        efficiency = self._drive.efficiency if self.settings.enabled else 1.0
        self.command = self.command._replace(level=min(level / efficiency, self.most_level))

    def _pace(self, *, slow: bool) -> None:
        """The speed changes gradually, since braking loads the part too."""
        change = self._check.dt_s * (-_SLOWING_PER_S if slow else _QUICKENING_PER_S)
        scale = min(max(self.command.speed_scale + change, SLOWEST), 1.0)
        self.command = self.command._replace(speed_scale=scale)


def level_for(adhesion: AdhesionSpec, force_n: float) -> float:
    """The level, at most 1, that gives a force with the whole face on the best material."""
    power = math.log(adhesion.force_share(0.5), 0.5)
    return float(min(force_n / adhesion.rated_force_n, 1.0) ** (1 / power))
