"""The ranking of a gripper without fingers as a page, and as the lines that the command prints."""

from pathlib import Path

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from slip_control.handling.grasping import report
from slip_control.handling.grasping.face_rating import WEIGHTS, FaceCandidate
from slip_control.handling.grasping.face_search import FaceRanking, proposals
from slip_control.handling.grasping.kinds import TITLES
from slip_control.reports.templates import template
from slip_control.trials.scenario import Scenario

COLUMNS = (
    "Rank",
    "Score",
    "Kind",
    "At x y z, mm",
    "Quality",
    "Force, N",
    "Margin",
    "Limit",
    "Hold",
)
_SIDES = {
    "From the robot": ("Right, mm", "Up, mm", [(0, -1, 0), (0, 0, 1), (-1, 0, 0)]),
    "From its right": ("Ahead, mm", "Up, mm", [(1, 0, 0), (0, 0, 1), (0, -1, 0)]),
    "From above": ("Right, mm", "Ahead, mm", [(0, -1, 0), (1, 0, 0), (0, 0, 1)]),
}
"""The labels of each view's axes, and its right, up and backward directions."""


def table_row(rank: int, one: FaceCandidate) -> tuple[str, ...]:
    return (
        str(rank),
        f"{one.score:.2f}",
        one.kind,
        " ".join(f"{1e3 * at:z.0f}" for at in one.point_m),
        f"{one.quality:.2f}",
        f"{one.force_n:.1f}",
        f"{one.load_margin:.1f}",
        one.limited_by,
        f"{one.hold_score:.2f}",
    )


def summary(scenario: Scenario, ranking: FaceRanking) -> str:
    """The verdict first, and for a failure what to try."""
    best = ranking.grasps[0]
    load = report.load_text(scenario, ranking)
    if not ranking.proven:
        return (
            f"{report.failure_text(load, ranking)} The best attempt, a {TITLES[best.kind]}, has a "
            f"predicted margin of {best.load_margin:.1f} against {best.limited_by}. "
            f"Remedy: {ranking.remedy}."
        )
    trials = [one for one in best.trials if one.margin == ranking.margin][-report.LAST_TRIALS :]
    moved_mm = 1e3 * max(trial.displacement_m or 0 for trial in trials)
    return (
        f"A {TITLES[best.kind]} held {load}, in {len(trials)} simulated trials, half of them with "
        f"less friction. It moved up to {moved_mm:.1f} mm against the tool, and has a margin of "
        f"{best.load_margin:.1f} against {best.limited_by}. "
        f"{len(ranking.grasps)} of {ranking.tested} candidates passed the hold test."
    )


def write_report(path: Path, scenario: Scenario, ranking: FaceRanking, warnings: list[str]) -> None:
    """One page that needs no other file."""
    text = template("handling/grasping/face_grasps.html").render(
        **report.shared_fields(scenario, ranking, warnings),
        summary=summary(scenario, ranking),
        places=report.data_uri(_quality_map(scenario, ranking)),
        columns=COLUMNS,
        rows=[table_row(rank, one) for rank, one in enumerate(ranking.grasps[: report.LISTED], 1)],
        weights=WEIGHTS,
    )
    path.write_text(text, encoding="utf-8", errors="replace")


def _quality_map(scenario: Scenario, ranking: FaceRanking) -> Figure:
    """The proposals that face each of three views, on the object's outline."""
    places = proposals(scenario, ranking.seed)
    surface = scenario.object.geometry().surface
    points = np.array([one.point_m for one in ranking.grasps])
    normals = np.array([one.normal for one in ranking.grasps])
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    row = figure.subplots(1, 3)
    for axes, (title, (across, up, directions)) in zip(row, _SIDES.items(), strict=True):
        to_plot = 1e3 * np.transpose(directions[:2])
        outline = (surface.vertices @ to_plot)[surface.faces]
        axes.add_collection(PolyCollection(outline, color="#dde2e8", linewidth=0.3))
        seen = places.normals @ directions[2] > 0.2
        at = (places.points[seen] @ to_plot).T
        dots = axes.scatter(*at, c=places.quality[seen], s=14, vmin=0, vmax=1, cmap="viridis")
        held = normals @ directions[2] > 0.2
        axes.plot(*(points[held] @ to_plot).T, "o", ms=7, mfc="none", mec="k", mew=0.8)
        if held[0]:
            axes.plot(*(points[0] @ to_plot), "*", ms=17, mfc="#d55e00", mec="w")
        axes.set(title=title, xlabel=across, ylabel=up, aspect="equal")
        axes.autoscale_view()
        axes.spines[["top", "right"]].set_visible(False)
    figure.colorbar(dots, ax=row, label="Quality", shrink=0.8)
    return figure
