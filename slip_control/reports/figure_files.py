"""Saves any figure for a paper: as PDF or SVG with real text, or as PNG."""

import io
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
STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "legend.frameon": False,
    "svg.hashsalt": "slip_control",
}
"""Of every Matplotlib figure."""
REAL_TEXT: Any = {"pdf.fonttype": 42, "svg.fonttype": "none"}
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


def figure_bytes(figure: "Figure", kind: str) -> bytes:
    """In one of `FORMATS`. They hold no date, so the same figure gives the same file."""
    from matplotlib import rc_context

    out = io.BytesIO()
    with rc_context(STYLE | REAL_TEXT):
        figure.savefig(out, format=kind, dpi=DOTS_PER_INCH, metadata=_UNDATED.get(kind))
    return out.getvalue()


def save_figure(figure: "Figure", stem: Path, formats: Sequence[str]) -> None:
    """Write a file for each format, named `stem` and its suffix, in a scratch folder."""
    for kind in formats:
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_name(f"{stem.name}.{kind}").write_bytes(figure_bytes(figure, kind))
        figure.set_layout_engine("none")  # Once is enough.
