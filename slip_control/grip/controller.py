"""The J2 controller: takes hold, closes while the object slips, and lets go only when asked."""

import numpy as np

from slip_control.grip.anticipation import Anticipation
from slip_control.grip.first_grip import FirstGrip
from slip_control.grip.force_limit import ForceLimit
from slip_control.grip.gripper import Gripper
from slip_control.grip.perception import Percept
from slip_control.grip.settings import GripSettings
from slip_control.grip.status import GripStatus, RefusedError, State
from slip_control.robot.hand_state import Phase
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, THUMB

GONE_AFTER_S = 0.03
FORGET_REQUEST_S = 1.0
RELEASE_SPEED_RAD_S = 0.6
_LONGEST_STEP_S = 2 * FRAME_PERIOD_S
"""However late a frame is, it moves the fingers no further than this much time would."""
_SMALLEST_STEP_RAD = 0.002
"""The motors' dead band: with less room than this, the cap is reached."""
_HELD_BACK_S = 0.15
"""It is reached too when the limit has slowed one correction for this long. A sliding object
makes the felt force waver, which would otherwise offer scraps of room until it falls."""


class GripController:
    """Attributes:
    settings: May be replaced at any time.
    target: The closing command per digit, shape (5,), rad; NaN until the joints are known.
    gripping: Shape (5,), bool: the digits that took hold, and so close in a correction.
    shares: Each digit's share of a correction, shape (5,), at most 1; None while it is equal.
    """

    def __init__(self, settings: GripSettings, gripper: Gripper | None = None) -> None:
        self.settings = settings
        self.gripper = gripper or Gripper()
        self.phase = Phase.OPEN
        self.status = GripStatus(State.TARING, "waiting for frames")
        self.target = np.full(len(FINGERS), np.nan)
        self.open_rad = self.target.copy()
        self.gripping = np.zeros(len(FINGERS), dtype=bool)
        self.shares: np.ndarray | None = None
        self._lower, self._upper = self.gripper.lower, self.gripper.upper
        self.limit = ForceLimit()
        self._first_grip = FirstGrip()
        self._anticipation = Anticipation()
        self._loosest_rad: np.ndarray | None = None
        self._ended = self.status
        self._time_s: float | None = None
        self._untouched_s = 0.0
        self._held_back_s = 0.0
        self._capped_at_n: float | None = None
        self._squeeze_rad = self._squeeze_goal_rad = self._squeeze_speed_rad_s = 0.0

    def grasp(self, closure: np.ndarray) -> None:
        """Start to take hold from where the digits are now, shape (5,), rad."""
        if self.phase is not Phase.OPEN:
            raise RefusedError(f"the hand is not open ({self.status.reason}); release it first")
        if (closure > self._upper).any():
            raise RefusedError("a digit is fully closed; release first")
        self._start_from(closure)
        self.shares = None
        self._first_grip, self.limit = FirstGrip(), ForceLimit()
        self._anticipation, self._loosest_rad, self._capped_at_n = Anticipation(), None, None
        self._squeeze_rad = self._squeeze_goal_rad = self._untouched_s = 0.0
        self.phase = Phase.CLOSING

    def take_up(self, phase: Phase) -> None:
        """Go on in the phase in which an earlier process ended."""
        self.phase = phase
        self._anticipation.interrupted()

    def release(self, closure: np.ndarray | None = None) -> None:
        """Go to the gripper's open pose or, if it has none, to where the grasp began.

        Args:
            closure: Where the digits are now; needed only to move a hand that holds nothing.
        """
        if self.phase is Phase.OPEN:
            if closure is None or np.isnan(self.gripper.open).any():
                return
            self._start_from(closure)
        self.phase = Phase.RELEASING

    def squeeze(self, extra_rad: float, speed_rad_s: float) -> None:
        """Hold `extra_rad` tighter than the grip needs, within the force limit; 0 undoes it."""
        if self.phase is not Phase.HOLDING:
            raise RefusedError("the hand holds nothing")
        if not (0 <= extra_rad < np.inf and 0 < speed_rad_s < np.inf):
            raise RefusedError("a squeeze needs an angle of 0 or more and a speed above 0")
        self._squeeze_goal_rad, self._squeeze_speed_rad_s = extra_rad, speed_rad_s

    def step(self, percept: Percept, hold: str | None = None) -> None:
        """Update the target and the status. With a reason to `hold`, the target stays as it is."""
        now_s = percept.touch.time_s
        dt_s = FRAME_PERIOD_S if self._time_s is None else now_s - self._time_s
        if dt_s > FORGET_REQUEST_S:
            self._forget_request()
        dt_s, self._time_s = min(max(dt_s, 0.0), _LONGEST_STEP_S), now_s
        self.limit.update(percept)
        if self.phase is Phase.RELEASING:
            self.status = self._open(dt_s)
        elif hold or not percept.touch.working.any():
            self.status = GripStatus(State.FAULT, f"{hold or 'no fingertip works'}; holding still")
        elif self.phase is Phase.CLOSING:
            self.status = self._take_hold(percept, dt_s)
        elif self.phase is Phase.HOLDING:
            self.status = self._hold(percept, dt_s)
        elif self.phase is Phase.OPEN:
            taring = (percept.touch.working & ~percept.tared).any()
            self.status = _TARING if taring else _OPEN
        else:
            self.status = self._ended

    def _forget_request(self) -> None:
        """After a long stop, nobody expects the hand to go on closing or opening by itself."""
        if self.phase is Phase.RELEASING and self.gripping.any():
            self.phase = Phase.HOLDING
        elif self.phase in (Phase.CLOSING, Phase.RELEASING):
            self._end(State.EMPTY_HAND, "the move was interrupted; release to begin again")

    def _end(self, state: State, reason: str) -> GripStatus:
        self.phase, self._ended = Phase.DROPPED, GripStatus(state, reason)
        return self._ended

    def _start_from(self, closure: np.ndarray) -> None:
        if not np.isfinite(closure).all():
            raise RefusedError("the closing joints have not reported their positions")
        # A curled finger's J1 + J2 lies beyond J2's range, and has to be opened from there.
        self.target = np.maximum(closure, self._lower)
        start = np.minimum(self.target, self._upper)
        self.open_rad = np.where(np.isnan(self.gripper.open), start, self.gripper.open)

    def _take_hold(self, percept: Percept, dt_s: float) -> GripStatus:
        steps = self._first_grip.step(percept, self.target < self._upper, self.settings, dt_s)
        if self._first_grip.failure:
            return self._end(State.EMPTY_HAND, self._first_grip.failure)
        pressing = float((steps * percept.contact).max())
        if pressing > self._room_rad(percept):
            steps, pressing = np.minimum(steps, 0), 0.0
        self._move(steps, pressing)
        if self._first_grip.done:
            self.phase, self.gripping = Phase.HOLDING, percept.contact.copy()
            return _HOLDING
        return _CLOSING

    def _hold(self, percept: Percept, dt_s: float) -> GripStatus:
        if self._loosest_rad is None:
            self._loosest_rad = self.target
        feeling = np.count_nonzero(self.gripping & percept.touch.working & percept.tared)
        if not feeling:
            return GripStatus(State.FAULT, "no gripping fingertip works; holding still")
        if not np.count_nonzero(percept.contact):
            self._untouched_s += dt_s
            if self._untouched_s < GONE_AFTER_S:
                return self.status
            blind = self.gripping & ~percept.touch.working
            if blind[THUMB] and blind[:THUMB].any():  # It could still be between those two.
                return GripStatus(
                    State.FAULT, "no working fingertip feels the object; holding still"
                )
            return self._end(State.DROPPED, "the object is gone; the hand has stopped closing")
        self._untouched_s = 0.0

        limit_n = self.settings.limit_n(percept.container)
        if self._capped_at_n is not None and limit_n > self._capped_at_n:
            self._capped_at_n = None
        slipping, all_felt = percept.evidence.slipping, feeling == np.count_nonzero(self.gripping)
        speed_rad_s = self._anticipation.speed_rad_s(
            percept, self.settings, self.limit.unfelt_rad, all_felt=all_felt
        )
        if not slipping or self._capped_at_n is not None:
            self._held_back_s = 0.0
        if slipping and not self.settings.enabled:
            return GripStatus(State.SLIPPING, "slip felt, but correction is off")
        if slipping and self._capped_at_n is None:
            if not (self.gripping & (self.target < self._upper)).any():
                return GripStatus(State.TRAVEL_LIMIT, "slip felt, but J2 is fully closed")
            room_rad = self._room_rad(percept)
            self._held_back_s += dt_s * (room_rad < self.settings.j2_speed_rad_s * dt_s)
            may_close = max(room_rad, self.limit.unfelt_rad) >= _SMALLEST_STEP_RAD
            if may_close and self._held_back_s < _HELD_BACK_S:
                step_rad = min(self.settings.j2_speed_rad_s * dt_s, room_rad)
                self._close(step_rad)
                self._squeeze_rad = self._squeeze_goal_rad = 0.0  # It is needed now, so it stays.
                return _CORRECTING
            self._capped_at_n = limit_n
        if self._capped_at_n is not None:
            return _capped(limit_n, percept)
        spare_rad = self._anticipation.spare_rad if self.settings.enabled else np.inf
        if self._squeeze_goal_rad < self._squeeze_rad and spare_rad < _SMALLEST_STEP_RAD:
            self._squeeze_rad = self._squeeze_goal_rad  # The load has come to need the rest.
        if self._squeeze_rad != self._squeeze_goal_rad:
            most = self._squeeze_speed_rad_s * dt_s
            wanted = self._squeeze_goal_rad - self._squeeze_rad
            step_rad = min(max(wanted, -most, -spare_rad), most, self._room_rad(percept))
            if wanted > _SMALLEST_STEP_RAD and self._at_limit(percept):
                return _capped(limit_n, percept)
            reached = step_rad == wanted
            self._squeeze_rad = self._squeeze_goal_rad if reached else self._squeeze_rad + step_rad
            self._move(self.gripping * step_rad, step_rad)
        elif self.settings.enabled and speed_rad_s > 0:
            step_rad = min(speed_rad_s * dt_s, self._room_rad(percept))
            if step_rad <= 0:
                return _AT_LIMIT
            self._close(step_rad)
        elif self.settings.enabled and speed_rad_s < 0 and self._squeeze_rad == 0:
            self._ease(-speed_rad_s * dt_s, self._loosest_rad)
        return _HOLDING

    def _open(self, dt_s: float) -> GripStatus:
        most = RELEASE_SPEED_RAD_S * dt_s
        self.target = np.clip(self.open_rad, self.target - most, self.target + most)
        if (self.target != self.open_rad).any():
            return GripStatus(State.RELEASING, "asked to release")
        self.phase, self.gripping = Phase.OPEN, np.zeros(len(FINGERS), dtype=bool)
        return _OPEN

    def _room_rad(self, percept: Percept) -> float:
        limit_n = self.settings.limit_n(percept.container)
        return self.limit.room_rad(limit_n, self.settings.stiffness_n_rad)

    def _at_limit(self, percept: Percept) -> bool:
        """No room is left, and no closing is still on its way to being felt."""
        return max(self._room_rad(percept), self.limit.unfelt_rad) < _SMALLEST_STEP_RAD

    def _closing(self) -> np.ndarray:
        plain = self.shares is None or self.settings.rule == "thesis"
        return self.gripping if plain else self.gripping * self.shares

    def _close(self, step_rad: float) -> None:
        self._move(self._closing() * step_rad, step_rad)

    def _ease(self, step_rad: float, loosest_rad: np.ndarray) -> None:
        """Open, but never past the first grip. The limit counts on no relief until it is felt."""
        eased = np.maximum(self.target - self._closing() * step_rad, loosest_rad)
        if (eased < self.target).any():
            self._move(eased - self.target, 0.0)

    def _move(self, steps_rad: np.ndarray, pressing_rad: float) -> None:
        self.target = np.minimum(np.maximum(self.target + steps_rad, self._lower), self._upper)
        self.limit.closed(self._time_s or 0.0, pressing_rad)


def _capped(limit_n: float, percept: Percept) -> GripStatus:
    lowered = ", lowered for want of a calibration," if percept.caution.max() > 1 else ""
    reached = f"force cap of {limit_n:g} N{lowered} reached on a {percept.container} container"
    return GripStatus(State.FORCE_CAP, f"{reached}; correction has stopped")


_TARING = GripStatus(State.TARING, "measuring the untouched levels")
_OPEN = GripStatus(State.OPEN, "ready to grasp")
_CLOSING = GripStatus(State.CLOSING, "closing each digit until it feels the object")
_HOLDING = GripStatus(State.HOLDING, "no slip")
_AT_LIMIT = GripStatus(State.HOLDING, "no slip, but the force limit leaves less margin than wanted")
_CORRECTING = GripStatus(State.CORRECTING, "slip felt; closing J2")
