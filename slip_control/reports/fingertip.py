"""The soft fingertip's figure and animation: friction against time, and where the patch sticks."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from PIL import Image

from slip_control.mechanics.fingertip import mindlin_stuck_share
from slip_control.mechanics.rim_slip import FORCE, MOMENT, STUCK
from slip_control.mechanics.slide import Slide
from slip_control.mechanics.stick_slip import History
from slip_control.reports import plots
from slip_control.reports.figure_files import REAL_TEXT
from slip_control.reports.legend import outside_legend

FRAMES = 50
_STUCK, _SLIPPING, _LINE, _OTHER = "#e69f00", "#cfe3f1", "#003f6b", "#009e73"
_FACES = np.array([to_rgba(_STUCK), to_rgba(_SLIPPING)])
_REAL_TIME: dict[str, Any] = {"color": "#d55e00", "linestyle": "--", "linewidth": 1.1}
_GUIDE: dict[str, Any] = {"color": "#666666", "linestyle": ":", "linewidth": 1.1}
STYLE: Any = plots.STYLE | REAL_TEXT | {"legend.fontsize": 8}
_MOTIONS = {
    "slide": "sliding",
    "reversal": "sliding back and forth",
    "corner": "sliding round a corner",
    "twist": "twisting",
    "twist_reversal": "twisting back and forth",
    "slide_twist": "sliding and twisting",
}


def save_figure(
    paths: list[Path], slide: Slide, run: History, real_time: np.ndarray | None
) -> None:
    """Three plots over five maps. `real_time` is the real-time form's output on the same path."""
    with rc_context(STYLE):
        figure = Figure(figsize=(10, 5.9), layout="constrained")
        upper, lower = figure.subfigures(2, height_ratios=(1.15, 1))  # type: ignore[misc]
        friction, stuck, third = upper.subplots(1, 3)
        _plot_friction(friction, slide, run, real_time)
        stuck.plot(run.time_s, 100 * run.stuck_share, color=_LINE, label="full model")
        if real_time is not None:
            stuck.plot(run.time_s, 100 * real_time[:, STUCK], **_REAL_TIME, label="real-time form")
            stuck.legend(ncols=2, loc="upper center")
        stuck.set(title="Stuck area", xlabel="Time, s", ylabel="% of the patch", ylim=(-3, 118))
        (_plot_hysteresis if "reversal" in slide.motion.kind else _plot_stuck_against_load)(
            third, slide, run
        )
        maps = lower.subplots(1, 5, sharey=True)
        steps = _snapshot_steps(slide, run)
        zoom = _zoom(run, steps[-1])
        for letter, axes, step in zip("abcde", maps, steps, strict=True):
            _PatchMap(axes, run, zoom).show(step)
            share = run.stuck_share[step]
            title = f"{letter}   {run.time_s[step]:.3g} s, {100 * share:.0f} % stuck"
            axes.set_title(title, fontsize=9, fontweight="normal")
            place = run.time_s[step], 100 * share
            stuck.plot(*place, "o", color=_LINE, markersize=4)
            stuck.annotate(letter, place, xytext=(4, 4), textcoords="offset points")
        maps[0].set_ylabel("y, mm")
        outside_legend(figure, _map_legend(zoom), "lower center")
        figure.suptitle(_title(slide), fontsize=10)
        for path in paths:
            figure.savefig(path, dpi=200)
            figure.set_layout_engine("none")  # Once is enough.


