"""Reading and editing the tree of links and joints in a URDF's `<robot>` element."""

import xml.etree.ElementTree as ET
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.robot.placement import Mount

MOVING = ("revolute", "continuous", "prismatic")


def names(root: ET.Element, tag: str) -> set[str]:
    return {one.get("name", "") for one in root.findall(tag)}


def link_of(joint: ET.Element, end: str) -> str:
    """Its `parent` or its `child`."""
    return next((one.get("link", "") for one in joint.findall(end)), "")


def moving_joints(root: ET.Element) -> dict[str, ET.Element]:
    joints = root.findall("joint")
    return {joint.get("name", ""): joint for joint in joints if joint.get("type") != "fixed"}


def root_link(root: ET.Element, source: str | Path) -> str:
    """The name of the one link that is no joint's child."""
    children = {child.get("link") for child in root.findall("joint/child")}
    if len(roots := names(root, "link") - children) != 1:
        raise InputError(source, None, f"must have one root link, not {len(roots)}")
    return roots.pop()


def require_a_tree(root: ET.Element, source: str | Path) -> str:
    """The name of the root link, once every link has proved to hang from it."""
    links, children = names(root, "link"), set()
    for joint in root.findall("joint"):
        name, ends = joint.get("name"), [link_of(joint, end) for end in ("parent", "child")]
        if not name or not links.issuperset(ends) or ends[1] in children:
            cause = "must join two of the file's links, and each link may have one parent"
            raise InputError(source, f"joint {name}", cause)
        children.add(ends[1])
    if not links:
        raise InputError(
            source, None, "has no links; if it only defines macros, name a file that uses them"
        )
    top = root_link(root, source)
    if len(links_from(root, top)) != len(links):
        raise InputError(source, None, "has joints that form a ring")
    return top


def joints_below(root: ET.Element, link: str) -> Iterator[ET.Element]:
    """Depth first and in the file's order, which is how MuJoCo numbers them."""
    for joint in root.findall("joint"):
        if link_of(joint, "parent") == link:
            yield joint
            yield from joints_below(root, link_of(joint, "child"))


def joints_above(root: ET.Element, link: str) -> list[ET.Element]:
    """From the root down to that link."""
    by_child = {link_of(joint, "child"): joint for joint in root.findall("joint")}
    chain: list[ET.Element] = []
    while (joint := by_child.pop(link, None)) is not None:
        chain.insert(0, joint)
        link = link_of(joint, "parent")
    return chain


def links_from(root: ET.Element, link: str) -> list[str]:
    """That link and all that it carries."""
    return [link, *(link_of(joint, "child") for joint in joints_below(root, link))]


def remove_links(root: ET.Element, links: Collection[str]) -> None:
    """And every joint that ends on one of them."""
    root[:] = [
        part
        for part in root
        if not (part.tag == "link" and part.get("name") in links)
        and not (
            part.tag == "joint" and any(link_of(part, end) in links for end in ("parent", "child"))
        )
    ]


def remove_tool(root: ET.Element, last_joint: str, flange: str) -> list[str]:
    """Take off what an arm's model carries past its last joint, and give those links' names.

    The links that lead to the flange stay, and so do bare frames such as `tool0`.
    """
    wrist = link_of(moving_joints(root)[last_joint], "child")
    needed = {link_of(joint, "child") for joint in joints_above(root, flange)}
    filled = {link.get("name") for link in root.findall("link") if link.find("*") is not None}
    tool: list[str] = []
    for joint in joints_below(root, wrist):
        link = link_of(joint, "child")
        if link not in (*needed, *tool) and (link in filled or joint.get("type") != "fixed"):
            tool += links_from(root, link)
    remove_links(root, tool)
    return tool


def sort_joints(root: ET.Element, top: str, order: Iterable[str]) -> None:
    """Put the joints in such an order that, depth first, those that move come as in `order`."""
    rank = {name: index for index, name in enumerate(order)}

    def ranks(joints: Iterable[ET.Element]) -> list[int]:
        return [rank[name] for joint in joints if (name := joint.get("name", "")) in rank]

    def first(joint: ET.Element) -> int:
        return min(ranks([joint, *joints_below(root, link_of(joint, "child"))]), default=len(rank))

    if (found := ranks(joints_below(root, top))) != sorted(found):
        joints = sorted(root.findall("joint"), key=first)
        root[:] = [part for part in root if part.tag != "joint"] + joints


def weld(parent: str, child: str, mount: Mount | None = None) -> ET.Element:
    mount = mount or Mount()
    joint = ET.Element("joint", name=f"{child}_fixed_joint", type="fixed")
    ET.SubElement(joint, "parent", link=parent)
    ET.SubElement(joint, "child", link=child)
    ET.SubElement(joint, "origin", xyz=words(mount.xyz_m), rpy=words(mount.rpy_rad))
    return joint


def set_ball_inertia(link: ET.Element, mass_kg: float, radius_m: float = 0.01) -> None:
    """Give it the mass and the inertia of a solid ball, in place of any that it has."""
    link[:] = [part for part in link if part.tag != "inertial"]
    inertial, moment = ET.SubElement(link, "inertial"), f"{0.4 * mass_kg * radius_m**2:.6g}"
    ET.SubElement(inertial, "mass", value=repr(mass_kg))
    products = dict.fromkeys(("ixy", "ixz", "iyz"), "0")
    ET.SubElement(inertial, "inertia", dict.fromkeys(("ixx", "iyy", "izz"), moment) | products)


def words(values: Iterable[float]) -> str:
    """Numbers as an attribute holds them."""
    return " ".join(repr(float(value)) for value in values)


def numbers(element: ET.Element | None, key: str, default: str) -> np.ndarray:
    return np.array((default if element is None else element.get(key, default)).split(), float)


def origin_of(element: ET.Element) -> np.ndarray:
    """The pose that a joint's or a shape's `<origin>` states, shape (4, 4)."""
    origin, pose = element.find("origin"), np.eye(4)
    pose[:3, :3] = Rotation.from_euler("xyz", numbers(origin, "rpy", "0 0 0")).as_matrix()
    pose[:3, 3] = numbers(origin, "xyz", "0 0 0")
    return pose
