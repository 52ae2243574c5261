"""The `--namespace` option of the commands that listen to a running stack."""

import re
from typing import Annotated

import typer

from slip_control.errors import InputError

Namespace = Annotated[str, typer.Option(metavar="NAME", help="The stack's ROS namespace.")]


def absolute_namespace(text: str) -> str:
    """With one leading slash and none at the end."""
    name = text.strip("/")
    if len(name) > 200 or not re.fullmatch(r"([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", name, re.ASCII):
        cause = f"{text!r} is not a ROS name: letters, digits and _, starting with a letter"
        raise InputError("--namespace", None, cause)
    return f"/{name}"
