"""Films a trial. Frames are drawn afterwards by another process, which picks its own OpenGL."""

import pickle
import tempfile
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.extras import require_extra
from slip_control.grip.loop import LoopOutput
from slip_control.recordings.status import Reported
from slip_control.reports.drawn_scene import Pose
from slip_control.reports.film_options import FRAMES_PER_S, FilmOptions
from slip_control.reports.monitoring.summary import GripSummary
from slip_control.reports.opengl import run_python, working_backend
from slip_control.reports.overlay import Footage, Take
from slip_control.reports.signals import Signals, Truth
from slip_control.reports.traces import Traces
from slip_control.sim import truth
from slip_control.sim.simulator import SimStep
from slip_control.trials.measures import is_alarm
from slip_control.trials.trial import Trial


class Film:
    """A trial's observer. At its own speed and without a span, it keeps the recording's clock.

    Attributes:
        warnings: What could not be drawn as asked; complete after `save`.
    """

    def __init__(self, options: FilmOptions | None = None) -> None:
        require_extra("--video", "video", "imageio_ffmpeg")
        self.options = options or FilmOptions()
        self.warnings: list[str] = []
        self._backend = working_backend("--video")
        self._step_s = self.options.speed / FRAMES_PER_S[self.options.kind]
        self._takes: list[Take] = []
        self._traces: Traces | None = None
        self._truth: list[np.ndarray] = []
        self._alarms_s: list[float] = []
        self._summary = GripSummary()
        self._start_s = 0.0

    def __call__(self, trial: Trial, step: SimStep, output: LoopOutput) -> None:
        if self._traces is None:
            self._traces = Traces(trial.loop.robot.hand, trial.loop.perception.setup.spec)
            self._start_s = step.frame.time_s
        time_s = step.frame.time_s - self._start_s
        self._traces.add(step.frame, output.percept)
        self._truth.append(step.truth[-1])
        if output.percept.event:
            event = output.percept.event.as_dict()
            self._summary.add_event(time_s, event)
            self._alarms_s += [time_s] * is_alarm(event)
        self._summary.add_status(Reported(time_s, output.status, {}))
        first_s, last_s = self.options.span_s
        while first_s + len(self._takes) * self._step_s <= time_s + 1e-6 <= last_s + 2e-6:
            self._takes.append(self._take(trial, time_s))

    def save(self, path: Path, trial: Trial) -> None:
        """Draw the film; the suffix of `path` chooses its format."""
        if not self._takes or self._traces is None:
            ended = f"the trial ended at {trial.sim.time_s - self._start_s:.1f} s"
            raise InputError("--video-span", None, f"holds no frame: {ended}")
        signals = self._signals(trial, self._traces)
        footage = Footage(trial.scenario, self.options, self._takes, signals)
        with tempfile.TemporaryDirectory() as folder:
            (saved := Path(folder, "footage")).write_bytes(pickle.dumps(footage))
            drawn = run_python(self._backend, "-m", "slip_control.reports.camera", saved, path)
        if drawn.returncode:
            raise InputError("--video", None, f"drawing failed: {drawn.stderr.strip()[-300:]}")
        self.warnings = drawn.stdout.splitlines()

    def _take(self, trial: Trial, time_s: float) -> Take:
        headline, colour = self._summary.headline()
        return Take(
            time_s=time_s,
            pose=Pose.of(trial.sim, trial.scenario.object.mass_kg),
            added_kg=float(self._truth[-1][truth.layout_of(self._truth[-1]).added]),
            headline=headline,
            colour=colour,
            alarm=self._summary.alarm,
        )

    def _signals(self, trial: Trial, traces: Traces) -> Signals:
        rows = np.array(self._truth)
        at = truth.layout_of(rows)
        known = Truth(
            time_s=rows[:, truth.TIME] - self._start_s,
            grip_n=rows[:, at.normal].sum(axis=1),
            needed_n=rows[:, at.load] / trial.scenario.felt_object().friction,
            added_kg=rows[:, at.added],
            onsets_s=[],
        )
        return Signals(traces.columns(), self._alarms_s, known, traces.hand, layout=traces.layout)
