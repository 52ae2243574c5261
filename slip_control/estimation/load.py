"""What the object asks of the grip: its load, the friction, and the weight that was added."""

from dataclasses import dataclass, field

import numpy as np

from slip_control.arrays import Floats, Floats2D
from slip_control.estimation.friction import AlphaBetaFilter, FrictionEstimator
from slip_control.estimation.load_reading import LoadCues, LoadReading, LoadSource
from slip_control.estimation.pour_ramp import PourRamp
from slip_control.estimation.shear_load import ShearLoad
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.tactile.pad_contacts import TYPICAL_FRICTION

SETTLE_S = 0.25
"""From the arm's last move until the shear is the weight again."""
_QUICK_ALPHA, _QUICK_BETA = 0.8, 0.35
_SUDDEN_N, _SUDDEN_SHARE = 0.15, 0.07
"""A load that is ahead of its trend by the sum of these is sudden."""
_SUDDEN_USE = 0.5
"""But not while it uses less than this share of the friction."""
_UNKNOWN_UP = np.full(3, np.nan)


@dataclass(slots=True)
class Load:
    """The estimate of the load at one frame.

    Attributes:
        load_n, load_n_s: The friction force on all the pads, and how fast it rises.
        grip_n: The sum of the normal forces, as the same estimate has it.
        friction: The coefficient, once a slip or its warning has shown it.
        measured: A sensor feels the whole load. Otherwise it is at most the timed pour's weight.
        steady: The arm is at rest.
        added_kg, added_sd_kg: The weight that was added, and its standard deviation.
        followable: The grip may follow the load; see `ContactState.followable`.
        problem: Why the load source gave no reading.
        guess_share: The share of a guessed friction that this sensor lets the grip count on.
        sudden: The load has just risen far faster than its trend.
        quick_n, quick_n_s: The load with the least filtering, and how fast that rises.
        weight_n: The load when the arm was last at rest.
        arm_factor_now, arm_factor: Load over weight by the arm's acceleration: now, and the higher
            of that and a moment ahead.
        up: Against gravity, in the palm's axes, shape (3,); NaN where that is not known.
        down: Gravity's direction in each pad's axes, shape (pads, 3); None if not known.
        gain: Felt over true load, as far as it has been learned.
    """

    load_n: float = 0.0
    load_n_s: float = 0.0
    grip_n: float = 0.0
    friction: float | None = None
    measured: bool = False
    steady: bool = True
    added_kg: float = 0.0
    added_sd_kg: float = 0.0
    followable: bool = True
    problem: str | None = None
    guess_share: float = 1.0
    sudden: bool = False
    quick_n: float = 0.0
    quick_n_s: float = 0.0
    weight_n: float = 0.0
    arm_factor_now: float = 1.0
    arm_factor: float = 1.0
    up: Floats = field(default_factory=_UNKNOWN_UP.copy)
    down: Floats2D | None = None
    gain: float = 1.0

    def friction_or(self, guess: float) -> float:
        """The coefficient to count on: the one that was felt or, until then, the guess."""
        return self.friction or self.guess_share * guess

    def margin_n(self, friction_guess: float) -> float:
        """How much more load the present grip would hold."""
        return self.friction_or(friction_guess) * self.grip_n - self.load_n


@slotted
class LoadEstimator:
    """A load source's readings, filtered, with the friction that they show. One for each object."""

    friction: FrictionEstimator
    _guess_share: float
    _source: LoadSource
    _shear: ShearLoad | None
    """The source, if it is that one, which kernels call without Python."""
    _reading: LoadReading
    _blank: Load
    _load: Load
    _quick: AlphaBetaFilter
    _gain: float
    _weight_n: float

    def __init__(self, source: LoadSource, guess_share: float = 1.0) -> None:
        self._guess_share = guess_share
        self._source = source
        self._shear = source if isinstance(source, ShearLoad) else None
        self._reading = LoadReading(0.0, 0.0)
        self._blank = self._load = Load()
        self.friction = FrictionEstimator()
        self._quick = AlphaBetaFilter(_QUICK_ALPHA, _QUICK_BETA)
        self._gain = self._weight_n = 0.0

    @property
    def shear_kg(self) -> float:
        """The added weight by shear alone, which `restore` takes."""
        return self._shear.scale.added_kg if self._shear else 0.0

    @property
    def ramp(self) -> PourRamp | None:
        """The shear's check by the funnel's rate, if it has one."""
        return self._shear.ramp if self._shear else None

    def restore(self, friction: float | None, shear_kg: float) -> None:
        """Go on from an earlier estimate."""
        self.friction.friction = friction
        if self._shear:
            self._shear.scale.added_kg = shear_kg

    @kernel
    def update(self, cues: LoadCues) -> Load:
        shear = self._shear
        if shear is None:
            self._ask_source(cues)
        else:
            self._reading = shear.update(cues)
        reading = self._reading
        if self._gain and reading.gain != self._gain:  # The load has not changed; its unit has.
            factor = self._gain / reading.gain
            self.friction.rescale(factor)
            self._quick.level *= factor
            self._weight_n *= factor
        self._gain = reading.gain
        self._load = copied(self._blank)
        self._filter(cues, reading, self._load)
        return self._load

    def _ask_source(self, cues: LoadCues) -> None:
        self._reading = self._source.update(cues)

    @helper
    def _filter(self, cues: LoadCues, reading: LoadReading, load: Load) -> None:
        """Take the reading, and fill in `load`."""
        friction = self.friction
        quick = self._quick
        if reading.jumped:
            friction.settle()
            quick.reset(reading.load_n)
        friction.update(reading.load_n, reading.grip_n, cues.touch.dt_s)
        quick.update(reading.load_n, cues.touch.dt_s)
        level_n = friction.load.level
        if cues.arm_at_rest:
            self._weight_n = level_n
        jumps = quick.level > level_n * (1 + _SUDDEN_SHARE) + _SUDDEN_N
        learned = friction.friction
        limit_n = (TYPICAL_FRICTION if learned is None else learned) * reading.grip_n
        load.load_n = level_n
        load.load_n_s = friction.load.rate
        load.grip_n = reading.grip_n
        load.friction = learned
        load.measured = reading.measured
        load.steady = cues.arm_at_rest
        load.added_kg = reading.added_kg
        load.added_sd_kg = reading.added_sd_kg
        load.followable = cues.touch.followable
        load.guess_share = self._guess_share * reading.guess_share
        load.sudden = jumps and quick.level > _SUDDEN_USE * limit_n
        load.quick_n = quick.level
        load.quick_n_s = max(quick.rate, 0.0)
        load.weight_n = self._weight_n
        load.gain = reading.gain
        load.problem = reading.problem
