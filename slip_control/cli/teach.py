"""`slip-control teach`."""

from pathlib import Path
from typing import Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides, ScenarioName
from slip_control.cli.namespace import Namespace, absolute_namespace
from slip_control.files import require_new_file

_AVERAGE_S = 1.0


def teach(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The scenario to write.")],
    scenario: ScenarioName = "rigid_cup",
    keep_posture: Annotated[
        bool,
        typer.Option(
            "--keep-posture", help="Keep the scenario's posture of the fingers and thumb."
        ),
    ] = False,
    overrides: Overrides = None,
    namespace: Namespace = "/",
    as_json: AsJson = False,
) -> None:
    """Save the robot's present pose as a scenario's grasp.

    First put the open hand around the object, with the ROS 2 stack running.
    """
    from slip_control.trials.scenario import load_scenario

    namespace = absolute_namespace(namespace)
    require_new_file(out)
    chosen = load_scenario(scenario, overrides or ())
    chosen.require_reference_rig("teach", any_sensor=True, any_mount=True)
    common.require_ros("teach")
    from slip_control.handling import teach as teaching
    from slip_control.ros.listener import read_joint_positions

    warnings: list[str] = []
    readings = read_joint_positions(namespace, _AVERAGE_S)
    taught = teaching.teach(chosen, readings, warnings.append, keep_posture=keep_posture)
    teaching.save_taught(out, taught)
    for message in warnings:
        common.warn(message)
    lab = taught.lab
    if as_json:
        stand = lab.model_dump(include={"stand_x_m", "stand_y_m", "stand_height_m"})
        common.print_json({"file": str(out), **stand, "warnings": warnings})
    else:
        common.out.print(
            f"Wrote {out}: the object stands at x {lab.stand_x_m:.3f} m, y {lab.stand_y_m:.3f} m, "
            f"{lab.stand_height_m:.3f} m above the table. Rehearse it: slip-control run {out}"
        )


COMMANDS = {"teach": teach}
