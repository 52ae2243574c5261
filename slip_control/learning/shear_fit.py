"""Fits the shear estimate to the simulated skin, over the drawn robots' sensors and surfaces."""

import numpy as np

from slip_control.mechanics import rim_slip
from slip_control.network import NetworkFile
from slip_control.network_fitting import fit_network
from slip_control.sim.biotac import skin, slow_channels
from slip_control.sim.distortion import distort_shear, shear_errors
from slip_control.sim.mismatch import MismatchSettings
from slip_control.tactile.biotac.frame import SP_ELECTRODES
from slip_control.tactile.biotac.shear import pattern

PRESSES = 120_000
_PAD_HALF_ANGLE_RAD = 0.7
_UNITS = 64
_SOFTENING = 0.5
"""One pattern cannot show how near the limit a skin is, so the fit takes the middle robot's."""


def fit_shear_model(
    presses: int = PRESSES, epochs: int = 60, electrodes: int = SP_ELECTRODES
) -> NetworkFile:
    """Presses of 0.15 to 16 N all over the pad, dragged and twisted up to the friction limit.

    Each is on another drawn pad. No pattern shows that pad's gains, so the targets are the forces
    as it feels them, and the loop learns the gains. The network regresses (log of the normal force,
    shear / the strains' norm), shape (4,), on the electrodes' `pattern`.
    """
    rng = np.random.default_rng(0)
    tilt = _PAD_HALF_ANGLE_RAD * np.sqrt(rng.random(presses))
    azimuth = rng.uniform(0, 2 * np.pi, presses)
    place = np.column_stack(
        [np.sin(tilt) * np.cos(azimuth), -np.cos(tilt), np.sin(tilt) * np.sin(azimuth)]
    )
    friction = rng.uniform(0.4, 1.1, presses)
    force_n = np.exp(rng.uniform(np.log(0.15), np.log(16), presses))
    shear_n = np.cross(place, rng.standard_normal((presses, 3)))
    size_n = force_n * friction * rng.random(presses) ** 0.8
    shear_n *= (size_n / np.linalg.norm(shear_n, axis=1))[:, None]

    pads = MismatchSettings(level="field").draw(0, presses)
    errors = shear_errors(pads)
    deformed = skin.settled(force_n, shear_n, friction)
    skin.as_felt(deformed, force_n, place, shear_n, _SOFTENING, errors, deformed)
    deformed[:, rim_slip.TWIST] = rng.normal(0, 0.015, presses)
    lean = rng.normal(0, 0.03, (presses, 3))
    gains = np.column_stack((pads.normal_gain, np.full(presses, skin.shift_gain())))
    strain = np.empty((presses, electrodes))
    skin.strain_electrodes(force_n, place, deformed, lean, gains, strain)
    strain *= rng.lognormal(0, slow_channels.ELECTRODE_GAIN_SPREAD, strain.shape)
    strain += rng.normal(0, 0.005, strain.shape) + rng.normal(0, 0.004, (presses, 1))

    inputs = np.empty((presses, electrodes + 1))
    for row, out in zip(strain, inputs, strict=True):
        pattern(row, out)
    felt_n = distort_shear(shear_n, place, errors)
    targets = np.column_stack([np.log(force_n * pads.normal_gain), felt_n / np.exp(inputs[:, -1:])])
    network = fit_network(inputs, targets, _UNITS, epochs, 1e-4)
    return NetworkFile(source="the simulated skin, over the drawn robots", **dict(network))
