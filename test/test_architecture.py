"""The rules of docs/architecture.md that import-linter cannot hold, and its examples."""

import ast
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import slip_control
from slip_control import plugin_api

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "slip_control"
GENERIC = "robot tactile estimation detection grip recordings sim trials reports ros/nodes"
COMMANDS = re.findall(
    r"^(?:PYTHONPATH=\S+ )?slip-control (run .*)$",
    (ROOT / "docs/architecture.md").read_text(),
    re.M,
)


def test_generic_code_names_no_finger_or_joint_of_the_shadow_hand():
    files = [path for folder in GENERIC.split() for path in (PACKAGE / folder).rglob("*.py")]
    assert len(files) > 100
    offenders = [
        str(path.relative_to(PACKAGE))
        for path in files
        if not re.search("shadow|biotac", str(path.relative_to(PACKAGE)))
        and re.search(r"FINGERS|THUMB|J2", path.read_text())
    ]
    assert offenders == []


def test_every_public_class_begins_by_saying_what_it_is():
    silent = [
        f"{path.relative_to(PACKAGE)}: {node.name}"
        for path in PACKAGE.rglob("*.py")
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.ClassDef)
        and not node.name.startswith("_")
        and (ast.get_docstring(node) or "Args:").startswith(("Args:", "Attributes:"))
    ]
    assert silent == []


def test_the_loop_is_built_without_mujoco_or_ros():
    code = (
        "import sys, slip_control as sc\n"
        "sc.make_loop()\n"
        "sc.make_loop(settings={'robot.hand': 'parallel_jaw', 'robot.sensor': 'force_torque'})\n"
        "sys.exit(str({'mujoco', 'rclpy'} & set(sys.modules) or ''))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stderr.strip() == ""


def test_all_that_a_plugin_needs_is_exported():
    assert all(
        getattr(slip_control, name) is getattr(plugin_api, name) for name in plugin_api.__all__
    )


def test_the_page_shows_a_hand_a_sensor_a_detector_and_a_policy():
    assert len(COMMANDS) == 4


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_an_example_holds_the_cup(command, tmp_path):
    """The pour is half as much again as the first grip holds."""
    quick = ["--set", "pour.rate_kg_s=0.08", "--set", "pour.total_kg=0.33"]
    path = os.pathsep.join(filter(None, ["docs/examples", os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "slip_control",
            *shlex.split(command),
            *quick,
            "--json",
            "--out",
            tmp_path,
        ],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["held"], result["crushed"]) == (True, False)
    key, _, value = shlex.split(command)[-1].partition("=")
    section, name = key.split(".")
    assert result["settings"][section][name] == value
    assert (tmp_path / "report.html").exists()
