"""What RViz draws: electrodes, force arrows, the lab, the container, the alarm and the status."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose
from scipy.spatial.transform import Rotation
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from slip_control.grip.status import WARNING_STATES, GripStatus, State
from slip_control.robot import lab as layout
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.robot import reference_robot
from slip_control.ros.nodes.object_marker import shaped
from slip_control.tactile.biotac.frame import ELECTRODE_COUNTS, SP_ELECTRODES
from slip_control.tactile.biotac.layout import ELECTRODE_DIRECTIONS, PAD_RADIUS_M
from slip_control.trials.scenario import Scenario

ARROW_M_PER_N = 0.012
_FULL_COLOUR_STRAIN = 1.0
_SCALE = np.array([(0.15, 0.25, 0.7), (0.1, 0.75, 0.8), (1.0, 0.9, 0.1), (0.9, 0.1, 0.1)])
_GREY, _WHITE, _AMBER, _RED = (
    (0.5, 0.5, 0.5, 1.0),
    (1, 1, 1, 1),
    (1, 0.7, 0.1, 1),
    (1, 0.15, 0.15, 1),
)


def fingertip_markers(
    working: np.ndarray, force_n: np.ndarray, strain: np.ndarray, hand: HandSpec | None = None
) -> list[Marker]:
    """Each pad's normal force, and a BioTac's electrodes, blue at rest to red when pressed."""
    markers = []
    for index, pad in enumerate((hand or reference_robot().hand).pads):
        finger, link = pad.name, pad.link
        pressed = (
            np.maximum(strain[index], 0)
            if strain.shape[1] == SP_ELECTRODES
            else np.zeros(SP_ELECTRODES)
        )
        dots = _marker(f"electrodes_{finger}", Marker.SPHERE_LIST, link, (0.0028,) * 3, _WHITE)
        dots.points = _ELECTRODE_POINTS
        shade = np.sqrt(pressed / _FULL_COLOUR_STRAIN) * (len(_SCALE) - 1)
        colours = np.column_stack([np.interp(shade, range(len(_SCALE)), part) for part in _SCALE.T])
        dots.colors = [_colour((*rgb, 1) if working[index] else _GREY) for rgb in colours.tolist()]

        arrow = _marker(f"force_{finger}", Marker.ARROW, link, (0.003, 0.006, 0.0), _AMBER)
        towards = pressed**2 @ ELECTRODE_DIRECTIONS + (0, -1e-6, 0)
        towards /= np.linalg.norm(towards)
        lengths = (PAD_RADIUS_M, PAD_RADIUS_M + ARROW_M_PER_N * force_n[index])
        arrow.points = [_point(length * towards) for length in lengths]
        if force_n[index] < 0.05:
            arrow.action = Marker.DELETE
        markers += [dots, arrow] if strain.shape[1] in ELECTRODE_COUNTS else [arrow]
    return markers


def scene_markers(scenario: Scenario, object_pose: Pose | None, gripped: bool) -> list[Marker]:
    """Without a simulator's `object_pose`, the container is drawn where it ought to be."""
    lab, held = scenario.lab, scenario.object
    x, y = lab.stand_x_m, lab.stand_y_m
    spout, width = lab.spout_height_m(held.height_m), layout.STAND_WIDTH_M
    steel, orange = (0.5, 0.52, 0.56, 1), (0.95, 0.55, 0.1, 1)
    markers = [
        _marker(
            "table",
            Marker.CUBE,
            "world",
            layout.TABLE_SIZE_M,
            (0.78, 0.68, 0.54, 1),
            layout.TABLE_CENTRE_M,
        ),
        _marker(
            "stand",
            Marker.CUBE,
            "world",
            (width, width, lab.stand_height_m),
            steel,
            (x, y, lab.stand_height_m / 2),
        ),
    ]
    for ring in range(8):
        across = max(2 * layout.FUNNEL_RADIUS_M * (ring - 2) / 5, 0.015)
        height = layout.FUNNEL_HEIGHT_M / 8
        place = (x, y, spout + (ring + 0.5) * height)
        markers.append(
            _marker("funnel", Marker.CYLINDER, "world", (across, across, height), orange, place)
        )
        markers[-1].id = ring
    size = (held.diameter_m, held.diameter_m, held.height_m)
    cup = _marker(
        "container",
        Marker.CYLINDER,
        "world",
        size,
        (0.3, 0.55, 0.95, 0.45),
        lab.object_centre(held.height_m),
    )
    if object_pose is not None:
        cup.pose = object_pose
    elif gripped:
        in_palm = np.linalg.inv(scenario.grasp.palm_pose(np.zeros(3)))
        cup.header.frame_id = scenario.robot.load().hand.palm
        cup.pose.position = _point(in_palm[:3, 3])
        turn = cup.pose.orientation
        turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(in_palm[:3, :3]).as_quat().tolist()
    return [*markers, shaped(cup, held)]


def status_markers(
    scenario: Scenario, status: GripStatus, values: dict[str, str], slipping: bool
) -> list[Marker]:
    """Lines of text beside the lifted container, and a red ball while the alarm is on."""
    x, y, z = scenario.lab.object_centre(scenario.object.height_m) + np.array(
        [0, 0, scenario.lab.lift_m]
    )
    colour = (
        _RED
        if status.state is State.FAULT
        else _AMBER
        if status.state in WARNING_STATES
        else _WHITE
    )
    texts = [("status", f"{status.state.value}: {status.reason}", colour)]
    if "container" in values:
        grams, grip_n = 1e3 * float(values["added_mass_kg"]), float(values["grip_n"])
        texts.append(
            ("weight", f"+{grams:.0f} g, {values['container']}, grip {grip_n:.1f} N", _WHITE)
        )
    margin = ""
    if values.get("load_margin_n"):
        known = "felt" if values.get("friction") else "guessed"
        margin = f"load margin {float(values['load_margin_n']):+.1f} N (friction {known})"
    texts.insert(0, ("load_margin", margin, _WHITE))
    markers = []
    for (name, text, shade), drop in zip(texts, (0.065, 0.115, 0.085), strict=False):
        marker = _marker(
            name, Marker.TEXT_VIEW_FACING, "world", (0.004, 0, 0.013), shade, (x, y, z - drop)
        )
        marker.text = textwrap.fill(text, 48)
        marker.action = Marker.ADD if text else Marker.DELETE
        markers.append(marker)
    alarm = _marker("slip_alarm", Marker.SPHERE, "world", (0.03,) * 3, _RED, (x, y, z + 0.11))
    alarm.action = Marker.ADD if slipping else Marker.DELETE
    return [*markers, alarm]


def _marker(
    name: str,
    kind: int,
    frame: str,
    size: Sequence[float],
    colour: Sequence[float],
    place: Any = (0, 0, 0),
) -> Marker:
    """Its stamp is zero and it is locked to its frame, so it follows the robot on any clock."""
    marker = Marker(ns=name, type=kind, action=Marker.ADD, frame_locked=True, color=_colour(colour))
    marker.header.frame_id = frame
    marker.pose.position = _point(place)
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, size)
    return marker


def _point(place: Any) -> Point:
    x, y, z = map(float, place)
    return Point(x=x, y=y, z=z)


def _colour(colour: Sequence[float]) -> ColorRGBA:
    r, g, b, a = map(float, colour)
    return ColorRGBA(r=r, g=g, b=b, a=a)


_ELECTRODE_POINTS = [_point(1.05 * PAD_RADIUS_M * towards) for towards in ELECTRODE_DIRECTIONS]
"""On the skin over each electrode, where they can be seen."""
