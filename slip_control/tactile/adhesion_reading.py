"""What a gripper without fingers measures."""

from typing import NamedTuple

import numpy as np


class AdhesionReading(NamedTuple):
    """One sample of the gripper's own signals and of the wrist's sensor.

    Attributes:
        level: The measured vacuum, coil or voltage, as a share of its rating.
        attached: The gripper's part-present signal.
        force_n, torque_nm: What the world exerts on the tool, shape (3,), in the palm's axes and
            about the middle of the unloaded face. The tool's own weight and inertia are taken out.
            A part that hangs straight down gives +z, and pressing on one gives -z.
    """

    time_s: float
    level: float
    attached: bool
    force_n: np.ndarray
    torque_nm: np.ndarray
