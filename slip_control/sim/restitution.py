"""Contact settings under which MuJoCo bounces with a given coefficient of restitution."""

from functools import lru_cache

import mujoco

_TURN_PER_STEP_RAD = 0.25
"""An impact lasts 12 steps. With fewer, the bounce depends on when in a step it begins."""
_IMPEDANCE = 0.99
"""So near 1, the contact sets the point's acceleration, whatever the mass and the lever."""
_STICK_RATE_HZ = 100.0
_PHASES = 16


def set_restitution(pair: mujoco.MjsPair, restitution: float | None, step_s: float) -> None:
    """Make the pair bounce. With None it keeps MuJoCo's default, which is nearly dead."""
    if restitution is not None:
        pair.solimp = [_IMPEDANCE, _IMPEDANCE, 0.001, 0.5, 2]
        pair.solref = bouncing_solref(restitution, step_s)
        pair.solreffriction = [0, -_STICK_RATE_HZ]


def bouncing_solref(restitution: float, step_s: float) -> tuple[float, float]:
    """Stiffness and damping per unit mass, negative as MuJoCo wants them."""
    return -((_TURN_PER_STEP_RAD / step_s) ** 2), -_damping_per_step(restitution) / step_s


@lru_cache(maxsize=256)
def _damping_per_step(restitution: float) -> float:
    """The textbook formula is for a contact that can pull, and for time without steps."""
    from scipy.optimize import brentq

    least, most = 1e-4, 1.0
    wanted = min(max(restitution, _rebound(most)), _rebound(least))
    return float(brentq(lambda damping: _rebound(damping) - wanted, least, most))


def _rebound(damping: float) -> float:
    """The speed that is left of 1 in MuJoCo's own steps, averaged over when the contact begins."""
    total = 0.0
    for phase in range(_PHASES):
        depth, speed = (phase + 0.5) / _PHASES, -1.0
        while depth > 0 and (push := _TURN_PER_STEP_RAD**2 * depth - damping * speed) > 0:
            speed += push
            depth -= speed
        total += speed
    return total / _PHASES
