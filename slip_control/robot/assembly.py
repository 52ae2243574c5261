"""Mounts a hand's URDF on an arm's, and checks both against their files."""

import xml.etree.ElementTree as ET
from collections.abc import Iterable

import numpy as np

from slip_control.errors import InputError
from slip_control.robot import urdf_tree as tree
from slip_control.robot.arm_spec import ArmSpec
from slip_control.robot.hand_spec import HandSpec, PadFitting
from slip_control.robot.placement import Attachment, Mount

WORLD = "world"
_SLIDING_UNITS = ("m", "mm")
_PAD_KG, _PAD_COLOUR = 0.005, "0.36 0.78 0.45 1"


def read_arm(arm: ArmSpec) -> ET.Element:
    """Its model, with a flange, and without any tool of its own."""
    root = arm.model.read()
    if arm.flange_fitting:
        _fit(arm, root, arm.flange, arm.flange_fitting, "flange_fitting")
    last = arm.joints[-1] if arm.joints else ""
    if not arm.model.is_ours and last in tree.moving_joints(root):
        tree.remove_tool(root, last, arm.flange)
    return root


def read_hand(hand: HandSpec) -> ET.Element:
    """Its model, with the pads that its file fits to it."""
    root = hand.model.read()
    for index, pad in enumerate(hand.pads):
        if pad.fitting:
            link = _fit(hand, root, pad.link, pad.fitting, f"pads.{index}.fitting")
            _add_domes(link, pad.fitting)
    return root


def _fit(
    spec: ArmSpec | HandSpec, root: ET.Element, name: str, fitting: Attachment, field: str
) -> ET.Element:
    links = tree.names(root, "link")
    if fitting.parent not in links:
        raise InputError(spec.name, field, f"{fitting.parent} is not a link of {spec.model.file}")
    if name in links:
        raise InputError(spec.name, field, f"adds the link {name}, but the model has one already")
    root.append(tree.weld(fitting.parent, name, fitting))
    return ET.SubElement(root, "link", name=name)


def _add_domes(link: ET.Element, fitting: PadFitting) -> None:
    tree.set_ball_inertia(link, _PAD_KG, fitting.radius_m)
    for tag in ("visual", "collision"):
        for centre in fitting.domes_m:
            shape = ET.SubElement(link, tag)
            ET.SubElement(shape, "origin", xyz=tree.words(centre))
            ET.SubElement(ET.SubElement(shape, "geometry"), "sphere", radius=repr(fitting.radius_m))
    for visual in link.findall("visual"):
        ET.SubElement(ET.SubElement(visual, "material", name="pad"), "color", rgba=_PAD_COLOUR)


def assemble(
    arm: ArmSpec, hand: HandSpec, models: tuple[ET.Element, ET.Element] | None = None
) -> str:
    """One URDF whose root is `world`, with its joints in the order of the two files.

    Args:
        models: The arm's and the hand's, in place of those that their files name.
    """
    arm_root, hand_root = models or (read_arm(arm), read_hand(hand))
    _check(arm, arm_root, {"flange": [arm.flange]})
    pads = [link for pad in hand.pads for link in (pad.link, pad.body) if link]
    solids = hand.simulation.solid_links if hand.simulation else ()
    _check(hand, hand_root, {"palm": [hand.palm], "pads": pads, "simulation.solid_links": solids})
    _check_actuators(hand, hand_root)
    _check_face(hand, hand_root)
    taken = tree.names(arm_root, "joint")
    for joint in hand_root.findall("joint[@type='fixed']"):
        if joint.get("name") in taken:
            joint.set("name", f"hand_{joint.get('name')}")
    for tag in ("link", "joint"):
        if shared := tree.names(arm_root, tag) & tree.names(hand_root, tag):
            cause = f"has the {tag} {min(shared)}, and so has the arm {arm.name}"
            remedy = "; give it another name in model.links" if tag == "link" else ""
            raise InputError(hand.name, "model", cause + remedy)
    hand_base = tree.root_link(hand_root, hand.model.file)
    tree.sort_joints(hand_root, hand_base, hand.joints)

    robot = ET.Element("robot", name=f"{arm.name}_{hand.name}")
    materials = {one.get("name"): one for one in (*hand_root, *arm_root) if one.tag == "material"}
    robot.extend(materials.values())
    if (base := tree.root_link(arm_root, arm.model.file)) != WORLD:
        ET.SubElement(robot, "link", name=WORLD)
        robot.append(tree.weld(WORLD, base, arm.base))
    elif arm.base != Mount():
        cause = f"cannot move the link {WORLD}; name the link under it in model.root"
        raise InputError(arm.name, "base", cause)
    robot.extend(one for one in arm_root if one.tag in ("link", "joint"))
    robot.extend(hand_root.findall("link"))
    robot.append(tree.weld(arm.flange, hand_base, hand.mount))
    robot.extend(hand_root.findall("joint"))
    return ET.tostring(robot, encoding="unicode")


