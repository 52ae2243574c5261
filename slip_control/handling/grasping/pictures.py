"""Draws the hand on the object by casting rays, which needs no OpenGL."""

from collections.abc import Sequence

import mujoco
import numpy as np
from PIL import Image

from slip_control.handling.grasping.spheres import hand_bodies
from slip_control.reports.drawn_scene import drawn_spec
from slip_control.reports.ray_cast import RayCaster
from slip_control.reports.views import View
from slip_control.sim import scene
from slip_control.sim.container import BODY
from slip_control.sim.settings import SimSettings

_OBJECT_RGBA = (0.35, 0.6, 0.95, 0.72)
_DISTANCE_M = 0.9
_TOOL_SHOWN = 0.25


class GraspRenderer:
    """A ray-casting renderer of a grasp. The object is translucent, so that all pads show."""

    def __init__(self, settings: SimSettings) -> None:
        robot = settings.robot.load()
        model = drawn_spec(settings).compile()
        on_hand = hand_bodies(model, robot)
        self._hand = robot.hand
        self._model = model
        self._data = mujoco.MjData(model)
        self._bounds = settings.object.geometry().bounds
        names = np.array([model.geom(geom).name for geom in range(model.ngeom)])
        on_object = model.geom_bodyid == model.body(BODY).id
        near = on_object | on_hand[model.geom_bodyid] | (names == "stand")
        drawn = (model.geom_group != scene.SOLID_GROUP) & (names != "fill")
        self._caster = RayCaster(model, near & drawn)
        self._caster.rgba[:, 3] = 1
        self._caster.rgba[on_object] = _OBJECT_RGBA

    def picture(
        self, qpos: Sequence[float], turn_deg: float, up_deg: float, side_px: int
    ) -> Image.Image:
        """Seen from `turn_deg` round from straight ahead of the hand, and `up_deg` above it."""
        model = self._model
        data = self._data
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        pads = np.array([data.body(link).xpos for link in self._hand.touching_links])
        palm = data.body(self._hand.palm).xpos
        if self._hand.adhesion:  # Only the end of the long tool.
            palm = pads[0] + _TOOL_SHOWN * (palm - pads[0])
        shown = np.vstack([pads, palm, data.body(BODY).xpos + self._bounds])
        middle = (shown.min(axis=0) + shown.max(axis=0)) / 2
        half_m = np.linalg.norm(shown - middle, axis=1).max() + 0.012

        ahead = pads.mean(axis=0) - palm
        view = View(
            target=middle,
            distance_m=_DISTANCE_M,
            azimuth_deg=np.degrees(np.arctan2(ahead[1], ahead[0])) + turn_deg + 180,
            elevation_deg=-up_deg,
            field_deg=2 * np.degrees(np.arctan(half_m / _DISTANCE_M)),
        )
        return self._caster.picture(data, view, (side_px, side_px))
