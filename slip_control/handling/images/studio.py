"""Takes the pictures of a recipe. Each follows from the seed and its own number alone."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.handling.images.drawn_mesh import DrawnMesh, drawn_part
from slip_control.handling.images.exposure import Exposure, Sensor
from slip_control.handling.images.finishes import Coat, draw_coat, own_coat
from slip_control.handling.images.raster import Canvas, RayGrid
from slip_control.handling.images.recipe import Recipe
from slip_control.handling.images.renderer import Item, Pinhole, Renderer
from slip_control.handling.scenes import (
    Camera,
    Look,
    SceneSettings,
    container_boxes,
    draw_parts,
    lay_out_in_stages,
)
from slip_control.handling.scenes.bodies import FLOOR_M
from slip_control.limits import MATERIALS
from slip_control.sim.mesh_repair import concatenate
from slip_control.sim.shape import Mesh, primitive

_LAYOUT, _LOOKS, _PICTURE = range(3)
"""The streams of random numbers. Other looks or lights leave the parts where they were."""
_DRAWS = 5
"""Of a round's parts, until they fit."""
_PART_TEXELS = 256
_LARGE_TEXELS = 512
_LARGE_TILE_M = 0.6
_TABLE_M = 8.0


class Round(NamedTuple):
    """One filling of the container.

    Attributes:
        kinds: Each part's index in the recipe.
        stages: The poses after each part was added, as `lay_out_in_stages` gives them.
        coats: Each part's.
        surroundings: The coats of the table and of any bin, by those words.
    """

    number: int
    kinds: list[int]
    stages: list[np.ndarray]
    coats: list[Coat]
    surroundings: dict[str, Coat]


class Picture(NamedTuple):
    """One picture, and the truth about it.

    Attributes:
        colour, depth: As they are stored: uint8 of shape (height, width, 3), and uint16 counts.
        ids: The part seen at each pixel, counted from 1 in the order of `poses`; 0 for none.
        whole_masks: For each part, the pixels that it would cover if nothing hid it.
        poses: From each part's shape to the camera's axes, shape (4, 4).
    """

    number: int
    round: Round
    camera: Camera
    exposure: Exposure
    colour: np.ndarray
    depth: np.ndarray
    ids: np.ndarray
    whole_masks: list[np.ndarray]
    poses: list[np.ndarray]


