"""A robot under the names that a user's own ROS system gives its joints and links."""

import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase

from slip_control.errors import InputError
from slip_control.robot.arm_spec import ArmSpec
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.placement import Attachment

Rename = Callable[[str], str]
_NAMING = (
    ("link", "name"),
    ("joint", "name"),
    ("joint/parent", "link"),
    ("joint/child", "link"),
    ("joint/mimic", "joint"),
)
"""Each place in a URDF that names a link or a joint."""


def renamer(prefix: str, names: Mapping[str, str]) -> Rename:
    """A name that `names` gives is taken as it stands. Any other but `world` gets the prefix."""
    return lambda name: names.get(name, name if name == "world" else prefix + name)


def rename_model(model: ET.Element, rename: Rename) -> None:
    """Rename a URDF's links and joints in place."""
    for path, attribute in _NAMING:
        for element in model.findall(path):
            element.set(attribute, rename(element.get(attribute, "")))
    for tag in ("link", "joint"):
        for name, count in Counter(one.get("name") for one in model.findall(tag)).items():
            if count > 1:
                raise InputError("robot.rename", None, f"makes two {tag}s named {name}")


def require_known(names: Iterable[str], *models: ET.Element) -> None:
    """Refuse to rename what is neither a link nor a joint of the models."""
    known = {one.get("name") for model in models for one in model if one.tag in ("link", "joint")}
    if unknown := set(names) - known:
        cause = "is neither a joint nor a link of the hand or the arm"
        raise InputError("robot.rename", min(unknown), cause)


def renamed_arm(arm: ArmSpec, rename: Rename) -> ArmSpec:
    joints = tuple(map(rename, arm.joints))
    fitting = _moved(arm.flange_fitting, rename)
    return arm.model_copy(
        update={"flange": rename(arm.flange), "flange_fitting": fitting, "joints": joints}
    )


def _moved(fitting: Attachment | None, rename: Rename) -> Attachment | None:
    return fitting and fitting.model_copy(update={"parent": rename(fitting.parent)})


def renamed_hand(hand: HandSpec, rename: Rename) -> HandSpec:
    actuators = tuple(
        one.model_copy(
            update={"joint": rename(one.joint), "coupled": tuple(map(rename, one.coupled))}
        )
        for one in hand.actuators
    )
    pads = tuple(
        pad.model_copy(
            update={
                "link": rename(pad.link),
                "body": pad.body and rename(pad.body),
                "fitting": _moved(pad.fitting, rename),
            }
        )
        for pad in hand.pads
    )
    posture = {rename(joint): at for joint, at in hand.grasp.posture.items()}
    simulation = hand.simulation
    if simulation is not None:
        # A pattern need not fit the new names, so each servo is given its joints by name.
        servos = tuple(
            servo.model_copy(update={"joints": rename(joint)})
            for servo in simulation.servos
            for joint in hand.joints
            if fnmatchcase(joint, servo.joints)
        )
        solid_links = tuple(map(rename, simulation.solid_links))
        simulation = simulation.model_copy(update={"servos": servos, "solid_links": solid_links})
    adhesion = hand.adhesion
    if adhesion is not None:
        adhesion = adhesion.model_copy(update={"link": rename(adhesion.link)})
    return hand.model_copy(
        update={
            "adhesion": adhesion,
            "palm": rename(hand.palm),
            "joints": tuple(map(rename, hand.joints)),
            "actuators": actuators,
            "pads": pads,
            "grasp": hand.grasp.model_copy(update={"posture": posture}),
            "simulation": simulation,
        }
    )
