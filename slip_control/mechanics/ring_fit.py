"""Fits the real-time form to the full model, and measures how far apart the two are."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares, nnls

from slip_control.mechanics.fingertip import Fingertip
from slip_control.mechanics.motion import Motion
from slip_control.mechanics.rim_slip import ELEMENTS, FORCE, MOMENT, RINGS, STUCK, drag_pad
from slip_control.mechanics.stick_slip import NODES, History, simulate

FITTED_N = (0.2, 12.0)
FITTED_RATIOS = (0.6, 1.4, 3.0)
FIT_NODES = 2400
SLOW_M_S = 1e-4


@dataclass(frozen=True)
class Mismatch:
    """The real-time form's largest errors, as shares of μ Fn, the torque limit and the patch."""

    force: float
    torque: float
    stuck: float


def fit_pad(
    tip: Fingertip, normal_n: tuple[float, float] = FITTED_N, nodes: int = FIT_NODES
) -> np.ndarray:
    """The `pad` of `rim_slip`'s kernels, from a slide, a twist and both, at two forces."""
    if not has_real_time_form(tip):
        raise ValueError("only a hemisphere without cantilever_radius_m has a real-time form")
    light, firm = (tip.pressed_by(force) for force in normal_n)
    pure = [
        (_quasi_static_run(each, "slide", nodes), _quasi_static_run(each, "twist", nodes))
        for each in (light, firm)
    ]
    runs = [twist for _, twist in pure]
    for each in (light, firm):
        runs += [
            _quasi_static_run(each, "slide_twist", min(nodes, NODES), ratio)
            for ratio in FITTED_RATIOS
        ]
    targets = [_measures(run) for run in runs]

    per_radius_pa = tip.stiffness_n_m / tip.half_width_m
    material = tip.radius_m, tip.young_pa, per_radius_pa, tip.viscosity_pa_s / tip.young_pa

    def pad(parameters: np.ndarray) -> np.ndarray:
        return np.array(
            [
                [
                    *_table(slide, twist, parameters[3:]),
                    material,
                    (slide.tip.half_width_m, *parameters[:3]),
                ]
                for slide, twist in pure
            ]
        )

    def residuals(parameters: np.ndarray) -> np.ndarray:
        """Squared, so that the fit leans towards the least worst error."""
        tried = pad(parameters)
        differences = [
            _replayed(tried, run) - target for run, target in zip(runs, targets, strict=True)
        ]
        return 100 * np.concatenate(differences).ravel() ** 2

    arms = ELEMENTS - RINGS
    start = (1.0, -0.3, 1.0, *np.linspace(1.0, 0.7, arms))
    bounds = (-0.9, -0.9, 0.0, *[0.3] * arms), (5.0, 5.0, 3.0, *[3.0] * arms)
    return pad(least_squares(residuals, start, bounds=bounds, diff_step=1e-3, ftol=1e-4).x)


def has_real_time_form(tip: Fingertip) -> bool:
    return tip.shape == "hemisphere" and tip.cantilever_radius_m is None


def replay(pad: np.ndarray, full: History) -> np.ndarray:
    """The real-time form's outputs on the same path, shape (steps, OUTPUTS)."""
    return drag_pad(pad, full.tip.normal_n, full.tip.friction, full.path, full.step_s)


def mismatch(pad: np.ndarray, full: History) -> Mismatch:
    x, y, torque, stuck = np.abs(_replayed(pad, full) - _measures(full)).T
    return Mismatch(float(np.hypot(x, y).max()), float(torque.max()), float(stuck.max()))


def _measures(full: History) -> np.ndarray:
    """Force in x and y, torque and stuck area as shares, shape (steps, 4)."""
    return np.column_stack([full.force_n, full.torque_n_m, full.stuck_share]) / _limits(full)


def _replayed(pad: np.ndarray, full: History) -> np.ndarray:
    return replay(pad, full)[:, [FORCE, FORCE + 1, MOMENT, STUCK]] / _limits(full)


def _limits(full: History) -> tuple[float, ...]:
    return full.tip.limit_n, full.tip.limit_n, full.torque_limit_n_m, 1.0


def _quasi_static_run(tip: Fingertip, kind: str, nodes: int, ratio: float = 1.0) -> History:
    motion = Motion.model_validate({"kind": kind, "speed_m_s": SLOW_M_S, "twist_ratio": ratio})
    return simulate(tip, *motion.path(tip, 100), nodes)


def _table(slide: History, twist: History, arms: np.ndarray) -> np.ndarray:
    """Rings of equal area let go where the full model's stuck area has shrunk by as much.

    That fixes their slip stretch and arm. The loaded elements, whose `arms` are given, slip up to
    the innermost ring's stretch; non-negative least squares gives their stiffnesses.
    """
    tip = slide.tip
    unit_m = tip.limit_n / tip.stiffness_n_m
    radius_m = tip.half_width_m
    stuck_levels = np.maximum(1 - np.arange(1, RINGS + 1) / RINGS, 0.01)

    def travel_at_levels(travel: np.ndarray, run: History) -> np.ndarray:
        _, first = np.unique(np.minimum.accumulate(run.stuck_share), return_index=True)
        return np.interp(stuck_levels, run.stuck_share[first], travel[first])

    def shares(travel: np.ndarray, ends: np.ndarray, load: np.ndarray) -> np.ndarray:
        return nnls(np.minimum(travel[:, None], ends), load, maxiter=1000)[0]

    moved = slide.path[:, 0] / unit_m
    turned = twist.path[:, 2] * radius_m / unit_m
    slip_stretch = travel_at_levels(moved, slide)
    turn = travel_at_levels(turned, twist)
    rings = [slip_stretch, slip_stretch / turn, np.full(RINGS, 1 / RINGS), np.zeros(RINGS)]
    ends = slip_stretch[-1] * np.array((0.4, 0.6, 0.75, 0.88, 1.0))
    stiffness = shares(moved, ends, slide.force_n[:, 0] / tip.limit_n)
    torque = shares(turned, ends / arms, twist.torque_n_m / (tip.limit_n * radius_m)) / arms
    return np.vstack([np.column_stack(rings), np.column_stack([ends, arms, stiffness, torque])])
