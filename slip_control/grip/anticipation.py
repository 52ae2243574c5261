"""Grip that follows the load: tighten before it slips, and ease off to a small margin after."""

from slip_control.grip.perception import Percept
from slip_control.grip.settings import GripSettings

_LEAD_S = 0.3
"""The load is foreseen by this much, which makes up for the lag of the loop."""
_TIGHTEN_PER_S = 5.0
_URGENT_PER_S, _URGENT_S = 30.0, 0.15
_EASE_PER_S = 0.6
_SLACK = 1.15
"""It eases off only from this far above the grip it wants, so that noise does not pump the hand."""
_CALM_S = 0.6
_GAP_S, _CALM_AFTER_FAULT_S = 0.1, 5.0
"""Nothing was felt in a gap, and one fault is often followed by another: so it stays tight."""
_REFLEX_S = 0.5
_UNCONFIRMED = 2.0
"""A hum can pass for a pour, so timing alone may raise the grip only this much between slips."""


class Anticipation:
    """Attributes:
    spare_rad: How far the hand could open and keep its margin; infinite where that is not known.
    """

    def __init__(self) -> None:
        self._alarmed_s = self._disturbed_s = -float("inf")
        self._time_s: float | None = None
        self._faulted_s = -float("inf")
        self._easing = False
        self._confirmed_n, self.spare_rad = 0.0, float("inf")

    def interrupted(self) -> None:
        """The hold began before the next frame, as after a restart."""
        self._time_s = -float("inf")

    def speed_rad_s(
        self, percept: Percept, settings: GripSettings, unfelt_rad: float, *, all_felt: bool
    ) -> float:
        """How fast to close; negative to open. Call it on every frame of a hold.

        Args:
            unfelt_rad: Closing that is still on its way to being felt.
            all_felt: Every gripping fingertip works. Otherwise the load is not known.
        """
        now_s, load = percept.touch.time_s, percept.load
        if not all_felt or (self._time_s is not None and now_s - self._time_s > _GAP_S):
            self._faulted_s = now_s
        self._time_s = now_s
        if percept.evidence.slipping or percept.evidence.warning or percept.evidence.hint:
            self._alarmed_s = self._disturbed_s = now_s
        elif not load.steady:
            self._disturbed_s = now_s
        reflex_is_over = settings.rule == "reflex" and now_s - self._alarmed_s > _REFLEX_S
        if self._alarmed_s == now_s or not self._confirmed_n:
            self._confirmed_n = load.grip_n
        if settings.rule == "thesis" or reflex_is_over or not load.followable or load.grip_n <= 0:
            self.spare_rad = float("inf")
            return 0.0
        friction = load.friction or settings.friction_guess
        lead_n = _LEAD_S * max(load.load_n_s, 0.0) if load.steady else 0.0
        wanted_n = settings.margin * (load.load_n + lead_n) / friction
        if not load.measured:
            wanted_n = min(wanted_n, _UNCONFIRMED * self._confirmed_n)
        # The thumb takes half of the sum.
        error_rad = (wanted_n - load.grip_n) / 2 / settings.stiffness_n_rad
        self.spare_rad = max(unfelt_rad - error_rad, 0.0)
        if error_rad >= 0:
            self._easing = False
            urgent = now_s - self._alarmed_s < _URGENT_S
            hurry = _URGENT_PER_S * (error_rad - unfelt_rad) if urgent else 0.0
            return min(max(_TIGHTEN_PER_S * error_rad, hurry), settings.j2_speed_rad_s)
        calm = now_s - self._disturbed_s > _CALM_S and settings.rule == "anticipate"
        calm = calm and now_s - self._faulted_s > _CALM_AFTER_FAULT_S
        over = load.grip_n / max(wanted_n, 1e-9)
        self._easing = calm and load.measured and over > (1.05 if self._easing else _SLACK)
        return _EASE_PER_S * error_rad if self._easing else 0.0
