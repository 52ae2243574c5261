"""Fits the incipient-slip warning to simulated trials, labelled by their true onsets."""

from collections.abc import Iterable

import numpy as np

from slip_control.detection.incipient import FEATURES, IncipientSlip
from slip_control.grip.loop import LoopOutput
from slip_control.network import Network, NetworkFile, outputs
from slip_control.network_fitting import ensemble, fit_network
from slip_control.robot.hand_state import HandState
from slip_control.sim import truth
from slip_control.sim.simulator import SimStep
from slip_control.tactile.biotac.frame import TactileFrame
from slip_control.tactile.biotac.sensor import BioTac
from slip_control.tactile.biotac.shear import ShearEstimator
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.loop import build_perception
from slip_control.trials.measures import FALSE_LOAD_SHARE, FORESIGHT_S, SLIDING_M_S, find_slips
from slip_control.trials.scenario import Scenario, load_scenario
from slip_control.trials.trial import Trial

FIRST_SEED = 1_100_000
TRIALS = 720
_MIXED, _ANY_RATE = 240, 440
"""Later trials are all left to fall, since each holds only one onset. The last are poured slowly,
where a first slip may be no more than a twitch."""
SLIP, FALSE, HARD_FALSE, EITHER = range(4)
"""What a warning on a frame would be. It is hard to tell under a high load or a moving arm."""
_AROUND_ONSET_S = -0.03, 0.12
_FOLDS = 3
_FALSE_ALARM_SHARE = 0.007
"""The threshold lets this share of held-out trials without correction have a false warning."""
_LOGIT_OFFSET = 1.2
"""The networks' mean errs less than each one. Chosen on 320 trials with seeds 1300 to 1699."""
_KINDS = ("arm_motion", "tap", "squeeze")


def training_scenario(seed: int) -> Scenario:
    """In turn: cups left to fall, cups disturbed well short of that, and grips of any firmness."""
    rng = np.random.default_rng([seed, 3])
    turn = seed % 10 if seed < FIRST_SEED + _MIXED else 0
    changes: dict[str, object] = {**draw_envelope(seed), "detector.name": "vibration"}
    changes["pour.kind"] = "water" if rng.random() < 0.15 else "pellets"
    changes["pour.pauses"] = int(rng.random() < 0.15)
    if seed >= FIRST_SEED + _ANY_RATE:
        changes["pour.rate_kg_s"] = rng.uniform(0.01, 0.035)
    changes["grip.enabled"] = turn >= 7
    if turn in (4, 5, 6):
        changes["disturbance.kind"] = _KINDS[turn - 4]
        changes["pour.load_share"] = rng.uniform(0.5, 0.7)
    elif turn >= 7:
        changes["grip.friction_guess"] = rng.uniform(0.7, 1.15)
        changes["pour.total_kg"] = min(
            rng.uniform(0.3, 0.55), 14 * draw_envelope(seed)["pour.rate_kg_s"]
        )
    return load_scenario("soft_cup" if rng.random() < 0.15 else "rigid_cup").with_settings(changes)


def examples(
    scenario: Scenario,
    samples: Iterable[tuple[TactileFrame, HandState]],
    rows: np.ndarray,
    lifted_s: float,
    shear: Network,
) -> np.ndarray:
    """For each frame that has features: its time, what a warning would be, and the features.

    Args:
        rows: The trial's truth, two rows a frame.
        shear: The shear model that the warning will be shipped with.
    """
    zeros = [[0.0]] * FEATURES
    blank = Network(hidden=zeros, hidden_bias=[0.0], output=[[0.0]], direct=zeros, bias=[0.0])
    perception = build_perception(scenario)
    warning = IncipientSlip(len(perception.setup.pads), blank)
    assert isinstance(perception.sensor, BioTac)
    smoothing = perception.setup.spec.shear.smoothing
    perception.sensor.shear_estimator = ShearEstimator(len(perception.setup.pads), smoothing, shear)
    onsets_s = [slip.onset_s for slip in find_slips(rows[rows[:, truth.TIME] >= lifted_s])]
    found = []
    for sample, row in zip(samples, rows[1::2], strict=True):
        perception.update(*sample)
        warning.update(perception.seen)
        if not warning.ready:
            continue
        after_s = row[truth.TIME] - np.array(onsets_s)
        share = row[truth.LOAD] / (scenario.object.friction * row[truth.NORMAL].sum() + 1e-9)
        slides = (row[truth.SPEED] * (row[truth.NORMAL] > truth.TOUCH_N)).max() > SLIDING_M_S
        if ((after_s > _AROUND_ONSET_S[0]) & (after_s < _AROUND_ONSET_S[1])).any():
            kind = SLIP
        elif (
            slides
            or share >= FALSE_LOAD_SHARE
            or ((after_s > -FORESIGHT_S) & (after_s < 0.3)).any()
        ):
            kind = EITHER
        else:
            kind = HARD_FALSE if share > 0.68 or perception.seen.arm_speed_rad_s > 0.01 else FALSE
        found.append([row[truth.TIME], kind, *warning.features])
    return np.reshape(found, (-1, FEATURES + 2)).astype(np.float32)


def simulate_examples(seed: int, shear: Network) -> np.ndarray:
    scenario = training_scenario(seed)
    samples = []
    rows = []

    def keep(_: Trial, step: SimStep, output: LoopOutput) -> None:
        samples.append((step.frame, output.hand))
        rows.append(step.truth)

    trial = Trial(scenario, seed)
    trial.run([keep])
    return examples(
        scenario, samples, np.vstack(rows), trial.task.began_s.get("lifted", np.inf), shear
    )


def fit_incipient_model(trials: dict[int, np.ndarray]) -> NetworkFile:
    """The mean of three networks, each of which left out a third of the trials.

    It warns above a logit of 0. The bias is moved down by the (1 - `_FALSE_ALARM_SHARE`) quantile
    of the held-out trials' peak logits on no-slip frames, and up by `_LOGIT_OFFSET`.

    Args:
        trials: Each seed's `examples`.
    """
    networks = []
    peak_logits = []
    for fold in range(_FOLDS):
        left_out = [seed for seed in trials if seed // 10 % _FOLDS == fold]
        table = np.vstack(
            [_subsampled(rows) for seed, rows in trials.items() if seed not in left_out]
        )
        networks.append(fit_network(table[:, 2:], table[:, 1] == SLIP, 24, 30, 0.3))
        packed = networks[-1].packed()
        for seed in left_out:
            negatives = trials[seed][np.isin(trials[seed][:, 1], (FALSE, HARD_FALSE)), 2:]
            if len(negatives) and not training_scenario(seed).grip.enabled:
                peak_logits.append(float(outputs(packed, negatives).max()))
    mean = ensemble(networks, [np.eye(1) / _FOLDS] * _FOLDS)
    bias = mean.bias[0] - float(np.quantile(peak_logits, 1 - _FALSE_ALARM_SHARE)) + _LOGIT_OFFSET
    source = f"simulated trials, seeds {min(trials)} to {max(trials)}"
    return NetworkFile(source=source, **(dict(mean) | {"bias": [round(bias, 4)]}))


def _subsampled(rows: np.ndarray) -> np.ndarray:
    """Neighbouring frames are much alike, so only the onsets keep all of theirs."""
    every = np.array([1, 10, 3, 0])[rows[:, 1].astype(int)]
    return rows[(every > 0) & (np.arange(len(rows)) % np.maximum(every, 1) == 0)]
