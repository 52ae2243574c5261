"""Slides, tilts and drops: I.Model's two losses and HARTU's final-pose match."""

from typing import NamedTuple, Self

import numpy as np

from slip_control.handling.identification import bench, rigid, rotations
from slip_control.handling.identification.parameters import (
    RESTITUTION,
    SLIDING,
    STATIC,
    TABLE,
    Errors,
    Experiment,
    Loss,
    Trace,
    Values,
)
from slip_control.handling.identification.sample import Sample
from slip_control.handling.identification.track import Track

_SQUARE_M_S = 0.1
"""A drop that lands with less sideways speed than this can be replayed in MuJoCo."""


class Leg(NamedTuple):
    """From a known state to a later velocity, by rows of the track.

    Attributes:
        start, half: The middle and half-width of the window that gives the state.
        check: The middle of the window in which velocities are compared.
        impact_s: When the impact between the two happens, if one does.
    """

    start: int
    half: int
    check: int
    impact_s: float | None = None


class Setup(NamedTuple):
    """Attributes:
    gravity: In the plate's axes at each row, shape (n, 3).
    legs: A whole trajectory starts where the first does.
    half: Of the windows in which velocities are compared.
    oriented: Whether the tracker gave rotations.
    """

    sample: Sample
    gravity: np.ndarray
    legs: list[Leg]
    half: int
    on_table: bool
    oriented: bool


class Motion(Experiment):
    """`track` is the centre of mass in the plate's axes."""

    def __init__(self, name: str, kind: str, track: Track, setup: Setup) -> None:
        self._friction = TABLE if setup.on_table else SLIDING
        more = {"tilt": (STATIC,), "drop": (RESTITUTION,)}.get(kind, ())
        super().__init__(name, kind, (self._friction, *more))
        self.track, self.setup = track, setup
        self._states = [self._state(leg) for leg in setup.legs]
        self._measured = [self._twists(track, leg, 0) for leg in setup.legs]

    def repeated(self, rng: np.random.Generator) -> Self:
        return type(self)(
            self.name, self.kind, self.track.noisy(*self.track.noise, rng), self.setup
        )

    def predict(
        self, values: Values, leg: int = 0, end: int | None = None, *, mujoco: bool = False
    ) -> Track:
        """From the start of a leg up to the row `end`."""
        sliding = values[self._friction]
        static = max(values[STATIC], sliding) if self.kind == "tilt" else sliding
        material = rigid.Material(
            static, sliding, values[RESTITUTION] if self.kind == "drop" else 0
        )
        model = (bench.drop if self.kind == "drop" else bench.slide) if mujoco else rigid.roll_out
        rows, setup = slice(self.setup.legs[leg].start, end), self.setup
        return model(
            setup.sample, material, self._states[leg], self.track.time_s[rows], setup.gravity[rows]
        )

    def impact_speeds(self, values: Values) -> list[tuple[float, float, float]]:
        """Each impact's time, and the measured and the predicted speed just after it, m/s."""
        speeds = []
        for index, leg in enumerate(self.setup.legs):
            if leg.impact_s is not None:
                fallen = self.setup.gravity[leg.check] * (
                    self.track.time_s[leg.check] - leg.impact_s
                )
                both = self._measured[index][0, :3], self._predicted(values, index, False)[0, :3]
                measured, predicted = np.linalg.norm(both - fallen, axis=1)
                speeds.append((leg.impact_s, float(measured), float(predicted)))
        return speeds

    def trace(self, values: Values) -> Trace:
        measured = self.track[self.setup.legs[0].start :]
        tracks = {"rigid model": self.predict(values)}
        if self.kind != "drop" or self._lands_square():
            tracks["MuJoCo"] = self.predict(values, mujoco=True)

        def shown(track: Track) -> np.ndarray:
            if self.kind == "drop":
                return 1e3 * track.position[:, 2]
            return 1e3 * np.linalg.norm(track.position[:, :2] - self._states[0][:2], axis=1)

        label = "Height of the centre, mm" if self.kind == "drop" else "Distance, mm"
        predicted = {name: shown(track) for name, track in tracks.items()}
        return Trace("Time, s", label, measured.time_s, shown(measured), predicted)

    def _errors(self, values: Values, loss: Loss, mujoco: bool) -> Errors:
        length_m, oriented = self.setup.sample.length_m, self.setup.oriented
        if loss == "velocity":
            predicted = [self._predicted(values, leg, mujoco) for leg in range(len(self._states))]
            missed = np.vstack(self._measured) - np.vstack(predicted)
            return Errors(missed * np.repeat([1, oriented * length_m / 2], 3), np.ones(len(missed)))
        measured = self.track[self.setup.legs[0].start :]
        track = self.predict(values, mujoco=mujoco)
        apart = (measured.position - track.position) / length_m
        turned = rotations.difference(measured.rotation, track.rotation) * oriented
        if loss == "final_pose":
            last = slice(-self.setup.half, None)
            apart, turned = (part[last].mean(axis=0, keepdims=True) for part in (apart, turned))
        return Errors.mean_of(apart, turned)

    def _predicted(self, values: Values, index: int, mujoco: bool) -> np.ndarray:
        """Smoothed as the measurement is, so that what smoothing blurs is blurred in both."""
        leg = self.setup.legs[index]
        track = self.predict(values, index, leg.check + self.setup.half + 1, mujoco=mujoco)
        return self._twists(track, leg, leg.start)

    def _twists(self, track: Track, leg: Leg, first_row: int) -> np.ndarray:
        """Velocity and spin in the leg's window and, after an impact, in its first half too.

        A low bounce is over within the window, and so looks in it like no bounce at all.
        """
        half, twists = self.setup.half, []
        shorter = leg.impact_s is not None and half // 2 >= 2
        for width in (half, half // 2) if shorter else (half,):
            states = track.smooth(np.array([leg.check - half + width - first_row]), width)
            twists.append(np.concatenate([states.velocity[0], states.spin[0]]))
        return np.array(twists)

    def _state(self, leg: Leg) -> np.ndarray:
        state = self.track.smooth(np.array([leg.start]), leg.half).packed()[0]
        if self.kind != "drop":
            flat = self.setup.sample.laid_flat(state[3:7])
            state[3:7] = state[3:7] if flat is None else flat
            state[2] = self.setup.sample.height_m(state[3:7])
            state[9:12] = 0
        if self.kind == "tilt":
            state[7:] = 0
        return state

    def _lands_square(self) -> bool:
        state, sample = self._states[0], self.setup.sample
        still = np.hypot(*state[7:9]) + np.linalg.norm(state[10:]) * sample.length_m < _SQUARE_M_S
        return bool(still and (sample.radius_m or sample.laid_flat(state[3:7]) is not None))
