"""The few short trials that the demonstrations share. Each runs once, when first asked for."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import mujoco
import numpy as np

from slip_control.grip.loop import LoopOutput
from slip_control.resources import resource
from slip_control.sim.container import BODY
from slip_control.sim.settings import REFERENCE_GRIP_N
from slip_control.sim.simulator import SimStep
from slip_control.stored import save_json
from slip_control.studies.requirements.exchange import Request
from slip_control.tactile.biotac.frame import TactileFrame
from slip_control.trials.result import TrialResult
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial

TIMEOUT_S = 600
_OVERLOAD = 1.5
_RAMP = {"pour.kind": "force_ramp", "pour.rate_kg_s": 0.1, "object.kinetic_ratio": 1}
_OCTAVE_CALL = """
request = jsondecode(fileread('request.json'));
pairs = [request.settings{:}];
[position, orientation, force, held, reply] = slip_control_trial( ...
    'scenario', request.scenario, 'seed', request.seed, pairs{:});
reply.position_m = position; reply.orientation_deg = orientation;
reply.force_n = force; reply.held = held;
file = fopen('reply.json', 'w'); fputs(file, jsonencode(reply)); fclose(file);
"""


class Snapshot(NamedTuple):
    """The simulation at one frame.

    Attributes:
        support_n: The sum of the contact forces on the object, shape (3,).
        friction_n: The upward part of all friction on it.
    """

    stage: str
    frame: TactileFrame
    truth: np.ndarray
    support_n: np.ndarray
    friction_n: float


@dataclass
class RecordedTrial:
    """A finished trial, with a snapshot of each frame."""

    trial: Trial
    result: TrialResult
    snapshots: list[Snapshot]

    def during(self, stage: str) -> list[Snapshot]:
        return [snapshot for snapshot in self.snapshots if snapshot.stage == stage]


@dataclass
class Bench:
    """The trials that the demonstrations share.

    `changes` reach those that show the whole system, not those that show the physics.
    Files that they name need absolute paths.
    """

    seed: int
    changes: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those of the `poured` trial: quickly, to half as much again as the first grip holds."""
        first_grip_n = load_scenario().with_settings(self.changes).grip.first_grip_n
        share = min(_OVERLOAD * first_grip_n / REFERENCE_GRIP_N, 10)
        return {"pour.rate_kg_s": 0.1, **self.changes, "pour.load_share": round(share, 6)}

    @cached_property
    def poured(self) -> RecordedTrial:
        return self._record(self.settings)

    @cached_property
    def low_friction(self) -> RecordedTrial:
        """Pulled out of a fixed grip by a rising force."""
        return self._record(_RAMP | {"grip.enabled": False, "object.friction": 0.5})

    @cached_property
    def high_friction(self) -> RecordedTrial:
        """The same with more friction."""
        return self._record(_RAMP | {"grip.enabled": False, "object.friction": 0.9})

    @cached_property
    def octave(self) -> str | None:
        """Its program, if it is installed and new enough to read JSON."""
        if program := shutil.which("octave-cli"):
            version = re.search(r"version (\d+)", run_program([program, "--version"], "."))
            return program if version and int(version[1]) >= 7 else None
        return None

    @cached_property
    def reply(self) -> dict[str, Any]:
        """The `poured` trial again, as another program gets it: Octave, if it is installed."""
        command = [sys.executable, "-m", "slip_control", "exchange", "request.json", "reply.json"]
        if self.octave:
            functions = str(resource("config", "matlab"))
            command = [self.octave, "--norc", "--path", functions, "--eval", _OCTAVE_CALL]
        with tempfile.TemporaryDirectory() as folder:
            request = Request(seed=self.seed, settings=list(self.settings.items()))
            save_json(Path(folder, "request.json"), request)
            run_program(command, folder)
            return json.loads(Path(folder, "reply.json").read_text(encoding="utf-8"))

    def _record(self, settings: Mapping[str, Any]) -> RecordedTrial:
        snapshots = []

        def observe(trial: Trial, step: SimStep, _: LoopOutput) -> None:
            support_n = trial.sim.data.joint(BODY).qfrc_constraint[:3].copy()
            friction_n = _upward_friction_n(trial.sim.model, trial.sim.data)
            row = step.truth[-1].copy()
            snapshots.append(
                Snapshot(
                    stage=trial.task.stage,
                    frame=step.frame,
                    truth=row,
                    support_n=support_n,
                    friction_n=friction_n,
                )
            )

        trial = Trial(load_scenario().with_settings(settings), self.seed)
        return RecordedTrial(trial=trial, result=trial.run([observe]), snapshots=snapshots)


def run_program(command: list[str], folder: str) -> str:
    """Its output. It finds this very copy of the package, however that was installed."""
    paths = [str(Path(__file__).parents[3]), *filter(None, [os.environ.get("PYTHONPATH")])]
    ours = {"SLIP_CONTROL_PYTHON": sys.executable, "PYTHONPATH": os.pathsep.join(paths)}
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | ours,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_S,
    )
    if done.returncode:
        raise RuntimeError(f"exit status {done.returncode}: {' '.join(done.stderr.split())[-400:]}")
    return done.stdout


def _upward_friction_n(model: mujoco.MjModel, data: mujoco.MjData) -> float:
    body = model.body(BODY).id
    wrench = np.zeros(6)
    total_n = 0.0
    for index in range(data.ncon):
        contact = data.contact[index]
        mujoco.mj_contactForce(model, data, index, wrench)  # On the second geom; normal first.
        sign = 1 if model.geom_bodyid[contact.geom2] == body else -1
        total_n += sign * float(wrench[1:3] @ contact.frame[[5, 8]])
    return total_n
