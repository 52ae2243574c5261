from itertools import islice

import numpy as np
import pytest
from typer.testing import CliRunner

from slip_control.cli.main import app
from slip_control.errors import InputError
from slip_control.robot.shadow.joints import J2
from slip_control.ros.shadow.stand_in.faults import JOINTS, TACTILE, Faults
from slip_control.ros.shadow.stand_in.sources import SimSource
from slip_control.sim.simulator import SimSettings
from support.ros1 import HOME, numbered_frame


def faulty(*texts):
    faults = Faults(0)
    for text in texts:
        faults.switch(text, 10.0)
    return faults


def test_fingers_freeze_or_send_junk_until_cleared():
    faults = faulty("freeze ff", "junk th")
    faults.corrupt(numbered_frame(1))
    assert faults.corrupt(numbered_frame(2)).tdc.tolist() == [1, 2, 2, 2, 0]
    faults.switch("clear", 11.0)
    assert faults.corrupt(numbered_frame(3)).tdc.tolist() == [3] * 5


def test_only_frames_are_lost_but_silence_takes_both():
    faults = faulty("lose 0.1")
    assert 70 < sum(faults.drops(TACTILE) for _ in range(1000)) < 130
    assert not any(faults.drops(JOINTS) for _ in range(100))
    assert all(map(faulty("silent").drops, (TACTILE, JOINTS)))


def test_a_stall_ends_in_a_burst():
    faults = faulty("stall 0.5")
    assert faults.delay([("a", b"1")], 10.4) == []
    assert faults.delay([("a", b"2")], 10.5) == [("a", b"1"), ("a", b"2")]


@pytest.mark.parametrize("text", ["", "junk", "junk toe", "lose 2", "stall nan", "clock soon"])
def test_unknown_faults_list_the_choices(text):
    with pytest.raises(ValueError, match="freeze FINGER"):
        faulty(text)


def test_a_target_is_held_and_the_force_factor_weakens_its_motor():
    source = SimSource(SimSettings(), 0)
    source.limit_force(J2[1], 0.001)
    for motor in J2[:2]:
        source.command(motor, HOME[motor] + 0.2)
    moved = list(islice(source.steps(), 50))[-1].joints - HOME
    assert moved[J2[0]] == pytest.approx(0.2, abs=0.02)
    assert np.abs(moved[J2[1]]) < 0.1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--side", "both"], "--side: must be right or left"),
        (["--master", "nowhere"], "--master: must be"),
        (["--bag", __file__], "cannot be read as a ROS 1 bag"),
    ],
)
def test_bad_options_are_named(arguments, words):
    error = CliRunner().invoke(app, ["stand-in", "--port", "0", *arguments]).exception
    assert isinstance(error, InputError)
    assert words in str(error)
