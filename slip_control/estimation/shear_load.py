"""The load source that feels shear, and learns its gain as it goes."""

import math

import numpy as np

from slip_control.arrays import Floats
from slip_control.estimation.load_reading import LoadCues, LoadReading, PourLoad
from slip_control.estimation.pour_ramp import PourRamp
from slip_control.estimation.shear_gain import TRUSTED_SD, Gain, GainFit, contradict, fused
from slip_control.estimation.shear_weight import GRAVITY, ShearScale
from slip_control.kernels import helper, hypot, kernel, slotted
from slip_control.rates import TIME_TOLERANCE_S
from slip_control.tactile.calibration import Calibration
from slip_control.tactile.contact_state import VIBRATION
from slip_control.tactile.sensor import SensorSetup

_PADS_SETTLE_S = 0.4
_BY_EFFORTS = 0.12, 0.2
_BY_POUR = 0.16, 0.15
"""The error of each reference: a share of it, and newtons."""
_CALIBRATED_SD = 0.03
_UNKNOWN = Gain()
_OF_THE_GAP = 0.7
_RAMP_AGREES = 0.75, 1.35
_RAMP_IN_FULL = 0.92
"""Felt over stated rate: what a funnel may be off by, and where the grip begins to allow for it."""
_INTERNAL_SHARE = 0.3
"""Of the grip: the level shear that fingers cause by closing along their arcs."""


@slotted
class ShearLoad:
    """The load source that feels shear: load = √(V² + max(H - 0.3 × grip, 0)²).

    V is the sum of the pads' vertical shears and H that of the sizes of their level ones, both over
    the sensor's overread and its gain. Squeezing drags the pads sideways against each other, and a
    grip that took that for load would feed on itself. Where the arm's joints do not tell which way
    is down, load = Σ |shear|.

    The gain starts from the calibration, if there is one, and is checked against the weight that
    the joints' efforts show and against the timed pour. The load counts as measured once the gain
    is known to 25 %. Where there is no shear, or it does not follow the load, this source goes by
    the timed pour.

    A sensor that cannot hear a pour checks its gain by the rise of weight instead. It cannot know
    that the funnel was the cause, so that check only tightens the grip and widens the interval.

    Attributes:
        ramp: None where the pour is heard, or the gain was calibrated.
    """

    scale: ShearScale
    ramp: PourRamp | None
    _overread: float
    _pour: PourLoad
    _by_efforts: GainFit
    _by_pour: GainFit
    _stated: Floats
    _without_pour: Floats
    _gain: Floats
    """These three each hold a `Gain`."""
    _contradicted: bool
    _weighs: bool
    _pads: int
    _same_pads_s: float

    def __init__(self, sensor: SensorSetup) -> None:
        self._overread = sensor.spec.shear.load_overread
        self._pour = PourLoad(sensor)
        timed = VIBRATION in sensor.provides
        funnel_known = sensor.calibration.funnel_rate_kg_s is not None
        self.scale = ShearScale(
            len(sensor.pads), sensor.spec.shear, timed=timed, checked=funnel_known
        )
        stated = _calibrated_gain(sensor.calibration)
        self._stated, self._without_pour, self._gain = np.array([stated] * 3, float)
        self._by_efforts, self._by_pour = GainFit(*_BY_EFFORTS), GainFit(*_BY_POUR)
        self.ramp = None if timed or sensor.calibration.shear_gain else PourRamp()
        self._contradicted = self._weighs = False
        self._pads = 0
        self._same_pads_s = 0.0

    @property
    @helper
    def gain(self) -> Gain:
        """As it is known now."""
        return _as_gain(self._gain)

    @kernel
    def update(self, cues: LoadCues) -> LoadReading:
        """The timed pour's reading, with what the shear tells in place of its parts."""
        reading = self._pour.update(cues)
        if not cues.shear_trusted:
            if self._weighs:
                self._weigh(cues, reading)
            return reading
        if cues.shear_validated and _as_gain(self._stated) == _UNKNOWN:
            self._stated[0], self._stated[1] = 1.0, _CALIBRATED_SD
            self._believe()
        shear, dt_s = cues.touch.shear, cues.touch.dt_s
        # When a pad drops out, its part of the weight goes unfelt.
        jumped = shear.pads > self._pads
        self._same_pads_s = self._same_pads_s + dt_s if shear.pads == self._pads else 0.0
        self._pads = shear.pads
        self._weighs = True
        steady = not cues.slipping and shear.pads > 1
        moved = not cues.arm_at_rest or self._same_pads_s < _PADS_SETTLE_S - TIME_TOLERANCE_S
        self.scale.update(shear.shear_n, cues.timed_kg, dt_s, steady, moved, cues.down)
        self._learn_gain(cues, steady and not moved)
        if self._is_refuted() and not cues.shear_vouched:
            self._name_refutation(reading)
            return reading
        self._weigh(cues, reading)
        reading.load_n = self._load_n(cues)
        reading.measured = cues.shear_vouched or self.gain.sd < TRUSTED_SD
        reading.jumped = jumped
        reading.gain = self.gain.value
        if self._contradicted:
            self._name_contradiction(reading)
        if self.ramp is not None:
            self._check_by_ramp(cues, moved, reading)
        return reading

    @helper
    def _load_n(self, cues: LoadCues) -> float:
        shear, gain = cues.touch.shear, self._overread * self.gain.value
        down = cues.down
        if down is None:
            return shear.ratio * shear.grip_n / gain
        vertical_n, level_n = _split(shear.shear_n, down)
        return hypot(vertical_n / gain, max(level_n / gain - _INTERNAL_SHARE * cues.grip_n, 0))

    @helper
    def _learn_gain(self, cues: LoadCues, weighing: bool) -> None:
        fitted = False
        if not self._by_efforts.follows or cues.touch.working.all():
            felt_n = self.scale.since_grasp_n / self._overread
            fitted |= self._by_efforts.update(cues.effort_n, felt_n)
        if weighing and cues.timed_kg:
            fitted |= self._by_pour.update(GRAVITY * cues.timed_kg, GRAVITY * self.scale.added_kg)
        if fitted:
            self._believe()

    @helper
    def _believe(self) -> None:
        efforts, pour = self._by_efforts, self._by_pour
        stated = _as_gain(self._stated)
        gain = fused(stated, efforts.line) if efforts.follows else stated
        self._without_pour[0], self._without_pour[1] = gain
        # A hum can pass for a pour, and pellets can go unheard, so the pour overrules nothing.
        if pour.follows and not contradict(gain, pour.line):
            gain = fused(gain, pour.line)
        self._gain[0], self._gain[1] = gain
        checked = efforts.follows and stated.sd < TRUSTED_SD
        self._contradicted = checked and contradict(stated, efforts.line)

    @helper
    def _weigh(self, cues: LoadCues, reading: LoadReading) -> None:
        gain = _as_gain(self._without_pour)
        reading.added_kg, reading.added_sd_kg = self.scale.estimate(cues.timed_kg, gain)

    @helper
    def _is_refuted(self) -> bool:
        efforts, pour = self._by_efforts, self._by_pour
        unproven = _as_gain(self._stated).sd >= TRUSTED_SD and not (efforts.follows or pour.follows)
        return unproven and (efforts.refuted or pour.refuted)

    def _name_refutation(self, reading: LoadReading) -> None:
        reading.problem = "the shear does not follow the weight, so the grip does not use it"

    def _name_contradiction(self, reading: LoadReading) -> None:
        way = "more" if self._by_efforts.line.value > _as_gain(self._stated).value else "less"
        cause = f"the shear reads much {way} than the joints' efforts show"
        reading.problem = f"{cause}; calibrate it again"

    def _check_by_ramp(self, cues: LoadCues, moved: bool, reading: LoadReading) -> None:
        assert self.ramp
        felt_kg = self.scale.since_grasp_n / (GRAVITY * self._overread)
        self.ramp.update(None if moved else felt_kg, cues.funnel_rate_kg_s, cues.touch.dt_s)
        if self.ramp.ratio:
            _allow_for(self.ramp.ratio / reading.gain, reading)


