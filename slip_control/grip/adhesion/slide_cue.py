"""Finds a slide from the shear at the wrist."""

import math

from slip_control.grip.adhesion.face_load import smoothing
from slip_control.robot.adhesion_spec import WristSensor

_QUICK_S, _MEAN_S, _PEAK_S = 0.03, 0.08, 0.4
_LEAST_DIP, _DEEPEST_DIP, _LEAST_NOISES = 0.05, 0.2, 1.7
_LASTING_S, _SETTLING_S = 0.04, 0.6
_NEAR_HIGHEST = 0.9


class SlideCue:
    """Sliding friction is a little under static friction, so the load dips and stays there.

    The dip must be of 5 to 20 %, last for 40 ms, and start from the highest ratio of shear to
    normal force of this hold. A tug that ends dips deeper. The arm's acceleration and the swing
    after a jolt make the same dips, so it counts only after 0.6 s without either. The load is the
    size of the shear and the moments, each divided by its noise, since they all dip alike.

    Args:
        least_friction: Nothing slides at a lower ratio of shear to normal force.
    """

    def __init__(self, wrist: WristSensor, least_friction: float) -> None:
        self._least_n = _LEAST_NOISES * wrist.force_noise_n
        self._per_m = wrist.force_noise_n / wrist.torque_noise_nm if wrist.torque_noise_nm else 0.0
        self._least_friction = least_friction
        self._quick_n = self._mean_n = self._peak_n = self._ratio = self._highest_ratio = 0.0
        self._dipped_s = self._calm_s = 0.0

    def update(self, wrench: list[float], ratio: float, dt_s: float, *, arm_rests: bool) -> bool:
        """Whether it slides. `ratio` is that of the shear to the normal force."""
        load_n = math.hypot(*wrench[:2], self._per_m * math.hypot(*wrench[3:]))
        self._quick_n += smoothing(dt_s, _QUICK_S) * (load_n - self._quick_n)
        self._mean_n += smoothing(dt_s, _MEAN_S) * (load_n - self._mean_n)
        self._peak_n += smoothing(dt_s, _PEAK_S) * (self._mean_n - self._peak_n)
        self._peak_n = max(self._peak_n, self._mean_n)
        dip_n = self._peak_n - self._quick_n
        leaps = self._quick_n - self._mean_n > max(_LEAST_DIP * self._mean_n, self._least_n)
        falls = dip_n > max(_DEEPEST_DIP * self._peak_n, 2 * self._least_n)
        calm = arm_rests and not (leaps or falls)
        self._calm_s = self._calm_s + dt_s if calm else 0.0
        if self._calm_s < _SETTLING_S:
            self._peak_n = self._mean_n
        self._ratio += smoothing(dt_s, _PEAK_S) * (ratio - self._ratio)
        self._highest_ratio = max(self._highest_ratio, self._ratio)
        at_limit = self._ratio > max(self._least_friction, _NEAR_HIGHEST * self._highest_ratio)
        dips = dip_n > max(_LEAST_DIP * self._peak_n, self._least_n)
        counts = at_limit and dips and self._calm_s >= _SETTLING_S
        self._dipped_s = self._dipped_s + dt_s if counts else 0.0
        return self._dipped_s >= _LASTING_S - 1e-9
