"""The ranking as a page of pictures, and as the few lines that the command prints."""

import base64
import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from slip_control import __version__
from slip_control.handling.grasping.pictures import GraspRenderer
from slip_control.handling.grasping.rating import WEIGHTS, Candidate, wrench_space
from slip_control.handling.grasping.search import Ranking
from slip_control.reports.legend import outside_legend
from slip_control.reports.templates import template
from slip_control.reports.wrench_plots import wrench_figure
from slip_control.sim.mesh_file import in_mm
from slip_control.trials.scenario import Scenario

COLUMNS = ("Rank", "Score", "Digits", "ε", "Volume", "Slips at, N", "Largest, N", "Hold")
_VIEWS = {
    "From the thumb's side": (70, 18),
    "From above": (0, 80),
    "From the fingers' side": (-60, 15),
}
_RUNNERS_UP = 4
_LISTED = 20
_MARKS = {5: ("#0072b2", "o"), 4: ("#009e73", "s"), 3: ("#e69f00", "^"), 2: ("#cc79a7", "v")}


def table_row(rank: int, one: Candidate) -> tuple[str, ...]:
    largest = "no limit" if one.largest_load_n is None else f"{one.largest_load_n:.1f}"
    return (
        str(rank),
        f"{one.score:.2f}",
        " ".join(one.digits),
        f"{one.epsilon:.3f}",
        f"{one.volume:.3f}",
        f"{one.slip_load_n:.2f}",
        largest,
        f"{one.hold_score:.2f}",
    )


def summary(ranking: Ranking) -> str:
    tested = f"{len(ranking.grasps)} of {ranking.tested} candidates passed the hold test."
    if not ranking.proven:
        return f"{tested} None of the best held the whole pour."
    trials = [one for one in ranking.grasps[0].trials if one.margin == ranking.margin]
    moved_mm = 1e3 * max(trial.displacement_m or 0 for trial in trials)
    return (
        f"{tested} The first held the whole load of {ranking.full_load_n:.1f} N in {len(trials)} "
        f"simulated trials, half of them with less friction, moving up to {moved_mm:.1f} mm, "
        "with at most "
        f"{max(trial.peak_force_n for trial in trials):.1f} N on a fingertip."
    )


def write_report(path: Path, scenario: Scenario, ranking: Ranking, warnings: list[str]) -> None:
    """One page that needs no other file."""
    best = ranking.grasps[0]
    renderer = GraspRenderer(scenario)
    held = scenario.object
    shape = held.geometry()
    outline = shape.surface if len(shape.surface.faces) < 4000 else shape.hull
    wrenches = wrench_figure(wrench_space(scenario, best.contacts), outline.vertices[outline.faces])
    others = list(enumerate(ranking.grasps[1 : 1 + _RUNNERS_UP], 2))
    text = template("handling/grasping/grasps.html").render(
        ranking=ranking,
        best=best,
        held=held,
        size=in_mm(np.ptp(shape.bounds, axis=0)),
        parts=len(shape.parts),
        version=__version__,
        summary=summary(ranking),
        warnings=[*(f"The mesh {note}." for note in shape.notes), *warnings],
        views={
            name: _data_uri(renderer.picture(best.qpos, *at, 400)) for name, at in _VIEWS.items()
        },
        others=[
            (rank, one, _data_uri(renderer.picture(one.qpos, 70, 25, 250))) for rank, one in others
        ],
        wrenches=_data_uri(wrenches),
        spread=_data_uri(_score_scatter(ranking)),
        columns=COLUMNS,
        rows=[table_row(rank, one) for rank, one in enumerate(ranking.grasps[:_LISTED], 1)],
        weights=WEIGHTS,
    )
    path.write_text(text, encoding="utf-8", errors="replace")


def _score_scatter(ranking: Ranking) -> Figure:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for axes, (name, label) in zip(
        figure.subplots(1, 3),
        {
            "slip_load_n": "Predicted slip load of the first grip, N",
            "epsilon": "ε, per N of grip",
            "hold_score": "Hold test",
        }.items(),
        strict=True,
    ):
        for digits, (colour, mark) in _MARKS.items():
            some = [one for one in ranking.grasps if len(one.digits) == digits]
            if some:
                points = np.array([(getattr(one, name), one.score) for one in some]).T
                axes.plot(*points, mark, color=colour, ms=4.5, alpha=0.8, label=f"{digits} digits")
        best = ranking.grasps[0]
        axes.plot(getattr(best, name), best.score, "o", ms=12, mfc="none", mec="k", label="saved")
        axes.set(xlabel=label, ylabel="Score")
        axes.locator_params(nbins=5)
        axes.spines[["top", "right"]].set_visible(False)
    outside_legend(figure, axes.get_legend_handles_labels()[0], "upper center", frameon=False)
    return figure


def _data_uri(picture: Figure | Image.Image) -> str:
    out = io.BytesIO()
    if isinstance(picture, Figure):
        picture.savefig(out, format="png", dpi=140)
    else:
        picture.save(out, format="png")
    return "data:image/png;base64," + base64.b64encode(out.getvalue()).decode()
