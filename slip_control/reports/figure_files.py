"""Saves any figure for a paper: as PDF or SVG with real text, or as PNG."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slip_control.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("pdf", "svg", "png")
FIGURES = "figures"
"""The folder that they go into, beside a report."""
COLUMN_MM = 88.9
"""One column of a two-column paper, such as the IEEE's."""
NARROWEST_MM, WIDEST_MM = 60, 400
DOTS_PER_INCH = 300
_REAL_TEXT: Any = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "slip_control"}
"""Publishers refuse the Type 3 fonts that Matplotlib embeds by default; 42 is TrueType."""
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def figure_formats(asked: str | Iterable[str] | None, source: str = "--figures") -> tuple[str, ...]:
    """From a text such as `pdf,svg`, or from several; none for None."""
    if asked is None:
        return ()
    text = asked if isinstance(asked, str) else ",".join(map(str, asked))
    formats = [part.strip(" .").lower() for part in text.split(",")]
    if not set(formats) <= set(FORMATS):
        cause = f"is {text!r}; choose from {', '.join(FORMATS)}, or several as in pdf,png"
        raise InputError(source, None, cause)
    return tuple(dict.fromkeys(formats))


def save_figure(figure: "Figure", stem: Path, formats: Sequence[str]) -> None:
    """Write a file for each format, named `stem` and its suffix. The bytes never hold a date."""
    from matplotlib import rc_context

    for kind in formats:
        stem.parent.mkdir(parents=True, exist_ok=True)
        path = stem.with_name(f"{stem.name}.{kind}")
        with rc_context(_REAL_TEXT):
            figure.savefig(path, format=kind, dpi=DOTS_PER_INCH, metadata=_UNDATED.get(kind))
