"""The comparison's simulated trials.

With correction off the physics does not depend on the detector. So such a trial is simulated
once, with every detector watching, and it is the light grip's trial too.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from slip_control.errors import InputError
from slip_control.grip.loop import GripLoop, LoopOutput
from slip_control.sim import truth as columns
from slip_control.sim.simulator import SimStep
from slip_control.studies.comparison.contenders import LIGHT, Settings
from slip_control.studies.requirements.campaigns import (
    campaign_case,
    campaign_scenario,
    campaign_seeds,
)
from slip_control.studies.requirements.scoring import as_row
from slip_control.trials.measures import fall_row, measure
from slip_control.trials.scenario import Scenario
from slip_control.trials.trial import Trial

DETECTOR, GRIP = "detector", "grip"
_ALARM_FIELDS = ("detection_latency_s", "false_alarms")


class Job(NamedTuple):
    """One simulation, which gives a row for `grip`, if any, and for each of `detectors`."""

    campaign: str
    seed: int
    changes: Settings
    grip: str | None
    detectors: Mapping[str, Settings]


def plan_jobs(
    trials: int,
    first_seed: int,
    changes: Settings,
    detectors: Mapping[str, Settings],
    grips: Mapping[str, Settings],
) -> list[Job]:
    """Every contender meets the same seeds, and so the same cups, pours and sensors."""
    rigid, still, soft = (
        campaign_seeds(name, trials, first_seed) for name in ("slipping", "no_slip", "fragile")
    )
    jobs = [Job("no_slip", seed, changes, None, detectors) for seed in still]
    for grip, own in grips.items():
        campaign, watching = ("slipping", detectors) if grip == LIGHT else ("corrected", {})
        jobs += [Job(campaign, seed, changes | own, grip, watching) for seed in rigid]
        jobs += [Job("fragile", seed, changes | own, grip, {}) for seed in soft]
    return jobs


def run_job(job: Job) -> list[dict[str, Any]]:
    """Its rows. A trial that crashes has an `error`, and counts as the worst outcome."""
    try:
        own, seen = _simulate(job)
    except InputError:
        raise
    except Exception as error:
        own, seen = {"error": f"{type(error).__name__}: {error}"}, {}
    case = campaign_case(job.campaign, job.seed).name
    named: list[tuple[str, str, dict]] = [(GRIP, job.grip, {})] if job.grip else []
    named += [(DETECTOR, name, seen.get(name, {})) for name in job.detectors]
    where = {"campaign": job.campaign, "case": case, "seed": job.seed}
    return [{"kind": kind, "name": name, **where, **own, **fields} for kind, name, fields in named]


def _simulate(job: Job) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    scenario = campaign_scenario(job.campaign, job.seed, job.changes)
    trial, audience = Trial(scenario, job.seed), _Audience(scenario, job.detectors)
    row = as_row(trial.run([audience]))
    del row["wall_s"]
    truth, lifted_s = np.vstack(audience.truth), trial.task.began_s.get("lifted")
    seen = {}
    for name, alarms_s in audience.alarms_s.items():
        measured = measure(truth, lifted_s, alarms_s, scenario.object)
        seen[name] = {key: measured[key] and round(measured[key] or 0, 6) for key in _ALARM_FIELDS}
    return row | {"mean_grip_n": _mean_grip_n(truth, lifted_s)}, seen


def _mean_grip_n(truth: np.ndarray, lifted_s: float | None) -> float | None:
    """The summed normal force from the lift to the end or the fall.

    Unlike `grip_ratio`, it has a value for a grip that the load never outgrows.
    """
    lifted = truth[truth[:, columns.TIME] >= (np.inf if lifted_s is None else lifted_s)]
    held = lifted[: fall_row(lifted)]
    return round(float(held[:, columns.NORMAL].sum(axis=1).mean()), 6) if len(held) else None


class _Audience:
    """A trial's observer that shows each detector what the trial's own loop saw."""

    def __init__(self, scenario: Scenario, detectors: Mapping[str, Settings]) -> None:
        self.truth: list[np.ndarray] = []
        self.alarms_s: dict[str, list[float]] = {name: [] for name in detectors}
        self._perceptions = {
            name: GripLoop(
                scenario.with_settings(own).detector, scenario.grip, scenario.pour.rate_kg_s
            ).perception
            for name, own in detectors.items()
        }

    def __call__(self, _: Trial, step: SimStep, output: LoopOutput) -> None:
        self.truth.append(step.truth)
        for name, perception in self._perceptions.items():
            if event := perception.update(step.frame, output.hand).event:
                self.alarms_s[name].append(event.time_s)