def _check(spec: ArmSpec | HandSpec, root: ET.Element, links: dict[str, Iterable[str]]) -> None:
    for field, names in links.items():
        if missing := set(names) - tree.names(root, "link"):
            raise InputError(spec.name, field, f"{min(missing)} is not a link of {spec.model.file}")
    moving = tree.moving_joints(root)
    if set(moving) != set(spec.joints):
        cause = f"must list the moving joints of {spec.model.file}: {', '.join(moving)}"
        raise InputError(spec.name, "joints", cause)
    for name, joint in moving.items():
        limit = joint.find("limit")
        stated = all(tree.numbers(limit, key, "0")[0] > 0 for key in ("effort", "velocity"))
        if joint.get("type") not in tree.MOVING or not stated:
            cause = "must turn or slide, and state the limits of its effort and its velocity"
            cause += "; model.joints can give them"
            raise InputError(spec.model.file, f"joint {name}", cause)


def _check_face(hand: HandSpec, root: ET.Element) -> None:
    if hand.adhesion is None:
        return
    link = hand.adhesion.link
    joints = {
        tuple(joint.findall(end)[0].get("link") for end in ("parent", "child")): joint
        for joint in root.findall("joint")
    }
    if (hand.palm, link) not in joints:
        cause = f"{link} must be a link of {hand.model.file} that is fixed to {hand.palm}"
        raise InputError(hand.name, "adhesion.link", cause)
    pose = tree.origin_of(joints[hand.palm, link])
    if not np.allclose(pose[:3, :3], np.eye(3), atol=1e-4):
        raise InputError(hand.name, "adhesion.link", f"{link} must have the axes of {hand.palm}")
    if not np.allclose(pose[:3, 3], hand.adhesion.face_m, atol=1e-5):
        cause = f"must be where the model has {link}, which is {pose[:3, 3].round(5).tolist()}"
        raise InputError(hand.name, "adhesion.face_m", cause)


def _check_actuators(hand: HandSpec, root: ET.Element) -> None:
    joints = {joint.get("name"): joint for joint in root.findall("joint")}
    for index, actuator in enumerate(hand.actuators):
        joint, field = joints[actuator.joint], f"actuators.{index}"
        if (joint.get("type") == "prismatic") != (actuator.unit in _SLIDING_UNITS):
            cause = f"is {actuator.unit}, but {actuator.joint} is {joint.get('type')}"
            raise InputError(hand.name, f"{field}.unit", cause)
        if joint.find("mimic") is not None:
            cause = f"{actuator.joint} mimics another joint; name that one"
            raise InputError(hand.name, f"{field}.joint", cause)
        limit = joint.findall("limit")[0]
        low, high = float(limit.get("lower", "-inf")), float(limit.get("upper", "inf"))
        for end in ("open", "closed"):
            if not low - 1e-4 <= (at := getattr(actuator.in_si(), end)) <= high + 1e-4:
                cause = f"is {at:g} in SI, but {actuator.joint} moves from {low:g} to {high:g}"
                raise InputError(hand.name, f"{field}.{end}", cause)
