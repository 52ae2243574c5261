"""The base of a sensor whose author writes only the step from tared channels to forces."""

import math
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D, Ints
from slip_control.errors import InputError
from slip_control.kernels import kernel
from slip_control.plugins import describe
from slip_control.rates import REFERENCE_PERIOD_S, gain_at
from slip_control.tactile.contact_state import ContactState, Shear
from slip_control.tactile.contact_switch import ContactSwitch
from slip_control.tactile.force_matrix import PadMatrices
from slip_control.tactile.frame_clock import FrameClock
from slip_control.tactile.health import IN_RANGE, JUNK, NO_VALUES, OUT_OF_RANGE, SensorHealth
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.tactile.sensor import Sensor, SensorSetup
from slip_control.tactile.sensor_frame import Frame, SensorFrame
from slip_control.tactile.tare import BLOCK_S, Baseline
from slip_control.tactile.vibration import BANDS, VibrationMode

_MOST_PULL_N = 0.5
_NOISE_S, _NOISE_OUTLIER, _NOISIEST = 0.5, 3.0, 6.0
_PULLED = "it reads a pull: its sign is wrong, or it was tared under a load"
_FROZEN = "frozen: its values no longer change (without noise, set health.frozen_after_s: null)"


class PadForces(NamedTuple):
    """What a sensor's author works out from one frame. Leave out what the sensor cannot feel.

    Attributes:
        normal_n: Shape (pads,).
        shear_n: The friction force in each pad's axes, shape (pads, 3).
        torsion_nm: About each pad's normal, shape (pads,).
        taxels: Each taxel's change since the tare, shape (pads, taxels), about 1 for a firm press.
        vibration: The power in each 10 ms block that this frame completes, each (pads, 4).
        normals: Unit vectors into each pad at its contact, shape (pads, 3); by default, its y.
        taxel_force_n: As in `ContactState`.
    """

    normal_n: np.ndarray
    shear_n: np.ndarray | None = None
    torsion_nm: np.ndarray | None = None
    taxels: np.ndarray | None = None
    vibration: list[np.ndarray] | None = None
    normals: np.ndarray | None = None
    taxel_force_n: np.ndarray | None = None


