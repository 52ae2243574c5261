"""Fits the incipient-slip warning to simulated trials, labelled with the friction in use."""

from collections.abc import Iterable

import numpy as np

from slip_control.detection.incipient import FEATURES, IncipientSlip
from slip_control.estimation.perceptron import Perceptron, fit_perceptron
from slip_control.experiments.envelope import draw_envelope
from slip_control.experiments.scenario import Scenario, load_scenario
from slip_control.experiments.trial import Trial
from slip_control.grip.loop import LoopOutput
from slip_control.grip.perception import Perception
from slip_control.robot.hand_state import HandState
from slip_control.sim import truth
from slip_control.sim.simulator import SimStep
from slip_control.tactile.frame import TactileFrame

FIRST_SEED = 1_100_000
TRIALS = 440
_MIXED = 240
"""The trials after these are all left to fall: each holds only one example of an onset."""
_LOWEST_SHARE = 0.6
"""Shares under this all count as this: there is nothing to warn of, and little to tell them by."""
_KINDS = ("arm_motion", "tap", "squeeze")


def training_scenario(seed: int) -> Scenario:
    """In turn: cups left to fall, cups disturbed well short of that, and grips of any firmness."""
    rng, turn = np.random.default_rng([seed, 3]), seed % 10 if seed < FIRST_SEED + _MIXED else 0
    changes: dict[str, object] = {**draw_envelope(seed), "detector.name": "vibration"}
    changes["pour.kind"] = "water" if rng.random() < 0.15 else "pellets"
    changes["pour.pauses"] = int(rng.random() < 0.15)
    changes["grip.enabled"] = turn >= 7
    if turn in (4, 5, 6):
        changes["disturbance.kind"] = _KINDS[turn - 4]
        changes["pour.load_share"] = rng.uniform(0.5, 0.7)
    elif turn >= 7:
        changes["grip.friction_guess"] = rng.uniform(0.6, 1.0)
        changes["pour.total_kg"] = min(
            rng.uniform(0.3, 0.55), 14 * draw_envelope(seed)["pour.rate_kg_s"]
        )
    return load_scenario("soft_cup" if rng.random() < 0.15 else "rigid_cup").with_settings(changes)


def examples(
    scenario: Scenario, samples: Iterable[tuple[TactileFrame, HandState]], rows: np.ndarray
) -> np.ndarray:
    """For each frame that has features: its time, the share in use, and the features.

    Args:
        rows: The truth at each frame.
    """
    blank = Perceptron(source="", hidden=[[0.0] * (FEATURES + 1)], output=[[0.0, 0.0]])
    perception, warning = (
        Perception(scenario.detector, scenario.pour.rate_kg_s),
        IncipientSlip(blank),
    )
    limits_n = scenario.object.friction * rows[:, truth.NORMAL].sum(axis=1)
    found = []
    for sample, row, limit_n in zip(samples, rows, limits_n, strict=True):
        perception.update(*sample)
        warning.update(perception.seen)
        if warning.ready and limit_n > 0:
            found.append([row[truth.TIME], row[truth.LOAD] / limit_n, *warning.features])
    return np.reshape(found, (-1, FEATURES + 2))


def simulate_examples(seed: int) -> np.ndarray:
    scenario, samples, rows = training_scenario(seed), [], []

    def keep(_: Trial, step: SimStep, output: LoopOutput) -> None:
        samples.append((step.frame, output.hand))
        rows.append(step.truth[-1])

    Trial(scenario, seed).run([keep])
    return examples(scenario, samples, np.array(rows))


def fit_incipient_model(trials: list[np.ndarray], source: str) -> Perceptron:
    """From each trial's `examples`."""
    table = np.vstack([trial[::3] for trial in trials])
    shares = np.clip(table[:, 1], _LOWEST_SHARE, 1.0)
    return fit_perceptron(table[:, 2:], shares, 24, source, 60, 0.05)
