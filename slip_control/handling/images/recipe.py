"""All that decides what a set's pictures show, as plain data that any worker can use."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from slip_control.errors import InputError
from slip_control.handling.images.patterns import picture
from slip_control.handling.scenes import (
    Camera,
    CellScenario,
    Look,
    Part,
    SceneSettings,
    load_parts,
    scene_camera,
)
from slip_control.handling.scenes.image_settings import ImageSettings
from slip_control.handling.scenes.settings import PartSettings
from slip_control.limits import PICTURE_SIDE, SCENE_PARTS
from slip_control.sim import urdf_object
from slip_control.sim.textures import material_files
from slip_control.trials.scenario import parse_overrides, read_scenario


class PartKind(BaseModel):
    """A `Part` as it is stored."""

    name: str
    object: PartSettings
    look: Look
    frequency: float

    def part(self) -> Part:
        return Part(self.name, self.object, self.look, self.frequency)


class Recipe(BaseModel):
    """The parts, scene, camera, ranges and seed of a set of pictures."""

    parts: list[PartKind]
    scene: SceneSettings
    camera: Camera
    images: ImageSettings
    seed: int

    @property
    def part_counts(self) -> range:
        """How many parts each picture of a round has."""
        return self.images.part_counts(self.scene)

    def round_of(self, index: int) -> int:
        return index // len(self.part_counts)

    def round_up_to(self, index: int) -> range:
        """The pictures of that one's round, from its first to that one."""
        return range(index - index % len(self.part_counts), index + 1)

    def pictures(self) -> list[Path]:
        """The files that are used as textures."""
        fixed = [kind.look.picture for kind in self.parts if kind.look.picture]
        return [*fixed, *self.images.pictures()]

    def files(self) -> list[Path]:
        """Those that a worker reads."""
        found = self.pictures()
        for mesh in (Path(name) for kind in self.parts if (name := kind.part().mesh_file)):
            found += [mesh, *material_files(mesh).values()]
            if mesh.suffix.lower() == urdf_object.SUFFIX:
                found += urdf_object.portable(mesh, "")[1].values()
        return found


def make_recipe(
    meshes: Iterable[str], overrides: Iterable[str], file: str | Path | None, seed: int
) -> Recipe:
    """From the command's arguments. Raises `InputError` for any that cannot be used."""
    scenario = _scenario(list(overrides), file)
    camera = scene_camera(scenario.camera, scenario.scene)
    PICTURE_SIDE.check(max(camera.width, camera.height), "camera.width_px")
    PICTURE_SIDE.check(min(camera.width, camera.height), "camera.width_px")
    SCENE_PARTS.check(scenario.images.part_counts(scenario.scene)[-1], "scene.rows")
    farthest_m = np.linalg.norm(camera.position_m) + np.hypot(*scenario.scene.size_m[:2])
    if farthest_m / scenario.images.depth_unit_m >= 2**16:
        cause = f"is too small for 16 bits to hold a depth of {farthest_m:.2g} m; try 0.001"
        raise InputError("images.depth_unit_m", None, cause)
    kinds = [
        PartKind(
            name=part.name,
            object=PartSettings(**part.object.model_dump()),
            look=part.look.from_folder(Path.cwd()),
            frequency=part.frequency,
        )
        for part in load_parts(meshes, scenario)
    ]
    recipe = Recipe(
        parts=kinds, scene=scenario.scene, camera=camera, images=scenario.images, seed=seed
    )
    for path in recipe.pictures():
        picture(path, 1)
    return recipe


def _scenario(overrides: list[str], file: str | Path | None) -> CellScenario:
    """A texture's path starts from the file that names it, or else from the working directory."""
    scenario = CellScenario()
    if file is not None:
        scenario = read_scenario(CellScenario, file, ())
        images = scenario.images.from_folder(Path(file).absolute().parent)
        scenario = scenario.model_copy(update={"images": images})
    scenario = scenario.with_settings(parse_overrides(overrides, CellScenario))
    return scenario.model_copy(update={"images": scenario.images.from_folder(Path.cwd())})
