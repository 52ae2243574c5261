"""What an attempt is worth to a policy that learns."""

from slip_control.handling.picking.attempt import Attempt

_QUALITY = 0.2
_DISTURBING_M, _DISTURBING = 0.2, 0.1


def reward_of(attempt: Attempt) -> float:
    """The reward of one attempt, which is 0 at best.

    A pick costs 0.2 × (1 - quality), and a failure 1. Each part that is spilled, and each other
    part that is crushed, costs 1 more. Moving the other parts costs up to 0.1, at 0.2 m in all. So
    the return of a container does not grow with its number of parts, and the best policy is the one
    that fails least.
    """
    own = _QUALITY * (1 - attempt.quality) if attempt.outcome == "picked" else 1.0
    others = len(attempt.spilled) + len(attempt.also_crushed)
    return -(own + others + _DISTURBING * min(attempt.moved_m / _DISTURBING_M, 1.0))
