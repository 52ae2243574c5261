"""Takes a suction cup from a scenario's hand, and writes the hand back with what was fitted."""

from collections.abc import Mapping
from pathlib import Path

import yaml
from pydantic import ValidationError

from slip_control.errors import InputError
from slip_control.robot.adhesion_design import SETTINGS
from slip_control.robot.adhesion_spec import Suction
from slip_control.robot.design import designed
from slip_control.robot.hand_spec import DEFAULT_HAND, HandSpec, load_hand
from slip_control.trials.scenario import Scenario
from slip_control.yaml_file import first_error

SHIPPED_CUP = "suction"


def with_a_cup(scenario: Scenario, source: Path | str) -> Scenario:
    """The scenario, with the shipped cup unless it chooses a hand, which must then be a cup."""
    if scenario.robot.hand == DEFAULT_HAND:
        scenario = scenario.with_settings({"robot.hand": SHIPPED_CUP}, str(source))
    cup_of(scenario, source)
    return scenario


def cup_of(scenario: Scenario, source: Path | str = "--set") -> Suction:
    cup = hand_of(scenario).adhesion
    if not isinstance(cup, Suction):
        cause = f"must be {SHIPPED_CUP} or the hand file of a suction cup to hang and release"
        raise InputError(source, "robot.hand", f"{cause} payloads, not {scenario.robot.hand}")
    return cup


def hand_of(scenario: Scenario) -> HandSpec:
    """At the scenario's size and vacuum, but with its own file's names and mount."""
    robot = scenario.robot
    changes = {name: getattr(robot, name) for name in robot.changed(tuple(SETTINGS))}
    return designed(load_hand(robot.hand), changes)


def changed_cup(cup: Suction, section: str, values: Mapping[str, float]) -> Suction:
    """With values of its `stiffness` or its `release`. Raises `InputError` beyond their limits."""
    content = cup.model_dump()
    content[section] |= {name: float(f"{value:.5g}") for name, value in values.items()}
    try:
        return Suction.model_validate(content)
    except ValidationError as error:
        raise first_error(error, "the fitted cup") from error


def hand_text(scenario: Scenario, cup: Suction) -> str:
    """A hand file that is the scenario's hand with that cup."""
    hand = hand_of(scenario)
    content = {"format": hand.format, "version": hand.version}
    content |= hand.model_dump(mode="json", exclude_defaults=True)
    content |= {"name": f"{hand.name}_fitted", "adhesion": cup.model_dump(mode="json")}
    heading = "# Fitted by slip-control identify. identification.json says which values.\n"
    return heading + yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
