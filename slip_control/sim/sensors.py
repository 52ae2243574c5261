"""The simulated sensors of a hand: contacts go in at each tick, and a frame comes out."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from slip_control.arrays import Floats, Floats2D, Floats3D, Ints
from slip_control.errors import InputError
from slip_control.kernels import kernel
from slip_control.plugins import describe
from slip_control.sim.biotac.sensors import BioTacs
from slip_control.sim.channel_distortion import ChannelDistortion
from slip_control.sim.channel_interference import ChannelInterference
from slip_control.sim.mismatch import Mismatch
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S
from slip_control.tactile.biotac.layout import electrodes_of
from slip_control.tactile.biotac.sensor import BioTac
from slip_control.tactile.channel_sensor import ChannelSensor
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.tactile.sensor import SensorSetup
from slip_control.tactile.sensor_frame import Frame, SensorFrame


class SimulatedSensors(Protocol):
    """A model of all of a hand's sensors. Call `touch` for each tick of a frame, then `frame`.

    Attributes:
        stuck: The share of each pad's contact patch that has not slipped, shape (pads,). It is
            overwritten at each tick.
    """

    stuck: np.ndarray

    def touch(self, pads: PadContacts) -> None: ...

    def frame(
        self,
        time_s: float,
        impacts: Sequence[tuple[float, float]],
        added_kg: float,
        arm_speed_rad_s: float,
        motor_speed: np.ndarray,
    ) -> Frame: ...


class SimulatedChannels:
    """Feeds a `ChannelSensor`'s own model with the mean of the contacts over each frame.

    The stuck share is Mindlin's for a soft sphere: (1 - |shear| / (μ × normal force)) ^ (2/3).
    The model sees the pads by name, so their order in the hand's file changes no random draw.
    """

    def __init__(
        self,
        setup: SensorSetup,
        rngs: tuple[np.random.Generator, np.random.Generator],
        mismatch: Mismatch,
    ) -> None:
        self._by_name = np.argsort(setup.pads)
        self._in_order = np.argsort(self._by_name)
        self._distortion = ChannelDistortion(mismatch, self._by_name, setup.spec.period_s)
        pads = tuple(setup.hand.pads[index] for index in self._by_name)
        sensor = replace(setup, hand=setup.hand.model_copy(update={"pads": pads})).build()
        assert isinstance(sensor, ChannelSensor)
        sensor.vary_surface(mismatch.softening, mismatch.sliding_level)
        self._sensor = sensor
        self._rng = rngs[0]
        self._shape = len(pads), len(sensor.channels)
        self._interference = ChannelInterference(mismatch, self._shape, rngs[1])
        self._scalars, self._vectors = np.zeros((4, len(pads))), np.zeros((4, len(pads), 3))
        self._ticks = 0
        self.stuck = np.zeros(len(pads))

    def touch(self, pads: PadContacts) -> None:
        _add(pads, self._in_order, self._scalars, self._vectors, self.stuck)
        self._ticks += 1

    def frame(
        self,
        time_s: float,
        impacts: Sequence[tuple[float, float]] = (),
        added_kg: float = 0.0,
        arm_speed_rad_s: float = 0.0,
        motor_speed: np.ndarray | None = None,
    ) -> SensorFrame:
        scalars, vectors = np.empty(self._scalars.shape), np.empty(self._vectors.shape)
        _take_mean(self._scalars, self._vectors, self._ticks, scalars, vectors)
        self._ticks = 0
        mean = PadContacts(
            normal_n=scalars[0],
            speed_m_s=scalars[1],
            friction=scalars[2],
            twist_rad_s=scalars[3],
            place=vectors[0],
            shear_n=vectors[1],
            torque_nm=vectors[2],
            point_m=vectors[3],
        )
        values = self._sensor.digitise(self._read(mean, time_s, motor_speed))
        return SensorFrame(time_s, values.take(self._in_order, axis=0))

    def _read(self, mean: PadContacts, time_s: float, motor_speed: np.ndarray | None) -> np.ndarray:
        if self._distortion.acts:
            self._distortion.apply(mean)
        name, shape = self._sensor.setup.spec.name, self._shape
        try:
            values = np.array(self._sensor.simulate(mean, self._rng), float)
        except InputError:
            raise
        except Exception as error:  # A user's code.
            raise InputError(name, "simulate", f"failed: {describe(error)}") from error
        if values.shape != shape:
            raise InputError(name, "simulate", f"must return shape {shape}, not {values.shape}")
        if self._interference.acts:
            speeds = np.zeros(shape[0]) if motor_speed is None else motor_speed[self._by_name]
            self._interference.add_to(values, self._sensor.noise, time_s, mean.normal_n, speeds)
        return values


@kernel
def _take_mean(
    scalar_sums: Floats2D, vector_sums: Floats3D, ticks: int, scalars: Floats2D, vectors: Floats3D
) -> None:
    """Fill the last two, and clear the sums."""
    for part in range(len(scalars)):
        for pad in range(scalars.shape[1]):
            scalars[part, pad] = scalar_sums[part, pad] / ticks
            scalar_sums[part, pad] = 0.0
            for axis in range(3):
                vectors[part, pad, axis] = vector_sums[part, pad, axis] / ticks
                vector_sums[part, pad, axis] = 0.0


@kernel
def _add(
    pads: PadContacts, rows: Ints, scalars: Floats2D, vectors: Floats3D, stuck: Floats
) -> None:
    """Add one tick to the sums, each pad in its row, and fill `stuck`."""
    normal_n, shear_n, friction = pads.normal_n, pads.shear_n, pads.friction
    for pad in range(len(rows)):
        row, squares = rows[pad], 0.0
        scalars[0, row] += normal_n[pad]
        scalars[1, row] += pads.speed_m_s[pad]
        scalars[2, row] += friction[pad]
        scalars[3, row] += pads.twist_rad_s[pad]
        for axis in range(3):
            vectors[0, row, axis] += pads.place[pad, axis]
            vectors[1, row, axis] += shear_n[pad, axis]
            vectors[2, row, axis] += pads.torque_nm[pad, axis]
            vectors[3, row, axis] += pads.point_m[pad, axis]
            squares += shear_n[pad, axis] ** 2
        used = math.sqrt(squares) / (friction[pad] * normal_n[pad] + 1e-12)
        stuck[pad] = max(1 - used, 0.0) ** (2 / 3) * (normal_n[pad] > 0)


def _compile(setup: SensorSetup, mismatch: Mismatch) -> None:
    """Make one frame with a spare model, so that no step has to wait for the compiler."""
    rng, pads = np.random.default_rng(0), len(setup.pads)
    spare = SimulatedChannels(setup, (rng, rng), mismatch)
    place = np.tile((0.0, -1.0, 0.0), (pads, 1))
    spare.touch(PadContacts(np.zeros(pads), np.zeros(pads), place, np.zeros((pads, 3))))
    spare.frame(0.0)


def simulated_sensors(
    setup: SensorSetup,
    rngs: tuple[np.random.Generator, np.random.Generator],
    wall_stiffness_n_m: float,
    tick_s: float,
    mismatch: Mismatch | None = None,
) -> SimulatedSensors:
    """The model of that sensor. Raises `InputError` for one that has none."""
    spec, pads = setup.spec, len(setup.pads)
    mismatch = mismatch or Mismatch.none(pads)
    if issubclass(setup.kind, ChannelSensor):
        _compile(setup, mismatch)
        return SimulatedChannels(setup, rngs, mismatch)
    if not issubclass(setup.kind, BioTac):
        raise InputError("robot.sensor", None, f"{spec.name} has no model, so cannot be simulated")
    if spec.period_s != FRAME_PERIOD_S:
        cause = f"is {spec.rate_hz:g}, but a BioTac is simulated only at {1 / FRAME_PERIOD_S:g}"
        raise InputError("robot.sensor_rate_hz", None, cause)
    ticks = round(FRAME_PERIOD_S / tick_s)
    return BioTacs(*rngs, wall_stiffness_n_m, ticks, pads, mismatch, electrodes_of(spec))
