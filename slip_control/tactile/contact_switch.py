"""Whether each pad touches."""

import numpy as np

from slip_control.arrays import Bools, Floats
from slip_control.kernels import copied, kernel, slotted
from slip_control.rates import gain_at
from slip_control.tactile.sensor_spec import ContactTuning

_NOISES = 2.5


@slotted
class ContactSwitch:
    """A Schmitt trigger on each pad's normal force F.

    Contact begins when max(low-passed F, F / 3) passes `begins_n`, so that noise has to last while
    a firm touch counts at once. It ends when F falls to `ends_n`.

    Attributes:
        contact: Shape (pads,). Each frame has a new array.
    """

    _begins_n: float
    _ends_n: float
    _smoothing: float
    _filtered_n: Floats
    contact: Bools

    def __init__(self, pads: int, tuning: ContactTuning) -> None:
        self._begins_n = tuning.begins_n
        self._ends_n = tuning.ends_n
        self._smoothing = tuning.smoothing
        self._filtered_n = np.zeros(pads)
        self.contact = np.zeros(pads, dtype=bool)

    def update(self, force_n: np.ndarray, dt_s: float, noise_n: float = 0.0) -> np.ndarray:
        """Take one frame, and give `contact`."""
        self.step(force_n, dt_s, noise_n)
        return self.contact

    @kernel
    def step(self, force_n: Floats, dt_s: float, noise_n: float) -> None:
        """Take one frame. Contact needs 2.5 times `noise_n` too."""
        self.contact = copied(self.contact)
        filtered_n = self._filtered_n
        contact = self.contact
        gain = gain_at(self._smoothing, dt_s)
        begins_n = max(self._begins_n, _NOISES * noise_n)
        for pad in range(len(force_n)):
            force = force_n[pad]
            filtered_n[pad] += gain * (force - filtered_n[pad])
            begins = max(filtered_n[pad], force / 3) > begins_n
            contact[pad] = (contact[pad] or begins) and force > self._ends_n
