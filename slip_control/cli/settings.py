"""`slip-control settings`."""

from typing import TYPE_CHECKING, Annotated, Literal, get_args, get_origin

import typer

from slip_control.cli.common import Overrides, ScenarioName

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo


def settings(
    scenario: ScenarioName = "rigid_cup",
    overrides: Overrides = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print a Markdown table instead.")
    ] = False,
) -> None:
    """Print every setting, as a scenario file to start from.

    Each comes with its meaning and range. A scenario file may leave out any setting, and the
    defaults are those of rigid_cup. Relative paths in it start from its own folder.

        slip-control settings paper_cup > mine.yaml
    """
    import json

    from slip_control.trials.scenario import VERSION, load_scenario, setting_fields, setting_meaning

    values = load_scenario(scenario, overrides or ()).as_dict()
    lines = ["| Key | Default | Range | Meaning |", "|---|---|---|---|"]
    lines = lines if markdown else [f"version: {VERSION}"]
    for key, field in setting_fields().items():
        section, name = key.split(".")
        value, span = json.dumps(values[section][name], ensure_ascii=False), _range(field)
        meaning = setting_meaning(key)
        if markdown:
            shown = "the shipped grasp" if value.startswith('{"') else f"`{value}`".replace('"', "")
            lines.append(f"| `{key}` | {shown} | {span} | {meaning} |")
            continue
        if f"{section}:" not in lines:
            lines.append(f"{section}:")
        lines += [f"  # {meaning} ({span})".removesuffix(" ()"), f"  {name}: {value}"]
    print("\n".join(lines))


def _range(field: "FieldInfo") -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(get_args(field.annotation))
    words = {"gt": "above {:g}", "ge": "{:g}", "le": "to {:g}"}
    return " ".join(
        text.format(getattr(limit, name))
        for name, text in words.items()
        for limit in field.metadata
        if hasattr(limit, name)
    )


COMMANDS = {"settings": settings}
