"""Tells the UR10 what it carries. A wrong payload causes protective stops."""

import time
import xml.etree.ElementTree as ET
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from slip_control.robot.kinematics import chain, pad_centres
from slip_control.robot.shadow.description import PALM_LINK, robot_urdf
from slip_control.trials.task import Steps, TaskError

if TYPE_CHECKING:
    from rclpy.node import Node

SERVICE = "io_and_status_controller/set_payload"
RATED_KG = 10.0
TIMEOUT_S = 10.0
_MOUNT = "rh_forearm"


def payload(
    object_kg: float, joints: np.ndarray, hand_side: str = "right"
) -> tuple[float, np.ndarray]:
    """The mass of the hand and the object, and their centre in `tool0`, shape (3,), m.

    The object is taken to be midway between the thumb's pad and the fingers'. A joint whose
    position is unknown counts as straight.
    """
    joints = np.nan_to_num(joints)
    pads = pad_centres(joints)
    parts = [(object_kg, PALM_LINK, (pads[:-1].mean(axis=0) + pads[-1]) / 2)]
    for link in ET.fromstring(robot_urdf()).findall("link[inertial]"):
        if link.attrib["name"].startswith("rh_"):
            kg = float(link.findall("inertial/mass")[0].attrib["value"])
            at = link.findall("inertial/origin")[0].attrib["xyz"].split()
            parts.append((kg, link.attrib["name"], np.array(at, dtype=float)))
    centres = [chain(_MOUNT, name).pose(joints) @ np.append(at, 1) for _, name, at in parts]
    masses = [kg for kg, _, _ in parts]
    centre = np.average(centres, axis=0, weights=masses)
    if hand_side == "left":
        centre[0] *= -1
    tool, mount = (chain("flange", name).pose(joints) for name in ("tool0", _MOUNT))
    return sum(masses), (np.linalg.inv(tool) @ mount @ centre)[:3]


def set_payload(
    node: "Node", object_kg: float, joints: np.ndarray, hand_side: str = "right"
) -> Steps:
    """Ask the driver, yielding while `node` is spun. Raises `TaskError` unless the arm agrees."""
    if not object_kg >= 0:
        raise TaskError(f"the object's mass must be 0 kg or more, not {object_kg:g}")
    mass_kg, centre = payload(object_kg, joints, hand_side)
    if mass_kg > RATED_KG:
        raise TaskError(f"hand and object weigh {mass_kg:.1f} kg; the UR10 carries {RATED_KG:g}")
    try:
        from ur_msgs.srv import SetPayload
    except ImportError as error:
        raise TaskError("setting the payload needs ur_msgs: install ros-jazzy-ur-msgs") from error

    request = SetPayload.Request(mass=float(mass_kg))
    gravity = request.center_of_gravity
    gravity.x, gravity.y, gravity.z = centre.tolist()
    client = node.create_client(SetPayload, SERVICE)
    try:
        yield from _until(client.service_is_ready, "is not offered; is the UR driver running?")
        answer = client.call_async(request)
        yield from _until(answer.done, "gave no answer")
        if not answer.result().success:
            raise TaskError(f"the arm refused a payload of {mass_kg:.2f} kg; see the driver's log")
    finally:
        node.destroy_client(client)


def _until(done: Callable[[], bool], failure: str) -> Steps:
    end_s = time.monotonic() + TIMEOUT_S
    while not done():
        if time.monotonic() > end_s:
            raise TaskError(f"{SERVICE} {failure}")
        yield
