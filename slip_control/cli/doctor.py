"""`slip-control doctor`."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated

import typer
from rich.text import Text

from slip_control.cli import common
from slip_control.cli.common import AsJson
from slip_control.cli.namespace import Namespace, absolute_namespace
from slip_control.errors import InputError
from slip_control.ros.doctor import packages
from slip_control.ros.doctor.finding import Finding, Level

_COLOURS = {Level.OK: "green", Level.SKIP: "dim", Level.WARN: "yellow", Level.FAIL: "bold red"}


def doctor(
    namespace: Namespace = "/",
    backend: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="One of mujoco, real, mock, bag, direct or reflex; auto infers it from the nodes.",
        ),
    ] = "auto",
    listen_s: Annotated[
        float, typer.Option("--listen", metavar="SECONDS", help="How long to listen, from 1 to 60.")
    ] = 3.0,
    overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="The robot.* settings, if no control node runs yet."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a running ROS 2 set-up, and say what to fix.

    It only listens, and moves nothing. The exit status is 1 if a check fails.
    """
    from slip_control.ros.doctor.survey import BACKENDS

    namespace = absolute_namespace(namespace)
    if backend not in ("auto", *BACKENDS):
        cause = f"must be one of auto, {', '.join(BACKENDS)}, not {backend!r}"
        raise InputError("--backend", None, cause)
    if not 1 <= listen_s <= 60:
        raise InputError("--listen", None, f"must be from 1 to 60 s, not {listen_s:g}")
    wished = None if backend == "auto" else backend
    backend, plans, findings = _examine(namespace, wished, listen_s, overrides or [])
    installed = packages.installed_modules(), packages.indexed_packages()
    findings = [*packages.check_packages(backend, *installed, plans=plans), *findings]
    for finding in findings:
        if as_json:
            common.print_json(asdict(finding))
        else:
            _show(finding)
    counts = Counter(finding.level for finding in findings)
    if not as_json:
        common.out.print("\n" + ", ".join(f"{counts[level]} {level}" for level in reversed(Level)))
    if counts[Level.FAIL]:
        raise typer.Exit(1)


def _examine(
    namespace: str, backend: str | None, listen_s: float, overrides: list[str]
) -> tuple[str, bool, list[Finding]]:
    """The backend, whether MoveIt is set up for the robot, and the findings."""
    from slip_control.robot.vendor_file import MissingPackageError
    from slip_control.ros.launching.reflex_options import ANY_OBJECT
    from slip_control.trials.scenario import load_scenario

    try:
        given = load_scenario(overrides=[ANY_OBJECT, *overrides]) if overrides else None
        if given:
            _ = given.rig().robot.urdf
    except InputError as error:
        if not isinstance(error.__cause__, MissingPackageError):
            raise
        found, _, fix = error.cause.partition(". ")
        return backend or "reflex", False, [Finding("description", Level.FAIL, found, fix)]
    try:
        from slip_control.ros.doctor.examination import examine
        from slip_control.ros.doctor.listening import take_survey
    except ImportError as error:
        fix = "install what is missing, or source ROS 2 afresh, and run the doctor again"
        found = f"cannot be listened to: {error}"
        return backend or "mujoco", True, [Finding("nodes", Level.FAIL, found, fix)]
    common.err.print(f"Listening for {listen_s:g} s; keep the robot still.")
    survey = take_survey(namespace, listen_s, given)
    backend = backend or survey.backend() or "mujoco"
    return backend, survey.rig.robot.is_reference, list(examine(survey, backend))


def _show(finding: Finding) -> None:
    level = (f"{finding.level:<6}", _COLOURS[finding.level])
    common.out.print(Text.assemble(level, (finding.check, "bold"), f": {finding.found}"))
    if finding.fix:
        common.out.print(f"      fix: {finding.fix}")


COMMANDS = {"doctor": doctor}
