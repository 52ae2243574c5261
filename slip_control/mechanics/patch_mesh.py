"""The triangle mesh over a contact patch, and the finite-element matrices on it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import Delaunay

from slip_control.mechanics.fingertip import Fingertip


@dataclass(frozen=True)
class PatchMesh:
    """A mesh of linear triangles over the contact patch.

    Attributes:
        points_m: From the patch's centre, shape (nodes, 2).
        triangles: Node numbers, anticlockwise, shape (triangles, 3).
    """

    points_m: np.ndarray
    triangles: np.ndarray

    @cached_property
    def areas_m2(self) -> np.ndarray:
        """Shape (triangles,)."""
        corners = self.points_m[self.triangles]
        return np.linalg.det(corners[:, 1:] - corners[:, :1]) / 2

    def lumped(self, at_corners: np.ndarray | float) -> np.ndarray:
        """Each node's part of a field's integral, from values of shape (triangles, 3)."""
        parts = np.broadcast_to(at_corners * self.areas_m2[:, None] / 3, self.triangles.shape)
        return np.bincount(self.triangles.ravel(), parts.ravel(), len(self.points_m))

    def normal_forces_n(self, tip: Fingertip) -> np.ndarray:
        """Shape (nodes,). The rule of edge midpoints leaves the rim's nodes a small load."""
        corners = self.points_m[self.triangles]
        edges = tip.pressure_pa((corners + np.roll(corners, 1, axis=1)) / 2)
        return self.lumped((edges + np.roll(edges, -1, axis=1)) / 2)

    def connection_matrices(self) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
        """The paper's J_λ and J_μ per metre of thickness, shape (2 nodes, 2 nodes).

        With Lamé's constants, the stiffness is λ J_λ + μ J_μ. A node's x comes before its y.
        """
        corners = self.points_m[self.triangles]
        opposite = np.roll(corners, -2, axis=1) - np.roll(corners, -1, axis=1)
        shape_gradients = opposite[..., ::-1] * (-1, 1) / (2 * self.areas_m2[:, None, None])
        dilation = np.einsum("t,tia,tjb->tiajb", self.areas_m2, shape_gradients, shape_gradients)
        dots = np.einsum("ticjc,ab->tiajb", dilation, np.eye(2))
        shear = dots + dilation.swapaxes(2, 4)
        dofs = (2 * self.triangles[:, :, None] + (0, 1)).reshape(-1, 6)
        where = np.repeat(dofs, 6, axis=1).ravel(), np.tile(dofs, 6).ravel()
        return (
            sparse.csr_matrix((dilation.ravel(), where)),
            sparse.csr_matrix((shear.ravel(), where)),
        )


def mesh_patch(tip: Fingertip, nodes: int) -> PatchMesh:
    """A mesh of about `nodes` nodes that is symmetric about the patch's centre."""
    if tip.shape == "cylinder":
        return _rectangle(tip.half_width_m, tip.length_m / 2, nodes)
    return _disc(tip.half_width_m, nodes)


def _disc(radius_m: float, nodes: int) -> PatchMesh:
    """Two sunflower spirals inside a ring. Nodes on rings would let go a ring at a time.

    They lie closer towards the rim, where slip starts.
    """
    rim = 2 * round(math.sqrt(math.pi * nodes) * 0.9)
    pairs = (nodes - rim - 1) // 2
    order = np.arange(1, pairs + 1)
    spiral = np.sqrt(2 * order / (2 * pairs + 1 + rim / 2) * (1 - 1.2 / math.sqrt(nodes)))
    spiral = spiral * np.exp(1j * order * math.pi * (3 - math.sqrt(5)) / 2)
    places = np.concatenate([[0], spiral, -spiral, np.exp(2j * math.pi * np.arange(rim) / rim)])
    points = np.column_stack([places.real, places.imag])
    points *= 1 + 0.14 * (1 - np.abs(places[:, None]) ** 4)
    return PatchMesh(radius_m * points, Delaunay(points).simplices)


def _rectangle(half_width_m: float, half_length_m: float, nodes: int) -> PatchMesh:
    """Finer across the cylinder, where the pressure varies. The diagonals alternate."""
    rows = 2 * max(round(math.sqrt(nodes) / 3.5), 1) + 1
    columns = 2 * round((nodes / rows - 1) / 2) + 1
    x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
    row, column = np.divmod(np.arange((rows - 1) * (columns - 1)), columns - 1)
    cells = (row * columns + column)[:, None] + (0, 1, columns + 1, columns)
    cells = np.where(((row + column) % 2)[:, None], np.roll(cells, 1, axis=1), cells)
    points = np.column_stack([half_width_m * x.ravel(), half_length_m * y.ravel()])
    return PatchMesh(points, np.vstack([cells[:, [0, 1, 2]], cells[:, [0, 2, 3]]]))
