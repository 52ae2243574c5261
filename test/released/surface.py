"""What a checkout offers to programs written against it, as plain data.

    PYTHONPATH=CHECKOUT python test/released/surface.py > surface_VERSION.json

Take a snapshot once, at a release, and never edit it.
"""

import ast
import dataclasses
import importlib
import inspect
import json
import sys
from enum import Enum
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from symtable import symtable

import typer

import slip_control

PACKAGE = Path(slip_control.__file__).parent
EXPORTING = ("slip_control", "slip_control.recordings", "slip_control.mechanics.grasp")
DOCUMENTED = (
    "cli.main:main",
    "detection.protocol:Detector",
    "detection.protocol:Evidence",
    "detection.protocol:Observation",
    "experiments.evaluate:evaluate",
    "experiments.trial:Trial",
    "experiments.trial:run_trial",
    "grasping.search:find_grasps",
    "grasping.target:object_scenario",
    "grip.force_split:closing_shares",
    "mechanics.fingertip:BIOTAC",
    "mechanics.stick_slip:simulate",
    "reports.wrench_plots:wrench_figure",
    "requirements.campaigns:campaign_scenario",
    "requirements.scoring:score",
    "robot.joints:JOINTS",
    "stand_in.log:read_log",
    "stand_in.master:Master",
    "stand_in.remote:StandIn",
)
RETURNED = (
    "experiments.scores:Score",
    "grasping.rating:Candidate",
    "grasping.search:Ranking",
    "grip.perception:SlipEvent",
    "grip.status:GripStatus",
    "grip.status:State",
    "mechanics.stick_slip:History",
    "provenance:Provenance",
    "robot.hand_state:HandState",
    "robot.hand_state:Phase",
    "sim.simulator:SimStep",
    "stand_in.log:Log",
    "tactile.conditioning:Touch",
)
"""Programs are given these and read them, but do not build them."""


def top_level_classes(path):
    body = ast.parse(Path(path).read_text()).body
    return [node.name for node in body if isinstance(node, ast.ClassDef) and node.name[0] != "_"]


def modules():
    """Each module's public classes, by its path."""
    found = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        found[".".join(parts).removesuffix(".__init__")] = top_level_classes(path)
    return found


def missing_classes(module, classes):
    """Those of `classes` that the module of that path does not give.

    A program, or a module that needs a package which is not installed, is read instead of run.
    """
    if not module.endswith("__main__"):
        try:
            imported = importlib.import_module(module)
            return [name for name in classes if not inspect.isclass(getattr(imported, name, None))]
        except ImportError as error:
            if error.name is None or error.name.startswith("slip_control"):
                raise
    from slip_control.moved_names import MODULES, NAMES

    path = module.removeprefix("slip_control.")
    path = MODULES.get(path, path)
    homes = {name: f"{path}:{name}" for name in classes} | NAMES.get(path, {})
    _names_in_source(path)
    places = {name: homes[name].split(":") for name in classes}
    return [name for name, (home, now) in places.items() if now not in _names_in_source(home)]


def _names_in_source(path):
    """The names that a module defines or imports."""
    origin = find_spec(f"slip_control.{path}").origin
    symbols = symtable(Path(origin).read_text(), origin, "exec").get_symbols()
    return [one.get_name() for one in symbols if one.is_assigned() or one.is_imported()]


def is_plain(value):
    if isinstance(value, tuple):
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def parameters(function):
    """As in a `def`, with `...` for a default that is not a plain value."""
    found = []
    for one in inspect.signature(function).parameters.values():
        if one.kind is one.KEYWORD_ONLY and not any(text[0] == "*" for text in found):
            found.append("*")
        stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind, "")
        default = repr(one.default) if is_plain(one.default) else "..."
        found.append(stars + one.name + ("" if one.default is one.empty else f"={default}"))
    return found


def attributes(kind):
    """The fields, properties and methods that our own code gives a class."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("slip_control")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def _is_method(value):
    return inspect.isfunction(value) or inspect.ismethod(value)


def describe(value, *, built_by_users=True):
    if inspect.isclass(value):
        if issubclass(value, Enum):
            return {"members": {member.name: member.value for member in value}}
        names = attributes(value)
        methods = [name for name in names if _is_method(getattr(value, name, None))]
        found = {"attributes": names}
        if built_by_users:
            found["methods"] = {name: parameters(getattr(value, name)) for name in methods}
            if not issubclass(value, Exception) or inspect.isfunction(value.__init__):
                found["parameters"] = parameters(value)
        return found
    if callable(value):
        return {"parameters": parameters(value)}
    return {"value": repr(value)} if is_plain(value) else {}


def names():
    exports = [
        f"{module}:{name}"
        for module in EXPORTING
        for name in importlib.import_module(module).__all__
    ]
    built = exports + [f"slip_control.{name}" for name in DOCUMENTED]
    returned = [f"slip_control.{name}" for name in RETURNED]
    return {
        name: describe(resolve_name(name), built_by_users=name in built)
        for name in built + returned
    }


def commands():
    """Each command's arguments in order, and its options by every spelling."""
    from slip_control.cli.main import app

    def facts(one):
        default = one.default if is_plain(one.default) else str(one.default)
        flag, many = getattr(one, "is_flag", False), one.multiple or one.nargs == -1
        return {"default": default, "required": one.required, "flag": flag, "many": many}

    program, found = typer.main.get_command(app), {}
    for name, command in {"": program, **program.commands}.items():
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        options = [one for one in command.params if one.param_type_name == "option"]
        found[f"slip-control {name}".strip()] = {
            "arguments": [facts(one) for one in arguments],
            "options": {
                flag: facts(one) for one in options for flag in one.opts + one.secondary_opts
            },
        }
    return found


def settings():
    """Each setting's default, by its dotted key."""
    return {
        f"{section}.{name}": value
        for section, group in slip_control.load_scenario().as_dict().items()
        if isinstance(group, dict)
        for name, value in group.items()
    }


def ros():
    """test/ros/test_reference.py holds the page that this reads against the running nodes."""
    from slip_control.ros.__main__ import NODES
    from slip_control.ros.launching.options import ARGUMENTS

    page = (PACKAGE.parent / "docs" / "ros_reference.md").read_text()

    def rows(title):
        lines = page.partition(f"## {title}\n")[2].partition("\n## ")[0].splitlines()
        cells = [line.strip("|").split("|") for line in lines if line.startswith("| `")]
        return [[cell.strip(" `") for cell in row] for row in cells]

    def nodes(cell):
        return list(NODES) if cell == "every node" else cell.split(", ")

    return {
        "nodes": list(NODES),
        "launch arguments": [f"{name}:={default}" for name, (default, _) in ARGUMENTS.items()],
        **{
            title.lower(): [
                f"{name} ({kind}) from {node}"
                for name, kind, owners, _ in rows(title)
                for node in nodes(owners)
            ]
            for title in ("Topics", "Services")
        },
        "parameters": [
            f"{name} of {node}" + (f", {default} by default" if default else "")
            for name, owners, default, _ in rows("Parameters")
            for node in nodes(owners)
        ],
    }


def released():
    return json.loads(Path(__file__).with_name("surface_0.1.0.json").read_text())


def write_snapshot():
    """One line for each entry."""
    sections = []
    for section in (modules, names, commands, settings, ros):
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in section().items())
        sections.append(f' "{section.__name__}": {{\n' + ",\n".join(lines) + "\n }")
    sys.stdout.write("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    write_snapshot()
