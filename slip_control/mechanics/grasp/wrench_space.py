"""The grasp wrench space and the measures of quality that are read from it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from slip_control.mechanics.grasp.contacts import Contacts

FLAT = 1e-7
"""A space thinner than this, or an epsilon smaller, counts as none."""


class Quality(NamedTuple):
    """The Ferrari-Canny measures of a grasp's quality.

    Attributes:
        force_closure: Whether squeezing hard enough resists every wrench.
        epsilon: The largest disturbance, in any direction, that 1 N of summed normal force resists;
            0 without force closure.
        volume: Of the six-dimensional space.
        worst_wrench: The disturbance that is resisted least, shape (6,), N and Nm. It has length 1
            once its torque is divided by the radius, so the grasp resists `epsilon` times it.
    """

    force_closure: bool
    epsilon: float
    volume: float
    worst_wrench: np.ndarray


class WrenchSpace:
    """The grasp wrench space: all that the contacts can apply with normal forces that sum to 1 N.

    Args:
        contacts: Torques are taken about their `centre`.
        radius_m: Torques are divided by this, to compare them with forces. Use the object's largest
            distance from the centre, and the same value for all grasps that are compared.
        edges: Of each friction pyramid. They are inscribed, so the measures err on the low side.

    Attributes:
        points: The space is their convex hull, shape (m, 6), with the torques divided.
    """

    def __init__(self, contacts: Contacts, radius_m: float, edges: int = 8) -> None:
        if not 0 < radius_m < np.inf:
            raise ValueError(f"radius_m must be above 0, not {radius_m}")
        self.contacts = contacts
        self.radius_m = radius_m
        self._scale = np.repeat([1.0, radius_m], 3)
        self.points = contacts.edge_wrenches(edges) / self._scale

    @cached_property
    def hull(self) -> ConvexHull | None:
        """None where the space is flat, as that of two point contacts is."""
        return solid_hull(self.points, joggle=True)

    @property
    def epsilon(self) -> float:
        """The distance from the origin to the hull's nearest facet; 0 unless it lies inside."""
        nearest = 0.0 if self.hull is None else -float(self.hull.equations[:, 6].max())
        return nearest if nearest > FLAT else 0.0

    def quality(self) -> Quality:
        """All the measures."""
        epsilon = self.epsilon
        volume = 0.0 if self.hull is None else float(self.hull.volume)
        return Quality(epsilon > 0, epsilon, volume, -self._weakest() * self._scale)

    def _weakest(self) -> np.ndarray:
        """A unit direction in which the space reaches least far, or not at all."""
        from scipy.optimize import nnls  # A trial never needs it.

        if self.hull is not None and self.hull.equations[:, 6].max() < FLAT:
            return self.hull.equations[self.hull.equations[:, 6].argmax(), :6]
        if len(self.points) == 0:
            return np.eye(6)[2]
        # Least-distance programming: these weights, scaled to sum to 1, give the nearest point.
        rows = np.vstack([self.points.T, np.ones(len(self.points))])
        weights = nnls(rows, np.eye(7)[6], maxiter=100 * len(self.points))[0]
        nearest = weights @ self.points / weights.sum()
        if np.linalg.norm(nearest) > FLAT:
            return -nearest / np.linalg.norm(nearest)
        return np.linalg.svd(self.points - self.points.mean(axis=0))[2][-1]


def solid_hull(points: np.ndarray, *, joggle: bool = False) -> ConvexHull | None:
    """The hull of `points`, shape (m, d), or None if they do not span d dimensions.

    Args:
        joggle: Let Qhull move the points by about 1e-11. A pyramid's edges lie in one plane, and
            merging the facets that this gives is slower and can fail.
    """
    count, dimensions = points.shape
    if count <= dimensions:
        return None
    if np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[-1] < 10 * FLAT:
        return None
    if count == dimensions + 1:  # Joggling needs one more point than a simplex has.
        points = np.vstack([points, points.mean(axis=0)])
    try:
        return ConvexHull(points, qhull_options="QJ" if joggle else None)
    except QhullError:
        return None if joggle else solid_hull(points, joggle=True)
