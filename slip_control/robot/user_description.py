"""Takes the arm, and the hand's place on it, from a user's description of their whole robot.

The hand itself stays that of its file, whose model has the pads' frames that a maker's lacks.
"""

import xml.etree.ElementTree as ET
from pathlib import Path

from slip_control.errors import InputError
from slip_control.robot.arm_spec import ArmSpec
from slip_control.robot.hand_spec import HandSpec, Mount
from slip_control.robot.model_file import ModelFile
from slip_control.robot.urdf_tree import joints_above, link_of, names, root_link

_NAMES_HINT = "set robot.prefix or robot.rename, or choose another robot.hand"
_NO_LIMIT = "1e6"


def carrying_arm(
    description: ET.Element, source: Path, hand: HandSpec, hand_model: ET.Element
) -> tuple[ArmSpec, ET.Element, Mount]:
    """All between the description's root and the hand's: as an arm, its model and the mount."""
    joints = {joint.get("name"): joint for joint in description.findall("joint")}
    for name in hand.joints:
        if name not in joints:
            alike = [str(theirs) for theirs in joints if str(theirs).endswith(name)]
            has = f", but has {alike[0]}" if alike else ""
            raise InputError(source, None, f"lacks the hand's joint {name}{has}; {_NAMES_HINT}")
    hand_root = root_link(hand_model, hand.model.file)
    chain = _joints_above(description, hand_root, source)
    if not chain:
        cause = f"has nothing that carries the hand's root link {hand_root}; {_NAMES_HINT}"
        raise InputError(source, None, cause)
    *chain, weld = chain
    if weld.get("type") != "fixed":
        raise InputError(source, f"joint {weld.get('name')}", "must be fixed: it mounts the hand")

    model = ET.Element("robot")
    model.extend(description.findall("material"))
    above = [link_of(joint, "parent") for joint in (*chain, weld)]
    model.extend(link for link in description.findall("link") if link.get("name") in above)
    model.extend(chain)
    moving = [joint for joint in chain if joint.get("type") != "fixed"]
    for joint in moving:
        _check_movement(joint, source)
    arm = ArmSpec(
        name=description.get("name") or source.stem,
        model=ModelFile(file=str(source)),
        flange=above[-1],
        joints=tuple(joint.attrib["name"] for joint in moving),
        home=(0.0,) * len(moving),
    )
    return arm, model, _mount_of(weld, source)


def _joints_above(description: ET.Element, link: str, source: Path) -> list[ET.Element]:
    chain, links = joints_above(description, link), names(description, "link")
    for joint in reversed(chain):
        if link_of(joint, "parent") not in links:
            raise InputError(source, f"joint {joint.get('name')}", "has no parent link")
    return chain


def _check_movement(joint: ET.Element, source: Path) -> None:
    """The loop only reads the arm's joints, so it needs neither their limits nor their ties."""
    if joint.get("type") not in ("revolute", "continuous", "prismatic"):
        cause = f"is {joint.get('type')}; those that carry the hand must turn, slide or be fixed"
        raise InputError(source, f"joint {joint.get('name')}", cause)
    joint[:] = [part for part in joint if part.tag != "mimic"]
    if joint.find("limit") is None:
        ET.SubElement(joint, "limit", effort=_NO_LIMIT, velocity=_NO_LIMIT)


def _mount_of(weld: ET.Element, source: Path) -> Mount:
    origin = next((one.attrib for one in weld.findall("origin")), {})
    try:
        return Mount.model_validate(
            {
                "xyz_m": origin.get("xyz", "0 0 0").split(),
                "rpy_rad": origin.get("rpy", "0 0 0").split(),
            }
        )
    except ValueError as error:
        cause = "its origin must hold three numbers for xyz, and three for rpy"
        raise InputError(source, f"joint {weld.get('name')}", cause) from error
