"""Ray-cast pictures of a cell, drawn from a model of their own so that no result can change."""

import colorsys
from collections.abc import Sequence

import mujoco
import numpy as np
from PIL import Image

from slip_control.handling.picking.world import World
from slip_control.handling.scenes import CellScenario, Part
from slip_control.handling.scenes.bodies import CONTAINER, FLOOR
from slip_control.handling.scenes.colours import rgb
from slip_control.reports.ray_cast import RayCaster
from slip_control.reports.views import View
from slip_control.sim.scene import SOLID_GROUP

_SKY = (0.93, 0.95, 0.98)
_GOLDEN = 0.618034
_FIELD_DEG = 35.0


class CellCamera:
    """Draws the cell of those parts. Parts of one kind share a colour."""

    def __init__(self, scenario: CellScenario, parts: Sequence[Part]) -> None:
        self._scenario = scenario
        self._world = world = World(scenario, parts, np.random.default_rng(0), visuals=True)
        model = world.model
        shown = model.geom_group != SOLID_GROUP
        shown |= ~np.isin(model.geom_bodyid, model.geom_bodyid[shown])  # With no other looks.
        container = model.geom_bodyid == model.body(CONTAINER).id
        of_scene = container | np.isin(model.geom_bodyid, world.bodies.ids)
        self._with_robot = RayCaster(model, shown, _SKY)
        self._without_robot = RayCaster(model, shown & of_scene, _SKY)
        kinds = list(dict.fromkeys(part.name for part in parts))
        for caster in (self._with_robot, self._without_robot):
            caster.rgba[container] = 0.5, 0.55, 0.62, 1
            caster.rgba[model.geom(FLOOR).id] = 0.68, 0.72, 0.77, 1
            for part, body in zip(parts, world.bodies.ids, strict=True):
                own = colorsys.hsv_to_rgb(kinds.index(part.name) * _GOLDEN % 1, 0.75, 0.92)
                colour = rgb(part.look.colour) if part.look.colour else own
                caster.rgba[model.geom_bodyid == body] = *colour, 1

    def picture(self, qpos: np.ndarray, size: tuple[int, int] = (480, 368)) -> Image.Image:
        """The container, the hand and the way that it carries, with the cell's `qpos`."""
        world, pick = self._world, self._scenario.pick
        world.data.qpos[:] = qpos
        mujoco.mj_kinematics(world.model, world.data)
        length_m, width_m, height_m = self._scenario.scene.size_m
        target = np.add(pick.container_m, [*np.multiply(pick.carry_m, 0.35), height_m + 0.05])
        span_m = max(length_m, width_m) + np.hypot(*pick.carry_m)
        view = View(target, 1.45 * span_m + height_m, 172, -42, _FIELD_DEG)
        return self._with_robot.picture(world.data, view, size)

    def container(self, poses: np.ndarray, size: tuple[int, int] = (400, 300)) -> Image.Image:
        """The container alone, with the parts at those poses in its frame, shape (parts, 7)."""
        world = self._world
        world.bodies.place_all(poses)
        mujoco.mj_kinematics(world.model, world.data)
        length_m, width_m, height_m = self._scenario.scene.size_m
        target = np.add(self._scenario.pick.container_m, [0, 0, height_m / 2])
        distance_m = 1.65 * max(width_m, length_m * size[1] / size[0]) + height_m
        view = View(target, distance_m, 90, -72, _FIELD_DEG)
        return self._without_robot.picture(world.data, view, size)