def save_animation(path: Path, slide: Slide, run: History) -> None:
    """A GIF of five seconds, in which only what moves is drawn again."""
    with rc_context(STYLE):
        figure = Figure(figsize=(8.4, 4), dpi=100, layout="constrained")
        canvas = FigureCanvasAgg(figure)
        friction, patch_axes = figure.subplots(1, 2)
        _plot_friction(friction, slide, run, None)
        zoom = _zoom(run, len(run.path) - 1)
        patch = _PatchMap(patch_axes, run, zoom)
        cursor = friction.axvline(0, color=_STUCK)
        patch_axes.set_ylabel("y, mm")
        caption = patch_axes.set_title("0 s")
        figure.suptitle(_title(slide), fontsize=9)
        outside_legend(figure, _map_legend(zoom), "lower right")
        canvas.draw()
        figure.set_layout_engine("none")
        moving: list[Artist] = [patch.faces, patch.tracks, cursor, caption]
        caption.set_text("")
        for artist in moving[:-1]:
            artist.set_animated(True)
        canvas.draw()
        background = canvas.copy_from_bbox(figure.bbox)
        frames = []
        for step in np.unique(np.linspace(0, len(run.path) - 1, FRAMES).astype(int)):
            canvas.restore_region(background)
            patch.show(step)
            cursor.set_xdata([run.time_s[step]] * 2)
            caption.set_text(f"{100 * run.stuck_share[step]:.0f} % stuck")
            for artist in moving:
                figure.draw_artist(artist)
            frames.append(Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB"))
    palette = frames[len(frames) // 5].quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=5000 // len(frames), loop=0)


class _PatchMap:
    """Triangles by their state, and a line for how far each of some nodes has slid."""

    def __init__(self, axes: Axes, run: History, zoom: int) -> None:
        self._run = run
        self._zoom = zoom
        points_mm = 1e3 * run.mesh.points_m
        self._shown = _farthest_points(points_mm, 60)
        self.faces = PolyCollection(
            list(points_mm[run.mesh.triangles]), edgecolors="white", linewidths=0.15
        )
        self.tracks = LineCollection([], colors=_LINE, linewidths=0.9, capstyle="round")
        axes.add_collection(self.faces)
        axes.add_collection(self.tracks)
        edge_mm = 1.2 * np.abs(points_mm).max()
        axes.set(xlim=(-edge_mm, edge_mm), ylim=(-edge_mm, edge_mm), aspect="equal", xlabel="x, mm")

    def show(self, step: int) -> None:
        run = self._run
        self.faces.set_facecolor(np.where(run.stuck_triangles[step, :, None], *_FACES))
        tracks_m = run.mesh.points_m[self._shown] + self._zoom * run.slip_m[: step + 1, self._shown]
        slid = run.slipping[: step + 1, self._shown].any(axis=0)
        self.tracks.set_segments(list(1e3 * tracks_m.swapaxes(0, 1)[slid]))


def _zoom(run: History, last_step: int) -> int:
    """A round factor that keeps the longest slip within a fifth of the patch's half-width."""
    longest_m = np.abs(run.slip_m[: last_step + 1]).max()
    fitting = (n for n in (100, 50, 20, 10, 5, 2) if n * longest_m <= run.tip.half_width_m / 5)
    return next(fitting, 1)


def _farthest_points(points: np.ndarray, count: int) -> list[int]:
    """The indices of points far from each other, by farthest-point sampling."""
    chosen = []
    distance = np.linalg.norm(points, axis=1) + 1e3
    for _ in range(min(count, len(points))):
        chosen.append(int(distance.argmax()))
        distance = np.minimum(distance, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return chosen


def _map_legend(zoom: int) -> list[Artist]:
    scale = "to scale" if zoom == 1 else f"magnified {zoom} times"
    slid = Line2D([], [], color=_LINE, label=f"slip of the skin on the object, {scale}")
    return [Patch(color=_STUCK, label="stuck"), Patch(color=_SLIPPING, label="slipping"), slid]


def _title(slide: Slide) -> str:
    tip = slide.tip
    motion = slide.motion
    name = "BioTac SP" if slide.is_biotac else tip.shape.capitalize()
    speed = f"{1e3 * motion.speed_m_s:g} mm/s"
    if motion.kind.startswith("twist"):
        speed = f"{motion.speed_m_s * motion.twist_ratio / tip.half_width_m:.2g} rad/s"
    return (
        f"{name}, radius {1e3 * tip.radius_m:g} mm, pressed {1e3 * tip.depth_m:.2g} mm "
        f"({tip.normal_n:.3g} N), μ {tip.friction:g}, {_MOTIONS[motion.kind]} at {speed}; simulated"
    )


def _along(slide: Slide, vectors: np.ndarray) -> np.ndarray:
    """Real parts along the motion's first direction, imaginary ones across it."""
    return (vectors @ (1, 1j)) * np.exp(-1j * np.radians(slide.motion.direction_deg))


def _curves(slide: Slide, run: History, force: np.ndarray, torque: np.ndarray) -> dict:
    """What the friction plot shows, by label."""
    kind = slide.motion.kind
    force = _along(slide, force)
    if kind.startswith("twist"):
        return {"torque": 1e3 * torque}
    if kind == "corner":
        return {"first direction": force.real, "second direction": force.imag}
    if kind == "slide_twist":
        return {"force": force.real, "torque / half-width": torque / run.tip.half_width_m}
    return {"force": force.real}


def _plot_friction(axes: Axes, slide: Slide, run: History, real_time: np.ndarray | None) -> None:
    curves = _curves(slide, run, run.force_n, run.torque_n_m)
    for (label, values), colour in zip(curves.items(), (_LINE, _OTHER), strict=False):
        axes.plot(run.time_s, values, color=colour, label=label if len(curves) > 1 else None)
    if real_time is not None:
        for values in _curves(
            slide, run, real_time[:, FORCE : FORCE + 2], real_time[:, MOMENT]
        ).values():
            axes.plot(run.time_s, values, **_REAL_TIME)
    twist = "torque" in curves
    limit = 1e3 * run.torque_limit_n_m if twist else run.tip.limit_n
    lowest, highest = axes.get_ylim()
    for sign in [1] * bool(highest > 0.1 * limit) + [-1] * bool(lowest < -0.1 * limit):
        axes.axhline(sign * limit, **_GUIDE)
        name = "−" * (sign < 0) + ("limit" if twist else "μFₙ")
        place = axes.get_yaxis_transform()
        axes.text(0.02, sign * limit, name, transform=place, va="bottom", color="#444444")
    lowest, highest = axes.get_ylim()
    axes.set_ylim(top=highest + (0.24 if len(curves) > 1 else 0.08) * (highest - lowest))
    if len(curves) > 1:
        axes.legend(loc="upper right", ncols=2, columnspacing=1, handlelength=1.2)
    title, unit = ("Friction torque", "N mm") if twist else ("Friction force", "N")
    axes.set(title=title, xlabel="Time, s", ylabel=unit)


def _plot_hysteresis(axes: Axes, slide: Slide, run: History) -> None:
    (values,) = _curves(slide, run, run.force_n, run.torque_n_m).values()
    if slide.motion.kind.startswith("twist"):
        axes.plot(np.degrees(run.path[:, 2]), values, color=_LINE)
        axes.set(title="Hysteresis", xlabel="Twist, degrees", ylabel="Friction torque, N mm")
    else:
        axes.plot(1e3 * _along(slide, run.path[:, :2]).real, values, color=_LINE)
        axes.set(title="Hysteresis", xlabel="Travel, mm", ylabel="Friction force, N")


def _plot_stuck_against_load(axes: Axes, slide: Slide, run: History) -> None:
    if slide.motion.kind == "twist":
        load = np.abs(run.torque_n_m) / run.torque_limit_n_m
        label = "Torque / limit"
    else:
        load = np.linalg.norm(run.force_n, axis=1) / run.tip.limit_n
        label = "Force / μFₙ"
    axes.plot(load, 100 * run.stuck_share, color=_LINE, label="full model")
    if slide.motion.kind == "slide" and slide.tip.shape == "hemisphere":
        loads = np.linspace(0, 1, 200)
        axes.plot(loads, 100 * mindlin_stuck_share(loads), **_GUIDE, label="Mindlin")
        axes.legend(loc="lower left")
    axes.set(title="Stuck area against load", xlabel=label, ylabel="% of the patch", ylim=(-3, 118))


def _snapshot_steps(slide: Slide, run: History) -> np.ndarray:
    """Five steps: evenly until nothing is stuck, or over the whole of a path that turns."""
    last = len(run.path) - 1
    loose = np.flatnonzero(run.stuck_share == 0)
    if len(loose) and slide.motion.kind in ("slide", "twist", "slide_twist"):
        last = loose[0]
    return np.ceil(last * np.arange(1, 6) / 5).astype(int)
