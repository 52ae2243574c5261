import subprocess
import sys

import numpy as np
import pytest

from slip_control.mechanics.grasp import shadow_split as force_split
from slip_control.mechanics.grasp.shadow_split import closing_shares, estimated_contacts
from slip_control.robot.kinematics import chain
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.description import PALM_LINK
from slip_control.robot.shadow.joints import ARM, J2
from slip_control.sim.scene import SKIN_STIFFNESS_N_M
from slip_control.sim.servos import HandSettings

ALL = np.ones(5, dtype=bool)


@pytest.fixture
def joints():
    """The shipped grasp on the 70 mm cup."""
    joints = GraspSettings().home()
    joints[ARM] = -0.433, -1.534, 2.121, -0.856, 1.139, -1.657
    joints[J2] = 0.704, 0.726, 1.216, 0.774, -0.042
    return joints


def test_the_estimated_normals_point_at_the_cups_axis(joints):
    centre = (chain("world", PALM_LINK).pose(joints) @ [*GraspSettings().object_position_m, 1])[:3]
    contacts = estimated_contacts(joints, ALL, 0.8)
    inward = (centre - contacts.positions) * [1, 1, 0]
    assert np.linalg.norm(inward, axis=1) == pytest.approx([0.035] * 5, abs=1e-3)
    cosines = (contacts.normals * inward).sum(axis=1) / np.linalg.norm(inward, axis=1)
    assert np.degrees(np.arccos(cosines)).max() < 10


def test_only_touching_digits_close(joints):
    assert (closing_shares(joints, ALL, 0.8) > 0.1).all()
    shares = closing_shares(joints, np.array([0, 1, 1, 0, 1], dtype=bool), 0.8)
    assert shares.max() == 1
    assert (shares > 0).tolist() == [False, True, True, False, True]


def test_turning_the_arm_about_the_vertical_changes_nothing(joints):
    before = closing_shares(joints, ALL, 0.8)
    joints[0] += 1
    assert closing_shares(joints, ALL, 0.8) == pytest.approx(before, abs=1e-3)


def test_a_stiffer_thumb_closes_less(joints, monkeypatch):
    before = closing_shares(joints, ALL, 0.8)
    monkeypatch.setattr(force_split, "_GAINS", force_split._GAINS * [1, 1, 1, 1, 4])
    after = closing_shares(joints, ALL, 0.8)
    assert after[4] / after[1] < 0.9 * before[4] / before[1]


def test_no_answer_is_none(joints):
    assert closing_shares(joints, np.array([1, 1, 1, 1, 0], dtype=bool), 0.8) is None
    assert closing_shares(joints, ALL, 0.01) is None
    assert closing_shares(joints, ALL, np.nan) is None
    assert closing_shares(np.where(np.arange(30) < 6, np.nan, joints), ALL, 0.8) is None


def test_it_knows_the_simulated_hand_without_importing_it():
    hand = HandSettings()
    assert (hand.finger_gain_nm_rad, hand.thumb_gain_nm_rad, SKIN_STIFFNESS_N_M) == (
        force_split.FINGER_GAIN_NM_RAD,
        force_split.THUMB_GAIN_NM_RAD,
        force_split.SKIN_N_M,
    )
    code = (
        "import sys, slip_control.mechanics.grasp.shadow_split; sys.exit('mujoco' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