class Studio:
    """Holds a recipe's meshes, rays and renderer for all of its pictures."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.parts = [kind.part() for kind in recipe.parts]
        self._surroundings = _surroundings(recipe.scene)
        self.meshes = [drawn_part(part.shape, part.mesh_file) for part in self.parts]
        MATERIALS.check(sum(len(drawn.components) for drawn in self.meshes), "MESH")
        self.meshes += self._surroundings.values()
        camera = recipe.camera
        rays = camera.rays()[..., :2]
        self._grid = RayGrid.of(rays)
        self._sensor = Sensor(rays, camera.fx, recipe.images)
        self._most_parts = recipe.part_counts[-1]
        self._part_texels = _LARGE_TEXELS if recipe.pictures() else _PART_TEXELS
        others = len(self._surroundings)
        self.renderer = Renderer(
            self.meshes,
            tiles_m=[recipe.images.texture_size_m] * len(self.parts) + [_LARGE_TILE_M] * others,
            coat_sides=[self._part_texels] * self._most_parts + [_LARGE_TEXELS] * others,
            pinhole=Pinhole(rays, (camera.fx, camera.fy)),
            radius_m=0.65 * float(np.linalg.norm(recipe.scene.size_m)) + 0.05,
            antialiasing=recipe.images.antialiasing,
        )

    def pictures(self, last: int) -> Iterator[Picture]:
        """Those of one round, from its first to the picture `last`."""
        filled = self.fill(self.recipe.round_of(last))
        for index, count in zip(
            self.recipe.round_up_to(last), self.recipe.part_counts, strict=False
        ):
            yield self.take(index, filled, count)

    def fill(self, number: int) -> Round:
        """Lay that round's parts out, and give the renderer their looks."""
        kinds, stages = self._lay_out(np.random.default_rng([self.recipe.seed, _LAYOUT, number]))
        rng = np.random.default_rng([self.recipe.seed, _LOOKS, number])
        settings = self.recipe.images
        if rng.random() < settings.same_look:
            by_kind = {kind: self._coat(kind, rng) for kind in sorted(set(kinds))}
            coats = [by_kind[kind] for kind in kinds]
        else:
            coats = [self._coat(kind, rng) for kind in kinds]
        choices = {
            "bin": (settings.bin_finishes, settings.bin_colours, settings.bin_textures),
            "table": (settings.table_finishes, settings.table_colours, settings.table_textures),
        }
        surroundings = {
            name: draw_coat(Look(), *choices[name], _LARGE_TEXELS, rng)
            for name in self._surroundings
        }
        for index, coat in enumerate([*coats, *surroundings.values()]):
            self.renderer.set_coat(index, coat)
        return Round(number, kinds, stages, coats, surroundings)

    def take(self, number: int, filled: Round, count: int) -> Picture:
        """The round that was filled last, when it had `count` parts."""
        rng = np.random.default_rng([self.recipe.seed, _PICTURE, number])
        camera = self._moved_camera(rng)
        exposure = Exposure.draw(self.recipe.images, rng)
        camera_pose = pose_matrix(np.array(camera.pose))
        to_camera = np.linalg.inv(camera_pose)
        parts = [
            Item(filled.kinds[index], index, pose_matrix(pose))
            for index, pose in enumerate(filled.stages[count - 1])
        ]
        others = [
            Item(len(self.parts) + index, self._most_parts + index, np.eye(4), name == "bin")
            for index, name in enumerate(self._surroundings)
        ]
        poses = [to_camera @ item.pose for item in parts]
        canvas = Canvas(self._grid, camera.width, camera.height)
        whole_masks = [
            canvas.add(self.meshes[item.mesh].mesh, pose, item.coat + 1)
            for item, pose in zip(parts, poses, strict=True)
        ]
        for item in others:
            canvas.add(self.meshes[item.mesh].mesh, to_camera)
        rendered = self.renderer.render([*parts, *others], camera_pose, exposure)
        return Picture(
            number=number,
            round=filled,
            camera=camera,
            exposure=exposure,
            colour=self._sensor.colour(rendered, canvas.depth_m, exposure, rng),
            depth=self._sensor.depth(canvas.depth_m, exposure, rng),
            ids=canvas.ids,
            whole_masks=whole_masks,
            poses=poses,
        )

    def _lay_out(self, rng: np.random.Generator) -> tuple[list[int], list[np.ndarray]]:
        names = [part.name for part in self.parts]
        for draws in itertools.count(1):
            parts = draw_parts(self.parts, self._most_parts, rng)
            try:
                stages = lay_out_in_stages(parts, self.recipe.scene, rng)
                break
            except InputError:
                if draws == _DRAWS:
                    raise
        return [names.index(part.name) for part in parts], stages

    def _coat(self, kind: int, rng: np.random.Generator) -> Coat:
        settings = self.recipe.images
        fixed = self.parts[kind].look
        has_own = self.meshes[kind].components and not (fixed.colour or fixed.texture)
        if has_own and rng.random() < settings.own_look:
            return own_coat(fixed, rng)
        choices = (settings.finishes, settings.colours, settings.textures)
        return draw_coat(fixed, *choices, self._part_texels, rng)

    def _moved_camera(self, rng: np.random.Generator) -> Camera:
        settings = self.recipe.images
        camera = self.recipe.camera
        most_deg = (settings.camera_tilt_deg, settings.camera_tilt_deg, settings.camera_turn_deg)
        swing = Rotation.from_euler("XYZ", rng.uniform(-1, 1, 3) * most_deg, degrees=True)
        axes = camera.rotation @ swing.as_matrix()
        place_m = camera.position_m @ camera.rotation + settings.camera_shift_m * rng.uniform(
            -1, 1, 3
        )
        return camera.placed(axes @ place_m, axes)


def pose_matrix(pose: np.ndarray) -> np.ndarray:
    """Shape (4, 4), from x, y, z, qw, qx, qy, qz."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(np.roll(pose[3:], -1)).as_matrix()
    matrix[:3, 3] = pose[:3]
    return matrix


def _surroundings(scene: SceneSettings) -> dict[str, DrawnMesh]:
    """Any bin, and a table that fills the view."""
    top_m = -FLOOR_M if scene.container == "bin" else 0.0
    table = _box(np.array([0, 0, top_m - FLOOR_M]), np.array([_TABLE_M / 2, _TABLE_M / 2, FLOOR_M]))
    found = {"table": DrawnMesh.of(table)}
    if scene.container == "table":
        return found
    boxes = [_box(middle, half) for middle, half in container_boxes(scene).values()]
    return {"bin": DrawnMesh.of(concatenate(boxes))} | found


def _box(middle: np.ndarray, half: np.ndarray) -> Mesh:
    box = primitive("box", 2 * half).surface
    return Mesh(box.vertices + middle, box.faces)
