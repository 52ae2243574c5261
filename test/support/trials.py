"""Short simulated trials with everything kept, and fingertips pressed without a robot."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from slip_control.detection.factory import DetectorSettings
from slip_control.grip.perception import Perception
from slip_control.sim.biotac.sensors import BioTacs
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.trials.result import TrialResult
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial
from support.seeds import SEED

QUICK_POUR = {"pour.rate_kg_s": 0.1, "pour.total_kg": 0.35}
"""Overloads the first grip on `rigid_cup` by half, in 3.5 s."""
SLIPPERY = {"object.friction": 0.55}
"""So far under the friction that the grip counts on that the cup falls unless an alarm comes."""
MOST_DISPLACEMENT_M, MOST_ROTATION_DEG = 0.01, 6.0
"""For any seed. Over far harder cups, the 95th percentiles are 6.8 mm and 4.4 degrees."""


@dataclass
class Run:
    trial: Trial
    result: TrialResult
    frames: list
    outputs: list
    truth: np.ndarray

    @property
    def samples(self):
        return [(frame, out.hand) for frame, out in zip(self.frames, self.outputs, strict=True)]

    def events_from(self, stage):
        """The alarms since that stage of the task began."""
        events = (output.percept.event for output in self.outputs if output.percept.event)
        return [event for event in events if event.time_s > self.trial.task.began_s[stage]]


def run(name="rigid_cup", changes=None, corrupt=None, seed=SEED):
    scenario = load_scenario(name).with_settings(QUICK_POUR | (changes or {}))
    trial, seen = Trial(scenario, seed, corrupt=corrupt), []
    result = trial.run([lambda _, step, output: seen.append((step.frame, output, step.truth))])
    frames, outputs, truth = zip(*seen, strict=True)
    return Run(trial, result, list(frames), list(outputs), np.vstack(truth))


@cache
def _shared_run(seed, *changes):
    return run(changes=dict(changes), seed=seed)


def held(seed=SEED):
    """The grip follows the load, so there may be no slip and no alarm."""
    return _shared_run(seed)


def corrected(seed=SEED):
    """Held, after at least one alarm."""
    return _shared_run(seed, *SLIPPERY.items())


def dropped(seed=SEED):
    """With correction off, so the cup slips and falls."""
    return _shared_run(seed, ("grip.enabled", False))


def perceive(samples, rate_kg_s=0.1, **detector):
    perception = Perception(DetectorSettings(**detector), rate_kg_s)
    return [perception.update(*sample) for sample in samples]


def alarm_times(percepts):
    return [percept.event.time_s for percept in percepts if percept.event]


def with_values(frame, fingers, **channels):
    """A copy of the frame in which those fingers' channels hold other values."""
    arrays = {name: getattr(frame, name).copy() for name in channels}
    for name, value in channels.items():
        arrays[name][fingers] = value
    return replace(frame, **arrays)


def without_sensors(frame, fingers):
    """What the Shadow driver sends for an empty slot."""
    return with_values(frame, fingers, electrodes=0, pac=0, pdc=-22072, tac=32570, tdc=0)


def bench_frames(seconds, force_n=lambda time_s: 0.0, speed_m_s=0.0, seed=SEED):
    """Frames from five simulated sensors, each pressed on the middle of its pad."""
    rng = np.random.default_rng(seed)
    sensors = BioTacs(rng, rng, 50e3, ticks=1)
    middle, speed = np.tile([0.0, -1.0, 0.0], (5, 1)), np.full(5, float(speed_m_s))
    for index in range(1, round(100 * seconds) + 1):
        normal = np.full(5, force_n(index / 100), float)
        sensors.touch(PadContacts(normal, speed, middle, np.zeros((5, 3))))
        yield sensors.frame(index / 100)


def pressed_from(start_s, force_n):
    """A force for `bench_frames` that rises over 0.2 s and stays."""
    return lambda time_s: force_n * min(max((time_s - start_s) / 0.2, 0.0), 1.0)
