"""A trained picking policy: a network that values each candidate, stored as plain numbers."""

from functools import cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.errors import InputError
from slip_control.handling.picking.candidates import Offer
from slip_control.network import Network, outputs
from slip_control.resources import resource
from slip_control.settings import Settings
from slip_control.stored import load_json

LENGTH_UNIT_M = 0.01
"""A network reads lengths in this unit, so that all its inputs are of about the same size."""


class PickPolicyFile(Settings):
    """An action-value network for one kind of grasp."""

    format: str = "slip_control.pick_policy"
    version: int = 1
    source: str = ""
    """How it was trained."""
    kind: Literal["pinch", "surface"]
    features: tuple[str, ...] = Field(min_length=1)
    """The name of each input."""
    network: Network

    @model_validator(mode="after")
    def _network_fits(self) -> Self:
        found, wanted = (len(self.network.direct), len(self.network.bias)), (len(self.features), 1)
        if found != wanted:
            raise ValueError(f"the network's inputs and outputs number {found}, not {wanted}")
        return self


def network_inputs(table: np.ndarray, features: tuple[str, ...]) -> np.ndarray:
    """From features in SI, shape (candidates, features)."""
    return table / [LENGTH_UNIT_M if name.endswith("_m") else 1.0 for name in features]


class LearnedPolicy:
    """The candidate of the greatest value.

    Args:
        path: A file from `slip-control train-pick`; by default the shipped one for the hand.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._stored = load_json(path, PickPolicyFile) if path else None

    def choose(self, offer: Offer, rng: np.random.Generator) -> int:
        return int(self.values(offer).argmax())

    def values(self, offer: Offer) -> np.ndarray:
        """The discounted reward that each candidate is expected to bring."""
        stored, source = self._stored or _shipped(offer.kind), self._path or "learned"
        if stored.kind != offer.kind:
            cause = f"it was trained on {stored.kind} grasps, but this hand makes {offer.kind} ones"
            raise InputError(source, "kind", cause)
        if unknown := [
            name for name in stored.features if name not in offer.candidates[0].features
        ]:
            raise InputError(source, "features", f"{unknown[0]} is not a feature of a candidate")
        table = [[one.features[name] for name in stored.features] for one in offer.candidates]
        inputs = network_inputs(np.array(table), stored.features)
        return outputs(stored.network.packed(), inputs)[:, 0]


@cache
def _shipped(kind: str) -> PickPolicyFile:
    return load_json(resource("config", "models", f"pick_{kind}.json"), PickPolicyFile)
