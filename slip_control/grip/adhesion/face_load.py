"""The load on a gripper's face, and the attraction that it takes to bear it."""

import math

from slip_control.robot.adhesion_spec import AdhesionSpec

_SMOOTHING_S, _TREND_S = 0.012, 0.03


def smoothing(dt_s: float, time_constant_s: float) -> float:
    """The gain of a first-order filter over one step."""
    return 1 - math.exp(-dt_s / time_constant_s)


class FaceLoad:
    """Follows the wrist's wrench. A round face of radius r and friction μ needs the attraction

        F = F_z + max(|M_xy| / (p r), √(F_x² + F_y² + (M_z / r)²) / μ)

    against pull-off, peel about its rim, and shear with twist. p is the face's `peel_share`.

    Attributes:
        force_n: The smoothed force, in the palm's axes.
        shear_n: The square root above.
        needed_n: F, and `rising_n_s` how fast it grows.
    """

    def __init__(self, adhesion: AdhesionSpec, friction: float) -> None:
        self.friction = friction
        self._radius_m = adhesion.radius_m
        self._peel_arm_m = adhesion.peel_share * adhesion.radius_m
        self._wrench = [0.0] * 6
        self.shear_n = self.needed_n = self.rising_n_s = 0.0

    @property
    def force_n(self) -> list[float]:
        return self._wrench[:3]

    @property
    def pull_n(self) -> float:
        return self._wrench[2]

    def update(self, wrench: list[float], dt_s: float) -> None:
        gain = smoothing(dt_s, _SMOOTHING_S)
        pairs = zip(self._wrench, wrench, strict=True)
        self._wrench = [old + gain * (new - old) for old, new in pairs]
        fx, fy, fz, mx, my, mz = self._wrench
        self.shear_n = math.hypot(fx, fy, mz / self._radius_m)
        peel_n = math.hypot(mx, my) / self._peel_arm_m
        needed_n = max(fz + max(peel_n, self.shear_n / self.friction), 0.0)
        rising_n_s = (needed_n - self.needed_n) / dt_s
        self.rising_n_s += smoothing(dt_s, _TREND_S) * (rising_n_s - self.rising_n_s)
        self.needed_n = needed_n
