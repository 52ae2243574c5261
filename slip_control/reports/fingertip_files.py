"""Runs the soft fingertip once, and writes its figure, its animation and its data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.files import new_files
from slip_control.mechanics import rim_slip
from slip_control.mechanics.ring_fit import replay
from slip_control.mechanics.slide import Slide, SlideResult
from slip_control.mechanics.stick_slip import History, NotSolvedError, simulate
from slip_control.reports.fingertip import save_animation, save_figure
from slip_control.stored import save_json

FIGURES = ["fingertip.png", "fingertip.pdf"]
RESULT = "fingertip.json"
NODES = "fingertip_nodes.npz"
ANIMATION = "fingertip.gif"


def slide_into(
    folder: Path, slide: Slide, animation: bool = True, formats: Sequence[str] = ()
) -> SlideResult:
    """The files appear together, and none is overwritten."""
    figures = list(dict.fromkeys([*FIGURES, *(f"fingertip.{kind}" for kind in formats)]))
    with new_files(folder, [*figures, RESULT, NODES] + [ANIMATION] * animation) as scratch:
        try:
            run = simulate(slide.tip, *slide.path(), slide.solver.nodes)
        except NotSolvedError as error:
            cause = f"{error}; lower tip.skin_m or solver.nodes, or raise tip.cantilever_radius_m"
            raise InputError("--set", None, cause) from error
        real_time = replay(rim_slip.BIOTAC_PAD, run) if slide.is_biotac else None
        result = _result(slide, run, real_time)
        save_json(scratch / RESULT, result)
        _save_nodes(scratch / NODES, run)
        save_figure([scratch / name for name in figures], slide, run, real_time)
        if animation:
            save_animation(scratch / ANIMATION, slide, run)
    return result


def _result(slide: Slide, run: History, real_time: np.ndarray | None) -> SlideResult:
    series = {
        "time_s": run.time_s,
        **dict(zip(("x_m", "y_m", "angle_rad"), run.path.T, strict=True)),
        **dict(zip(("force_x_n", "force_y_n"), run.force_n.T, strict=True)),
        "torque_n_m": run.torque_n_m,
        "stuck_share": run.stuck_share,
    }
    if real_time is not None:
        series |= {
            "real_time_force_x_n": real_time[:, rim_slip.FORCE],
            "real_time_force_y_n": real_time[:, rim_slip.FORCE + 1],
            "real_time_torque_n_m": real_time[:, rim_slip.MOMENT],
            "real_time_stuck_share": real_time[:, rim_slip.STUCK],
        }
    half = run.time_s[run.stuck_share <= 0.5]
    return SlideResult(
        settings=slide,
        normal_n=slide.tip.normal_n,
        friction_limit_n=slide.tip.limit_n,
        torque_limit_n_m=run.torque_limit_n_m,
        half_width_m=slide.tip.half_width_m,
        peak_force_n=np.linalg.norm(run.force_n, axis=1).max(),
        peak_torque_n_m=np.abs(run.torque_n_m).max(),
        half_slipping_s=half[0] if len(half) else None,
        gross_slip_s=run.gross_slip_s,
        warnings=slide.warnings(),
        series={name: values.tolist() for name, values in series.items()},
    )


def _save_nodes(path: Path, run: History) -> None:
    np.savez_compressed(
        path,
        format="slip_control fingertip nodes",
        version=1,
        time_s=run.time_s,
        points_m=run.mesh.points_m,
        triangles=run.mesh.triangles,
        normal_n=run.mesh.normal_forces_n(run.tip),
        friction_n=run.friction_n.astype(np.float32),
        slip_m=run.slip_m.astype(np.float32),
        slipping=run.slipping,
    )
