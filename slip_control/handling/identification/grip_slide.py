"""One of our own simulated recordings: the object slides down between fingertips of known force."""

from pathlib import Path
from typing import Self

import numpy as np
from scipy.integrate import cumulative_trapezoid

from slip_control.handling.identification.parameters import (
    SLIDING,
    Experiment,
    Loss,
    Residuals,
    Trace,
    Values,
)
from slip_control.recordings import open_recording
from slip_control.sim.pour import GRAVITY, PELLET_FALL_M
from slip_control.sim.truth import TOUCH_N
from slip_control.tactile.biotac.frame import FINGERS

_GROSS_M_S = 0.01
_MIN_ROWS = 8
_LENGTH_M = 0.12
_MODEL_ERROR = 0.02
"""Of the summed normal force: the pads' friction is not quite vertical."""


class GripSlide(Experiment):
    """The object sliding down through the grip, with friction acting straight up.

    Its downward acceleration is load - sliding_friction * grip. Arrays have shape (n,).

    Args:
        load, grip: The downward load and the summed normal force, over the mass, m/s^2.
    """

    def __init__(
        self, name: str, time_s: np.ndarray, fall_m: np.ndarray, load: np.ndarray, grip: np.ndarray
    ) -> None:
        super().__init__(name, "grasp", (SLIDING,))
        self._time_s = time_s
        self._fall_m = fall_m
        self._load = load
        self._grip = grip
        self._speed = np.gradient(fall_m, time_s, edge_order=2)

    @classmethod
    def from_recording(cls, name: str, path: Path, start_s: float, end_s: float) -> Self:
        """The longest slide of every touching pad at once. Raises `ValueError`."""
        recording = open_recording(path)
        recording.require_reference_rig("identify")
        truth = recording.truth()
        if "object_z" not in truth:
            raise ValueError("has no poses or forces of the object; only simulated trials have")
        time_s = truth["time_s"] - truth["time_s"][0]
        normal, speed = (
            np.column_stack([truth[f"{finger}_{part}"] for finger in FINGERS])
            for part in ("normal_n", "speed_m_s")
        )
        touching = normal > TOUCH_N
        grip_n = np.maximum(normal.sum(axis=1), TOUCH_N)
        lifted = truth["object_z"] > truth["object_z"][0] + 0.05
        gripped = lifted & (touching.sum(axis=1) >= 3) & (time_s >= start_s) & (time_s <= end_s)
        sliding = gripped & ((speed > _GROSS_M_S) | ~touching).all(axis=1)
        runs = np.flatnonzero(np.diff(np.concatenate([[0], sliding, [0]]))).reshape(-1, 2)
        if np.diff(runs).max(initial=0) < _MIN_ROWS:
            raise ValueError("has no slide of 40 ms or more; record one with grip.enabled=false")
        rows = slice(*runs[np.diff(runs).argmax()])
        pour = recording.metadata.get("scenario", {}).get("pour", {})
        load_n = truth["load_n"]
        mass_kg = truth["load_n"] / GRAVITY
        if pour.get("kind") == "force_ramp":
            mass_kg = mass_kg - truth["added_kg"]
        else:
            landing = np.sqrt(2 * GRAVITY * PELLET_FALL_M) - speed.max(axis=1)
            load_n = load_n + truth["pouring"] * pour.get("rate_kg_s", 0) * landing
        fall_m = truth["object_z"][rows.start] - truth["object_z"]
        slide = cls(
            name, time_s[rows], fall_m[rows], (load_n / mass_kg)[rows], (grip_n / mass_kg)[rows]
        )
        sticking = gripped & (speed.max(axis=1) < 1e-3) & (time_s < time_s[rows.start])
        if (sticking := sticking & (truth["pouring"] > 0)).any():
            least = np.percentile((load_n / grip_n)[sticking], 99)
            slide.notes.append(
                f"static friction is at least {least:.2f}; the pads do not all let go at once, "
                "so a grasp gives only this bound"
            )
        return slide

    def with_fresh_noise(self, rng: np.random.Generator) -> Self:
        grip = self._grip * (1 + _MODEL_ERROR * rng.standard_normal())
        return type(self)(self.name, self._time_s, self._fall_m, self._load, grip)

    def trace(self, values: Values) -> Trace:
        predicted = {"rigid model": 1e3 * self._predict(values)[0]}
        return Trace(
            x_label="Time, s",
            y_label="Fall, mm",
            x=self._time_s,
            measured=1e3 * self._fall_m,
            predicted=predicted,
        )

    def _residuals(self, values: Values, loss: Loss, mujoco: bool) -> Residuals:
        fall_m, speed = self._predict(values)
        error = self._speed - speed if loss == "velocity" else (self._fall_m - fall_m) / _LENGTH_M
        return Residuals.mean_of(error[0 if loss == "trajectory" else -1 :, None])

    def _predict(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        speed_change = cumulative_trapezoid(
            self._load - values[SLIDING] * self._grip, self._time_s, initial=0
        )
        speed = self._speed[0] + speed_change
        return cumulative_trapezoid(speed, self._time_s, initial=0), speed
