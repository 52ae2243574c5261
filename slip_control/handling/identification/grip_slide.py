"""One of our own simulated recordings: the object slides down between fingertips of known force."""

from pathlib import Path
from typing import Self

import numpy as np
from scipy.integrate import cumulative_trapezoid

from slip_control.handling.identification.parameters import (
    SLIDING,
    Errors,
    Experiment,
    Loss,
    Trace,
    Values,
)
from slip_control.recordings import open_recording
from slip_control.sim.pour import GRAVITY, PELLET_FALL_M
from slip_control.sim.truth import TOUCH_N
from slip_control.tactile.biotac.frame import FINGERS

_GROSS_M_S = 0.01
_LEAST_ROWS = 8
_LENGTH_M = 0.12
_MODEL_ERROR = 0.02
"""Of the summed normal force: the pads' friction is not quite vertical."""


class Held(Experiment):
    """Friction, acting straight up, against the weight. Arrays have shape (n,).

    Args:
        pull, grip: The downward load and the summed normal force, over the mass, m/s^2.
    """

    def __init__(
        self, name: str, time_s: np.ndarray, fall_m: np.ndarray, pull: np.ndarray, grip: np.ndarray
    ) -> None:
        super().__init__(name, "grasp", (SLIDING,))
        self._time_s, self._fall_m, self._pull, self._grip = time_s, fall_m, pull, grip
        self._speed = np.gradient(fall_m, time_s, edge_order=2)

    @classmethod
    def found_in(cls, name: str, path: Path, start_s: float, end_s: float) -> Self:
        """The longest slide of every touching pad at once. Raises `ValueError`."""
        recording = open_recording(path)
        truth = recording.truth()
        if "object_z" not in truth:
            raise ValueError("has no poses or forces of the object; only simulated trials have")
        time_s = truth["time_s"] - truth["time_s"][0]
        normal, speed = (
            np.column_stack([truth[f"{finger}_{part}"] for finger in FINGERS])
            for part in ("normal_n", "speed_m_s")
        )
        touching, grip_n = normal > TOUCH_N, np.maximum(normal.sum(axis=1), TOUCH_N)
        lifted = truth["object_z"] > truth["object_z"][0] + 0.05
        gripped = lifted & (touching.sum(axis=1) >= 3) & (time_s >= start_s) & (time_s <= end_s)
        sliding = gripped & ((speed > _GROSS_M_S) | ~touching).all(axis=1)
        runs = np.flatnonzero(np.diff(np.concatenate([[0], sliding, [0]]))).reshape(-1, 2)
        if np.diff(runs).max(initial=0) < _LEAST_ROWS:
            raise ValueError("has no slide of 40 ms or more; record one with grip.enabled=false")
        rows = slice(*runs[np.diff(runs).argmax()])
        pour = recording.metadata.get("scenario", {}).get("pour", {})
        pull_n, mass_kg = truth["load_n"], truth["load_n"] / GRAVITY
        if pour.get("kind") == "force_ramp":
            mass_kg = mass_kg - truth["added_kg"]
        else:
            landing = np.sqrt(2 * GRAVITY * PELLET_FALL_M) - speed.max(axis=1)
            pull_n = pull_n + truth["pouring"] * pour.get("rate_kg_s", 0) * landing
        fall_m = truth["object_z"][rows.start] - truth["object_z"]
        held = cls(
            name, time_s[rows], fall_m[rows], (pull_n / mass_kg)[rows], (grip_n / mass_kg)[rows]
        )
        stuck = gripped & (speed.max(axis=1) < 1e-3) & (time_s < time_s[rows.start])
        if (stuck := stuck & (truth["pouring"] > 0)).any():
            least = np.percentile((pull_n / grip_n)[stuck], 99)
            held.notes.append(
                f"static friction is at least {least:.2f}; the pads do not all let go at once, "
                "so a grasp gives only this bound"
            )
        return held

    def repeated(self, rng: np.random.Generator) -> Self:
        grip = self._grip * (1 + _MODEL_ERROR * rng.standard_normal())
        return type(self)(self.name, self._time_s, self._fall_m, self._pull, grip)

    def trace(self, values: Values) -> Trace:
        predicted = {"rigid model": 1e3 * self._predict(values)[0]}
        return Trace("Time, s", "Fall, mm", self._time_s, 1e3 * self._fall_m, predicted)

    def _errors(self, values: Values, loss: Loss, mujoco: bool) -> Errors:
        fall_m, speed = self._predict(values)
        missed = self._speed - speed if loss == "velocity" else (self._fall_m - fall_m) / _LENGTH_M
        return Errors.mean_of(missed[0 if loss == "trajectory" else -1 :, None])

    def _predict(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        gain = cumulative_trapezoid(
            self._pull - values[SLIDING] * self._grip, self._time_s, initial=0
        )
        speed = self._speed[0] + gain
        return cumulative_trapezoid(speed, self._time_s, initial=0), speed
