"""Counts to physical units, by the formulas in SynTouch's BioTac SP manual."""

import numpy as np

from slip_control.tactile.biotac.frame import FULL_SCALE

PDC_PA_PER_COUNT = 36.5
PAC_GAIN = 99.1
"""Pac is Pdc's transducer, band-passed and amplified this many times."""
PAC_PA_PER_COUNT = PDC_PA_PER_COUNT / PAC_GAIN
LOAD_RESISTOR_OHM = 10e3


def impedance_ohm(counts: np.ndarray) -> np.ndarray:
    """Electrode impedance. It rises, and the count falls, where the skin is pressed."""
    return LOAD_RESISTOR_OHM * (FULL_SCALE / np.minimum(np.maximum(counts, 1), FULL_SCALE - 1) - 1)


def electrode_counts(impedance: np.ndarray) -> np.ndarray:
    """The inverse of `impedance_ohm`."""
    return FULL_SCALE / (1 + impedance / LOAD_RESISTOR_OHM)
