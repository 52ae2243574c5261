import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slip_control.robot.command_gate import ARM_JUMP_RAD, CommandGate
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.joints import JOINT_INDEX, JOINTS, closure

HOME = GraspSettings().home()
J1, J2 = JOINT_INDEX["rh_FFJ1"], JOINT_INDEX["rh_FFJ2"]


@given(st.lists(st.floats(), min_size=len(JOINTS), max_size=len(JOINTS)))
def test_nothing_far_from_the_robot_gets_through(commands):
    admitted = CommandGate().admit(np.array(commands), HOME)
    assert not np.isinf(admitted).any()
    assert not (np.abs(admitted - HOME) > ARM_JUMP_RAD).any()


def test_a_target_may_creep_far_from_a_blocked_joint_but_not_jump_back():
    gate, commands = CommandGate(), HOME.copy()
    for _ in range(10):
        commands[J2] += 0.05
        assert gate.admit(commands, HOME)[J2] == commands[J2]
    commands[J2] = 0.1
    assert np.isnan(gate.admit(commands, HOME)[J2])
    assert gate.refused == ["rh_FFJ2"]


def test_no_part_of_the_urdfs_initial_pose_gets_through():
    assert np.isnan(CommandGate().admit(np.zeros(len(JOINTS)), HOME)).all()


def test_j2_stands_for_the_whole_motor_whatever_the_split():
    split = HOME.copy()
    split[J1] = split[J2] = HOME[J2] / 2
    commands = np.full(len(JOINTS), np.nan)
    commands[J2] = closure(split)[0]
    admitted = CommandGate().admit(commands, split)
    assert (admitted[J2], admitted[J1]) == (HOME[J2], 0)
