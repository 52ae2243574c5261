"""The default reward."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class GripReward:
    """Pays for holding with little force, and charges for sliding and for losing the object.

        reward = holding_per_s × dt × min(needed / grip, 1) - sliding_per_mm × slid - failure

    `failure` is charged once, when the object is dropped or crushed. Holding always pays, so that
    dropping the object early never does. The sum hardly depends on the sensor's rate.
    """

    holding_per_s: float = 1.0
    sliding_per_mm: float = 0.25
    failure: float = 10.0

    def __call__(self, info: Mapping[str, Any]) -> float:
        grip_n = info["grip_n"]
        efficiency = min(info["needed_n"] / grip_n, 1.0) if grip_n else 0.0
        return (
            self.holding_per_s * info["dt_s"] * efficiency
            - self.sliding_per_mm * 1e3 * info["slid_m"]
            - self.failure * (info["dropped"] or info["crushed"])
        )
