"""Force optimisation on the exact friction cones, as second-order cone programmes."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import clarabel
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_matrix

from slip_control.mechanics.grasp.contacts import Contacts
from slip_control.mechanics.grasp.hand import HandLimits

GRAVITY = 9.81
_TIE_BREAK = 1e-3
"""The weight of the summed normal force, which slackens the contacts that the peak leaves free."""
_ACTIVE_TOLERANCE = 1e-4
_NO_LOAD = 1e-7


@dataclass(frozen=True)
class ForceLimits:
    """The bounds on a grasp's contact forces.

    Attributes:
        max_normal_n: The crush force, or what each contact presses with now; one or shape (n,).
        min_normal_n: What keeps a contact closed; one or shape (n,).
        total_normal_n: The most that the normal forces may sum to.
        hand: The joint torques and couplings, for the same contacts in the same order.
    """

    max_normal_n: ArrayLike = np.inf
    min_normal_n: ArrayLike = 0.0
    total_normal_n: float = np.inf
    hand: HandLimits | None = None


@dataclass(frozen=True)
class GraspForces:
    """The optimal contact forces of a grasp. Where there is no optimum, the arrays are NaN.

    Attributes:
        feasible: Whether any forces within the limits balance the load.
        load: How many times the given wrench is held: newtons, if that was a unit force.
            It is 0 if not feasible, and infinite if nothing limits it.
        forces_n: On the object, shape (n, 3).
        normal_n: Shape (n,).
        torsion_nm: About each normal, shape (n,).
        joint_torques_nm: Shape (j,); empty without a hand.
        limited_by: The limits that are reached, friction apart, such as `contact 4` or `rh_THJ1`.
    """

    feasible: bool
    load: float
    forces_n: np.ndarray
    normal_n: np.ndarray
    torsion_nm: np.ndarray
    joint_torques_nm: np.ndarray
    limited_by: tuple[str, ...] = ()


def weight(mass_kg: float, down: ArrayLike = (0.0, 0.0, -1.0)) -> np.ndarray:
    """The wrench of a mass at the contacts' centre, shape (6,); `down` is in their frame."""
    direction = _wrench(down)
    return mass_kg * GRAVITY * direction / np.linalg.norm(direction)


def gentlest_forces(
    contacts: Contacts,
    load: ArrayLike,
    limits: ForceLimits | None = None,
    *,
    objective: Literal["peak", "sum"] = "peak",
) -> GraspForces:
    """The forces that hold `load` with the lowest peak, or sum, of normal force.

    They lie on the cones: for a margin against slip, give the contacts less friction.

    Args:
        load: What acts on the object: a force, shape (3,), or a wrench, shape (6,).
    """
    if objective not in ("peak", "sum"):
        raise ValueError(f"{objective} is not an objective; choose from peak, sum")
    problem = _ConeProgramme(contacts, limits or ForceLimits())
    peak = problem.scalar
    total = problem.normals.sum(axis=0)
    cost = peak + _TIE_BREAK * total if objective == "peak" else total + _TIE_BREAK * peak
    return problem.solve(cost, _wrench(load), None)


def largest_load(
    contacts: Contacts,
    direction: ArrayLike,
    limits: ForceLimits | None = None,
    *,
    besides: ArrayLike = (0.0, 0.0, 0.0),
) -> GraspForces:
    """The largest multiple of `direction` that can be held, as `load`, and the forces that do it.

    Args:
        direction: A force, shape (3,), or a wrench, shape (6,).
        besides: A load that acts all the while, such as the weight; then `load` is the margin.
    """
    scaled_load = _wrench(direction)
    if not scaled_load.any():
        raise ValueError("the direction of the load has no length")
    problem = _ConeProgramme(contacts, limits or ForceLimits())
    return problem.solve(-problem.scalar, _wrench(besides), scaled_load)


