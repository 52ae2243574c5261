"""The stiffness of a suction cup that holds a part: a spring in six dimensions.

The cup's frame is where the lip rests without a load. Its z axis is the cup's, and points from the
tool to the part. A deflection is the lip's pose in that frame.

A symmetric 6 x 6 matrix has 21 entries. A cup is the same after any turn about its axis, so each
3 x 3 block must commute with that turn: in x and y it is a multiple of the identity plus a multiple
of the quarter turn, and nothing links z with x or y. That leaves two entries for translation, two
for rotation, and three between them. A cup is also its own mirror image in any plane through its
axis. A mirror treats translations and rotations with opposite signs, which removes the coupling of
a translation with the rotation about the same axis. Five entries remain.

The coupling is that of an uncoupled spring at a point on the axis behind the lip, the centre of
compliance. For large deflections the energy is quadratic in how far that point has moved, and in
the rotation vector. The wrench is that energy's exact gradient on SE(3), so the spring neither
makes nor loses energy at any tilt.
"""

import math
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Floats = NDArray[np.float64]

_SMALL_RAD = 1e-3
"""Under this angle, a quotient that would lose its digits is as good as constant."""
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).transpose(0, 2, 1).reshape(3, 9)
_NUDGE = 1e-7
_MOST_STEP_RAD = 0.3
_MOST_STEPS = 60


@dataclass(frozen=True)
class CupStiffness:
    """The five parameters, about the middle of the lip.

    The methods take one deflection, or a stack of them: the lip's position in metres and its
    rotation vector in radians, both in the cup's frame.
    """

    lateral_n_m: float
    axial_n_m: float
    bending_nm_rad: float
    torsion_nm_rad: float
    coupling_n_rad: float
    """Positive if a push to the side also tilts the lip that way, as at the end of a beam."""

    def __post_init__(self) -> None:
        values = astuple(self)
        if not all(map(math.isfinite, values)) or min(values[:4]) <= 0:
            raise ValueError("every stiffness must be finite and above 0")
        if self.free_bending_nm_rad <= 0:
            raise ValueError("the coupling's square must be under lateral times bending stiffness")

    @property
    def centre_m(self) -> float:
        """How far behind the lip the centre of compliance is. There, nothing is coupled."""
        return self.coupling_n_rad / self.lateral_n_m

    @property
    def free_bending_nm_rad(self) -> float:
        """The bending stiffness about that centre, which a pure moment meets."""
        return self.bending_nm_rad - self.coupling_n_rad * self.centre_m

    def matrix(self) -> Floats:
        """For a small deflection, in the order x, y, z and then the rotations about them."""
        lateral, axial, bending, torsion, coupling = astuple(self)
        matrix = np.diag(np.array([lateral, lateral, axial, bending, bending, torsion], float))
        matrix[0, 4] = matrix[4, 0] = -coupling
        matrix[1, 3] = matrix[3, 1] = coupling
        return matrix

    def energy(self, position_m: ArrayLike, rotation_rad: ArrayLike) -> Floats:
        """In joules."""
        strain = self._strain(position_m, rotation_rad)[0]
        return np.asarray(0.5 * strain**2 @ self._at_centre)

    def wrench(self, position_m: ArrayLike, rotation_rad: ArrayLike) -> Floats:
        """The force on the part and the torque about the deflected lip, along the cup's axes."""
        strain, arm = self._strain(position_m, rotation_rad)
        force, moment = np.split(-self._at_centre * strain, 2, axis=-1)
        torque = _times(_inverse_jacobian(-strain[..., 3:]), moment) + _times(_skew(arm), force)
        return np.concatenate([force, torque], axis=-1)

    def rest_pose(
        self, weight_n: ArrayLike, centre_m: ArrayLike, start: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The deflection at which a payload hangs still.

        `weight_n` is along the cup's axes, and `centre_m`, the centre of mass, is in the lip's
        frame. The search starts from `start`, a position and a rotation vector side by side, or
        from no deflection. It is NaN where no equilibrium is found.
        """
        weight, centre = np.broadcast_arrays(np.asarray(weight_n), np.asarray(centre_m))
        pose = np.zeros((*weight.shape[:-1], 6)) if start is None else start.copy()
        nudges = _NUDGE * np.vstack([np.zeros(6), np.eye(6)])
        for _ in range(_MOST_STEPS):
            left = self._unbalanced(
                pose[..., None, :] + nudges, weight[..., None, :], centre[..., None, :]
            )
            slopes = np.swapaxes(left[..., 1:, :] - left[..., :1, :], -1, -2) / _NUDGE
            step = -np.linalg.solve(slopes, left[..., 0, :, None])[..., 0]
            size = np.linalg.norm(step, axis=-1, keepdims=True)
            pose += step * _MOST_STEP_RAD / np.maximum(size, _MOST_STEP_RAD)
            if size.max() < _NUDGE:
                break
        pose = np.where(size < _NUDGE, pose, np.nan)
        return pose[..., :3], pose[..., 3:]

    @cached_property
    def _at_centre(self) -> Floats:
        lateral, bending = self.lateral_n_m, self.free_bending_nm_rad
        return np.array([lateral, lateral, self.axial_n_m, bending, bending, self.torsion_nm_rad])

    def _strain(self, position_m: ArrayLike, rotation_rad: ArrayLike) -> tuple[Floats, Floats]:
        """The centre's shift beside the rotation vector, and the way from the lip to the centre."""
        turn = np.asarray(rotation_rad, float)
        arm = -self.centre_m * _rotation(turn)[..., 2]
        shift = np.add(position_m, arm) + np.array([0, 0, self.centre_m])
        return np.concatenate([shift, turn], axis=-1), arm

    def _unbalanced(self, pose: Floats, weight: Floats, centre: Floats) -> Floats:
        arm = _times(_rotation(pose[..., 3:]), centre)
        left = self.wrench(pose[..., :3], pose[..., 3:])
        left[..., :3] += weight
        left[..., 3:] += _times(_skew(arm), weight)
        return left


def _rotation(turn: Floats) -> Floats:
    return np.reshape(Rotation.from_rotvec(turn.reshape(-1, 3)).as_matrix(), (*turn.shape, 3))


def _inverse_jacobian(turn: Floats) -> Floats:
    """From a small turn about fixed axes to the change of the rotation vector."""
    half = np.maximum(np.linalg.norm(turn, axis=-1), _SMALL_RAD)[..., None, None] / 2
    skew = _skew(turn)
    return np.eye(3) - skew / 2 + (1 - half / np.tan(half)) / (2 * half) ** 2 * (skew @ skew)


def _skew(vector: Floats) -> Floats:
    return (vector @ _CROSS).reshape(*vector.shape, 3)


def _times(matrix: Floats, vector: Floats) -> Floats:
    return (matrix @ vector[..., None])[..., 0]
