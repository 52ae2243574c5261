"""What a load source is given and what it answers, and the two simplest sources."""

import math
from dataclasses import dataclass
from typing import Protocol

from slip_control.arrays import Floats2D
from slip_control.estimation.shear_weight import GRAVITY, timed_alone
from slip_control.kernels import copied, helper, slotted
from slip_control.tactile.contact_state import ContactState
from slip_control.tactile.sensor import SensorSetup


@dataclass(slots=True)
class LoadCues:
    """What a load source is given at each frame.

    Attributes:
        shear_trusted: The hand holds something, and its shear may be read.
        timed_kg: The funnel's rate times the time for which pellets have been felt.
        arm_at_rest: The arm has been still for long enough that the load is the weight.
        slipping: An alarm was raised a moment ago.
        shear_vouched: The user vouches for the shear, so that it need not prove itself.
        shear_validated: The sensor measures shear in newtons by itself.
        effort_n: The weight taken on since the grasp, by the joints' efforts; None if not known.
        down: Gravity's direction in each pad's axes, shape (pads, 3); None if not known.
        funnel_rate_kg_s: As stated; 0 if it is not.
    """

    touch: ContactState
    shear_trusted: bool
    timed_kg: float
    arm_at_rest: bool
    slipping: bool
    shear_vouched: bool = False
    shear_validated: bool = False
    effort_n: float | None = None
    down: Floats2D | None = None
    funnel_rate_kg_s: float = 0.0

    @property
    @helper
    def grip_n(self) -> float:
        """The sum of the normal forces."""
        total_n = 0.0
        for force_n in self.touch.normal_n:
            total_n += force_n
        return float(total_n)


@dataclass(slots=True)
class LoadReading:
    """A load source's answer for one frame, unfiltered.

    Attributes:
        load_n: The force that friction has to carry.
        grip_n: The sum of the normal forces.
        measured: It is the whole load, as a sensor feels it. Only then may the grip ease off.
        added_kg, added_sd_kg: The weight added since the lift, and its standard deviation, which
            is infinite where nothing would have felt it.
        jumped: The load may have changed by something that was there all along.
        problem: Why there is no reading, for the user.
        gain: What the felt load was divided by, where that is still being learned.
        guess_share: Under 1 where the load may be underread, so that the grip counts on less.
    """

    load_n: float
    grip_n: float
    measured: bool = False
    added_kg: float = 0.0
    added_sd_kg: float = 0.0
    jumped: bool = False
    problem: str | None = None
    gain: float = 1.0
    guess_share: float = 1.0


class LoadSource(Protocol):
    """A measure of the load on the grip. One is built, from the `SensorSetup`, for each object."""

    def update(self, cues: LoadCues) -> LoadReading: ...


class NoLoad:
    """The load source that knows nothing, so that the grip answers slips alone."""

    def __init__(self, sensor: SensorSetup) -> None:
        pass

    def update(self, cues: LoadCues) -> LoadReading:
        return LoadReading(0.0, cues.grip_n, added_sd_kg=math.inf)


@slotted
class PourLoad:
    """The load source that times the pour: load = g × the weight that was felt to land."""

    _blank: LoadReading
    _reading: LoadReading

    def __init__(self, sensor: SensorSetup) -> None:
        self._blank = self._reading = LoadReading(0.0, 0.0)

    @helper
    def update(self, cues: LoadCues) -> LoadReading:
        self._reading = copied(self._blank)
        reading = self._reading
        reading.load_n = GRAVITY * cues.timed_kg
        reading.grip_n = cues.grip_n
        reading.added_kg, reading.added_sd_kg = timed_alone(cues.timed_kg)
        return reading
