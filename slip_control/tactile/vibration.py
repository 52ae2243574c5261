"""The four bands in which a sensor reports vibration."""

from enum import Enum

LOAD, SLIDE, THUD, RING = range(4)
"""Changes of grip force; sliding; blows on a soft wall; blows on a rigid one."""
BANDS = 4
BLOCK_S = 0.01
"""Each block of band power covers this long."""


class VibrationMode(Enum):
    """How much of the vibration signal the source delivers."""

    FULL = "full"
    SPARSE = "sparse"
    """Only the two newest samples of each frame."""
    NONE = "none"
