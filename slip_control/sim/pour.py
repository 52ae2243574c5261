"""What loads the object: pellets from the funnel, or a plain downward force."""

from typing import Literal

import numpy as np
from pydantic import Field

from slip_control.settings import Settings

GRAVITY = 9.81
PELLET_KG = 0.35e-3
"""A 4.5 mm steel ball."""
PELLET_FALL_M = 0.23


class PourSettings(Settings):
    kind: Literal["pellets", "force_ramp"] = "pellets"
    """`force_ramp` pulls down with the pour's weight, without mass or impacts."""
    rate_kg_s: float = Field(0.05, ge=0.001, le=1.0)
    """The funnel's rate. The weight estimator is told this."""
    total_kg: float = Field(0.5, ge=0, le=5.0)
    """How much is poured. The loop is never told."""
    load_share: float | None = Field(None, gt=0, le=10)
    """In place of `total_kg`: pour until the weight is this share of friction times 3.2 N."""


class Pour:
    """Draws the pellets' arrivals. Each lands with the momentum of its fall and stays."""

    def __init__(self, settings: PourSettings, total_kg: float, rng: np.random.Generator) -> None:
        self._settings = settings
        self._total_kg = total_kg
        self._rng = rng
        self._start_s = np.inf
        self._landed = 0
        count = round(total_kg / PELLET_KG)
        # A spout meters pellets more evenly than a Poisson process would.
        self._arrivals_s = np.cumsum(rng.gamma(2, PELLET_KG / settings.rate_kg_s / 2, count))
        self._impulses_n_s = (
            PELLET_KG * np.sqrt(2 * GRAVITY * PELLET_FALL_M) * rng.uniform(0.5, 1.5, count)
        )
        self.added_kg = 0.0
        """Poured so far; for a force ramp, the mass that would weigh as much."""
        self.running = False

    def start(self, time_s: float) -> None:
        """Open the funnel. It holds one charge, so a second start does nothing."""
        if self._start_s == np.inf:
            self._start_s = time_s
            self.running = True

    def stop(self) -> None:
        self.running = False

    @property
    def adds_mass(self) -> bool:
        return self._settings.kind == "pellets"

    def advance(self, until_s: float) -> list[tuple[float, float]]:
        """The time, s, and impulse, N s, of each pellet that lands by `until_s`."""
        if not self.running:
            return []
        elapsed = until_s - self._start_s
        if not self.adds_mass:
            self.added_kg = min(self._settings.rate_kg_s * elapsed, self._total_kg)
            self.running = self.added_kg < self._total_kg
            return []
        impacts = []
        while self._landed < len(self._arrivals_s) and self._arrivals_s[self._landed] < elapsed:
            at = self._start_s + self._arrivals_s[self._landed]
            impacts.append((at, self._impulses_n_s[self._landed]))
            self._landed += 1
        self.added_kg = self._landed * PELLET_KG
        self.running = self._landed < len(self._arrivals_s)
        return impacts
