"""Contact settings under which MuJoCo bounces with a given coefficient of restitution."""

import math
from functools import lru_cache

import mujoco

_IMPEDANCE = 0.99
"""So near 1, the contact sets the point's acceleration, whatever the mass and the lever."""
_STICK_RATE_HZ = 100.0
_PHASES = 16


def set_restitution(
    pair: mujoco.MjsPair, restitution: float | None, step_s: float, steps: int = 12
) -> None:
    """Make the pair bounce. With None it keeps MuJoCo's default, which is nearly dead.

    Args:
        steps: How long an impact lasts. With fewer, the bounce depends more on when in a step it
            begins; with more, the body sinks in further.
    """
    if restitution is not None:
        turn_rad = math.pi / steps
        pair.solimp = [_IMPEDANCE, _IMPEDANCE, 0.001, 0.5, 2]
        pair.solref = -((turn_rad / step_s) ** 2), -_damping(restitution, turn_rad) / step_s
        pair.solreffriction = [0, -_STICK_RATE_HZ]


@lru_cache(maxsize=256)
def _damping(restitution: float, turn_rad: float) -> float:
    """Per step. The textbook formula is for a contact that can pull, and for time without steps."""
    from scipy.optimize import brentq

    least, most = 1e-4, 1.0
    wanted = min(max(restitution, _rebound(most, turn_rad)), _rebound(least, turn_rad))
    return float(brentq(lambda damping: _rebound(damping, turn_rad) - wanted, least, most))


def _rebound(damping: float, turn_rad: float) -> float:
    """The speed that is left of 1 in MuJoCo's own steps, averaged over when the contact begins."""
    total = 0.0
    for phase in range(_PHASES):
        depth, speed = (phase + 0.5) / _PHASES, -1.0
        while depth > 0 and (push := turn_rad**2 * depth - damping * speed) > 1e-12:
            speed += push
            depth -= speed
        total += speed
    return total / _PHASES
