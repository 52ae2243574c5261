"""Pictures of a grasp: its friction cones, and sections of its wrench space."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from slip_control.mechanics.grasp import FORCES, TORQUES, Contacts, WrenchSpace, project

_CONE, _FORCE, _TORQUE, _WORST, _INK = "#e69f00", "#56b4e9", "#009e73", "#c01c28", "#222222"
_LIGHT = np.array([0.35, -0.45, 0.82])


def wrench_figure(space: WrenchSpace, surface: np.ndarray | None = None) -> Figure:
    """The cones, the forces that need no torque, and the torques that need no force.

    Args:
        space: Its contacts' z is drawn upwards.
        surface: The object's triangles in the contacts' frame, shape (m, 3, 3), m.
    """
    quality = space.quality()
    figure = Figure(figsize=(11, 4.2), dpi=110)
    panels = [
        figure.add_axes((0.005 + 0.33 * index, 0.14, 0.28, 0.72), projection="3d")
        for index in range(3)
    ]
    worst = quality.worst_wrench / np.repeat([1, space.radius_m], 3)
    _draw_contacts(panels[0], space.contacts, space.radius_m, worst, surface)
    _draw_section(panels[1], space, FORCES, "Forces at zero torque, N per N of grip", _FORCE)
    _draw_section(panels[2], space, TORQUES, "Torques at zero force, N·mm per N of grip", _TORQUE)
    measures = f"ε = {quality.epsilon:.3f}, volume = {quality.volume:.3g}"
    verdict = "Force closure" if quality.force_closure else "No force closure"
    figure.suptitle(f"{verdict}: {measures}", x=0.01, ha="left", fontsize=11, fontweight="bold")
    keys = {
        "friction cone": Line2D([], [], color=_CONE, marker="v", linestyle=""),
        "origin": Line2D([], [], color=_INK, marker="+", linestyle=""),
        "worst disturbance: force": Line2D([], [], color=_WORST),
        "worst disturbance: torque axis": Line2D([], [], color=_WORST, linestyle=":"),
    }
    figure.legend(keys.values(), keys, loc="lower center", ncol=4, frameon=False, fontsize=9)
    return figure


def _draw_contacts(
    axes: Any, contacts: Contacts, radius_m: float, worst: np.ndarray, surface: np.ndarray | None
) -> None:
    tips = 1e3 * (contacts.positions - contacts.centre)
    shown = [tips, np.zeros((1, 3))]
    if surface is not None:
        shown.append(1e3 * (surface - contacts.centre).reshape(-1, 3))
        _add_solid(axes, shown[-1].reshape(-1, 3, 3), "#c4cad2", 0.15)
    angles = np.linspace(0, 2 * np.pi, 25)
    weights = np.column_stack([np.ones_like(angles), np.cos(angles), np.sin(angles)])
    for tip, cone in zip(tips, contacts.cone_axes()[:, :3, :3], strict=True):
        sides = weights @ cone
        rim = tip + 350 * radius_m * sides / np.linalg.norm(sides[0])
        _add_solid(axes, np.stack(np.broadcast_arrays(tip, rim[:-1], rim[1:]), axis=1), _CONE, 0.7)
        axes.plot(*np.array([tip, rim[:-1].mean(axis=0)]).T, color=_INK, linewidth=0.6)
        shown.append(rim)
    axes.plot(*tips.T, "o", color=_INK, markersize=3, zorder=9)
    for part, style in ((worst[:3], "-"), (worst[3:], ":")):
        shown.append(900 * radius_m * part[None])
        axes.plot(*np.outer(shown[-1], [0, 1]), style, color=_WORST, zorder=9)
        axes.plot(*shown[-1].T, "o", color=_WORST, markersize=4, zorder=9)
    _format_axes(axes, "Contacts and friction cones, mm", ("x", "y", "z"), np.vstack(shown))


def _draw_section(
    axes: Any, space: WrenchSpace, names: tuple[str, ...], title: str, colour: str
) -> None:
    unit = 1.0 if names == FORCES else 1e3 * space.radius_m
    triangles = project(space, names).triangles * unit
    if len(triangles):
        _add_solid(axes, triangles, colour, 0.85)
    else:
        axes.text2D(0.5, 0.6, "none, or flat", ha="center", transform=axes.transAxes, zorder=9)
    labels = tuple(rf"${'f' if names == FORCES else chr(92) + 'tau'}_{name[1]}$" for name in names)
    _format_axes(axes, title, labels, triangles if len(triangles) else np.array([unit / 2]))


def _add_solid(axes: Any, triangles: np.ndarray, colour: str, alpha: float) -> None:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    lit = np.abs(normals @ _LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-30)
    colours = np.outer(0.6 + 0.4 * np.minimum(lit, 1), to_rgb(colour))
    axes.add_collection3d(
        Poly3DCollection(triangles, facecolors=colours, alpha=alpha, linewidths=0)
    )


def _format_axes(axes: Any, title: str, labels: tuple[str, ...], shown: np.ndarray) -> None:
    half_range = 1.1 * max(float(np.abs(shown).max()), 1e-9)
    axes.computed_zorder = False
    axes.plot([0], [0], [0], "+", color=_INK, markersize=9, zorder=10)
    axes.set(
        xlim=(-half_range, half_range),
        ylim=(-half_range, half_range),
        zlim=(-half_range, half_range),
    )
    axes.set_box_aspect((1, 1, 1))
    axes.set_title(title, fontsize=10)
    axes.tick_params(labelsize=8, pad=0)
    for axis, label in zip((axes.xaxis, axes.yaxis, axes.zaxis), labels, strict=True):
        axis.set_major_locator(MaxNLocator(3, symmetric=True, prune="both"))
        axis.set_label_text(label, fontsize=9)
        axis.labelpad = -1
        axis.set_pane_color((1, 1, 1, 0))
