"""Scenes of many parts: in a bin or on a table, thrown or laid out, under a camera."""

from slip_control.handling.scenes.bodies import PartBodies, add_scene, container_boxes
from slip_control.handling.scenes.camera import Camera
from slip_control.handling.scenes.camera_models import load_camera, scene_camera
from slip_control.handling.scenes.cell_scenario import CellScenario, load_cell_scenario
from slip_control.handling.scenes.layout import lay_out, lay_out_in_stages
from slip_control.handling.scenes.look import Look
from slip_control.handling.scenes.parts import Part, draw_parts, part_counts, random_part
from slip_control.handling.scenes.parts_file import load_parts
from slip_control.handling.scenes.settings import CameraSettings, SceneSettings

__all__ = [
    "Camera",
    "CameraSettings",
    "CellScenario",
    "Look",
    "Part",
    "PartBodies",
    "SceneSettings",
    "add_scene",
    "container_boxes",
    "draw_parts",
    "lay_out",
    "lay_out_in_stages",
    "load_camera",
    "load_cell_scenario",
    "load_parts",
    "part_counts",
    "random_part",
    "scene_camera",
]
