"""Electrodes, Pdc, Tac and Tdc: baselines, noise, spikes, drift, and how they are polled."""

import math
from typing import Annotated

import numpy as np

from slip_control.arrays import Floats, Floats2D
from slip_control.compiled import in_place
from slip_control.kernels import kernel, slotted
from slip_control.mechanics import rim_slip
from slip_control.sim.biotac import skin
from slip_control.sim.distortion import Creep, add_creep, shear_errors
from slip_control.sim.mismatch import Mismatch
from slip_control.sim.noise import DrawnAhead
from slip_control.tactile.biotac.frame import (
    FINGERS,
    FRAME_PERIOD_S,
    FULL_SCALE,
    SP_ELECTRODES,
    Counts,
)
from slip_control.tactile.biotac.units import LOAD_RESISTOR_OHM, impedance_ohm
from slip_control.tactile.pad_contacts import PadContacts

PDC, TAC, TDC = SP_ELECTRODES, SP_ELECTRODES + 1, SP_ELECTRODES + 2
"""Of an SP. They are the last three of either kind."""

POLL_CYCLE_MS = 14
"""The hand reads two slow channels a millisecond, so each is fresh 71 times a second."""
SENSOR_GAIN_SPREAD = 0.05
ELECTRODE_GAIN_SPREAD = 0.08
SHEAR_GAIN_SPREAD = 0.08
SEAT_RAD = 0.02
"""How far a skin sits askew on its core."""
SKIN_LAG_S = 0.008
WARM_UP_S = 300.0
CREEP_RAD, CREEP_S = 0.025, 4.0
"""A real contact that holds still wanders a little over the core."""
RELIEF_RAD, RELIEF_M = 0.1, 0.004
"""The slope and length of a surface's unevenness, which rocks the patch as it slides by."""

_PERIOD_MS = round(FRAME_PERIOD_S * 1000)
_OTHER_NOISE = (0.2, 1.1, 0.6)
OLDER_NOISE = (0.4, 6.0)
"""The older BioTac's electrode noise, in counts, on the quietest and the noisiest real bench."""


def _record(electrodes: int) -> np.dtype:
    return np.dtype(
        [(name, float, electrodes) for name in ("rest", "noisiness", "strain")]
        + [(name, float, electrodes + 3) for name in ("offset", "drift", "clean", "held")]
        + [(name, float, 3) for name in ("seat", "creep", "bumps", "relief")]
        + [(name, float) for name in ("pressure_gain", "creep_rad", "heat_flow", "cooling")]
        + [("first_slot", np.int64)]
    )


_SENSOR = _record(SP_ELECTRODES)


def _in_use(electrodes: int) -> np.dtype:
    """A view of `_SENSOR` without the last electrodes, which the older BioTac does not have."""
    used = _record(electrodes)
    names = used.names or ()
    return np.dtype(
        {
            "names": names,
            "formats": [used[name] for name in names],
            "offsets": [field[1] for field in (_SENSOR.fields or {}).values()],
            "itemsize": _SENSOR.itemsize,
        }
    )


