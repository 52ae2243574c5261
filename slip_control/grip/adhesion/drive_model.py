"""What a gripper's drive should give, against what is measured."""

from slip_control.grip.adhesion.face_load import smoothing
from slip_control.robot.adhesion_spec import AdhesionSpec, Suction

_SMOOTHING_S, _LEARNING_S, _SETTLED_S = 0.01, 0.05, 1.0
_SEALED, _MEASURABLE = 0.03, 0.1
_LEAST_EFFICIENCY = 0.05
_SAG_SHARE = 0.8
_BUILT_UP = 0.93


class DriveModel:
    """A first-order lag of the drive, and the share of it that the measured level reaches.

    Attributes:
        level: The measured level, smoothed.
        efficiency: That share. It is under 1 where air leaks through a porous part.
    """

    def __init__(self, adhesion: AdhesionSpec) -> None:
        self._adhesion = adhesion
        self._expected = self._drive = 0.0
        self.level = 0.0
        self.efficiency = self._usual = 1.0

    @property
    def sags(self) -> bool:
        """Whether the level has fallen well under what this part has kept so far."""
        least = _SAG_SHARE * self._usual * min(self._expected, self._drive)
        return self.level < least - 3 * self._adhesion.level_noise

    def has_built_up(self, drive: float) -> bool:
        """Whether that drive has had the time to give what it can."""
        return self._expected >= _BUILT_UP * drive

    def begin_grasp(self) -> None:
        self.efficiency = 1.0

    def begin_hold(self) -> None:
        self._usual = self.efficiency

    def update(self, drive: float, level: float, dt_s: float) -> None:
        adhesion = self._adhesion
        self._drive = drive
        self.level += smoothing(dt_s, _SMOOTHING_S) * (level - self.level)
        lag_s = adhesion.rise_s if drive > self._expected else adhesion.decay_s
        self._expected += smoothing(dt_s, lag_s + _SMOOTHING_S) * (drive - self._expected)
        if isinstance(adhesion, Suction) and self.level < _SEALED:  # An open cup builds up nothing.
            self._expected = min(self._expected, 2 * _SEALED)
        if min(self._expected, drive) > _MEASURABLE:
            share = min(max(self.level / min(self._expected, drive), _LEAST_EFFICIENCY), 1.0)
            self.efficiency += smoothing(dt_s, _LEARNING_S) * (share - self.efficiency)
            self._usual += smoothing(dt_s, _SETTLED_S) * (self.efficiency - self._usual)
