"""`slip-control hand`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides, Seed
from slip_control.errors import InputError


def hand(
    model: Annotated[
        Path,
        typer.Argument(
            metavar="MODEL",
            help="A URDF, xacro or MJCF; or a hand file, whose model and servos are kept.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The hand file to write. Its picture goes beside it."),
    ] = None,
    arguments: Annotated[
        list[str] | None,
        typer.Option("--arg", metavar="NAME:=VALUE", help="An argument for xacro. Repeatable."),
    ] = None,
    overrides: Overrides = None,
    seed: Seed = 0,
    trial: Annotated[bool, typer.Option(help="Try the grasp on the filling cup.")] = True,
    as_json: AsJson = False,
) -> None:
    """Draft a hand file from a URDF, xacro or MJCF model.

    It finds the fingertips and a grasp, tries the grasp in a trial, and draws it. Use the file with
    --set robot.hand=FILE.

        slip-control hand my_hand.urdf --out my_hand.yaml
    """
    from slip_control.files import new_files
    from slip_control.handling.drafting import findings
    from slip_control.handling.drafting.draft import draft_hand
    from slip_control.handling.drafting.picture import save_picture
    from slip_control.handling.drafting.saving import hand_text
    from slip_control.handling.drafting.starting_point import starting_point
    from slip_control.trials.scenario import Scenario, parse_overrides

    out = out or Path(f"{model.name.partition('.')[0] or 'hand'}.yaml")
    if out.name in ("", "..") or (picture := out.with_suffix(".png")) == out:
        raise InputError("--out", None, "must name a YAML file, such as my_hand.yaml")
    changes = parse_overrides(overrides or ())
    if "robot.hand" in changes:
        raise InputError("--set", "robot.hand", "is what this command writes; leave it out")
    # The parallel jaw stands in for the new hand, since it asks little of an object's size.
    scenario = Scenario().with_settings(
        {"robot.hand": "parallel_jaw", "robot.stroke_m": 0.1} | changes
    )
    if scenario.object.shape != "cylinder":
        raise InputError("--set", "object", "must be a cylinder; `slip-control grasp` takes others")
    with new_files(out.parent, [out.name, picture.name]) as scratch:
        start = starting_point(model, arguments or [], scenario.robot.model_path)
        tried = changes if trial else None
        draft = draft_hand(start, out.stem, scenario.object, tried, seed, common.err.print)
        guessed, verdict = findings.guessed(draft), findings.verdict(draft)
        remarks = [f"Drafted from {model.name}. {verdict}", f"Guessed: {'; '.join(guessed)}."]
        (scratch / out.name).write_text(hand_text(draft.hand, out, remarks), encoding="utf-8")
        lines = [*findings.found(draft), verdict]
        save_picture(scratch / picture.name, draft.hand, scenario.object, lines)
    said = {
        "found": findings.found(draft),
        "measured": findings.measured(draft),
        "guessed": guessed,
    }
    if draft.trial and not draft.trial.held:
        common.warn("no grasp held the cup; the file has the one that came nearest")
    if as_json:
        result = draft.trial and draft.trial.model_dump(mode="json")
        files = {"file": str(out), "picture": str(picture)}
        common.print_json(files | said | {"held": result and result["held"], "trial": result})
        return
    for heading, items in said.items():
        common.out.print(heading.capitalize(), style="bold")
        for item in items:
            common.out.print(f"  {item[0].upper()}{item[1:]}")
    common.out.print(verdict)
    common.out.print(f"Wrote {out} and {picture}")
    again = [word for text in overrides or () for word in ("--set", text)]
    common.out.print(
        f"Try it: slip-control run {shlex.join(['--set', f'robot.hand={out}', *again])}"
    )


COMMANDS = {"hand": hand}
