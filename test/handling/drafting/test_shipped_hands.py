"""What each hand file states, against what squeezing a cup with that hand shows."""

import numpy as np
import pytest
from scipy.optimize import brentq

from slip_control.errors import InputError
from slip_control.handling.drafting.squeeze import squeeze
from slip_control.robot.hand_spec import load_hand
from slip_control.robot.lab import GraspSettings, hand_grasp
from slip_control.robot.robot import load_robot
from slip_control.sim.container import ObjectSettings
from slip_control.yaml_file import shipped_names

WITHOUT_TENDONS = [
    name
    for name in shipped_names("hands")
    if (hand := load_hand(name)).pads and not hand.actuators[0].coupled
]
OURS = [("parallel_jaw", "foam"), ("three_finger", "plastic")]


def touching(robot, radius_m):
    """The posture in which each pad lies on the cup's wall, and the cosine at which it does."""
    hand, posture, cosines = robot.hand, robot.hand.open_posture(), []
    palm = GraspSettings.model_construct(**hand_grasp(hand)).palm_pose(np.zeros(3))
    for pad in hand.pads:
        actuator = next(one for one in hand.actuators if one.name == pad.actuator)
        reach_m = radius_m + (pad.fitting.radius_m if pad.fitting else 0.01)

        def pose(at, pad=pad, joint=actuator.joint):
            return palm @ robot.chain(hand.palm, pad.link).pose(robot.pose(posture | {joint: at}))

        def gap_m(at, reach_m=reach_m):
            return np.linalg.norm(pose(at)[:2, 3]) - reach_m

        opened = hand.open_posture()[actuator.joint]
        assert gap_m(opened) > 0.004
        inside = min(np.linspace(opened, actuator.closed, 30), key=gap_m)
        posture[actuator.joint] = at = brentq(gap_m, opened, inside)
        cosines.append(pose(at)[:2, 1] @ pose(at)[:2, 3] / reach_m)
    return posture, cosines


@pytest.mark.slow
@pytest.mark.parametrize(("name", "material"), [(name, None) for name in WITHOUT_TENDONS] + OURS)
def test_a_hand_is_as_stiff_and_as_soft_as_its_file_says(name, material, request):
    folder = (
        "" if load_hand(name).model.is_ours else request.getfixturevalue("real_data") / "robots"
    )
    robot = load_robot(name, "floating", folder, **{"pad_material": material} if material else {})
    try:
        robot.hand.model.path  # noqa: B018
    except InputError as error:
        pytest.skip(error.cause)
    posture, cosines = touching(robot, 0.035)
    assert min(cosines) > 0.98
    rigid, soft = (
        squeeze(robot, ObjectSettings(wall_stiffness_n_m=wall), posture) for wall in (50000, 1000)
    )
    assert 0.75 < rigid.stiffness_share < 1
    assert (
        1.2 * rigid.compliance_m_n < robot.hand.softness.soft_above_m_n < soft.compliance_m_n / 1.2
    )
    assert (rigid.shares < [pad.force_share + 1e-6 for pad in robot.hand.pads]).all()
    assert rigid.moved_m < 0.015 / 2  # Half of what a trial allows is left for slip.


def test_they_are_listed_with_what_they_need(cli):
    status, output, _ = cli("list")
    assert status == 0
    assert all(f"  {name} " in output for name in shipped_names("hands"))
    assert "needs github.com/frankarobotics/franka_description" in output
