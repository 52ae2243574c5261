"""Runs a user's policy so that nothing it does can reach the loop's own data."""

import numpy as np

from slip_control.grip.policies.protocol import ClosingSpeed, GripPolicy, GripState
from slip_control.plugins import describe
from slip_control.read_only import read_only


class PolicyError(RuntimeError):
    """A policy gave no usable answer. The message names it, and says what it did."""


class GuardedPolicy:
    """A wrapper that gives a policy read-only copies, and checks what it returns.

    Args:
        max_speeds: Of each actuator, shape (actuators,).
        max_speed: Of the hand as one, in travel a second.
    """

    def __init__(
        self, name: str, policy: GripPolicy, max_speeds: np.ndarray, max_speed: float
    ) -> None:
        self._name = name
        self._policy = policy
        self._max_speeds = max_speeds
        self._max_speed = max_speed

    def update(self, state: GripState) -> ClosingSpeed:
        """Raises `PolicyError`, and nothing else, whatever the policy does."""
        try:
            answer = self._policy.update(read_only(state))
        except (Exception, SystemExit) as error:
            raise self._failure(f"raised {describe(error)}") from error
        try:
            speeds = np.array(answer)
        except Exception:  # A ragged list, or an object whose `__array__` raises.
            speeds = np.array(None)
        if speeds.dtype.kind not in "fiu":
            raise self._failure(f"returned {type(answer).__name__}, not speeds")
        if speeds.shape not in ((), self._max_speeds.shape):
            wanted = f"one number or shape {self._max_speeds.shape}"
            raise self._failure(f"returned shape {speeds.shape}, not {wanted}")
        speeds = speeds.astype(float)
        if not np.isfinite(speeds).all():
            raise self._failure("returned a speed that is not a number")
        if (np.abs(speeds) > (self._max_speeds if speeds.ndim else self._max_speed)).any():
            raise self._failure("asked for more than the hand's top speed")
        return speeds if speeds.ndim else float(speeds)

    def _failure(self, what: str) -> PolicyError:
        return PolicyError(f"the grip policy {self._name} {what}")
