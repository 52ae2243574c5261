"""The settings of a cell: a scenario's, with a container of parts and a camera over it."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, PrivateAttr

from slip_control.grip.settings import GripSettings
from slip_control.handling.picking.settings import PickSettings
from slip_control.handling.scenes.camera_models import names_a_camera_file, scene_camera
from slip_control.handling.scenes.image_settings import ImageSettings
from slip_control.handling.scenes.settings import CameraSettings, PartSettings, SceneSettings
from slip_control.recordings.provenance import dotted
from slip_control.robot.settings import RobotSettings
from slip_control.sim.checks import check_robot
from slip_control.trials.scenario import Scenario, parse_overrides, read_scenario


def _cell_grip() -> GripSettings:
    """A part that shifts in its pile as the hand closes would be taken for a soft one.

    It also takes its whole weight at once, so the grip goes by a low friction until it knows.
    """
    return GripSettings(softness="rigid", friction_guess=0.5)


class CellScenario(Scenario):
    """Every setting of `images` and `pick`. Its `object` is what each part starts from."""

    own_files: ClassVar[Mapping[str, Callable[[str], bool]]] = {"camera.model": names_a_camera_file}

    name: str = "cell"
    robot: RobotSettings = Field(default_factory=lambda: RobotSettings(hand="parallel_jaw"))
    object: PartSettings = Field(default_factory=PartSettings)
    grip: GripSettings = Field(default_factory=_cell_grip)
    scene: SceneSettings = Field(default_factory=SceneSettings)
    camera: CameraSettings = Field(default_factory=CameraSettings)
    images: ImageSettings = Field(default_factory=ImageSettings)
    pick: PickSettings = Field(default_factory=PickSettings)

    _given: frozenset[str] = PrivateAttr(frozenset())

    def for_all_parts(self) -> dict[str, Any]:
        """The `object.*` settings that were given, by their names. They overrule a part's own."""
        changed = self.object.model_dump(exclude_defaults=True)
        given = (name for name in PartSettings.model_fields if f"object.{name}" in self._given)
        return changed | {name: getattr(self.object, name) for name in given}

    def as_dict(self) -> dict[str, Any]:
        """With only those `object.*` settings that were given, which it thus keeps apart."""
        content = super().as_dict()
        return content | {
            "object": {name: content["object"][name] for name in self.for_all_parts()}
        }

    def with_settings(self, changes: Mapping[str, Any], source: str = "--set") -> Self:
        return self._changed(changes, source)._checked(source, self)

    def _changed(self, changes: Mapping[str, Any], source: str) -> Self:
        changed = super()._changed(changes, source)
        changed._given = self._given.union(dotted({str(key): changes[key] for key in changes}))
        return changed

    def _checked(self, source: str, before: Scenario) -> Self:
        """No part has to fit the hand's own grasp, and `load_parts` measures each."""
        check_robot(self.lab, self.robot.load(), source)
        scene_camera(self.camera, self.scene)
        return self


def load_cell_scenario(
    overrides: Iterable[str] = (), file: str | Path | None = None
) -> CellScenario:
    """The defaults or a scenario file, changed by `KEY=VALUE` texts."""
    if file is not None:
        return read_scenario(CellScenario, file, overrides)
    return CellScenario().with_settings(parse_overrides(overrides, CellScenario))
