"""How the skin's deformation reaches the electrodes and the fluid."""

import numpy as np

from slip_control.tactile.layout import ELECTRODE_DIRECTIONS, PAD_RADIUS_M

PRESS_GAIN = 0.36
"""Relative impedance rise right under a contact of 1 N: about 230 counts."""
SHEAR_GAIN = 1.0
"""Per newton; at its strongest electrode, shear acts about as much as pressure does."""
BULGE = 0.03
"""Displaced fluid lowers the impedance everywhere else by up to this share."""
PDC_COUNTS_PER_N = 80.0
PDC_KNEE_N = 2.0
PDC_SLOPE_PAST_KNEE = 0.06


def impedance_change(normal_n: np.ndarray, place: np.ndarray, shear_n: np.ndarray) -> np.ndarray:
    """Relative change of each electrode's impedance, shape (n, 24).

    Pressure thins the fluid under a patch that widens as Hertz has it. Shear drags the skin: it
    thins the fluid ahead of the patch and lifts the skin behind it.

    Args:
        normal_n: Shape (n,).
        place: Unit vectors from the pad's centre to the contact, shape (n, 3).
        shear_n: Friction force on the pad, shape (n, 3).
    """
    force = np.maximum(normal_n, 0)[:, None]
    width = 0.0032 + 0.0008 * np.cbrt(force)
    nearness = (place @ ELECTRODE_DIRECTIONS.T - 1) * (PAD_RADIUS_M / width) ** 2
    pressed = PRESS_GAIN * force**0.85 * np.exp(nearness) - BULGE * force / (force + 1)
    dragged = SHEAR_GAIN * (shear_n @ ELECTRODE_DIRECTIONS.T) * np.exp(0.65 * nearness)
    return np.maximum(pressed + dragged / (1 + force / 8), -0.6)


def fluid_pressure(normal_n: np.ndarray) -> np.ndarray:
    """Pdc above its baseline, in counts. Past the knee the skin rests on the core."""
    carried_by_fluid = normal_n / (1 + (normal_n / PDC_KNEE_N) ** 6) ** (1 / 6)
    return PDC_COUNTS_PER_N * (
        carried_by_fluid + PDC_SLOPE_PAST_KNEE * (normal_n - carried_by_fluid)
    )
