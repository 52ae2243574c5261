"""The shipped parallel jaw, written in other ways."""

import yaml

from slip_control.resources import resource

JAW = {"robot.hand": "parallel_jaw", "robot.sensor": "force_torque"}
LENGTHS = ("open", "closed", "speed", "approach_speed", "release_speed", "max_speed", "dead_band")


def jaw_file(folder, change, name="my_jaw"):
    content = yaml.safe_load(resource("config", "hands", "parallel_jaw.yaml").read_text())
    content["name"] = name
    change(content)
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(content))
    return str(path)


def in_millimetres(hand):
    actuator = hand["actuators"][0]
    actuator |= {key: 1000 * actuator[key] for key in LENGTHS}
    actuator |= {"unit": "mm", "stiffness": actuator["stiffness"] / 1000}


def reordered(hand):
    hand["pads"].reverse()
