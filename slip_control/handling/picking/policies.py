"""The policies that choose among a cell's candidates."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from slip_control.errors import InputError
from slip_control.handling.picking.candidates import Offer
from slip_control.handling.picking.learned import LearnedPolicy
from slip_control.plugins import PluginKind, describe

PICK_PLUGINS = PluginKind("picking policy", "slip_control.pick_policies", "--policy", "choose")


class PickPolicy(Protocol):
    """A picking policy. One is made for each scene, without arguments."""

    def choose(self, offer: Offer, rng: np.random.Generator) -> int:
        """The index of one of `offer.candidates`, of which there is at least one."""
        ...


class RandomPolicy:
    """Any candidate, each as likely as the others."""

    def choose(self, offer: Offer, rng: np.random.Generator) -> int:
        return int(rng.integers(len(offer.candidates)))


class GreatestPolicy:
    """The candidate that has the most of one feature."""

    def __init__(self, feature: str) -> None:
        self._feature = feature

    def choose(self, offer: Offer, rng: np.random.Generator) -> int:
        return int(np.argmax([one.features[self._feature] for one in offer.candidates]))


POLICIES: dict[str, Callable[[], PickPolicy]] = {
    "random": RandomPolicy,
    "highest": lambda: GreatestPolicy("height_m"),
    "ranked": lambda: GreatestPolicy("quality"),
    "learned": LearnedPolicy,
}


def names_a_file(policy: str) -> bool:
    return policy.lower().endswith(".json")


def load_policy(name: str) -> PickPolicy:
    """One of `POLICIES`, a trained policy's `.json` file, `module:Class`, or an entry point."""
    if name in POLICIES:
        return POLICIES[name]()
    if names_a_file(name):
        return LearnedPolicy(Path(name).expanduser())
    try:
        PICK_PLUGINS.check(name, (*POLICIES, "FILE.json"))
    except ValueError as error:
        raise InputError("--policy", None, str(error)) from error
    return _Guarded(name, PICK_PLUGINS.build(name))


class _Guarded:
    """A user's policy, whose mistakes are named."""

    def __init__(self, name: str, policy: Any) -> None:
        self._name = name
        self._policy = policy

    def choose(self, offer: Offer, rng: np.random.Generator) -> int:
        try:
            choice = self._policy.choose(offer, rng)
        except Exception as error:  # A user's code.
            raise InputError(self._name, "choose", f"failed: {describe(error)}") from error
        last = len(offer.candidates) - 1
        if not isinstance(choice, int | np.integer) or not 0 <= choice <= last:
            cause = f"must return an index from 0 to {last}, not {choice!r:.60}"
            raise InputError(self._name, "choose", cause)
        return int(choice)
