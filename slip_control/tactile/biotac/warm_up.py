"""A second of made-up frames that passes through every compiled function of the loop."""

from collections.abc import Iterator

import numpy as np

from slip_control.robot.hand_state import HandState, Phase
from slip_control.robot.shadow.joints import JOINTS
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, SP_ELECTRODES, TactileFrame
from slip_control.tactile.biotac.pac_bands import BLOCK
from slip_control.tactile.tare import TARE_FRAMES


def made_up_grasp() -> Iterator[tuple[TactileFrame, HandState]]:
    """Untouched until the tare is done, and then pressed."""
    count = len(FINGERS)
    slow, pac = np.full(count, 2000, np.int16), np.full((count, BLOCK), 2048, np.int16)
    for index in range(100):
        pressed = index > TARE_FRAMES
        electrodes = np.full((count, SP_ELECTRODES), 3200 - 100 * pressed + index % 2, np.int16)
        phase = Phase.HOLDING if pressed else Phase.OPEN
        yield (
            TactileFrame(index * FRAME_PERIOD_S, electrodes, pac + index % 2, slow, slow, slow),
            HandState(np.zeros(len(JOINTS)), np.zeros(count), phase),
        )