@helper
def _as_gain(pair: np.ndarray) -> Gain:
    return Gain(float(pair[0]), float(pair[1]))


def _allow_for(ratio: float, reading: LoadReading) -> None:
    """The weight has risen at `ratio` times the funnel's rate, and either may be wrong."""
    reading.guess_share = min(ratio / _RAMP_IN_FULL, 1.0)
    if not _RAMP_AGREES[0] < ratio < _RAMP_AGREES[1]:
        apart_kg = reading.added_kg * (1 - 1 / ratio)
        reading.added_sd_kg = math.hypot(reading.added_sd_kg, _OF_THE_GAP * apart_kg)
        way = "faster" if ratio > 1 else "more slowly"
        cause = f"the felt weight rose much {way} than the funnel pours"
        reading.problem = reading.problem or f"{cause}; calibrate the pads, or set pour.rate_kg_s"


@helper
def _split(shear_n: np.ndarray, down: np.ndarray) -> tuple[float, float]:
    vertical_n = level_n = 0.0
    for pad in range(len(shear_n)):
        along = squares = 0.0
        for axis in range(3):
            along += shear_n[pad, axis] * down[pad, axis]
            squares += shear_n[pad, axis] ** 2
        vertical_n += along
        level_n += math.sqrt(max(squares - along**2, 0.0))
    return vertical_n, level_n


def _calibrated_gain(calibration: Calibration) -> Gain:
    if calibration.shear_gain:
        return Gain(calibration.shear_gain, calibration.shear_gain_sd or _CALIBRATED_SD)
    return Gain()
