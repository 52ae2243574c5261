"""A pinhole camera with lens distortion, in OpenCV's and ROS's conventions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

_NEWTON_STEPS = 20
_CLOSE_ENOUGH = 1e-10


@dataclass(frozen=True)
class Camera:
    """A camera's size, intrinsics, distortion and pose.

    Its axes are x to the right, y down and z forward. The middle of the top left pixel is (0, 0).

    Attributes:
        fx, fy, cx, cy: The focal lengths and the principal point, in pixels.
        distortion: k1, k2, p1, p2, k3, k4, k5, k6. The last three are those of the rational model.
        range_m: The least and the greatest depth that it measures.
        pose: Of its axes in the scene: x, y, z, qw, qx, qy, qz.
    """

    name: str
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = (0.0,) * 8
    range_m: tuple[float, float] = (0.05, 20.0)
    pose: tuple[float, ...] = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)

    @property
    def matrix(self) -> np.ndarray:
        """The intrinsic matrix K, shape (3, 3)."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    @property
    def position_m(self) -> np.ndarray:
        return np.array(self.pose[:3])

    @property
    def rotation(self) -> np.ndarray:
        """Its axes in the scene, as columns, shape (3, 3)."""
        return Rotation.from_quat(np.roll(self.pose[3:], -1)).as_matrix()

    def placed(self, position_m: np.ndarray, rotation: np.ndarray) -> "Camera":
        """At that position, with the columns of `rotation` as its axes."""
        attitude = np.roll(Rotation.from_matrix(rotation).as_quat(), 1)
        return replace(self, pose=tuple(np.concatenate([position_m, attitude]).tolist()))

    def scaled(self, width: int) -> "Camera":
        """With the same view in a picture of that width."""
        height = max(round(self.height * width / self.width), 1)
        across, down = width / self.width, height / self.height
        return replace(
            self,
            width=width,
            height=height,
            fx=self.fx * across,
            fy=self.fy * down,
            cx=(self.cx + 0.5) * across - 0.5,
            cy=(self.cy + 0.5) * down - 0.5,
        )

    def from_scene(self, points_m: np.ndarray) -> np.ndarray:
        """Points of the scene, shape (..., 3), in the camera's axes."""
        return (points_m - self.position_m) @ self.rotation

    def to_scene(self, points_m: np.ndarray) -> np.ndarray:
        """Points in the camera's axes, shape (..., 3), in the scene."""
        return points_m @ self.rotation.T + self.position_m

    def project(self, points_m: np.ndarray) -> np.ndarray:
        """The pixels, shape (..., 2), of points in the camera's axes; NaN for those behind it."""
        points_m = np.asarray(points_m, float)
        depths = np.where(points_m[..., 2:] > 0, points_m[..., 2:], np.nan)
        return self._distorted(points_m[..., :2] / depths) * (self.fx, self.fy) + (self.cx, self.cy)

    def rays(self, pixels: np.ndarray | None = None) -> np.ndarray:
        """The point at a depth of 1 that each pixel sees, in the camera's axes, shape (..., 3).

        Args:
            pixels: Shape (..., 2). By default all of them, shape (height, width, 2).
        """
        if pixels is None:
            pixels = np.stack(np.meshgrid(np.arange(self.width), np.arange(self.height)), axis=-1)
        seen = (np.asarray(pixels, float) - (self.cx, self.cy)) / (self.fx, self.fy)
        ideal = self._undistorted(seen) if any(self.distortion) else seen
        return np.concatenate([ideal, np.ones_like(ideal[..., :1])], axis=-1)

    def _distorted(self, ideal: np.ndarray) -> np.ndarray:
        k1, k2, p1, p2, k3, k4, k5, k6 = self.distortion
        x, y = ideal[..., 0], ideal[..., 1]
        r2 = x * x + y * y
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        across = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)
        down = y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)
        return np.stack([across, down], axis=-1)

    def _undistorted(self, seen: np.ndarray) -> np.ndarray:
        """By Newton's method. NaN where the lens model folds over, so that no ray lands there."""
        ideal = seen.copy()
        step = 1e-7
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                now = self._distorted(ideal)
                error = now - seen
                if not (np.abs(error) > _CLOSE_ENOUGH).any():
                    break
                by_x, by_y = (
                    (self._distorted(ideal + way) - now) / step for way in step * np.eye(2)
                )
                change = np.stack([_cross(error, by_y), _cross(by_x, error)], axis=-1)
                ideal -= change / _cross(by_x, by_y)[..., None]
            found = (np.abs(error) < 1e-7).all(axis=-1) & ((ideal * seen).sum(axis=-1) >= -1e-6)
        return np.where(found[..., None], ideal, np.nan)


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
