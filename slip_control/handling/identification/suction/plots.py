"""The figures of a suction cup's fits."""

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from slip_control.handling.identification.suction import release_fit
from slip_control.handling.identification.suction.falls import STEP_S, Falls
from slip_control.handling.identification.suction.stiffness_fit import StiffnessFit
from slip_control.reports.legend import outside_legend
from slip_control.reports.plots import STYLE
from slip_control.sim.pour import GRAVITY

_GREY = "#5b6470"
_DEFLECTIONS = ("Sideways, mm", "Along the axis, mm", "Tilt, °", "Twist, °")
_UNITS = np.repeat([1e3, 180 / np.pi], 3)
_MOST_NAMED = 6


def rest_figure(fit: StiffnessFit) -> Figure:
    """The lip's measured and fitted deflections against the tool's inclination."""
    files = list(dict.fromkeys(pose.file for pose in fit.poses))
    with rc_context(STYLE):
        figure = Figure(figsize=(10, 3), layout="constrained")
        panels = figure.subplots(1, len(_DEFLECTIONS))
        keys = []
        for index, file in enumerate(files):
            poses = [pose for pose in fit.poses if pose.file == file]
            inclinations = [pose.inclination_deg for pose in poses]
            measured = _parts([pose.measured for pose in poses])
            predicted = _parts([pose.predicted for pose in poses])
            colour = colormaps["tab10"](index % 10)
            for axes, seen, fitted in zip(panels, measured, predicted, strict=True):
                axes.plot(inclinations, seen, "o", color=colour, mfc="none")
                axes.plot(inclinations, fitted, "+", color=colour)
            keys.append(Line2D([], [], color=colour, label=file[-20:].replace("$", r"\$")))
        for axes, label in zip(panels, _DEFLECTIONS, strict=True):
            axes.set(xlabel="Tool's inclination, °", ylabel=label)
        marks = [
            Line2D([], [], marker=marker, linestyle="", color=_GREY, mfc="none", label=label)
            for marker, label in (("o", "measured"), ("+", "fitted"))
        ]
        outside_legend(figure, marks + keys * (len(keys) <= _MOST_NAMED), "upper right")
    return figure


def fall_figure(falls: Falls) -> Figure:
    """Each mass's fall and the cup's force on it, and the prediction that was made without it."""
    time_ms = 1e3 * falls.time_s
    count = len(falls.masses_kg)
    scored = count >= release_fit.LEAST_MASSES
    with rc_context(STYLE):
        figure = Figure(figsize=(10, 3.6), layout="constrained")
        drops, forces, *errors = figure.subplots(1, 2 + scored)
        keys = []
        for index, (mass_kg, drop_m) in enumerate(zip(falls.masses_kg, falls.drop_m, strict=True)):
            colour = colormaps["viridis"](0.9 * index / max(count - 1, 1))
            drops.plot(time_ms, 1e3 * drop_m, color=colour, linewidth=1)
            wide = 6  # Steps of the difference, which would otherwise show mostly noise.
            bent = drop_m[2 * wide :] - 2 * drop_m[wide:-wide] + drop_m[: -2 * wide]
            force_n_kg = bent / (wide * STEP_S) ** 2 - GRAVITY
            forces.plot(time_ms[wide:-wide], force_n_kg, color=colour, linewidth=1)
            keys.append(Line2D([], [], color=colour, label=f"{mass_kg:.3g} kg"))
            if scored:
                others = falls.without(index)
                learned = release_fit.predictions(others, mass_kg)[release_fit.LEARNED]
                style = ":" if index in (0, count - 1) else "-"
                errors[0].plot(time_ms, 1e3 * (learned - drop_m), style, color=colour, linewidth=1)
        drops.set_ylabel("Measured drop, mm")
        forces.set_ylabel("The cup's push per mass, N/kg")
        for axes in errors:
            axes.set_ylabel("Predicted without it, less measured, mm")
            keys.append(Line2D([], [], color=_GREY, linestyle=":", label="extrapolated"))
        for axes in (drops, forces, *errors):
            axes.set_xlabel("Time since the command, ms")
        outside_legend(figure, keys, "upper right", ncols=min(len(keys), 5))
    return figure


def _parts(deflections: list[list[float]]) -> list[np.ndarray]:
    """In the order of `_DEFLECTIONS`."""
    x, y, z, about_x, about_y, about_z = np.multiply(deflections, _UNITS).T
    return [np.hypot(x, y), z, np.hypot(about_x, about_y), about_z]
