"""A set of point or soft-finger contacts, their friction cones and their grasp matrix."""

import numpy as np
from numpy.typing import ArrayLike


class Contacts:
    """The points at which fingers touch an object, all in one frame of the caller's choice.

    A contact presses with `fn` >= 0 and may add a tangential force `ft` and a torque `t` about its
    normal within the elliptic cone (ft / friction)^2 + (t / torsion_m)^2 <= fn^2.

    Args:
        positions: Shape (n, 3), m. There may be none.
        normals: Shape (n, 3), pointing into the object, of any length.
        friction: Coulomb's coefficient, one for all or shape (n,).
        torsion_m: The most torque about the normal per newton of normal force, one for all or
            shape (n,). 0 is a point contact; see `soft_finger_torsion_m` for a soft finger.
        centre: The origin of torques, usually the centre of mass, shape (3,), m.

    Attributes:
        frames: Shape (n, 3, 3): each contact's unit normal and two tangents, as rows.
    """

    def __init__(
        self,
        positions: ArrayLike,
        normals: ArrayLike,
        friction: ArrayLike,
        torsion_m: ArrayLike = 0.0,
        centre: ArrayLike = (0.0, 0.0, 0.0),
    ) -> None:
        self.positions = _vectors("positions", positions)
        directions = _vectors("normals", normals)
        if len(directions) != len(self):
            raise ValueError(f"there are {len(self)} positions but {len(directions)} normals")
        lengths = np.linalg.norm(directions, axis=1, keepdims=True)
        if (lengths == 0).any():
            raise ValueError(f"normal {int(lengths.argmin())} has no length")
        self.normals = directions / lengths
        self.friction = self.each("friction", friction)
        self.torsion_m = self.each("torsion_m", torsion_m)
        if not np.isfinite([self.friction, self.torsion_m]).all():
            raise ValueError("friction and torsion_m must be finite")
        self.centre = _vectors("centre", centre).reshape(3)
        self.frames = _frames(self.normals, self.positions - self.centre)

    def __len__(self) -> int:
        return len(self.positions)

    def each(self, name: str, values: ArrayLike) -> np.ndarray:
        """One value that is 0 or more for each contact, shape (n,); `name` is for the error."""
        array = np.asarray(values, dtype=float)
        if array.shape not in ((), (len(self),)) or not (array >= 0).all():
            raise ValueError(f"{name} must be one number or {len(self)}, each 0 or more")
        return np.full(len(self), array)

    def cone_axes(self) -> np.ndarray:
        """What each contact puts on the object at that contact, shape (n, 4, 6), N and Nm.

        The four rows are 1 N along the normal, and the most friction that this newton allows along
        each tangent and about the normal. Weights `x` of the rows are within the exact cone
        if |x[1:]| <= x[0]. This holds without friction too, where those rows are zero.
        """
        axes = np.zeros((len(self), 4, 6))
        axes[:, :3, :3] = self.frames
        axes[:, 1:3] *= self.friction[:, None, None]
        axes[:, 3, 3:] = self.normals * self.torsion_m[:, None]
        return axes

    def cone_wrenches(self) -> np.ndarray:
        """`cone_axes` as wrenches about the centre, shape (n, 4, 6): the scaled grasp matrix."""
        wrenches = self.cone_axes()
        wrenches[..., 3:] += _cross((self.positions - self.centre)[:, None], wrenches[..., :3])
        return wrenches

    def edge_wrenches(self, edges: int = 8) -> np.ndarray:
        """The corners of pyramids inscribed in the cones, for 1 N of normal force, shape (m, 6).

        A contact gives `edges` of them, or one without friction, and a soft finger two more.
        """
        if edges < 3:
            raise ValueError(f"a friction pyramid needs 3 edges or more, not {edges}")
        angles = np.arange(edges) * 2 * np.pi / edges
        weights = np.zeros((edges + 2, 4))
        weights[:, 0] = 1
        weights[:edges, 1], weights[:edges, 2] = np.cos(angles), np.sin(angles)
        weights[edges:, 3] = 1, -1
        distinct = np.ones((len(self), edges + 2), dtype=bool)
        distinct[:, 1:edges] = self.friction[:, None] > 0
        distinct[:, edges:] = self.torsion_m[:, None] > 0
        return (weights @ self.cone_wrenches())[distinct]


def soft_finger_torsion_m(friction: float, patch_radius_m: float) -> float:
    """`Contacts.torsion_m` of a round patch under Hertz's pressure: 3 pi / 16 of mu times a."""
    return 3 * np.pi / 16 * friction * patch_radius_m


def _cross(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """As `np.cross`, but quicker on arrays this small."""
    ahead = [1, 2, 0]
    behind = [2, 0, 1]
    return one[..., ahead] * other[..., behind] - one[..., behind] * other[..., ahead]


def _vectors(name: str, values: ArrayLike) -> np.ndarray:
    array = np.array(values, dtype=float, ndmin=2)
    if array.size == 0:
        return np.zeros((0, 3))
    if array.ndim != 2 or array.shape[1] != 3 or not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, with three coordinates each")
    return array


def _frames(normals: np.ndarray, arms: np.ndarray) -> np.ndarray:
    """Tangents that turn with the grasp, so that turning it leaves the pyramids as they were.

    Only a normal that passes through the centre has to take its tangent from the frame's axes.
    """
    first = _cross(normals, arms)
    central = np.linalg.norm(first, axis=1) <= 1e-6 * np.linalg.norm(arms, axis=1)
    if central.any():
        least = np.abs(normals[central]).argmin(axis=1)
        first[central] = _cross(normals[central], np.eye(3)[least])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    return np.stack([normals, first, _cross(normals, first)], axis=1)
