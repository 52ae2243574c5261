"""Runs a trial and writes its recording, result and report, all or none."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from slip_control.files import new_files
from slip_control.grip.loop import LoopOutput
from slip_control.reports.drawn_scene import Pose
from slip_control.reports.figure_files import COLUMN_MM, FIGURES
from slip_control.reports.page import trial_part, write_page
from slip_control.reports.scene_picture import scene_picture
from slip_control.reports.signals import trial_signals
from slip_control.reports.traces import Traces
from slip_control.sim.simulator import SimStep
from slip_control.stored import save_json
from slip_control.trials.outputs import RECORDING, REPORT, RESULT, TRIAL_FILES
from slip_control.trials.recorder import TrialRecorder
from slip_control.trials.result import TrialResult
from slip_control.trials.trial import Observer, Trial

if TYPE_CHECKING:
    from slip_control.reports.film import Film


def run_into(
    folder: Path,
    trial: Trial,
    observers: Sequence[Observer] = (),
    film: "Film | None" = None,
    figures: Sequence[str] = (),
    width_mm: float = COLUMN_MM,
) -> TrialResult:
    """Run `trial`. Raises `InputError` before it starts if `folder` already holds a result.

    Args:
        figures: The formats in which to save the figures too, at a width of `width_mm`.
    """
    traces, truth = Traces(trial.loop.robot.hand, trial.loop.perception.setup.spec), []

    def gather(_: Trial, step: SimStep, output: LoopOutput) -> None:
        traces.add(step.frame, output.percept)
        truth.append(step.truth)

    names = TRIAL_FILES + [FIGURES] * bool(figures) + ([film.options.file_name] if film else [])
    with new_files(folder, names) as scratch:
        with TrialRecorder(scratch / RECORDING, trial) as recorder:
            result = trial.run([recorder, gather, *observers, *([film] if film else [])])
        save_json(scratch / RESULT, result)
        signals = trial_signals(result, traces, np.vstack(truth), trial.start_s)
        scenario = trial.scenario
        pose = Pose.of(trial.sim, scenario.object.mass_kg)
        picture = scene_picture(scenario, pose)
        write_page(scratch / REPORT, [trial_part(result, signals, picture)])
        if figures:
            from slip_control.reports.paper_figures import save_figures  # It loads Matplotlib.

            save_figures(scratch / FIGURES, signals, figures, width_mm)
            scene_picture(scenario, pose, scale=2).image.save(scratch / FIGURES / "scene.png")
        if film:
            film.save(scratch / film.options.file_name, trial)
    return result
