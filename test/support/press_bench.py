"""Simulated sensors with gains far from nominal, pressed with known loads."""

import numpy as np

from slip_control.recordings import RecordingWriter
from slip_control.sim.biotac.slow_channels import PDC, TAC, TDC, SlowChannels
from slip_control.tactile.biotac.frame import FINGERS, TactileFrame
from slip_control.tactile.pad_contacts import PadContacts
from support.seeds import SEED

GAINS = np.array([0.5, 2.0, 0.7, 1.4, 0.5])
LOADS_N = (0.5, 1.0, 2.0, 3.5, 5.0, 8.0, 11.0, 15.0)


def regain(sensors, gains=GAINS):
    """Give a simulator's five sensors other gains."""
    sensors.gain = sensors.gain * np.reshape(gains, (-1, 1))
    return sensors


def odd_sensors(seed, gains=GAINS):
    """The sensors of the trial with that seed, with other gains."""
    return regain(SlowChannels(np.random.default_rng(seed).spawn(6)[4]), gains)


def press(sensors, loads_n, seed=SEED, tilt_rad=0.4):
    """Press all five at once, each time somewhere else on the pad, for 1 s in every 1.5 s.

    Returns the frames, and each press's start, end and force.
    """
    rng = np.random.default_rng(seed)
    script = [(0.0, 100)] + [step for load in loads_n for step in ((load, 100), (0.0, 50))]
    frames, rows = [], []
    for load_n, count in script:
        tilt, around = tilt_rad * np.sqrt(rng.random(5)), rng.uniform(0, 2 * np.pi, 5)
        place = np.column_stack(
            [np.sin(tilt) * np.cos(around), -np.cos(tilt), np.sin(tilt) * np.sin(around)]
        )
        if load_n:
            rows.append((len(frames) / 100, (len(frames) + count) / 100, load_n))
        pads = PadContacts(np.full(5, load_n), np.zeros(5), place, np.zeros((5, 3)))
        for _ in range(count):
            values, pac = sensors.sample(pads), np.empty((5, 0), np.int16)
            slow = values[:, [PDC, TAC, TDC]].T
            frames.append(TactileFrame(50 + len(frames) / 100, values[:, :PDC], pac, *slow))
    return frames, rows


def save(path, samples):
    with RecordingWriter(path, {}) as writer:
        for sample in samples:
            writer.write(*sample if isinstance(sample, tuple) else (sample,))
    return path


def write_loads(path, rows, fingers=FINGERS):
    lines = [f"{finger},{start},{end},{n}" for finger in fingers for start, end, n in rows]
    path.write_text("\n".join(["finger,start_s,end_s,force_n", *lines, ""]))
    return path
