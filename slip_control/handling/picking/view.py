"""What the cell knows of a scene before a pick. It stands in for a camera and a pose estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from slip_control.handling.picking.height_map import CELL_M, HeightMap
from slip_control.handling.picking.settings import PickSettings
from slip_control.handling.picking.surface import Surface, surface_of
from slip_control.handling.scenes import Camera, Part, SceneSettings, container_boxes

_PICTURE_PX = 128
"""Wide enough to tell how much of a part is hidden."""
_NEAR_CELLS = 7


@dataclass(frozen=True, kw_only=True)
class SeenPart:
    """A part whose pose is known, in the container's frame and with the estimator's error.

    Attributes:
        index: Its place among the scene's parts.
        visible: The share of its outline that the camera sees.
        covered: The share of its top that lies under other parts.
        crowded: The share of a 6 mm band around it in which something else stands half as high.
    """

    index: int
    part: Part
    rotation: np.ndarray
    position_m: np.ndarray
    top_m: float
    bottom_m: float
    visible: float
    covered: float
    crowded: float

    @property
    def surface(self) -> Surface:
        return surface_of(self.part.shape)

    @property
    def centre_m(self) -> np.ndarray:
        return self.to_scene(self.surface.centre)

    def to_scene(self, points: np.ndarray) -> np.ndarray:
        return points @ self.rotation.T + self.position_m


@dataclass(frozen=True)
class View:
    """The heights of everything in the container, and the parts that the camera sees enough of."""

    heights: HeightMap
    parts: tuple[SeenPart, ...]


def look(
    parts: Sequence[Part],
    poses: Mapping[int, np.ndarray],
    scene: SceneSettings,
    camera: Camera,
    settings: PickSettings,
    rng: np.random.Generator,
) -> View:
    """From the true poses of the parts that are left, by their indices."""
    empty, rim = _container(scene)
    turns = {index: Rotation.from_quat(np.roll(pose[3:], -1)) for index, pose in poses.items()}
    clouds = {
        index: surface_of(parts[index].shape).points @ turns[index].as_matrix().T + pose[:3]
        for index, pose in poses.items()
    }
    tops = {index: empty.of_points(cloud).heights_m for index, cloud in clouds.items()}
    heights_m = np.maximum.reduce([empty.heights_m, *tops.values()])
    camera = camera.scaled(_PICTURE_PX)
    depths = {index: _depths(camera, cloud) for index, cloud in clouds.items()}
    nearest = np.minimum.reduce([_depths(camera, rim), *depths.values()])

    seen = []
    for index, cloud in clouds.items():
        outline = np.isfinite(depths[index])
        visible = (depths[index] <= nearest)[outline].sum() / max(outline.sum(), 1)
        if not visible or visible < settings.least_visible:
            continue
        own = tops[index] > 0
        top_m, bottom_m = cloud[:, 2].max(), cloud[:, 2].min()
        band = ndimage.maximum_filter(own, _NEAR_CELLS) & ~own
        error = Rotation.from_rotvec(rng.normal(0, settings.pose_error_deg, 3), degrees=True)
        rotation = (error * turns[index]).as_matrix()
        centre = surface_of(parts[index].shape).centre
        centre_m = turns[index].apply(centre) + poses[index][:3]
        one = SeenPart(
            index=index,
            part=parts[index],
            rotation=rotation,
            position_m=centre_m + rng.normal(0, settings.pose_error_m, 3) - rotation @ centre,
            top_m=float(top_m),
            bottom_m=float(bottom_m),
            visible=float(visible),
            covered=float((heights_m > tops[index])[own].sum() / max(own.sum(), 1)),
            crowded=float((heights_m[band] > (top_m + bottom_m) / 2).sum() / max(band.sum(), 1)),
        )
        seen.append(one)
    return View(HeightMap(heights_m), tuple(seen))


@lru_cache(maxsize=8)
def _container(scene: SceneSettings) -> tuple[HeightMap, np.ndarray]:
    """Its map, and points along the top of its walls."""
    boxes = container_boxes(scene).values()
    flat = HeightMap.flat(2 * np.max([middle + half for middle, half in boxes], axis=0)[:2])
    shape = flat.heights_m.shape
    places = (np.indices(shape).transpose(1, 2, 0) - (np.array(shape) - 1) / 2) * CELL_M
    for middle, half in boxes:
        under = (np.abs(places - middle[:2]) <= half[:2] + CELL_M / 2).all(axis=-1)
        flat.heights_m[under] = np.maximum(flat.heights_m[under], middle[2] + half[2])
    walls = flat.heights_m > 0
    return flat, np.column_stack([places[walls], flat.heights_m[walls]])


def _depths(camera: Camera, points: np.ndarray) -> np.ndarray:
    """For each pixel, the depth of the nearest point in it; infinite if there is none."""
    local = camera.from_scene(points)
    pixels = np.rint(camera.project(local))
    inside = ((pixels >= 0) & (pixels < (camera.width, camera.height))).all(axis=1)
    depths = np.full(camera.width * camera.height, np.inf)
    np.minimum.at(depths, (pixels[inside] @ (1, camera.width)).astype(int), local[inside, 2])
    return depths