@slotted
class SlowChannels:
    """Five sensors, each with its own baselines, gains, noise level and drift.

    Attributes:
        gain: Of each electrode, relative to a nominal one, shape (5, 24).
        pressure_gain: Of each sensor's pressure transducer, shape (5,).
    """

    gain: Floats2D
    pressure_gain: Floats
    _sensors: Annotated[np.ndarray, _SENSOR, 1]
    _softening: float
    _shear_errors: Floats2D
    _creep_size: float
    _creep_gain: float
    _crept: Floats
    _skin_gains: Floats2D
    _lean: Floats2D
    _felt: Floats2D
    _strain: Floats2D
    _shape: tuple[int, int]
    _normals: DrawnAhead
    _uniforms: DrawnAhead
    _frame: int

    def __init__(
        self,
        rng: np.random.Generator,
        count: int = len(FINGERS),
        mismatch: Mismatch | None = None,
        electrodes: int = SP_ELECTRODES,
    ) -> None:
        mismatch = mismatch or Mismatch.none(count)
        self._softening, self._shear_errors = float(mismatch.softening), shear_errors(mismatch)
        creep = Creep(mismatch.creep_share, FRAME_PERIOD_S)
        self._creep_size = creep.size
        self._creep_gain = creep.gain
        self._crept = np.zeros(count * electrodes)
        size = (count, electrodes)
        self._sensors = np.zeros(count, _SENSOR)
        sensors = self._sensors.view(_in_use(electrodes))
        rest = rng.uniform(3150, 3700, (count, 1)) - rng.gamma(1.6, 170, size)
        sensors["rest"] = impedance_ohm(np.maximum(rest, 1750)) / LOAD_RESISTOR_OHM
        self.gain = rng.lognormal(0, SENSOR_GAIN_SPREAD, (count, 1))
        self.gain = self.gain * rng.lognormal(0, ELECTRODE_GAIN_SPREAD, size)
        self.pressure_gain = rng.lognormal(0, 0.1, count)
        sensors["pressure_gain"] = self.pressure_gain * mismatch.normal_gain
        shift_gain = skin.shift_gain() * rng.lognormal(0, SHEAR_GAIN_SPREAD, count)
        self._skin_gains = np.column_stack((mismatch.normal_gain, shift_gain))
        sensors["noisiness"] = rng.uniform(0, 1, (count, 1)) ** 2 * rng.uniform(0.6, 1.4, size)
        sensors["seat"] = rng.normal(0, SEAT_RAD, (count, 3))
        sensors["creep_rad"] = CREEP_RAD
        self._lean = sensors["seat"].copy()

        sensors["offset"][:, -3:] = rng.uniform((1680, 1988, 2250), (2810, 2010, 2316), (count, 3))
        drift = sensors["drift"]
        drift[:, :-3] = rng.uniform(0.5, 0.8, (count, 1)) * rng.normal(1, 0.2, size)
        drift[:, -3] = -0.75 * rng.uniform(0, 1, count) ** 2
        drift[:, -1] = rng.uniform(0.7, 1.2, count)
        sensors["first_slot"] = rng.integers(POLL_CYCLE_MS)
        if electrodes != SP_ELECTRODES:
            _make_older(sensors, rng)

        self._felt = np.zeros((count, rim_slip.OUTPUTS))
        self._strain = np.zeros(size)
        self._shape = count, electrodes + 3
        self._normals = DrawnAhead(rng.standard_normal, count, electrodes + 10)
        self._uniforms = DrawnAhead(rng.random, *size)
        self._frame = -1  # This one fills the registers, and compiles.
        none = np.zeros(count)
        self.sample(PadContacts(none, none, np.ones((count, 3)), np.zeros((count, 3))))

    def sample(self, pads: PadContacts, deformed: np.ndarray | None = None) -> Counts:
        """The next frame's values, a row a pad: the electrodes, then Pdc, Tac and Tdc.

        Args:
            pads: The contacts at the end of the frame.
            deformed: `rim_slip`'s output for them. Without it the skin has no memory.
        """
        if len(pads.normal_n) != len(self._strain):
            raise ValueError("the contacts are of another number of pads than the sensors")
        if deformed is None:
            deformed = skin.settled(pads.normal_n, pads.shear_n, pads.friction)
        counts = np.empty(self._shape, np.int16)
        self._sample(pads, deformed, next(self._normals), next(self._uniforms), counts)
        return counts

    @kernel
    def _sample(
        self,
        pads: PadContacts,
        deformed: Floats2D,
        normals: Floats2D,
        uniforms: Floats2D,
        counts: Annotated[np.ndarray, np.int16, 2],
    ) -> None:
        normal_n, place, felt, strain = pads.normal_n, pads.place, self._felt, self._strain
        errors = self._softening, self._shear_errors
        skin.as_felt(deformed, normal_n, place, pads.shear_n, *errors, felt)
        skin.strain_electrodes(normal_n, place, felt, self._lean, self._skin_gains, strain)
        add_creep(self._creep_size, self._creep_gain, self._crept, strain)
        _wander(self._sensors, pads.speed_m_s, normals, self._lean)
        _read_out(
            self._sensors, self._frame, self.gain, strain, normal_n, normals, uniforms, counts
        )
        self._frame += 1


def _make_older(sensors: np.ndarray, rng: np.random.Generator) -> None:
    """Redraw levels, noise and drift as in the PHAC-2 holds and a log of its maker's board."""
    count, size = len(sensors), sensors["rest"].shape
    rest = rng.uniform(3550, 3750, (count, 1)) - rng.gamma(1.2, 130, size)
    sensors["rest"] = impedance_ohm(np.maximum(rest, 2800)) / LOAD_RESISTOR_OHM
    sensors["noisiness"] = np.exp(rng.uniform(*np.log(OLDER_NOISE))) * rng.uniform(0.7, 1.3, size)
    sensors["offset"][:, -3:] = rng.uniform((900, 2035, 1910), (1330, 2125, 2100), (count, 3))
    drift = sensors["drift"]
    drift[:, :-3] = rng.normal(0.05, 0.15, (count, 1)) + rng.normal(0, 0.15, size)
    drift[:, -3:] = rng.normal(0, 0.07, (count, 3))


