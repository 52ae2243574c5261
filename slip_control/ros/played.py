"""Opens a recording in the same way for the launch file and for each node of a replay."""

from collections.abc import Sequence

from slip_control.recordings import Recording, open_recording
from slip_control.trials.scenario import load_scenario, parse_overrides


def open_played(bag: str, scenario: str, overrides: Sequence[str]) -> Recording:
    """The `robot.*` settings that the user has given say what made one that does not say so."""
    robot = load_scenario(scenario, overrides).robot
    names = robot.changed(tuple(type(robot).model_fields))
    changed = {f"robot.{name}": getattr(robot, name) for name in names}
    return open_recording(bag, changed | parse_overrides(overrides))
