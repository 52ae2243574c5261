"""Rigid or soft, from how far the wall gives in the first grip and how it rings under pellets."""

import math
from typing import Literal

import numpy as np

from slip_control.kernels import helper, slotted
from slip_control.robot.robot import Robot

ContainerClass = Literal["rigid", "soft"]

BOUNDARY_RING_TO_THUD = 1.0
_ENOUGH_IMPACT_POWER = 5e4
_SURE = 3.0
_FEWEST_SAMPLES, _MOST_SAMPLES = 10, 40
_LEAST_FORCE_N, _LEAST_RANGE_N = 0.3, 0.25
_STANDARD_ERRORS = 2.0
_REST_S = 0.22
_LEAST_STIFFNESS = 0.35


@slotted
class ContainerClassifier:
    """A classifier that adds two log-odds of rigid, each clipped to ±3.

        from the grip = 6 log(boundary / compliance),  from impacts = 2 log(ring / thud)

    The compliance is the least-squares slope of the pads' dents against their forces, plus two
    standard errors. It is fitted to the felt forces and to the servos', and the higher counts, so
    that no fault of the pads makes a wall rigid. The verdict is rigid when the sum passes 1. Sound
    never overrules what was felt, since a hum can pass for a ring, and a motor or a slip for a
    thud. So with no cue, or in doubt, the verdict is soft.

    Attributes:
        verdict, rigid: The class, and whether it is `rigid`.
        compliance_m_n: Measured in the first grip; None without one, or without live joint states.
        stiffness_share: Of the hand file's stiffness, what a slow hand need count on. It could
            not follow a load on a soft wall if it took every step for one on a rigid wall.
    """

    verdict: ContainerClass
    rigid: bool
    compliance_m_n: float | None
    stiffness_share: float
    _robot: Robot
    _felt: "_ComplianceFit"
    _by_servos: "_ComplianceFit"
    _from_grip: float
    _from_impacts: float

    def __init__(self, robot: Robot, period_s: float) -> None:
        self._robot = robot
        lag_frames = round(robot.hand.softness.joint_lag_s / period_s)
        self._felt, self._by_servos = _ComplianceFit(robot, lag_frames), _ComplianceFit(robot, 0)
        if robot.hand.moves_in_steps:
            self._felt, self._by_servos = _FitAtRests(robot, period_s), _FitAtRests(robot, period_s)
        self.compliance_m_n = None
        self.stiffness_share = 1.0
        self._from_grip = 0.0
        self._from_impacts = 0.0
        self._judge()

    def update_grip(
        self,
        joints: np.ndarray,
        force_n: np.ndarray,
        contact: np.ndarray,
        by_servos_n: np.ndarray | None = None,
    ) -> None:
        """Note one frame of the first grip.

        Args:
            by_servos_n: Each pad's force by its servo's deflection, as late as the joints.
        """
        self._felt.add(joints, force_n, contact)
        if by_servos_n is not None:
            self._by_servos.add(joints, by_servos_n, contact)

    def finish_grip(self, contact: np.ndarray, *, in_doubt: bool = False) -> None:
        """Fit the compliance to the frames of the first grip.

        Args:
            in_doubt: The positions or the forces cannot be believed. The object then counts as
                soft, however it rings.
        """
        felt_m_n, by_servos_m_n = self._felt.finish(contact), self._by_servos.finish(contact)
        if in_doubt:
            self.set_compliance(2 * self._robot.hand.softness.soft_above_m_n)
        elif felt_m_n is not None:
            self.set_compliance(max(felt_m_n, by_servos_m_n or felt_m_n))
            if self._robot.hand.is_slow:
                share = self._robot.hand.softness.soft_above_m_n / max(felt_m_n, 1e-6)
                self.stiffness_share = min(max(share, _LEAST_STIFFNESS), 1.0)

    def set_compliance(self, compliance_m_n: float) -> None:
        self.compliance_m_n = compliance_m_n
        boundary_m_n = self._robot.hand.softness.soft_above_m_n
        self._from_grip = _log_odds(boundary_m_n, max(compliance_m_n, 1e-6), 6.0)
        self._judge()

    @helper
    def update_impacts(self, impact_power: tuple[float, float]) -> None:
        """Weigh the impacts' power so far in the thud and ring bands."""
        thud, ring = impact_power
        if thud + ring > _ENOUGH_IMPACT_POWER:
            boundary = BOUNDARY_RING_TO_THUD * max(thud, 1.0)
            self._from_impacts = _log_odds(max(ring, 1.0), boundary, 2.0)
            if self._seems_rigid() != self.rigid:
                self._judge()

    @helper
    def _seems_rigid(self) -> bool:
        return self._from_grip >= 0 and self._from_grip + max(self._from_impacts, 0.0) > 1.0

    def _judge(self) -> None:
        self.rigid = bool(self._seems_rigid())
        self.verdict = "rigid" if self.rigid else "soft"


