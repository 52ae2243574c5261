"""The truth of the ticks since an agent's last action."""

from slip_control.arrays import Floats2D
from slip_control.kernels import kernel, slotted
from slip_control.sim import truth
from slip_control.sim.container import ObjectSettings


@slotted
class Tally:
    """Running means and sums over the ticks at which the object had to be held.

    Attributes:
        grip_n: The mean of the summed normal forces.
        needed_n: The mean of the least grip that would hold: the load over the static friction.
        slid_m: The integral of the pads' force-weighted sliding speed.
        crushed: At any tick, held or not. Starting again does not clear it.
    """

    dt_s: float
    grip_n: float
    needed_n: float
    slid_m: float
    crushed: bool
    _tick_s: float
    _friction: float
    _crush_n: float
    _pads: int
    _normal: int
    _speed: int
    _load: int

    def __init__(self, held: ObjectSettings, pads: int, tick_s: float) -> None:
        at = truth.layout(pads)
        self._pads = pads
        self._normal = at.normal.start
        self._speed = at.speed.start
        self._load = at.load
        self._tick_s = tick_s
        self._friction = held.friction
        self._crush_n = held.crush_force_n
        self.crushed = False
        self.start_again()

    def start_again(self) -> None:
        self.dt_s = self.grip_n = self.needed_n = self.slid_m = 0.0

    @kernel
    def add(self, rows: Floats2D, must_hold: bool) -> None:
        for row in range(len(rows)):
            grip_n = rubbing = 0.0
            for pad in range(self._pads):
                normal_n = rows[row, self._normal + pad]
                grip_n += normal_n
                rubbing += normal_n * rows[row, self._speed + pad]
                if normal_n > self._crush_n:
                    self.crushed = True
            if must_hold:
                self.dt_s += self._tick_s
                weight = self._tick_s / self.dt_s
                self.grip_n += weight * (grip_n - self.grip_n)
                self.needed_n += weight * (rows[row, self._load] / self._friction - self.needed_n)
                if grip_n > 0:
                    self.slid_m += self._tick_s * rubbing / grip_n
