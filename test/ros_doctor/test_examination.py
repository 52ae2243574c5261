from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest

from slip_control.grip.status import GripStatus, State
from slip_control.recordings import open_recording
from slip_control.robot.shadow.joints import JOINTS
from slip_control.ros import names
from slip_control.ros.doctor.examination import examine
from slip_control.ros.doctor.fingertips import check_fingertips
from slip_control.ros.doctor.survey import Diagnostic, Endpoint, Survey, Topic
from slip_control.tactile.biotac.frame import FINGERS
from support import trials

pytestmark = pytest.mark.seeded

CONTROLLERS = ("joint_state_broadcaster", "j2_controller", "posture_controller", "arm_controller")
CLOUD = "sensor_msgs/msg/PointCloud2"


@cache
def frames():
    return list(trials.bench_frames(1.5))


@pytest.fixture
def survey():
    """A real robot on which all is well."""
    arrivals_s = [frame.time_s + 0.003 for frame in frames()]
    calibration = {"fitted": {finger: f"BTSP-{finger}" for finger in FINGERS}}
    return Survey(
        nodes=["bridge", "control", "controller_manager"],
        topics={
            names.FRAME: Topic([Endpoint("bridge", CLOUD)], [Endpoint("control", CLOUD, False)]),
            names.J2_COMMANDS: Topic([Endpoint("control", "std_msgs/msg/Float64MultiArray")]),
        },
        arrivals_s=dict.fromkeys((names.FRAME, names.JOINT_STATES, names.STATUS), arrivals_s),
        ended_s=1.51,
        frames=frames(),
        joints=set(JOINTS),
        status=GripStatus(State.OPEN, "ready"),
        info={"calibration": calibration | {"funnel_rate_kg_s": 0.05}},
        controllers=dict.fromkeys(CONTROLLERS, "active"),
        can_list_controllers=True,
    )


def amiss(survey, backend="real"):
    findings = [one for one in examine(survey, backend) if one.level != "ok"]
    assert all(one.fix for one in findings if one.level != "skip")
    return {one.check: one.level for one in findings}


def with_noise(finger, channel, sigma, columns=slice(None)):
    rng = np.random.default_rng(0)

    def spoil(frame):
        values = getattr(frame, channel)[finger].astype(float)
        values[columns] += rng.normal(0, sigma, values[columns].shape)
        return trials.with_values(frame, finger, **{channel: values})

    return spoil


def test_a_sound_robot_passes_every_check(survey):
    assert (survey.backend(), amiss(survey)) == ("real", {})


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda frame: trials.without_sensors(frame, [2]), {"fingertip rf": "warn"}),
        (
            lambda frame: trials.without_sensors(frame, [4]),
            {"fingertip th": "warn", "fingertips": "warn"},
        ),
        (
            lambda frame: trials.without_sensors(frame, [0] * (0.5 < frame.time_s < 0.55)),
            {"fingertip ff": "fail"},
        ),
        (lambda frame: trials.with_values(frame, 1, electrodes=3000), {"fingertip mf": "fail"}),
        (lambda frame: trials.with_values(frame, 1, pac=2048), {"fingertip mf": "fail"}),
        (with_noise(0, "electrodes", 20), {"fingertip ff": "warn"}),
        (with_noise(0, "electrodes", 45), {"fingertip ff": "fail"}),
        (with_noise(0, "electrodes", 90, [6]), {"fingertip ff": "warn"}),
        (with_noise(3, "pac", 70), {"fingertip lf": "fail"}),
        (lambda frame: replace(frame, pac=frame.pac[:, -2:]), {"Pac": "warn"}),
        (lambda frame: replace(frame, pac=frame.pac[:, :10]), {"Pac": "warn"}),
        (lambda frame: replace(frame, pac=frame.pac[:, :0]), {"Pac": "fail"}),
        (lambda frame: replace(frame, electrodes=frame.electrodes[:, :19]), {"fingertips": "warn"}),
        (lambda frame: replace(frame, time_s=frame.time_s - 0.03), {"delay": "warn"}),
        (lambda frame: replace(frame, time_s=frame.time_s - 0.08), {"delay": "fail"}),
        (lambda frame: replace(frame, time_s=frame.time_s + 37), {"delay": "fail"}),
    ],
)
def test_faults_in_the_frames(survey, spoil, expected):
    survey.frames = list(map(spoil, survey.frames))
    assert amiss(survey) == expected


