"""Finds a slide from the shear at the wrist."""

from slip_control.grip.adhesion.face_load import smoothing

_QUICK_S, _STEADY_S = 0.025, 0.3
_LEAST_DIP, _DEEPEST_DIP, _LEAST_NOISES = 0.04, 0.2, 1.6
_LASTING_S = 0.06
_NEAR_HIGHEST = 0.9


class SlideCue:
    """Sliding friction is a little under static friction, so the shear dips and stays there.

    The dip must be of 4 to 20 %, last for 60 ms, and start from the highest ratio of shear to
    normal force of this hold. A tug that ends or a brisk move of the arm dips deeper. A gentle
    downward start of the arm looks the same as a slide, and a slide without such a dip is not felt.
    """

    def __init__(self, noise_n: float) -> None:
        self._least_n = _LEAST_NOISES * noise_n
        self._quick_n = self._steady_n = self._dipped_s = self._highest_ratio = 0.0
        self._too_deep = False

    def update(self, shear_n: float, normal_n: float, least_friction: float, dt_s: float) -> bool:
        """Whether it slides. A ratio of shear to normal force under `least_friction` never does."""
        self._quick_n += smoothing(dt_s, _QUICK_S) * (shear_n - self._quick_n)
        self._steady_n += smoothing(dt_s, _STEADY_S) * (shear_n - self._steady_n)
        ratio = self._steady_n / max(normal_n, 0.1)
        self._highest_ratio = max(self._highest_ratio, ratio)
        dip_n = self._steady_n - self._quick_n
        dips = dip_n > max(_LEAST_DIP * self._steady_n, self._least_n)
        self._too_deep = dips and (self._too_deep or dip_n > _DEEPEST_DIP * self._steady_n)
        self._dipped_s = self._dipped_s + dt_s if dips and not self._too_deep else 0.0
        at_limit = ratio > max(least_friction, _NEAR_HIGHEST * self._highest_ratio)
        return at_limit and self._dipped_s >= _LASTING_S
