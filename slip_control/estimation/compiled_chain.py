"""A kinematic chain as a table, for the compiled code that needs a pose on every frame."""

import math
from functools import lru_cache

import numpy as np

from slip_control.arrays import Floats, Floats2D, Floats4D
from slip_control.kernels import kernel
from slip_control.robot.chain import Chain

_ORIGIN, _BY_SINE, _BY_VERSINE, _BY_SLIDE, _JOINT = range(5)


@lru_cache(maxsize=256)
def chain_table(chain: Chain) -> np.ndarray:
    """Shape (steps, 5, 3, 4). At the position q of its joint, a step's transform is

        A + B sin q + C (1 - cos q) + D q

    The fifth matrix holds the joint's place in a joint array; -1 for a fixed joint.
    """
    table = np.zeros((len(chain.steps), 5, 3, 4))
    for terms, step in zip(table, chain.steps, strict=True):
        terms[_ORIGIN], terms[_JOINT] = step.origin[:3], step.joint
        turned, cross = step.origin[:3, :3], np.cross(np.eye(3), step.axis)
        if step.slides:
            terms[_BY_SLIDE, :, 3] = turned @ step.axis
        else:
            terms[_BY_SINE, :, :3] = turned @ cross
            terms[_BY_VERSINE, :, :3] = turned @ cross @ cross
    return table


@kernel
def pose_into(table: Floats4D, joints: Floats, out: Floats2D) -> None:
    """Fill `out`, shape (3, 4), with the top of `Chain.pose`. All is NaN if a joint is."""
    for row in range(3):
        for column in range(4):
            out[row, column] = row == column
    for step in range(len(table)):
        terms, joint = table[step], int(table[step, _JOINT, 0, 0])
        position = joints[joint] if joint >= 0 else 0.0
        shares = 1.0, math.sin(position), 1 - math.cos(position), position
        for row in range(3):
            before = out[row, 0], out[row, 1], out[row, 2]
            for column in range(4):
                total = out[row, 3] if column == 3 else 0.0
                for inner in range(3):
                    for term in range(4):
                        total += before[inner] * shares[term] * terms[term, inner, column]
                out[row, column] = total