def test_a_touch_is_not_noise(survey):
    survey.frames = list(trials.bench_frames(1.5, trials.pressed_from(0.5, 8.0)))
    assert amiss(survey) == {}


def test_the_real_untouched_hand(real_data):
    recording = open_recording(next((real_data / "biotacsp-rest").glob("*.bag")))
    found = check_fingertips([sample.frame for sample in islice(recording, 300)])
    warned = {one.check: one.level for one in found if one.level != "ok"}
    assert warned == {"fingertip rf": "warn", "fingertip lf": "warn", "Pac": "warn"}


@pytest.mark.parametrize(
    ("kept", "real", "simulated"),
    [
        (slice(0, 0), "fail", "fail"),
        (slice(0, 60), "fail", "fail"),
        (slice(0, None, 3), "fail", "warn"),
        (np.r_[:70, 80:150], "warn", "warn"),
    ],
)
def test_missing_messages(survey, kept, real, simulated):
    survey.arrivals_s[names.JOINT_STATES] = list(np.array(survey.arrivals_s[names.FRAME])[kept])
    assert amiss(survey) == {names.JOINT_STATES: real}
    assert amiss(survey, "mujoco")[names.JOINT_STATES] == simulated


def test_the_joints_needed_are_the_grippers(survey):
    survey.joints = {"jaw"}
    assert amiss(survey) == {"joints": "fail"}
    survey.info["scenario"] = {"gripper": {"digits": {"ff": {"joint": "jaw"}}}}
    assert amiss(survey) == {}


@pytest.mark.parametrize(
    ("publisher", "subscription"),
    [
        (Endpoint("a", CLOUD, reliable=False), Endpoint("b", CLOUD)),
        (Endpoint("a", CLOUD), Endpoint("b", CLOUD, latched=True)),
        (Endpoint("a", CLOUD), Endpoint("b", "std_msgs/msg/String")),
    ],
)
def test_ends_that_disagree(survey, publisher, subscription):
    survey.topics["other"] = Topic([publisher], [subscription])
    assert amiss(survey) == {"QoS": "fail"}


def test_two_sources_of_commands(survey):
    survey.topics[names.J2_COMMANDS].publishers *= 2
    assert amiss(survey) == {names.J2_COMMANDS: "fail"}


def test_controllers(survey):
    survey.controllers |= {"arm_controller": "inactive", "j2_controller": "inactive"}
    del survey.controllers["posture_controller"]
    expected = {"arm_controller": "warn", "j2_controller": "fail", "posture_controller": "fail"}
    assert amiss(survey) == expected
    del survey.topics[names.J2_COMMANDS]  # A dry run.
    assert amiss(survey) == {}
    survey.controllers = None
    assert amiss(survey) == {"controllers": "fail"}
    survey.can_list_controllers = False
    assert amiss(survey) == {"controllers": "skip"}


def test_the_control_node(survey):
    survey.status = GripStatus(State.STOPPED, "on request")
    assert amiss(survey) == {"control node": "warn"}
    survey.status = GripStatus(State.FAULT, "silent")
    assert amiss(survey) == {"control node": "fail"}
    survey.status, survey.arrivals_s[names.STATUS] = GripStatus(State.OPEN, "ready"), [0.1]
    assert amiss(survey) == {"control node": "fail"}


def test_calibration(survey):
    del survey.info["calibration"]["fitted"]["rf"]
    assert amiss(survey) == {"calibration": "warn"}
    survey.status_values["left_out"] = "rf"
    assert amiss(survey) == {}
    survey.info["calibration"] = {"fitted": dict.fromkeys(FINGERS, "simulated")}
    assert amiss(survey) == {"calibration": "fail", "funnel": "warn"}


def test_what_nodes_report_is_passed_on(survey):
    survey.diagnostics["bridge: link"] = Diagnostic(2, "the master does not answer", {})
    survey.diagnostics["control: frames"] = Diagnostic(1, "60 a second", {"age_ms": "90"})
    assert amiss(survey) == {"bridge: link": "fail"}
    assert amiss(survey, "mujoco")["delay"] == "warn"


def test_an_empty_namespace_points_to_the_right_one():
    (finding,) = examine(Survey(elsewhere=["/left"]), "real")
    assert (finding.level, "--namespace /left" in finding.fix) == ("fail", True)
