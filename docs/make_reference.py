"""Fills the manual's reference from the code: `make docs`.

A page marks each such part with `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import re
from functools import cache
from pathlib import Path

import griffe
import typer

from slip_control import limits
from slip_control.cli import help as command_help
from slip_control.cli.main import app
from slip_control.ros.launching import options, reflex_options

DOCS = Path(__file__).parent
PART = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.S)
SHARED_FROM = 4
"""An option that this many commands describe in the same words is listed once."""
INTERNAL = {
    "GripLoop.forget",
    "GripLoop.refuse_if_frozen",
    "GripLoop.withdraw",
    "GripLoop.begin_step",
    "GripLoop.finish_step",
    "Recording.require_reference_rig",
}
"""Members that other folders call, but that are not promised to users."""
DESCRIBED_ELSEWHERE = {
    "TrialResult": "measures.md#result-fields",
    "DetectorSettings": "settings.md",
    "GripSettings": "settings.md",
    "HandSpec": "robots.md#hand-files",
    "ArmSpec": "robots.md#arm-files",
    "SensorSpec": "sensors.md#sensor-files",
    "Scenario": "settings.md",
}


def commands():
    program = typer.main.get_command(app)
    parent = typer.Context(program, info_name="slip-control")
    rows, usages = {}, {}
    for name, command in program.commands.items():
        context = typer.Context(command, parent=parent, info_name=name)
        usages[name] = command_help.usage(command, context)
        rows[name] = [
            row
            for kind in ("argument", "option")
            for row in command_help.parameter_rows(command, context, kind)
            if row[0] != "--help"
        ]
    every_row = [row for listed in rows.values() for row in listed]
    shared = [row for row in dict.fromkeys(every_row) if every_row.count(row) >= SHARED_FROM]
    yield from ("## Shared options", "", *_table(("Option", "Meaning"), _as_code(shared)), "")
    for job, names in command_help.commands_by_job(rows).items():
        yield from (f"## {job}", "")
        for name in names:
            summary = command_help.summary(program.commands[name])
            yield from (f"### {name}", "", f"`{usages[name]}`", "", summary, "")
            if own := [row for row in rows[name] if row not in shared]:
                yield from (*_table(("Option", "Meaning"), _as_code(own)), "")
            if also := [f"`{row[0].split()[0]}`" for row in rows[name] if row in shared]:
                yield from (f"Shared: {', '.join(also)}.", "")


def api():
    headings = {"api": "Functions and what they return", "plugin_api": "Types for your own classes"}
    for module, heading in headings.items():
        yield from (f"## {heading}", "")
        exported = [_package()[module][str(name)] for name in _package()[module].exports]
        for member in sorted(exported, key=lambda one: not one.is_function):
            yield from (f"### `{member.name}`", "")
            if member.is_function:
                yield from ("```python", _signature(member), "```", "")
            yield from _docstring(member)
            if member.name in DESCRIBED_ELSEWHERE:
                yield from (f"See [its fields]({DESCRIBED_ELSEWHERE[member.name]}).", "")
            elif member.is_class and (rows := list(_members(member))):
                yield from (*_table(("Member", "Meaning"), rows), "")


def _docstring(member):
    for section in member.docstring.parse("google", warnings=False):
        if isinstance(section.value, str):
            yield from (section.value, "")
        elif isinstance(section.value, list):
            rows = [(one.name, one.description) for one in section.value]
            yield from (*_table((section.kind.value.capitalize(), "Meaning"), _as_code(rows)), "")


def _members(owner):
    for name, member in owner.final_target.members.items():
        if name.startswith("_") or f"{owner.name}.{name}" in INTERNAL:
            continue
        if not member.is_alias and member.docstring:
            shown = _signature(member) if member.is_function else name
            yield f"`{shown}`", member.docstring.value.partition("\n\n")[0]


def _signature(function):
    words = []
    for one in function.parameters:
        if one.kind is griffe.ParameterKind.keyword_only and "*" not in words:
            words.append("*")
        if one.kind is griffe.ParameterKind.var_positional:
            words.append(f"*{one.name}")
        elif one.name not in ("self", "cls"):
            words.append(one.name if one.default is None else f"{one.name}={one.default}")
    return f"{function.name}({', '.join(words)}) -> {function.returns}"


def result_fields():
    return _table(("Field", "Definition"), _members(_package()["api.TrialResult"]))


def reflex_arguments():
    own = dict(reflex_options.ARGUMENTS)
    shared = [name for name, row in own.items() if options.ARGUMENTS.get(name) == row]
    yield from _arguments({name: row for name, row in own.items() if name not in shared})
    yield from ("", f"As above: {', '.join(f'`{name}`' for name in shared)}.")


def _arguments(arguments):
    rows = [
        (f"`{name}`", default and f"`{default}`", meaning)
        for name, (default, meaning) in arguments.items()
    ]
    return _table(("Argument", "Default", "Meaning"), rows)


@cache
def _package():
    return griffe.load("slip_control", search_paths=[DOCS.parent], allow_inspection=False)


def _as_code(rows):
    return [(f"`{term}`", text) for term, text in rows]


def _table(header, rows):
    for row in (header, ("---",) * len(header), *rows):
        yield "|" + "|".join(_one_line(cell).replace("|", "\\|") for cell in row) + "|"


def _one_line(text):
    return " ".join(text.split())


PARTS = {
    "api": api,
    "commands": commands,
    "launch arguments": lambda: _arguments(options.ARGUMENTS),
    "limits": lambda: [limits.markdown_table()],
    "reflex arguments": reflex_arguments,
    "result fields": result_fields,
}


def filled(text):
    """A page with its generated parts brought up to date."""

    def part(found):
        lines = "\n".join(PARTS[found[2]]()).strip()
        if lines.count("\n") < 2:
            raise ValueError(f"the part {found[2]!r} came out empty")
        return f"{found[1]}\n{lines}\n\n{found[3]}"

    return PART.sub(part, text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")
