"""The full soft-fingertip model in time: every node of the patch sticks or slips by Coulomb's law.

With u the skin's displacement on the finger, s its slip on the object, S the stiffness of the mesh
and the cantilevers, and τ = C / E, the nodes obey M s'' + S (u + τ u') = friction. As in the paper
it is the finger that is driven, so inertia acts on s. A backward Euler step of this is a convex
problem, whose solution meets Coulomb's law exactly and is stable at any step. Projected
over-relaxation solves it, starting from the step before.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from slip_control.compiled import compiled
from slip_control.mechanics.fingertip import Fingertip
from slip_control.mechanics.patch_mesh import PatchMesh, mesh_patch

NODES = 600
TOLERANCE = 1e-5
"""A step is solved when no node changes by more than this share of the object's largest move."""
MAX_SWEEPS = 20_000


class NotSolvedError(ArithmeticError):
    """The solver's failure to converge, when the skin is far stiffer than the cantilevers."""


@dataclass(frozen=True)
class History:
    """The time history of one run. Every array has a row a step, and starts with the unloaded tip.

    Attributes:
        path: The object's x, y (m) and angle (rad) on the finger, shape (steps, 3).
        friction_n: On each node, shape (steps, nodes, 2).
        skin_m: Each node's displacement on the finger, shape (steps, nodes, 2).
        slipping: Whether each node is at its friction limit, shape (steps, nodes).
    """

    tip: Fingertip
    mesh: PatchMesh
    step_s: float
    path: np.ndarray
    friction_n: np.ndarray
    skin_m: np.ndarray
    slipping: np.ndarray

    @cached_property
    def time_s(self) -> np.ndarray:
        return self.step_s * np.arange(len(self.path))

    @cached_property
    def force_n(self) -> np.ndarray:
        """The friction force on the tip, shape (steps, 2)."""
        return self.friction_n.sum(axis=1)

    @cached_property
    def torque_n_m(self) -> np.ndarray:
        """About the patch's centre, shape (steps,)."""
        return np.einsum("kia,ia->k", self.friction_n, _spin_jacobian(self.mesh.points_m))

    @cached_property
    def torque_limit_n_m(self) -> float:
        """When the whole patch spins about its centre."""
        arms = np.linalg.norm(self.mesh.points_m, axis=1)
        return float(self.tip.friction * self.mesh.normal_forces_n(self.tip) @ arms)

    @cached_property
    def stuck_triangles(self) -> np.ndarray:
        """Those with no corner slipping, shape (steps, triangles)."""
        return np.logical_not(self.slipping[:, self.mesh.triangles].any(axis=2))

    @cached_property
    def stuck_share(self) -> np.ndarray:
        """Of the patch's area, shape (steps,)."""
        return self.stuck_triangles @ self.mesh.areas_m2 / self.mesh.areas_m2.sum()

    @cached_property
    def slip_m(self) -> np.ndarray:
        """How far each node has slid on the object, shape (steps, nodes, 2)."""
        turned = self.path[:, 2, None, None] * _spin_jacobian(self.mesh.points_m)
        return self.skin_m - self.path[:, None, :2] - turned

    @cached_property
    def gross_slip_s(self) -> float | None:
        """When every node first slips at once; None if that never happens."""
        whole = self.slipping.all(axis=1)
        return float(self.time_s[whole.argmax()]) if whole.any() else None


