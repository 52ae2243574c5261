"""Turns one simulated trial into arrays."""

import json
from collections import defaultdict
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from slip_control.grip.loop import LoopOutput
from slip_control.learning.dataset.arrays import FORMAT, RAW, VERSION
from slip_control.learning.dataset.labels import frame_labels
from slip_control.sim import truth as columns
from slip_control.sim.simulator import SimStep
from slip_control.trials.result import TrialResult
from slip_control.trials.trial import Trial

_OF_THE_MACHINE = {"wall_s", "provenance"}
"""Left out of the result, so that every worker writes the same bytes."""


class ArrayCollector:
    """A trial's observer, which keeps every frame of it."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._frames: list[Any] = []
        self._truth: list[np.ndarray] = []
        self._rows: dict[str, list[Any]] = defaultdict(list)
        robot = trial.loop.robot
        self._no_efforts = np.full(len(robot.joints), np.nan)
        self._no_shear = np.full((len(robot.hand.pads), 3), np.nan)

    def __call__(self, trial: Trial, step: SimStep, output: LoopOutput) -> None:
        """The loop and the simulator overwrite their arrays, so each is copied."""
        percept = output.percept
        touch = percept.touch
        shear_n = touch.shear.shear_n if touch.shear.available else self._no_shear
        torsion_nm = self._no_shear[:, 0] if touch.torsion_nm is None else touch.torsion_nm
        efforts = self._no_efforts if step.efforts is None else step.efforts
        self._frames.append(step.frame)
        self._truth.append(step.truth)
        rows = self._rows
        rows["joint_position"].append(step.joints.copy())
        rows["joint_effort"].append(efforts.copy())
        rows["joint_command"].append(trial.targets.copy())
        rows["grip_command"].append(output.target.copy())
        rows["grip_phase"].append(np.int8(output.hand.phase))
        rows["estimate_working"].append(touch.working.copy())
        rows["estimate_contact"].append(touch.contact.copy())
        rows["estimate_normal_n"].append(touch.normal_n.copy())
        rows["estimate_shear_n"].append(shear_n.copy())
        rows["estimate_torsion_nm"].append(torsion_nm.copy())
        rows["estimate_load_n"].append(float(percept.load.load_n))
        rows["estimate_slip_score"].append(float(percept.evidence.score))
        rows["estimate_slipping"].append(bool(percept.evidence.slipping))
        rows["true_shear_n"].append(trial.sim.pad_contacts.shear_n.copy())

    def arrays(self, result: TrialResult) -> dict[str, np.ndarray]:
        """All that its file holds. Times and raw frames are exact; other reals have 32 bits."""
        trial = self._trial
        truth = np.vstack(self._truth)
        ends = np.cumsum([len(ticks) for ticks in self._truth]) - 1
        measured = {name: np.array(rows) for name, rows in self._rows.items()} | _true(truth[ends])
        moments_s = (
            None if time_s is None else time_s + trial.start_s
            for time_s in (result.lift_off_s, result.release_due_s)
        )
        return {
            "format": np.array(FORMAT),
            "version": np.array(VERSION),
            **self._context(result),
            "time_s": np.round(truth[ends, columns.TIME] - trial.start_s, 6),
            **{
                RAW + field.name: np.array([getattr(frame, field.name) for frame in self._frames])
                for field in fields(self._frames[0])
                if field.name != "time_s"
            },
            **{
                name: values.astype(np.float32) if values.dtype == float else values
                for name, values in measured.items()
            },
            **frame_labels(truth, ends, trial.sim.tick_s, *moments_s),
        }

    def _context(self, result: TrialResult) -> dict[str, np.ndarray]:
        trial = self._trial
        rig = trial.scenario.rig()
        robot = rig.robot
        stages_s = {
            name: round(at_s - trial.start_s, 6) for name, at_s in trial.task.began_s.items()
        }
        texts = {
            "result": result.model_dump(mode="json", exclude=_OF_THE_MACHINE),
            "stages_s": stages_s,
            "mismatch": asdict(trial.sim.mismatch),
        }
        names = {
            "pads": rig.pads,
            "joints": robot.joints,
            "actuators": [one.joint for one in robot.hand.actuators],
            "channels": rig.channels,
        }
        return {
            "rate_hz": np.array(float(rig.sensor.rate_hz)),
            **{key: np.array(listed, dtype=str) for key, listed in names.items()},
            **{
                key: np.array(json.dumps(one, default=lambda array: array.tolist()))
                for key, one in texts.items()
            },
        }


def _true(rows: np.ndarray) -> dict[str, np.ndarray]:
    at = columns.layout_of(rows)
    return {
        "true_normal_n": rows[:, at.normal],
        "true_torsion_nm": rows[:, at.torsion],
        "true_slide_m_s": rows[:, at.speed],
        "true_twist_rad_s": rows[:, at.twist],
        "true_stuck_share": rows[:, at.stuck],
        "true_load_n": rows[:, at.load],
        "true_added_kg": rows[:, at.added],
        "true_support_n": rows[:, at.support],
        "true_object_pose": rows[:, at.object_pose],
        "true_palm_pose": rows[:, at.palm_pose],
    }
