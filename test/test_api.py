"""The public names, and the examples in docs/examples."""

import runpy
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

import slip_control as sc
from slip_control import api, plugin_api

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """Each example's variables once it has run, with their folder as the working directory."""
    paths = sorted((DOCS / "examples").glob("*.py"), key=lambda path: "trial" not in path.name)
    with chdir(tmp_path_factory.mktemp("examples")):
        yield {path.stem: runpy.run_path(str(path), run_name="__main__") for path in paths}


@pytest.mark.slow
def test_the_examples_do_what_they_say(examples):
    trial, loop = examples["trial_and_recording"], examples["loop_on_frames"]
    result, recording, record = trial["result"], trial["recording"], trial["record"]
    assert not result.held
    assert result.provenance == record.provenance
    assert result.provenance.model_dump() == recording.metadata["provenance"]
    assert (record.seed, record.provenance.backend) == (3, "mujoco")
    assert record.recording == recording.path

    start_s = next(iter(recording)).frame.time_s
    assert result.events
    assert loop["alarms_s"] == pytest.approx([start_s + one["time_s"] for one in result.events])
    assert np.ptp(loop["targets"], axis=0).min() > 0

    sweep = examples["sweep"]["sweep"]
    assert sc.read_sweep(sweep.folder).rows == sweep.rows
    row = sweep.rows[1]  # Its worker's second trial, which the first must not have touched.
    settings = {"pour.rate_kg_s": 0.2, "pour.total_kg": 0.3}
    settings |= {axis.key: row[axis.key] for axis in sweep.plan.axes}
    alone = sc.run_trial("rigid_cup", settings, seed=row["seed"])
    expected = alone.model_dump(include=set(row) - {"wall_s", "warnings"})
    assert len(expected) > 15
    assert {key: row[key] for key in expected} == expected


def test_bare_frames_are_perceived():
    frames = [
        frame for frame, _ in sc.read_recording(DOCS.parent / "test/stored/recording_v1.mcap")
    ]
    assert len(list(sc.perceive(frames, {"detector.name": "vibration"}))) == len(frames)


def test_every_public_name_is_exported():
    assert sorted(sc.__all__) == sorted(api.__all__ + plugin_api.__all__)
    assert all(getattr(sc, name) is getattr(api, name) for name in api.__all__)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, slip_control; sys.exit(bool({'numpy', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_bad_input_names_its_cause():
    with pytest.raises(sc.InputError, match=r"did you mean object\.friction"):
        sc.run_trial(settings={"object.frction": 1})
    with pytest.raises(sc.InputError, match="seed"):
        sc.run_trial(seed=-1)
