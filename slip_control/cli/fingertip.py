"""`slip-control fingertip`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, FigureFormats, err, print_json, warn
from slip_control.errors import InputError
from slip_control.reports.figure_files import figure_formats

if TYPE_CHECKING:
    from slip_control.mechanics.slide import SlideResult

OutFolder = Annotated[
    Path,
    typer.Option("--out", metavar="DIR", help="Where to write the figure, animation and data."),
]
TipName = Annotated[
    str,
    typer.Option("--tip", metavar="NAME", help="The fingertip: paper (Ho and Hirai's) or biotac."),
]
Changes = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a setting, such as tip.shape=cylinder, tip.normal_n=2, tip.friction=0.5, "
        "motion.speed_m_s=0.01, motion.direction_deg=30 or solver.nodes=2400. motion.kind is "
        "slide, reversal, corner, twist, twist_reversal or slide_twist.",
    ),
]


def fingertip(
    out: OutFolder,
    tip: TipName = "paper",
    changes: Changes = None,
    animation: Annotated[bool, typer.Option(help="Write fingertip.gif.")] = True,
    as_json: AsJson = False,
    figures: FigureFormats = None,
) -> None:
    """Simulate how the contact of a soft fingertip starts to slip.

    It draws how the slipping region grows from the rim of the contact inward.
    """
    formats = figure_formats(figures)
    from slip_control.mechanics.slide import slide_with

    slide = slide_with(tip.strip().lower(), dict(map(_key_and_value, changes or ())))
    for message in slide.warnings():
        warn(message)

    from slip_control.reports.fingertip_files import slide_into

    result = slide_into(out, slide, animation, formats)
    if as_json:
        print_json(result.model_dump(mode="json", exclude={"series"}))
    else:
        _show(result)
    err.print(f"Wrote the figure{', the animation' * animation} and the data: {out}")


def _key_and_value(text: str) -> tuple[str, str | None]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise InputError("--set", text, "must be KEY=VALUE, such as motion.kind=reversal")
    return key, None if value.lower() == "null" else value.lower()


def _show(result: "SlideResult") -> None:
    def when(time_s: float | None) -> str:
        return "never" if time_s is None else f"after {time_s:.3g} s"

    torque, most = 1e3 * result.peak_torque_n_m, 1e3 * result.torque_limit_n_m
    rows = {
        "Normal force": f"{result.normal_n:.3g} N, {2e3 * result.half_width_m:.3g} mm across",
        "Peak friction force": f"{result.peak_force_n:.3f} N of {result.friction_limit_n:.3f} N",
        "Peak friction torque": f"{torque:.2f} N mm of {most:.2f} N mm",
        "Half the patch slips": when(result.half_slipping_s),
        "All of it slips": when(result.gross_slip_s),
    }
    for name, value in rows.items():
        common.out.print(f"{name:<22}{value}")


COMMANDS = {"fingertip": fingertip}
