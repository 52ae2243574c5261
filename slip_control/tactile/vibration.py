"""The bands in which a sensor reports vibration."""

from enum import Enum

LOAD, SLIDE, THUD, RING = range(4)
"""Changes of grip force; sliding; blows on a soft wall; blows on a rigid one."""
BANDS = 4
FINE_HZ = ((25.0, 55.0), (55.0, 100.0), (100.0, 165.0), (165.0, 250.0))
"""With the thud band, these cover wherever a surface's sliding may show."""
FINE_BANDS = (4, 5, 6, 7)
"""Their places in a spectrum, after the four."""
FINE_OVER_SLIDE = (0.31, 0.42, 0.47, 0.39)
"""A BioTac's noise power in each, over that in the sliding band."""
BLOCK_S = 0.01
"""Each block of band power covers this long."""


class VibrationMode(Enum):
    """How much of the vibration signal the source delivers."""

    FULL = "full"
    SPARSE = "sparse"
    """Only the two newest samples of each frame."""
    NONE = "none"


FULL_RATE, SPARSE_RATE, NO_RATE = VibrationMode.FULL, VibrationMode.SPARSE, VibrationMode.NONE
"""Kernels know a member only by a name of its own."""
