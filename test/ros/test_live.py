import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from slip_control.ros.domain import free_domain
from slip_control.trials.replay import detect
from support.seeds import SEED

pytestmark = pytest.mark.seeded

LIVE = [sys.executable, "-m", "slip_control", "live", "--seed", str(SEED)]


def test_ctrl_c_leaves_no_process_and_a_whole_recording(domain, tmp_path):
    live = subprocess.Popen(
        [*LIVE, "--out", str(tmp_path / "cut")], stderr=subprocess.PIPE, text=True
    )
    assert any("closing" in line for line in live.stderr)
    children = Path(f"/proc/{live.pid}/task/{live.pid}/children").read_text().split()
    live.send_signal(signal.SIGINT)
    assert "Traceback" not in live.communicate(timeout=60)[1]
    assert len(children) == 5
    assert not [child for child in children if Path(f"/proc/{child}").exists()]
    assert detect(tmp_path / "cut" / "recording.mcap").frames > 200


def test_fault_24_each_trial_gets_a_domain_of_its_own():
    with free_domain() as first, free_domain() as second:
        assert first["ROS_DOMAIN_ID"] != second["ROS_DOMAIN_ID"]
        assert first["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"


def test_live_follows_another_hand_sensor_and_policy(domain, tmp_path):
    examples = Path(__file__).parents[2] / "docs" / "examples"
    path = os.pathsep.join(filter(None, [str(examples), os.environ.get("PYTHONPATH")]))
    settings = {
        "robot.hand": "parallel_jaw",
        "robot.arm": "floating",
        "robot.sensor": "force_torque",
        "grip.rule": "my_policy:FixedRatio",
        "pour.rate_kg_s": 0.08,
        "pour.total_kg": 0.33,
    }
    changes = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    out = tmp_path / "a trial: 1"
    ran = subprocess.run(
        [*LIVE, *changes, "--out", str(out), "--json"],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.returncode == 0, ran.stderr
    result = json.loads(ran.stdout)
    assert (result["held"], result["hand"]) == (True, "parallel_jaw")
    assert result["estimated_added_mass_kg"] == pytest.approx(0.33, rel=0.1)
    found = detect(out / "recording.mcap")
    assert (found.fingers, found.events) == (["left", "right"], result["events"])
    assert "setting the object down" in ran.stderr
