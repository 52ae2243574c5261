"""A figure's legend, in a strip of its own above or below the plots."""

from collections.abc import Sequence
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.figure import Figure

Location = Literal["upper center", "upper right", "lower center", "lower right"]


def outside_legend(figure: Figure, handles: Sequence[Artist], loc: Location, **style: Any) -> None:
    """Add a legend, in one row unless given `ncols`, and keep the constrained layout clear of it.

    This stands for `loc="outside ..."`, which Matplotlib 3.6, as in Ubuntu 24.04, does not have.
    """
    legend = figure.legend(handles=handles, loc=loc, **({"ncols": len(handles) or 1} | style))
    box = legend.get_window_extent().transformed(figure.transFigure.inverted())
    bottom, top = (0.0, box.y0) if loc.startswith("upper") else (box.y1, 1.0)
    figure.set_layout_engine("constrained", rect=(0, bottom, 1, top - bottom))
