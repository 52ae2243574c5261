"""The ways in which an object is moved over the soft fingertip."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from slip_control.mechanics.fingertip import Fingertip
from slip_control.settings import Settings

STEPS = 200

# Corners of each path: along and across its direction, and the rim's travel in twist.
_CORNERS = {
    "slide": [(1, 0, 0)],
    "reversal": [(1, 0, 0), (-1, 0, 0), (1, 0, 0)],
    "corner": [(1, 0, 0), (1, 3, 0)],
    "twist": [(0, 0, 1)],
    "twist_reversal": [(0, 0, 1), (0, 0, -1), (0, 0, 1)],
    "slide_twist": [(1, 0, 1)],
}
_TRAVEL = {"reversal": 0.52, "corner": 0.35, "twist": 1.5, "twist_reversal": 0.6}


class Motion(Settings):
    """The path along which an object is moved over the fingertip.

    A twist is measured by the travel of a point half the patch's width from its centre.
    """

    kind: Literal["slide", "reversal", "corner", "twist", "twist_reversal", "slide_twist"] = "slide"
    speed_m_s: float = Field(0.005, ge=1e-6, le=1)
    direction_deg: float = Field(0.0, ge=-360, le=360)
    """From x towards y."""
    travel_m: float | None = Field(None, ge=1e-7, le=0.1)
    """To the end or the first turn. By default past gross slip, or turning short of it."""
    twist_ratio: float = Field(1.0, ge=-10, le=10)
    """Twist per unit of travel; negative is clockwise."""

    def path(self, tip: Fingertip, steps: int = STEPS) -> tuple[np.ndarray, float]:
        """Rows of x, y (m) and angle (rad), shape (about steps + 1, 3), and the step in s."""
        travel_m = self.travel_m or _TRAVEL.get(self.kind, 1.25) * tip.breakaway_m
        corners = np.array([(0, 0, 0), *_CORNERS[self.kind]], dtype=float)
        segment_lengths = np.abs(np.diff(corners, axis=0)).max(axis=1)
        per_travel = max(
            round(steps / segment_lengths.sum()), 1
        )  # So that a step ends on each corner.
        reached = np.concatenate([[0], np.cumsum(segment_lengths)]) * per_travel
        along, across, rim = (
            travel_m * np.interp(np.arange(reached[-1] + 1), reached, part) for part in corners.T
        )
        position = (along + 1j * across) * np.exp(1j * math.radians(self.direction_deg))
        angle = rim * self.twist_ratio / tip.half_width_m
        step_s = travel_m / per_travel / self.speed_m_s
        return np.column_stack([position.real, position.imag, angle]), step_s