class _ComplianceFit:
    """The frames in which two sides press, with forces that lead the joints by `lag_frames`."""

    def __init__(self, robot: Robot, lag_frames: int) -> None:
        self._robot = robot
        self._sides = [list(side) for side in robot.hand.sides.values()]
        self._lag_frames = lag_frames
        self._grip: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, joints: np.ndarray, force_n: np.ndarray, contact: np.ndarray) -> None:
        if not self._is_pressed(force_n, contact):
            self._grip = []
        # An old report would pass for a wall that does not give.
        elif not (self._grip and np.array_equal(joints, self._grip[-1][0])):
            self._grip.append((joints.copy(), np.maximum(force_n, 0.0)))

    def finish(self, contact: np.ndarray) -> float | None:
        """The compliance, m/N, if the frames show one. It forgets them."""
        grip, self._grip = self._grip, []
        pairs = list(zip(grip[self._lag_frames :], grip, strict=False))
        pairs = pairs[:: len(pairs) // _MOST_SAMPLES + 1]
        samples = [(later[0], earlier[1]) for later, earlier in pairs]
        return self._fit(samples, contact) if len(samples) >= _FEWEST_SAMPLES else None

    def _is_pressed(self, force_n: np.ndarray, contact: np.ndarray) -> bool:
        if not any(contact.tolist()):
            return False
        of_pad = force_n.tolist().__getitem__
        return sum(sum(map(of_pad, side)) > _LEAST_FORCE_N for side in self._sides) >= 2

    def _fit(
        self, samples: list[tuple[np.ndarray, np.ndarray]], contact: np.ndarray
    ) -> float | None:
        sides = [side for side in self._sides if contact[side].any()]
        if len(sides) < 2:
            return None
        pads = self._robot.pad_centres(np.array([joints for joints, _ in samples]))
        dent_m, force_n = _dents(pads, np.array([forces_n for _, forces_n in samples]), sides)
        if not (np.isfinite(dent_m).all() and np.ptp(force_n) > _LEAST_RANGE_N):
            return None
        one_pad_m_n = self._slope(force_n, dent_m)
        return 2 * one_pad_m_n * sum(1 / len(side) for side in self._sides) / len(self._sides)

    def _slope(self, force_n: np.ndarray, dent_m: np.ndarray) -> float:
        (slope, _), covariance = np.polyfit(force_n, dent_m, 1, cov=True)
        return float(slope) + _STANDARD_ERRORS * math.sqrt(covariance[0, 0])


class _FitAtRests(_ComplianceFit):
    """The same for a hand that moves in steps: one sample for each rest, with its median force.

    There may be only two, and so no standard error. The hand file's boundary has to be the margin.
    """

    def __init__(self, robot: Robot, period_s: float) -> None:
        super().__init__(robot, 0)
        self._rest_frames = _REST_S / period_s
        self._still = np.array([one.in_si().dead_band for one in robot.hand.actuators]) / 2
        self._rests: list[tuple[np.ndarray, list[np.ndarray]]] = []

    def add(self, joints: np.ndarray, force_n: np.ndarray, contact: np.ndarray) -> None:
        if not self._is_pressed(force_n, contact):
            return
        moved = self._rests and self._robot.travel(joints - self._rests[-1][0])
        if not self._rests or not (np.abs(moved) <= self._still).all():
            self._rests.append((joints.copy(), []))
        self._rests[-1][1].append(np.maximum(force_n, 0.0))

    def finish(self, contact: np.ndarray) -> float | None:
        rests, self._rests = self._rests, []
        samples = [
            (joints, np.median(forces_n, axis=0))
            for joints, forces_n in rests
            if len(forces_n) >= self._rest_frames
        ]
        # The fit is of the sums of the steps between samples, and the first sum must be 0.
        return self._fit([samples[0], *samples], contact) if len(samples) > 1 else None

    def _slope(self, force_n: np.ndarray, dent_m: np.ndarray) -> float:
        return float(np.polyfit(force_n, dent_m, 1)[0])


def _dents(
    pads: np.ndarray, force_n: np.ndarray, sides: list[list[int]]
) -> tuple[np.ndarray, np.ndarray]:
    """How far the pads have sunk in, and how much harder they press, each summed over the sides.

    Within a side, each step counts by the pads' shares of the force. So a pad that closes on air
    counts for nothing, and a shift of the object, which one side gains, the other loses.

    Args:
        pads, force_n: Shapes (samples, pads, 3), m, and (samples, pads).
    """
    borne_n = np.minimum(force_n[1:], force_n[:-1]) + 1e-9
    centres = np.array([np.average(pads[-1, side], 0, borne_n[-1, side]) for side in sides])
    sunk_m, rise_n = np.zeros((2, len(borne_n)))
    for side, inward in zip(sides, centres.mean(axis=0) - centres, strict=True):
        shares = borne_n[:, side] / borne_n[:, side].sum(axis=1, keepdims=True)
        steps_m = np.diff(pads[:, side], axis=0) @ inward / np.linalg.norm(inward)
        sunk_m += (shares * steps_m).sum(axis=1)
        rise_n += (shares * np.diff(force_n[:, side], axis=0)).sum(axis=1)
    return np.cumsum(sunk_m), np.cumsum(rise_n)


@helper
def _log_odds(above: float, below: float, slope: float) -> float:
    return min(max(slope * math.log(above / below), -_SURE), _SURE)
