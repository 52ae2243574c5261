"""Draws a MuJoCo scene by casting rays, which needs no OpenGL."""

import mujoco
import numpy as np
from PIL import Image

from slip_control.reports.views import View

_OPAQUE, _CLEAR, _HIDDEN = range(3)
_COARSE = 3
"""One ray is cast for this many pixels each way. Where those differ, each pixel gets its own."""
_EDGE = 0.035
_WITHIN_A_PIXEL = np.array([(0.17, 0.5), (0.5, 0.17), (0.83, 0.83)])
_FAR_M = 30.0
_SHADOW_M = 0.004


class RayCaster:
    """A renderer of flat colours. It takes over the groups of the model's geoms.

    Args:
        shown: For each geom, whether to draw it.
        sky: The colour behind everything.
        lamp: Where the light stands, which then casts shadows. Without it, it is by the camera.

    Attributes:
        rgba: Each geom's colour, which may be changed before a picture.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        shown: np.ndarray,
        sky: tuple[float, float, float] = (1.0, 1.0, 1.0),
        lamp: np.ndarray | None = None,
    ) -> None:
        self._model = model
        self._shown = shown
        self._sky = sky
        self._lamp = lamp
        self.rgba = model.geom_rgba.copy()
        by_material = model.geom_matid >= 0
        self.rgba[by_material] = model.mat_rgba[model.geom_matid[by_material]]

    def picture(self, data: mujoco.MjData, view: View, size: tuple[int, int]) -> Image.Image:
        """Of that width and height, from `data` after `mj_kinematics`."""
        groups = np.where(self.rgba[:, 3] < 1, _CLEAR, _OPAQUE)
        self._model.geom_group[:] = np.where(self._shown, groups, _HIDDEN)
        width, height = size
        columns, rows = -(-width // _COARSE), -(-height // _COARSE)
        grid = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1).reshape(-1, 2)
        coarse = self._colours(data, view, size, (grid + 0.5) * _COARSE).reshape(rows, columns, 3)
        larger = (columns * _COARSE, rows * _COARSE)
        smooth = Image.fromarray(_bytes(coarse)).resize(larger, Image.Resampling.BILINEAR)
        pixels = np.array(smooth)[:height, :width]
        edges = _edges(coarse).repeat(_COARSE, 0).repeat(_COARSE, 1)[:height, :width]
        places = (np.argwhere(edges)[:, ::-1] + _WITHIN_A_PIXEL[:, None]).reshape(-1, 2)
        if len(places):
            fine = self._colours(data, view, size, places).reshape(len(_WITHIN_A_PIXEL), -1, 3)
            pixels[edges] = _bytes(fine.mean(axis=0))
        return Image.fromarray(pixels)

    def _colours(
        self, data: mujoco.MjData, view: View, size: tuple[int, int], places: np.ndarray
    ) -> np.ndarray:
        """At those places of the picture, in pixels from its top left corner."""
        right, up, ahead = view.axes()
        eye = view.target - view.distance_m * ahead
        per_pixel = 2 * np.tan(np.radians(view.field_deg) / 2) / size[1]
        rays = _units(ahead + (places - np.divide(size, 2)) @ (per_pixel * np.array([right, -up])))
        light = (0.8 * up - 0.5 * right - ahead) / 1.375
        geoms, far_m, normals = self._cast(data, eye, rays, _OPAQUE)
        lit = _brightness(normals, light)
        colours = (0.2 + 0.8 * self.rgba[:, :3])[geoms] * lit + 0.18 * lit**14
        if self._lamp is not None:
            hit = np.flatnonzero(geoms >= 0)
            colours[hit] *= self._lamplight(data, eye + rays[hit] * far_m[hit, None])
        colours[geoms < 0] = self._sky
        geoms, near_m, normals = self._cast(data, eye, rays, _CLEAR)
        front = np.flatnonzero(near_m < far_m)
        clear = self.rgba[geoms[front]]
        tint = clear[:, :3] * _brightness(normals[front], light)
        colours[front] += clear[:, 3:] * (tint - colours[front])
        return colours

    def _lamplight(self, data: mujoco.MjData, points: np.ndarray) -> np.ndarray:
        assert self._lamp is not None
        rays = points - self._lamp
        lengths_m = np.sqrt(np.einsum("ij,ij->i", rays, rays))
        free_m = self._cast(data, self._lamp, rays / lengths_m[:, None], _OPAQUE, _CLEAR)[1]
        return np.where(free_m < lengths_m - _SHADOW_M, 0.88, 1.0)[:, None]

    def _cast(
        self, data: mujoco.MjData, eye: np.ndarray, rays: np.ndarray, *groups: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each ray's geom or -1, its distance or infinity, and the surface's normal."""
        count = len(rays)
        geoms = np.zeros(count, np.int32)
        far_m = np.zeros(count)
        normals = np.zeros(3 * count)
        wanted = np.isin(np.arange(mujoco.mjNGROUP), groups).astype(np.uint8)
        outputs = geoms, far_m, normals
        mujoco.mj_multiRay(
            self._model, data, eye, rays.ravel(), wanted, True, -1, *outputs, count, _FAR_M
        )
        return geoms, np.where(geoms < 0, np.inf, far_m), normals.reshape(-1, 3)


def _units(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]


def _brightness(normals: np.ndarray, light: np.ndarray) -> np.ndarray:
    return (0.5 + 0.5 * np.clip(normals @ light, 0, 1)).astype(np.float32)[:, None]


def _edges(colours: np.ndarray) -> np.ndarray:
    """The pixels that differ from a neighbour."""
    edges = np.zeros(colours.shape[:2], bool)
    down = (np.abs(np.diff(colours, axis=0)) > _EDGE).any(axis=2)
    across = (np.abs(np.diff(colours, axis=1)) > _EDGE).any(axis=2)
    edges[1:] |= down
    edges[:-1] |= down
    edges[:, 1:] |= across
    edges[:, :-1] |= across
    return edges


def _bytes(colours: np.ndarray) -> np.ndarray:
    return (255 * np.clip(colours, 0, 1)).astype(np.uint8)
