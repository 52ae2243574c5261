"""Each fingertip's friction force, from the pattern that the dragged skin leaves on the core."""

import math
from functools import cache

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.kernels import kernel, slotted
from slip_control.network import Network, NetworkFile, forward
from slip_control.rates import gain_at
from slip_control.resources import resource
from slip_control.stored import load_json
from slip_control.tactile.biotac.force import model_file
from slip_control.tactile.biotac.frame import SP_ELECTRODES
from slip_control.tactile.contact_state import Shear

_FLOOR = 0.05
"""Of the strains' norm: about that of noise alone."""


@cache
def nominal_shear_model(electrodes: int = SP_ELECTRODES) -> Network:
    """From `pattern` to the log of the normal force, and the shear over the strains' norm."""
    return load_json(resource("config", "models", model_file("shear", electrodes)), NetworkFile)


@slotted
class ShearEstimator:
    """A network from each pad's low-passed strains s to its forces, fitted to the simulated skin.

    (log N, T / |s|) = network(s / |s|, log |s|), for the normal force N and the shear T. Both are
    in the pad's own gains, which no single reading shows.

    Args:
        smoothing: The low-pass filter's gain per 10 ms.

    Attributes:
        shear: The estimate, which `update` overwrites. It stays 0 for another BioTac's frames.
    """

    shear: Shear
    _smoothing: float
    _smooth: Floats2D
    _hidden: Floats2D
    _output: Floats2D
    _inputs: Floats
    _units: Floats
    _outputs: Floats

    def __init__(
        self,
        pads: int,
        smoothing: float,
        model: Network | None = None,
        electrodes: int = SP_ELECTRODES,
    ) -> None:
        self._hidden, self._output = (model or nominal_shear_model(electrodes)).layers()
        self._smooth = np.zeros((pads, electrodes))
        self._inputs = np.zeros(electrodes + 1)
        self._units = np.zeros(self._hidden.shape[1])
        self._outputs = np.zeros(len(self._output))
        self._smoothing = smoothing
        self.shear = Shear.zeros(pads)

    @kernel
    def update(self, strain: Floats2D, contact: Bools, dt_s: float) -> None:
        shear = self.shear
        smooth = self._smooth
        shear.available = strain.shape[1] == smooth.shape[1]
        if not shear.available:
            return
        out = self._outputs
        gain = gain_at(self._smoothing, dt_s)
        pads, friction_n, grip_n = 0, 0.0, 0.0
        for finger in range(len(strain)):
            for electrode in range(strain.shape[1]):
                change = strain[finger, electrode] - smooth[finger, electrode]
                smooth[finger, electrode] += gain * change
            normal_n = norm = 0.0
            out[:] = 0.0
            if contact[finger]:
                pattern(smooth[finger], self._inputs)
                forward(self._hidden, self._output, self._inputs, self._units, out)
                normal_n = math.exp(min(out[0], 5.0))
                norm = math.exp(self._inputs[-1])
                pads += 1
            shear.normal_n[finger] = normal_n
            for axis in range(3):
                shear.shear_n[finger, axis] = norm * out[1 + axis]
            friction_n += norm * math.sqrt(out[1] * out[1] + out[2] * out[2] + out[3] * out[3])
            grip_n += normal_n
        shear.pads = pads
        shear.grip_n = grip_n
        shear.ratio = friction_n / grip_n if grip_n > 0 else 0.0


@kernel
def pattern(strain: Floats, out: Floats) -> None:
    """One fingertip's strains over their norm, then the log of that norm."""
    squares = _FLOOR**2
    for value in strain:
        squares += value * value
    norm = math.sqrt(squares)
    for electrode in range(len(strain)):
        out[electrode] = strain[electrode] / norm
    out[len(strain)] = math.log(norm)
