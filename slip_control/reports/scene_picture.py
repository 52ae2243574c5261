"""Ray-cast pictures of the lab: the one with which a report opens, and an environment's."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from slip_control.reports.drawn_scene import DrawnScene, Pose, drawn_spec
from slip_control.reports.page import Picture
from slip_control.reports.ray_cast import RayCaster
from slip_control.reports.views import view_of
from slip_control.sim.container import BODY
from slip_control.sim.scene import SOLID_GROUP
from slip_control.trials.scenario import Scenario
from slip_control.trials.task_spec import SecondHand, load_task

_WIDTHS = {"lab": 560, "hand": 428}
_HEIGHT, _GAP = 380, 4
_SKY = (0.93, 0.95, 0.98)
_LAMP_FROM_OBJECT_M = np.array([0.5, 1.0, 3.0])


def scene_picture(scenario: Scenario, pose: Pose, scale: int = 1) -> Picture:
    """The lab beside a close-up of the hand and the object.

    Args:
        scale: Multiplies the pixels. Above 1, a vendor's robot is drawn with its finer meshes.
    """
    drawn = DrawnScene(drawn_spec(scenario, rough=scale == 1).compile(), scenario)
    subject = drawn.put(pose)
    held = drawn.data.body(BODY).xpos
    apart_m = float(np.linalg.norm(held - subject.hand))
    if apart_m > subject.size_m / 2:  # It has left the hand, and both should show.
        middle = (subject.hand + held) / 2
        subject = subject._replace(hand=middle, size_m=0.7 * (subject.size_m + apart_m))
    caster = _caster(drawn)
    image = Image.new("RGB", (scale * (sum(_WIDTHS.values()) + _GAP), scale * _HEIGHT), "white")
    left = 0
    for camera, width in _WIDTHS.items():
        view = view_of(camera, subject, width / _HEIGHT)._replace(field_deg=38.0)
        image.paste(caster.picture(drawn.data, view, (scale * width, scale * _HEIGHT)), (left, 0))
        left += scale * (width + _GAP)
    caption = "The simulated lab at the end of the trial, and a close-up of the hand."
    if any(isinstance(step, SecondHand) for step in load_task(scenario.task.name).steps):
        caption += " The second hand is not drawn."
    return Picture(caption, image)


class RayCamera:
    """As `camera.Camera`, but in flat colours and without OpenGL."""

    def __init__(self, scenario: Scenario, size: tuple[int, int], cameras: Sequence[str]) -> None:
        self._drawn = DrawnScene(drawn_spec(scenario).compile(), scenario)
        self._caster = _caster(self._drawn)
        self._size = size
        self._cameras = cameras

    def picture(self, pose: Pose) -> np.ndarray:
        """Shape (height, width, 3), uint8."""
        subject = self._drawn.put(pose)
        width, height = self._size
        each = -(-width // len(self._cameras))
        views = (view_of(camera, subject, each / height) for camera in self._cameras)
        pictures = [self._caster.picture(self._drawn.data, view, (each, height)) for view in views]
        return np.hstack([np.asarray(picture) for picture in pictures])[:, :width]


def _caster(drawn: DrawnScene) -> RayCaster:
    model = drawn.model
    lamp = model.body(BODY).pos + _LAMP_FROM_OBJECT_M
    shown = model.geom_group != SOLID_GROUP
    shown |= ~np.isin(model.geom_bodyid, model.geom_bodyid[shown])  # Links with no other looks.
    return RayCaster(model, shown, _SKY, lamp)