@in_place
def _wander(
    sensors: np.ndarray, speed_m_s: np.ndarray, normals: np.ndarray, lean: np.ndarray
) -> None:
    """Move where the core feels the contact: slowly with time, and smoothly with distance slid."""
    kept = math.exp(-FRAME_PERIOD_S / CREEP_S)
    for i in range(len(sensors)):
        sensor = sensors[i]
        creep, bumps, relief = sensor["creep"], sensor["bumps"], sensor["relief"]
        creep_step = sensor["creep_rad"] * math.sqrt(1 - kept**2)
        left = math.exp(-speed_m_s[i] * FRAME_PERIOD_S / RELIEF_M)
        for axis in range(3):
            by_time, by_way = normals[i, axis - 6], normals[i, axis - 3]
            creep[axis] = kept * creep[axis] + creep_step * by_time
            bumps[axis] = left * bumps[axis] + RELIEF_RAD * math.sqrt(2 - 2 * left**2) * by_way
            relief[axis] += (1 - left) * (bumps[axis] - relief[axis])
            lean[i, axis] = sensor["seat"][axis] + creep[axis] + relief[axis]


@in_place
def _read_out(
    sensors: np.ndarray,
    frame: int,
    gain: np.ndarray,
    strain: np.ndarray,
    normal_n: np.ndarray,
    normals: np.ndarray,
    uniforms: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Electrode noise is Gaussian, partly shared within a sensor, with downward dips and spikes.

    The older BioTac's is only Gaussian, and each of its channels is fresh in every frame.
    """
    electrodes = strain.shape[1]
    is_sp = electrodes == SP_ELECTRODES
    warmed_s = -WARM_UP_S * math.expm1(-frame * FRAME_PERIOD_S / WARM_UP_S)
    follow = FRAME_PERIOD_S / (SKIN_LAG_S + FRAME_PERIOD_S)
    for i in range(len(sensors)):
        sensor = sensors[i]
        felt, before, held = sensor["strain"], sensor["clean"], sensor["held"]
        # The heated core loses heat to what it touches: Tac rises, and Tdc slowly follows.
        touch = normal_n[i] / (normal_n[i] + 1)
        sensor["heat_flow"] += (touch - sensor["heat_flow"]) * FRAME_PERIOD_S / 0.8
        sensor["cooling"] += (touch - sensor["cooling"]) * FRAME_PERIOD_S / 25
        others = (
            sensor["pressure_gain"] * skin.fluid_pressure(normal_n[i]),
            160 * (sensor["heat_flow"] - sensor["cooling"]),
            120 * sensor["cooling"],
        )
        for c in range(electrodes + 3):
            clean = sensor["offset"][c] + sensor["drift"][c] * warmed_s
            if c < electrodes:
                felt[c] += (strain[i, c] - felt[c]) * follow
                clean += FULL_SCALE / (1 + sensor["rest"][c] * max(1 + gain[i, c] * felt[c], 0.0))
                level, chance = sensor["noisiness"][c], uniforms[i, c]
                noise = (3.1 + 1.3 * level) * normals[i, c] + normals[i, electrodes + 3]
                dips, spikes = 0.04 + 0.13 * level, 0.003
                if not is_sp:
                    noise = level * normals[i, c]
                elif 0 < chance < dips:  # Given that it is so small, it is uniform again.
                    noise -= 6 - 4 * math.log(chance / dips)
                elif chance > 1 - spikes:
                    noise -= 10 - (8 + 24 * level) * math.log((1 - chance) / spikes)
            else:
                clean += others[c - electrodes]
                noise = _OTHER_NOISE[c - electrodes] * normals[i, c]
            age = (frame * _PERIOD_MS - c // 2 - sensor["first_slot"]) % POLL_CYCLE_MS / _PERIOD_MS
            if frame < 0 or not is_sp:
                held[c] = clean + noise
            elif age < 1:
                held[c] = clean + (before[c] - clean) * age + noise
            before[c] = clean
            counts[i, c] = min(max(held[c] + 0.5, 0.0), FULL_SCALE)