def simulate(tip: Fingertip, path: np.ndarray, step_s: float, nodes: int = NODES) -> History:
    """Move an object over the tip.

    Args:
        tip: Stays at its depth.
        path: The object's x, y (m) and angle (rad), from zeros, shape (steps, 3).
        step_s: Time between rows.
        nodes: About how many the mesh has.
    """
    path = np.ascontiguousarray(path, dtype=float)
    if path.ndim != 2 or path.shape[1] != 3 or len(path) < 2 or not np.isfinite(path).all():
        raise ValueError(f"the path must be finite, of shape (steps, 3); its shape is {path.shape}")
    if path[0].any() or not step_s > 0:
        raise ValueError("the path must start at zero, and the step must be positive")
    mesh = mesh_patch(tip, nodes)
    areas = mesh.lumped(1.0)
    shear = tip.shear_modulus_pa
    dilation = 2 * shear * tip.poisson / (1 - tip.poisson)  # Lamé's λ for a thin skin.
    j_lambda, j_mu = mesh.connection_matrices()
    bed = tip.bending_pa_m * areas
    elastic = tip.skin_m * (dilation * j_lambda + shear * j_mu) + sparse.diags(np.repeat(bed, 2))
    blocks = elastic.tobsr((2, 2))
    viscous = 1 + tip.viscosity_pa_s / tip.young_pa / step_s
    inertia = tip.density_kg_m3 * tip.skin_m * areas / step_s**2
    block_rows = np.repeat(np.arange(len(areas)), np.diff(blocks.indptr))
    diagonal_blocks = blocks.data[blocks.indices == block_rows]
    largest = viscous * np.linalg.eigvalsh(diagonal_blocks)[:, 1] + inertia
    relaxation = 2 / (1 + math.sqrt(min(2 * (viscous * bed + inertia).sum() / largest.sum(), 1)))
    friction, skin, slipping, solved = _integrate(
        blocks.indptr.astype(np.uint32),
        blocks.indices.astype(np.uint32),
        np.ascontiguousarray(blocks.data),
        viscous,
        inertia,
        relaxation / largest,
        tip.friction * mesh.normal_forces_n(tip),
        _spin_jacobian(mesh.points_m),
        np.diff(path, axis=0),
    )
    if not solved:
        raise NotSolvedError("the skin is too stiff for its cantilevers on a mesh this fine")
    return History(
        tip=tip,
        mesh=mesh,
        step_s=step_s,
        path=path,
        friction_n=friction,
        skin_m=skin,
        slipping=slipping,
    )


def _spin_jacobian(points_m: np.ndarray) -> np.ndarray:
    """The move of each point per radian of spin."""
    return points_m[:, ::-1] * (-1.0, 1.0)


@compiled
def _integrate(
    starts: np.ndarray,
    neighbours: np.ndarray,
    blocks: np.ndarray,
    viscous: float,
    inertia: np.ndarray,
    compliance: np.ndarray,
    limit_n: np.ndarray,
    spin_jacobian: np.ndarray,
    moves: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """`strained` is u + τ u' at the end of the step, and `step` is the change of u in it."""
    nodes = len(limit_n)
    steps = len(moves) + 1
    friction = np.zeros((steps, nodes, 2))
    skin = np.zeros((steps, nodes, 2))
    slipping = np.zeros((steps, nodes), dtype=np.bool_)
    step = np.zeros((nodes, 2))
    object_move = np.zeros((nodes, 2))
    tolerance = TOLERANCE * max(
        np.abs(moves[:, :2]).max(), np.abs(moves[:, 2]).max() * np.abs(spin_jacobian).max()
    )
    for k in range(1, steps):
        slid = step - object_move
        object_move = moves[k - 1, :2] + moves[k - 1, 2] * spin_jacobian
        inertial_move = object_move + slid
        strained = skin[k - 1] + viscous * step
        for sweep in range(MAX_SWEEPS + 1):
            if sweep == MAX_SWEEPS:
                return friction, skin, slipping, False
            change = 0.0
            for i in range(nodes):
                fx = inertia[i] * (step[i, 0] - inertial_move[i, 0])
                fy = inertia[i] * (step[i, 1] - inertial_move[i, 1])
                for b in range(starts[i], starts[i + 1]):
                    x, y = strained[neighbours[b], 0], strained[neighbours[b], 1]
                    fx += blocks[b, 0, 0] * x + blocks[b, 0, 1] * y
                    fy += blocks[b, 1, 0] * x + blocks[b, 1, 1] * y
                # The friction that would make the node stick, cut back to Coulomb's disc.
                tx = fx + (object_move[i, 0] - step[i, 0]) / compliance[i]
                ty = fy + (object_move[i, 1] - step[i, 1]) / compliance[i]
                sticking_n = math.sqrt(tx * tx + ty * ty)
                if sticking_n > limit_n[i]:
                    tx, ty = tx * (limit_n[i] / sticking_n), ty * (limit_n[i] / sticking_n)
                dx, dy = compliance[i] * (tx - fx), compliance[i] * (ty - fy)
                step[i, 0] += dx
                step[i, 1] += dy
                strained[i, 0] += viscous * dx
                strained[i, 1] += viscous * dy
                friction[k, i, 0], friction[k, i, 1] = tx, ty
                slipping[k, i] = sticking_n > 0.999 * limit_n[i]
                change = max(change, abs(dx), abs(dy))
            if change <= tolerance:
                break
        skin[k] = skin[k - 1] + step
    return friction, skin, slipping, True
