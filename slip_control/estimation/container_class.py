"""Rigid or soft, from how far the wall gives in the first grip and how it rings under pellets."""

import math
from typing import Literal

import numpy as np

from slip_control.robot.kinematics import pad_centres
from slip_control.tactile.biotac.frame import THUMB

ContainerClass = Literal["rigid", "soft"]

BOUNDARY_M_N = 1.05e-3
"""Closing of the gap per newton on the thumb. The skins alone give about 0.55 mm."""
BOUNDARY_RING_TO_THUD = 1.0
_JOINT_LAG_FRAMES = 3
"""Reported positions trail the force estimate by this much."""
_ENOUGH_IMPACT_POWER = 5e4
_SURE = 3.0


class ContainerClassifier:
    """Each cue gives clipped log-odds of rigid. With no cue, or in doubt, the verdict is soft.

    A wall that was felt to give stays soft: a hum can pass for a ring.

    Attributes:
        compliance_m_n: Measured in the first grip; None without one, or without joint states.
    """

    def __init__(self) -> None:
        self.compliance_m_n: float | None = None
        self._from_grip = self._from_ring = 0.0
        self._touching = 0
        self._grip: list[tuple[np.ndarray, float]] = []

    @property
    def verdict(self) -> ContainerClass:
        rigid = self._from_grip >= 0 and self._from_grip + self._from_ring > 1.0
        return "rigid" if rigid else "soft"

    def feel_grip(self, joints: np.ndarray, force_n: np.ndarray, contact: np.ndarray) -> None:
        """Note one frame of the first grip, in which the thumb and a finger touch."""
        if (count := int(contact.sum())) > self._touching:
            # Until now that digit closed on air, which would pass for a wall that gives.
            self._grip, self._touching = [], count
        self._grip.append((joints, float(force_n.sum()) / 2))

    def finish_grip(self, contact: np.ndarray) -> None:
        """Fit the gap between the thumb and the touching fingers against the force across it."""
        grip, self._grip = self._grip, []
        pairs = list(zip(grip[_JOINT_LAG_FRAMES:], grip, strict=False))
        pairs = pairs[:: len(pairs) // 40 + 1]
        if len(pairs) < 10 or not contact[:THUMB].any():
            return
        pads = pad_centres(np.array([later[0] for later, _ in pairs]))
        force = np.array([earlier[1] for _, earlier in pairs])
        fingers = pads[:, :THUMB][:, contact[:THUMB]].mean(axis=1)
        gap = np.linalg.norm(fingers - pads[:, THUMB], axis=1)
        if np.isfinite(gap).all() and np.ptp(force) > 0.25:
            self.set_compliance(-float(np.polyfit(force, gap, 1)[0]))

    def set_compliance(self, compliance_m_n: float) -> None:
        self.compliance_m_n = compliance_m_n
        self._from_grip = _log_odds(BOUNDARY_M_N, max(compliance_m_n, 1e-6), 6.0)

    def hear_impacts(self, impact_power: tuple[float, float]) -> None:
        """Weigh the impacts' power so far in the thud and ring bands."""
        thud, ring = impact_power
        if thud + ring > _ENOUGH_IMPACT_POWER:
            self._from_ring = _log_odds(max(ring, 1.0), BOUNDARY_RING_TO_THUD * max(thud, 1.0), 2.0)


def _log_odds(above: float, below: float, slope: float) -> float:
    return min(max(slope * math.log(above / below), -_SURE), _SURE)
