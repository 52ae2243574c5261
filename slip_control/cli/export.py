"""`slip-control export`."""

from pathlib import Path
from typing import Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides, ScenarioName


def export(
    scenario: ScenarioName = "rigid_cup",
    overrides: Overrides = None,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="An .xml file, or a folder for scene.xml.")
    ] = Path("scene.xml"),
    as_json: AsJson = False,
) -> None:
    """Write the robot, lab and object as one MJCF file for MuJoCo."""
    from slip_control.files import new_file, require_new_file
    from slip_control.sim.mjcf import scene_mjcf
    from slip_control.trials.scenario import load_scenario

    path = out if out.suffix.lower() in (".xml", ".mjcf") else out / "scene.xml"
    require_new_file(path)
    chosen = load_scenario(scenario, overrides or ())
    text = scene_mjcf(chosen, chosen.name)
    with new_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
    if chosen.robot.load().hand.adhesion:
        common.warn("the file has the gripper's sprung face but not its attraction, which is code")
    if as_json:
        common.print_json({"scenario": chosen.name, "file": str(path)})
    else:
        common.out.print(f"Wrote {path}. To look at it: python -m mujoco.viewer --mjcf {path}")


COMMANDS = {"export": export}
