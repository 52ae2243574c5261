"""Simulated fingertips rubbed in each direction, without the robot. They teach the directions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from slip_control.recordings import Recording, Sample
from slip_control.sim.biotac.sensors import BioTacs
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, THUMB
from slip_control.tactile.pad_contacts import PadContacts

DIRECTIONS = {
    "distal": (1, 0, 0),
    "proximal": (-1, 0, 0),
    "ulnar": (0, 1, 0),
    "radial": (0, -1, 0),
    "aw": (0, 0, 1),
    "cw": (0, 0, -1),
}
"""How the object moves: towards the tip, towards the little finger's side, and anticlockwise as
one looks at a finger's pad."""
PRESSED_S = 1.0
"""The pads are untouched at first. From this time they are pressed, and hold still."""
DRAGGED_S = 1.6
ONSET_S = 2.4
_END_S = 3.0
_TICKS = 2


class RubRecording(Recording):
    """A synthetic recording: five pads are pressed, sheared to their limit, then slide or turn."""

    def __init__(self, direction: str, seed: int) -> None:
        super().__init__(Path(f"rub-{direction}-{seed}"))
        self._motion = np.array(DIRECTIONS[direction], float)
        self._seed = seed

    def _samples(self) -> Iterator[Sample]:
        rng, *streams = np.random.default_rng(self._seed).spawn(3)
        sensors = BioTacs(streams[0], streams[1], 50e3, _TICKS)
        count = len(FINGERS)
        contact_normal = np.array([0, -1, 0]) + rng.uniform(-1, 1, (count, 3)) * (0.45, 0, 0.3)
        contact_normal /= np.linalg.norm(contact_normal, axis=1, keepdims=True)
        side = np.where(np.arange(count) == THUMB, -1.0, 1.0)  # The thumb faces the fingers.
        along, across, turn = self._motion
        shear_direction = (
            rng.normal(0, 0.2, (count, 3)) + np.c_[along + 0 * side, 0 * side, across * side]
        )
        shear_direction -= contact_normal * np.sum(
            shear_direction * contact_normal, axis=1, keepdims=True
        )
        if not turn:
            shear_direction /= np.linalg.norm(shear_direction, axis=1, keepdims=True)
        force_n = np.exp(rng.uniform(-1.1, 1, count))
        friction = np.full(count, rng.uniform(0.5, 1))
        speed_m_s = np.exp(rng.uniform(-6, -3.7))
        spin_rad_s = turn * rng.uniform(0.2, 1.5) * side
        for tick in range(1, round(_END_S / FRAME_PERIOD_S) * _TICKS + 1):
            time_s = tick * FRAME_PERIOD_S / _TICKS
            normal_n = force_n * min(max((time_s - 0.4) / 0.3, 0), 1)
            load = min(max((time_s - DRAGGED_S) / (ONSET_S - DRAGGED_S), 0), 1)
            moving = min(max((time_s - ONSET_S) / 0.05, 0), 1)
            sensors.touch(
                PadContacts(
                    normal_n=normal_n,
                    speed_m_s=np.full(count, 0.0 if turn else moving * speed_m_s),
                    place=contact_normal,
                    shear_n=shear_direction * (load * friction * normal_n)[:, None],
                    friction=friction,
                    twist_rad_s=moving * spin_rad_s,
                )
            )
            if tick % _TICKS == 0:
                yield Sample(sensors.frame(time_s), None)