class ChannelSensor(Sensor):
    """A sensor that sends `SensorFrame`s. Health, tare, contact and filtering are done here.

    Frames that come faster than 100 Hz are low-passed with a time constant of 10 ms, so that the
    forces are no noisier at a higher rate.

    Attributes:
        channels: The names of a frame's columns.
        limits: The lowest and the highest value that a working pad sends. Each may be an array of
            shape (channels,).
        noise: The standard deviation that `simulate` gives each channel. A drawn robot's hum and
            other noise are in proportion to it, and without it there are none.
    """

    channels: tuple[str, ...] = ()
    noise: float | np.ndarray = 0.0
    _out_of_range = JUNK
    limits: tuple[float | np.ndarray, float | np.ndarray] = (-math.inf, math.inf)

    def __init__(self, setup: SensorSetup) -> None:
        super().__init__(setup)
        spec, pads = setup.spec, len(setup.pads)
        self.channels = self.channels_of(spec)
        self._provides = setup.provides
        self._shape = (pads, len(self.channels))
        if spec.tare is not None and list(map(len, spec.tare)) != [len(self.channels)] * pads:
            cause = f"must hold {len(self.channels)} values for each of {pads} pads"
            raise InputError(spec.name, "tare", cause)
        self._health = SensorHealth(*self._shape, spec.health, _FROZEN, junk=self._out_of_range)
        self._switch = ContactSwitch(pads, spec.contact)
        self._clock = FrameClock(spec.period_s)
        self._good = np.zeros(self._shape)
        self._averaged = np.zeros(self._shape)
        self._filtered = np.zeros((pads, 4))
        self._ranges = np.zeros(pads, np.int64)
        self._limits = np.zeros((2, len(self.channels)))
        self._noise_n = spec.force_error.noise_n
        self._variance_n2 = self._noise_n**2
        self._limits_of: object = None
        self._is_ours = type(self).__module__.startswith("slip_control.")
        matrices = setup.calibration.matrices_by_pad(setup.pads)
        self._matrices = PadMatrices(matrices, spec, setup.pads) if matrices else None
        self._safety_factor = np.full(pads, spec.force_error.safety_factor)
        self._safety_factor[list(matrices)] = 1.0

    @abstractmethod
    def forces(self, values: np.ndarray) -> PadForces:
        """From one frame's channels less their tare, shape (pads, channels)."""

    def simulate(self, contacts: PadContacts, rng: np.random.Generator) -> np.ndarray:
        """One frame's raw channels, noise and all, from the mean contact physics during it.

        It is optional: without it the sensor works only on a real robot and its recordings.
        """
        cause = f"{self.setup.spec.name} has no `simulate` method, so it cannot be simulated"
        raise InputError("robot.sensor", None, cause)

    def vary_surface(self, softening: float, roughness: float) -> None:
        """Before `simulate`, take a drawn robot's `mismatch.softening` and `sliding_level`."""

    def digitise(self, values: np.ndarray) -> np.ndarray:
        """Simulated channels as the converter passes them on: rounded and clipped."""
        return values

    def update(self, frame: Frame, untouched: np.ndarray, with_shear: bool = True) -> ContactState:
        assert isinstance(frame, SensorFrame)
        clock, health, spec = self._clock, self._health, self.setup.spec
        clock.update(frame.time_s)
        self._take_in(frame)
        baseline = self.baseline or self._start()
        baseline.update(self._good, untouched, health.working)
        working, faults = health.working, health.faults
        try:
            felt = self.forces(self._averaged - baseline.level)
            felt = felt if self._is_ours else self._checked(felt)
            felt = _calibrated(felt, self._matrices) if self._matrices else felt
        except Exception as error:  # A user's code. With no pad working, the hand holds still.
            felt, working = PadForces(np.zeros(len(working))), np.zeros_like(working)
            faults = [f"{spec.name} failed in `forces`: {describe(error)}"] * len(working)
        # A pad that reads a pull would feel nothing, however hard it pressed.
        most_pull_n = _MOST_PULL_N + _NOISE_OUTLIER * self._noise_n
        if min(felt.normal_n.tolist()) < -most_pull_n:
            pulled = baseline.ready & (felt.normal_n < -most_pull_n)
            working = working & ~pulled
            faults = [_PULLED if yes else fault for yes, fault in zip(pulled, faults, strict=True)]
        normal_n = np.maximum(felt.normal_n, 0.0) * (working & baseline.ready)
        self._follow_noise(felt.normal_n[untouched & working].tolist())
        self.contact = self._switch.update(normal_n, clock.dt_s, self._noise_n)
        taxels = self._good[:, :0] if felt.taxels is None else felt.taxels
        return ContactState(
            time_s=frame.time_s,
            dt_s=clock.dt_s,
            steps=clock.steps,
            gap=clock.gap,
            working=working,
            faults=faults,
            tared=baseline.ready,
            contact=self.contact,
            normal_n=normal_n,
            normal_noise_n=self._noise_n,
            normal_error_share=spec.force_error.share,
            force_safety_factor=self._safety_factor.copy(),
            felt_at_s=health.changed_s.tolist(),
            shear=self._shear(normal_n, felt.shear_n),
            torsion_nm=None if felt.torsion_nm is None else felt.torsion_nm * self.contact,
            normals=felt.normals,
            taxel_force_n=felt.taxel_force_n,
            taxels=taxels,
            despiked=taxels,
            strain=taxels,
            pressure=np.zeros(len(normal_n)),
            vibration=felt.vibration or [],
            vibration_mode=VibrationMode.NONE if felt.vibration is None else VibrationMode.FULL,
        )

    def read_uncalibrated(self, frame: SensorFrame) -> tuple[PadForces, np.ndarray]:
        """In place of `update`: `forces` against the first tare, and the pads whose values hold."""
        self._clock.update(frame.time_s)
        self._take_in(frame)
        baseline, working = self.baseline or self._start(), self._health.working
        baseline.update(self._good, ~baseline.ready, working)
        try:
            felt = self._checked(self.forces(self._averaged - baseline.level))
        except Exception as error:  # A user's code.
            raise InputError(
                self.setup.spec.name, "forces", f"failed: {describe(error)}"
            ) from error
        return felt, working & baseline.ready

    def tared_channels(self, frame: Frame | None = None) -> int:
        fits = isinstance(frame, SensorFrame) and np.shape(frame.values) == self._shape
        if frame is not None and not fits:
            cause = f"must hold {self._shape[1]} channels for each of {self._shape[0]} pads"
            raise InputError("the frame", None, f"{cause}; check robot.sensor and robot.hand")
        return len(self.channels)

    def restore(self, frame: Frame, level: np.ndarray, ready: np.ndarray) -> None:
        self._good[:] = self._averaged[:] = level
        self._start().restore(level, ready)

    def warm_up_frame(self, time_s: float, pressed: bool) -> SensorFrame:
        return SensorFrame(time_s, np.clip(np.zeros(self._shape), *self.limits))

    def _start(self) -> Baseline:
        spec = self.setup.spec
        frames = max(round(spec.tare_s * spec.rate_hz), 1), round(BLOCK_S * spec.rate_hz)
        self.baseline = Baseline(self._good, *frames)
        if spec.tare is not None:
            self.baseline.restore(np.array(spec.tare), np.ones(len(spec.tare), dtype=bool))
        return self.baseline

    def _take_in(self, frame: SensorFrame) -> None:
        """Judge each pad's values, and keep those that are in range."""
        values = np.array(frame.values, float, order="C")
        if self.limits is not self._limits_of:
            self._limits_of = self.limits
            self._limits[0], self._limits[1] = self.limits
        gain = min(self._clock.dt_s / REFERENCE_PERIOD_S, 1.0) if self.baseline else 1.0
        _keep_good(values, self._limits, gain, self._ranges, self._good, self._averaged)
        self._health.update(frame.time_s, values, self._ranges)

    def _follow_noise(self, untouched_n: list[float]) -> None:
        """A lab's pads may be noisier than their file says. A sudden touch counts for little."""
        stated_n, most_n = self.setup.spec.force_error.noise_n, _NOISE_OUTLIER * self._noise_n
        for force_n in untouched_n:
            gain = self._clock.dt_s / (_NOISE_S * len(untouched_n))
            self._variance_n2 += gain * (min(force_n**2, most_n**2) - self._variance_n2)
        self._noise_n = min(max(math.sqrt(self._variance_n2), stated_n), _NOISIEST * stated_n)

    def _checked(self, felt: PadForces) -> PadForces:
        pads = self._shape[0]
        if not isinstance(felt, PadForces):
            raise ValueError(f"it must return PadForces, not {type(felt).__name__}")
        shapes = {
            "normal_n": (pads,),
            "shear_n": (pads, 3),
            "torsion_nm": (pads,),
            "normals": (pads, 3),
            "taxels": (pads, -1),
            "taxel_force_n": (pads, -1, 3),
            "vibration": (-1, pads, BANDS),
        }
        checked: dict[str, Any] = {}
        for field, shape in shapes.items():
            if (values := getattr(felt, field)) is None:
                if field == "normal_n" or field.split("_")[0] in self._provides:
                    raise ValueError(f"{field} is missing, but the sensor provides it")
                continue
            values = np.array(values, float)
            if field == "vibration" and not values.size:
                values = values.reshape(0, pads, BANDS)
            sizes = zip(values.shape, shape, strict=False)
            fits = values.ndim == len(shape) and all(want in (-1, have) for have, want in sizes)
            if not fits or not np.isfinite(values).all():
                raise ValueError(f"{field} must be finite, and of shape {shape}".replace("-1", "n"))
            checked[field] = list(values) if field == "vibration" else values
        return PadForces(**checked)

    def _shear(self, normal_n: np.ndarray, shear_n: np.ndarray | None) -> Shear:
        """Shear and normal force through the same low-pass filter, so that their ratio is true."""
        if shear_n is None:
            return Shear.zeros(len(normal_n))
        gain = gain_at(self.setup.spec.shear.smoothing, self._clock.dt_s)
        filtered = Shear(np.empty((len(normal_n), 3)), np.empty(len(normal_n)), available=True)
        felt = np.ascontiguousarray(shear_n), normal_n, self.contact
        filtered.grip_n, filtered.pads, filtered.ratio = _filter_shear(
            *felt, gain, self._filtered, filtered.shear_n, filtered.normal_n
        )
        return filtered


