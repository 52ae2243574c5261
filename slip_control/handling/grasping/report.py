"""The ranking as a page of pictures, and as the few lines that the command prints."""

import base64
import io
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from slip_control import __version__
from slip_control.handling.grasping.face_rating import FaceCandidate
from slip_control.handling.grasping.face_search import FaceRanking
from slip_control.handling.grasping.kinds import KINDS, TITLES
from slip_control.handling.grasping.loads import pours
from slip_control.handling.grasping.pictures import GraspRenderer
from slip_control.handling.grasping.rating import WEIGHTS, Candidate, with_grasp, wrench_space
from slip_control.handling.grasping.search import BaseRanking, Ranking
from slip_control.reports.legend import outside_legend
from slip_control.reports.templates import template
from slip_control.reports.wrench_plots import wrench_figure
from slip_control.sim.mesh_file import in_mm
from slip_control.sim.pour import GRAVITY
from slip_control.trials.scenario import Scenario

COLUMNS = ("Rank", "Score", "Kind", "Digits", "ε", "Volume", "Slips at, N", "Largest, N", "Hold")
_VIEWS = {
    "From one side": (70, 18),
    "From above": (0, 80),
    "From the other": (-60, 15),
}
_RUNNERS_UP = 4
LISTED = 20
LAST_TRIALS = 4
_MARKS = (("#0072b2", "o"), ("#009e73", "s"), ("#e69f00", "^"), ("#cc79a7", "v"))


def table_row(rank: int, one: Candidate) -> tuple[str, ...]:
    largest = "no limit" if one.largest_load_n is None else f"{one.largest_load_n:.1f}"
    return (
        str(rank),
        f"{one.score:.2f}",
        one.kind,
        " ".join(one.digits),
        f"{one.epsilon:.3f}",
        f"{one.volume:.3f}",
        f"{one.slip_load_n:.2f}",
        largest,
        f"{one.hold_score:.2f}",
    )


def load_text(scenario: Scenario, ranking: BaseRanking) -> str:
    """What was to be held."""
    load = f"{1e3 * ranking.full_load_n / GRAVITY:.0f} g"
    task = Path(ranking.task).stem
    return f"it filled to {load}" if pours(scenario) else f"{load} in the task {task}"


def failure_text(load: str, ranking: Ranking | FaceRanking) -> str:
    """How the whole trials went, when no grasp always held that load."""
    tried = [trial for one in ranking.grasps for trial in one.trials]
    faults = Counter(trial.fault for trial in tried if trial.fault)
    return (
        f"Failed: no grasp always held {load}. In {len(tried)} simulated trials it was "
        f"{' and '.join(f'{fault} in {count}' for fault, count in faults.items())}."
    )


def summary(scenario: Scenario, ranking: Ranking) -> str:
    """The verdict first, and for a failure what to try."""
    best = ranking.grasps[0]
    load = load_text(scenario, ranking)
    if not ranking.proven:
        return (
            f"{failure_text(load, ranking)} The best attempt, a {TITLES[best.kind]}, is predicted "
            f"to slip at {best.slip_load_n:.1f} N, against a weight of "
            f"{ranking.full_load_n:.1f} N. Remedy: {ranking.remedy}."
        )
    trials = [one for one in best.trials if one.margin == ranking.margin][-LAST_TRIALS:]
    moved_mm = 1e3 * max(trial.displacement_m or 0 for trial in trials)
    return (
        f"A {TITLES[best.kind]} held {load}, in {len(trials)} simulated trials, half of them with "
        f"less friction. It moved up to {moved_mm:.1f} mm, with at most "
        f"{max(trial.peak_force_n for trial in trials):.1f} N on a pad. "
        f"{len(ranking.grasps)} of {ranking.tested} candidates passed the hold test."
    )


def thumbnail(scenario: Scenario, one: Candidate | FaceCandidate) -> str:
    """A small picture of a grasp, as a data URI."""
    renderer = GraspRenderer(with_grasp(scenario, one.grasp, one.settings))
    return data_uri(renderer.picture(one.qpos, 70, 25, 250))


def shared_fields(scenario: Scenario, ranking: BaseRanking, warnings: list[str]) -> dict[str, Any]:
    """What the page shows for any kind of hand."""
    best = ranking.grasps[0]
    renderer = GraspRenderer(ranking.scenario(scenario))
    shape = scenario.object.geometry()
    others = enumerate(ranking.grasps[1 : 1 + _RUNNERS_UP], 2)
    return {
        "ranking": ranking,
        "best": best,
        "held": scenario.object,
        "size": in_mm(np.ptp(shape.bounds, axis=0)),
        "parts": len(shape.parts),
        "version": __version__,
        "titles": TITLES,
        "robot": scenario.robot.load().title,
        "warnings": [*(f"The mesh {note}." for note in shape.notes), *warnings],
        "views": {
            name: data_uri(renderer.picture(best.qpos, *at, 400)) for name, at in _VIEWS.items()
        },
        "others": [(rank, one, thumbnail(scenario, one)) for rank, one in others],
    }


def write_report(path: Path, scenario: Scenario, ranking: Ranking, warnings: list[str]) -> None:
    """One page that needs no other file."""
    shape = scenario.object.geometry()
    outline = shape.surface if len(shape.surface.faces) < 4000 else shape.hull
    space = wrench_space(scenario, ranking.grasps[0].contacts)
    text = template("handling/grasping/grasps.html").render(
        **shared_fields(scenario, ranking, warnings),
        summary=summary(scenario, ranking),
        wrenches=data_uri(wrench_figure(space, outline.vertices[outline.faces])),
        spread=data_uri(_score_scatter(ranking)),
        columns=COLUMNS,
        rows=[table_row(rank, one) for rank, one in enumerate(ranking.grasps[:LISTED], 1)],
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
        for kind, (colour, mark) in zip(KINDS, _MARKS, strict=True):
            some = [one for one in ranking.grasps if one.kind == kind]
            if some:
                points = np.array([(getattr(one, name), one.score) for one in some]).T
                axes.plot(*points, mark, color=colour, ms=4.5, alpha=0.8, label=TITLES[kind])
        best = ranking.grasps[0]
        axes.plot(getattr(best, name), best.score, "o", ms=12, mfc="none", mec="k", label="saved")
        axes.set(xlabel=label, ylabel="Score")
        axes.locator_params(nbins=5)
        axes.spines[["top", "right"]].set_visible(False)
    outside_legend(figure, axes.get_legend_handles_labels()[0], "upper center", frameon=False)
    return figure


def data_uri(picture: Figure | Image.Image) -> str:
    out = io.BytesIO()
    if isinstance(picture, Figure):
        picture.savefig(out, format="png", dpi=140)
    else:
        picture.save(out, format="png")
    return "data:image/png;base64," + base64.b64encode(out.getvalue()).decode()