class _ConeProgramme:
    """The second-order cone programme behind both optimisations.

    The unknowns are x, four weights of `Contacts.cone_axes` a contact, and a scalar s >= 0: the
    peak normal force, or the multiple of the load. With G the grasp matrix, shape (6, 4 n), from
    `Contacts.cone_wrenches`, the constraints are

        G x + fixed + s scaled_load = 0    (or, for the peak: G x + fixed = 0 and x_i[0] <= s)
        |x_i[1:]| <= x_i[0]                for each contact i
        lower <= rows x <= upper           for the normal forces, their sum and the joint torques
    """

    def __init__(self, contacts: Contacts, limits: ForceLimits) -> None:
        count = len(contacts)
        hand = limits.hand
        self._contacts = contacts
        self._axes = contacts.cone_axes()
        self._unknowns = np.eye(4 * count + 1)
        self.normals = self._unknowns[:-1:4]
        self.scalar = self._unknowns[-1]
        self._torques = np.zeros((0, 4 * count + 1))
        rows = [self.normals, self.normals.sum(axis=0, keepdims=True)]
        min_normal = contacts.each("min_normal_n", limits.min_normal_n)
        lower = [np.where(min_normal > 0, min_normal, -np.inf), np.array([-np.inf])]
        max_normal = contacts.each("max_normal_n", limits.max_normal_n)
        upper = [max_normal, np.array([limits.total_normal_n])]
        self._names = [*(f"contact {index}" for index in range(count)), "total"]
        if hand is not None:
            if hand.jacobians.shape[:2] != (count, 6):
                raise ValueError(f"the hand's Jacobians must have shape ({count}, 6, joints)")
            by_weight = (self._axes @ hand.jacobians).reshape(4 * count, hand.mixes.shape[1])
            self._torques = by_weight.T @ self._unknowns[:-1]
            rows.append(hand.mixes @ self._torques)
            lower.append(hand.lower)
            upper.append(hand.upper)
            self._names += hand.names
        self._rows = np.vstack(rows)
        self._lower, self._upper = np.concatenate(lower), np.concatenate(upper)
        if np.isnan([self._lower, self._upper]).any():
            raise ValueError("a limit is not a number")

    def solve(
        self, cost: np.ndarray, fixed: np.ndarray, scaled_load: np.ndarray | None
    ) -> GraspForces:
        """Balance `fixed` plus s times `scaled_load`; without that, s is the peak."""
        contacts = self._contacts
        equilibrium = np.zeros((6, len(cost)))
        equilibrium[:, :-1] = contacts.cone_wrenches().reshape(-1, 6).T
        bounds = -self.scalar[None]
        if scaled_load is None:
            bounds = np.vstack([bounds, self.normals - self.scalar])
        else:
            equilibrium[:, -1] = scaled_load
        below = np.isfinite(self._upper)
        above = np.isfinite(self._lower)
        linear = np.vstack([bounds, self._rows[below], -self._rows[above]])
        right_side = np.concatenate(
            [np.zeros(len(bounds)), self._upper[below], -self._lower[above]]
        )
        settings = clarabel.DefaultSettings()
        settings.verbose = settings.iterative_refinement_enable = False
        settings.tol_gap_abs = settings.tol_gap_rel = 1e-7
        solution = clarabel.DefaultSolver(
            _zero_hessian(len(cost)),
            cost,
            _sparse(np.vstack([equilibrium, linear, -self._unknowns[:-1]])),
            np.concatenate([-fixed, right_side, np.zeros(len(cost) - 1)]),
            [
                clarabel.ZeroConeT(6),
                clarabel.NonnegativeConeT(len(right_side)),
                *[clarabel.SecondOrderConeT(4)] * len(contacts),
            ],
            settings,
        ).solve()
        status = str(solution.status)
        if status.endswith("Solved"):
            return self._result(
                np.array(solution.x), 1.0 if scaled_load is None else solution.x[-1]
            )
        # The solver may call a problem unbounded that has no solution at all.
        unbounded = status.endswith("DualInfeasible") and bool(cost.any())
        unbounded = unbounded and self.solve(0 * cost, fixed, scaled_load).feasible
        return self._result(np.full(len(cost), np.nan), np.inf if unbounded else None)

    def _result(self, unknowns: np.ndarray, load: float | None) -> GraspForces:
        weights = unknowns[:-1].reshape(-1, 4)
        values = self._rows @ unknowns
        reached = (values > self._upper - _ACTIVE_TOLERANCE) | (
            values < self._lower + _ACTIVE_TOLERANCE
        )
        return GraspForces(
            feasible=load is not None,
            load=float(load) if load is not None and load > _NO_LOAD else 0.0,
            forces_n=np.einsum("ij,ijk->ik", weights, self._axes[..., :3]),
            normal_n=np.maximum(weights[:, 0], 0),
            torsion_nm=weights[:, 3] * self._contacts.torsion_m,
            joint_torques_nm=self._torques @ unknowns,
            limited_by=tuple(name for name, at in zip(self._names, reached, strict=True) if at),
        )


def _sparse(dense: np.ndarray) -> csc_matrix:
    """SciPy's own conversion takes half as long as the optimisation."""
    columns, rows = np.nonzero(dense.T)
    starts = np.searchsorted(columns, np.arange(dense.shape[1] + 1))
    indices = rows.astype(np.int32), starts.astype(np.int32)
    return csc_matrix((dense[rows, columns], *indices), shape=dense.shape)


@cache
def _zero_hessian(size: int) -> csc_matrix:
    return csc_matrix((size, size))


def _wrench(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    if array.shape not in ((3,), (6,)) or not np.isfinite(array).all():
        raise ValueError("a load must be a finite force, shape (3,), or wrench, shape (6,)")
    return np.concatenate([array, np.zeros(6 - len(array))])