def _calibrated(felt: PadForces, matrices: PadMatrices) -> PadForces:
    normal_n, shear_n = matrices.corrected(felt.normal_n, felt.shear_n, felt.normals)
    torsion_nm, taxel_n = felt.torsion_nm, felt.taxel_force_n
    return felt._replace(
        normal_n=normal_n,
        shear_n=shear_n,
        torsion_nm=None if torsion_nm is None else torsion_nm * matrices.torsion_gain,
        taxel_force_n=None if taxel_n is None else matrices.corrected_taxels(taxel_n),
    )


@kernel
def _keep_good(
    values: Floats2D,
    limits: Floats2D,
    gain: float,
    ranges: Ints,
    good: Floats2D,
    averaged: Floats2D,
) -> None:
    """Fill `ranges`, copy the pads that are in range to `good`, and low-pass that."""
    pads, channels = values.shape
    for pad in range(pads):
        inside = missing = 0
        for channel in range(channels):
            value = values[pad, channel]
            inside += math.isfinite(value) and limits[0, channel] <= value <= limits[1, channel]
            missing += math.isnan(value)
        ranges[pad] = NO_VALUES if missing == channels else OUT_OF_RANGE
        if inside == channels:
            ranges[pad] = IN_RANGE
        for channel in range(channels):
            if inside == channels:
                good[pad, channel] = values[pad, channel]
            averaged[pad, channel] += gain * (good[pad, channel] - averaged[pad, channel])


@kernel
def _filter_shear(
    shear_n: Floats2D,
    normal_n: Floats,
    contact: Bools,
    gain: float,
    filtered: Floats2D,
    shear_out: Floats2D,
    normal_out: Floats,
) -> tuple[float, int, float]:
    """Returns the `grip_n`, `pads` and `ratio` of `Shear`."""
    grip_n, friction_n, pads = 0.0, 0.0, 0
    for pad in range(len(normal_n)):
        squares = 0.0
        for axis in range(3):
            filtered[pad, axis] += gain * (shear_n[pad, axis] - filtered[pad, axis])
            shear_out[pad, axis] = filtered[pad, axis] * contact[pad]
            squares += shear_out[pad, axis] ** 2
        filtered[pad, 3] += gain * (normal_n[pad] - filtered[pad, 3])
        normal_out[pad] = filtered[pad, 3] * contact[pad]
        grip_n += normal_out[pad]
        friction_n += math.sqrt(squares)
        pads += contact[pad]
    return grip_n, pads, friction_n / grip_n if grip_n > 0 else 0.0
