"""The MATLAB functions in GNU Octave. test_demonstrations.py runs a real trial through them."""

import json
import os
import subprocess

import pytest

from slip_control.resources import resource
from slip_control.studies.requirements.bench import Bench
from slip_control.studies.requirements.exchange import Reply, Request

OCTAVE = Bench(0).octave
pytestmark = pytest.mark.skipif(not OCTAVE, reason="needs GNU Octave 7 or later")


def octave(code, python, folder):
    scratch = folder / "it's $(temporary)"
    scratch.mkdir()
    command = [OCTAVE, "--norc", "--path", resource("config", "matlab"), "--eval", code]
    env = os.environ | {"SLIP_CONTROL_PYTHON": str(python), "TMPDIR": str(scratch)}
    said = subprocess.check_output(command, cwd=folder, env=env, text=True)
    assert not list(scratch.iterdir())
    return said


def test_a_constraint_gets_one_number_a_call_from_one_trial(tmp_path):
    reply = Reply(
        **{"position_m": (1, 2, 3), "orientation_deg": (4, 5, 6), "force_n": [0] * 5, "held": True},
        **{"peak_force_n": 7, "displacement_m": 9, "rotation_deg": 10, "correction_time_s": None},
    )
    (tmp_path / "canned.json").write_text(reply.model_dump_json())
    python = tmp_path / "my python"
    python.write_text('#!/bin/sh\n(cat "$4"; echo) >> requests; cp canned.json "$5"\n')
    python.chmod(0o755)
    calls = "for m = 1:11, printf('%g ', slip_control_constraint(m, 0.6, 0.8, 0.5, 3)); end;"
    said = octave(calls + "slip_control_constraint(1, 0.7, 0.8, 0.5, 3);", python, tmp_path)
    assert said.split() == ["1", "2", "3", "4", "5", "6", "7", "1", "9", "10", "NaN"]
    first, second = (Request(**json.loads(line)) for line in (tmp_path / "requests").open())
    assert (first.seed, dict(first.settings)) == (
        3,
        {"grip.j2_speed_rad_s": 0.6, "object.friction": 0.8, "pour.total_kg": 0.5},
    )
    assert dict(second.settings)["grip.j2_speed_rad_s"] == 0.7


def test_a_bad_setting_is_an_error_that_names_it_and_never_reaches_the_shell(tmp_path, cli):
    python = tmp_path / "python"
    python.write_text('#!/bin/sh\ncp "$4" asked.json; echo "error: $4: friction: 100%s"; exit 2\n')
    python.chmod(0o755)
    code = """try, slip_control_trial('object.friction', '$(touch ran)`touch ran`');
              catch problem, disp(problem.identifier), disp(problem.message), end"""
    assert octave(code, python, tmp_path).splitlines() == ["slip_control:trial", "friction: 100%s"]
    assert not (tmp_path / "ran").exists()

    status, _, said = cli("exchange", "asked.json", "reply.json")
    assert status == 2
    assert said.startswith("error: asked.json: object.friction: must be")
    assert "$(touch ran)`touch ran`" in said
