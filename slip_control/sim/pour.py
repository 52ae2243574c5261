"""What loads the object: pellets or water from the funnel, or a plain downward force."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from slip_control.settings import Settings

GRAVITY = 9.81
PELLET_KG = 0.35e-3
"""A 4.5 mm steel ball."""
PELLET_FALL_M = 0.23
"""Water falls as far."""
PAUSE_S = (0.5, 2.0)
_LANDING_M_S = math.sqrt(2 * GRAVITY * PELLET_FALL_M)


class PourSettings(Settings):
    """The `pour.*` settings."""

    kind: Literal["pellets", "water", "force_ramp"] = "pellets"
    """`water` adds mass and a steady jet, without impacts; `force_ramp` only pulls down."""
    rate_kg_s: float = Field(0.05, ge=0.001, le=1.0)
    """The funnel's stated rate. The weight estimator is told this."""
    rate_error: float = Field(0.0, ge=-0.9, le=1.0)
    """The true rate is `rate_kg_s` times one plus this. The loop is never told."""
    pauses: int = Field(0, ge=0, le=20)
    """How often the flow stops, for 0.5 to 2 s. The seed decides when and for how long."""
    total_kg: float = Field(0.5, ge=0, le=5.0)
    """How much is poured. The loop is never told."""
    load_share: float | None = Field(None, gt=0, le=10)
    """In place of `total_kg`: pour until the weight is this share of friction times 3.2 N."""


class Pour:
    """The flow from the funnel. What lands brings the momentum of its fall, and stays.

    Attributes:
        added_kg: Poured so far; for a force ramp, the mass that would weigh as much.
        jet_n: The water's push on the object, averaged over the last `advance`.
        running: From the start until the funnel is empty, pauses included.
    """

    def __init__(self, settings: PourSettings, total_kg: float, rng: np.random.Generator) -> None:
        self._kind, self._total_kg = settings.kind, total_kg
        self.adds_mass = settings.kind != "force_ramp"
        self._rate_kg_s = settings.rate_kg_s * (1 + settings.rate_error)
        self._start_s = self._now_s = math.inf
        self._landed = 0
        count = round(total_kg / PELLET_KG)
        # A spout meters pellets more evenly than a Poisson process would.
        arrivals_s = np.cumsum(rng.gamma(2, PELLET_KG / self._rate_kg_s / 2, count))
        self._impulses_n_s = (PELLET_KG * _LANDING_M_S * rng.uniform(0.5, 1.5, count)).tolist()

        # One pause falls in each equal part of the flow, so that no two run together.
        shares = np.arange(settings.pauses) + rng.uniform(0.1, 0.9, settings.pauses)
        flowed_s = shares / max(settings.pauses, 1) * total_kg / self._rate_kg_s
        lengths_s = rng.uniform(*PAUSE_S, settings.pauses)
        waited_s = np.append(0, np.cumsum(lengths_s))
        self._pauses = list(
            zip((flowed_s + waited_s[:-1]).tolist(), lengths_s.tolist(), strict=True)
        )
        self._arrivals_s = (arrivals_s + waited_s[np.searchsorted(flowed_s, arrivals_s)]).tolist()
        self.added_kg = self.jet_n = 0.0
        self.running = False

    def start(self, time_s: float) -> None:
        """Open the funnel. It holds one charge, so a second start does nothing."""
        if self._start_s == math.inf:
            self._start_s = self._now_s = time_s
            self.running = True

    def stop(self) -> None:
        self.running = False

    def advance(self, until_s: float) -> list[tuple[float, float]]:
        """The time, s, and impulse, N s, of each pellet that lands by `until_s`."""
        self.jet_n = 0.0
        if not self.running:
            return []
        elapsed = until_s - self._start_s
        if self._kind != "pellets":
            waited = sum(min(max(elapsed - at, 0.0), length) for at, length in self._pauses)
            added_kg = min(self._rate_kg_s * (elapsed - waited), self._total_kg)
            if self.adds_mass and until_s > self._now_s:
                self.jet_n = (added_kg - self.added_kg) * _LANDING_M_S / (until_s - self._now_s)
            self.added_kg, self._now_s = added_kg, until_s
            self.running = added_kg < self._total_kg
            return []
        impacts, arrivals, landed = [], self._arrivals_s, self._landed
        while landed < len(arrivals) and arrivals[landed] < elapsed:
            impacts.append((self._start_s + arrivals[landed], self._impulses_n_s[landed]))
            landed += 1
        self._landed, self.added_kg = landed, landed * PELLET_KG
        self.running = landed < len(arrivals)
        return impacts
