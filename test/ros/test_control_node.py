import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs rclpy: install the ros extra, or source ROS 2 Jazzy")

from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState, PointCloud2, PointField
from std_msgs.msg import Bool, Float64, Float64MultiArray, String

from slip_control.errors import InputError
from slip_control.grip.status import State
from slip_control.recordings.cloud import Cloud, cloud_to_hand
from slip_control.robot.shadow.joints import JOINTS
from slip_control.ros import messages, names, qos
from slip_control.ros.base import ERROR
from slip_control.ros.nodes.control import ControlNode
from slip_control.ros.nodes.monitor import MonitorNode
from slip_control.ros.nodes.sim import SimNode
from slip_control.ros.nodes.watch import WatchNode
from support.ros_bench import Bench

pytestmark = pytest.mark.seeded

FAST_POUR = "pour.rate_kg_s=0.1"
SLIPPERY = "object.friction=0.5"
"""Under the friction that the grip counts on, so that the cup does begin to slip."""


def start(graph, name="rigid_cup", changes=(), rule="anticipate", **options):
    node = graph.add(ControlNode, use_sim_time=True, set=FAST_POUR, grip__rule=rule)
    return node, Bench(graph, name, changes, **options)


def targets(bench):
    return np.array([command.data for command in bench.commands])


@pytest.mark.parametrize(
    ("coupling", "profile"),
    [("j2_first", qos.OUTPUT), ("even", qos.INPUT)],
    ids=["reliable", "best_effort"],
)
def test_faults_11_16_18_holds_with_either_split_and_reliability(graph, coupling, profile):
    _, bench = start(graph, changes=[f"hand.coupling={coupling}", SLIPPERY], profile=profile)
    events = graph.collect(String, names.SLIP_EVENTS, qos.LOG, lambda m: json.loads(m.data))
    mass = graph.collect(Float64, names.ADDED_MASS, qos.LATCHED)
    container = graph.collect(String, names.CONTAINER, qos.LATCHED)
    bench.run(0.5)
    assert not bench.commands, "it must send nothing before it is asked to grasp"
    bench.pick_up()
    bench.sim.start_pour()
    bench.run(6)

    assert bench.held
    assert events
    assert all(event["fingers"] and event["evidence"] for event in events)
    assert container[-1].data == "rigid"
    values = bench.statuses[-1].values
    # The estimate has a long tail, and test/trials holds its usual error.
    assert mass[-1].data == pytest.approx(0.5, rel=0.6)
    assert mass[-1].data == pytest.approx(float(values["added_mass_kg"]), rel=0.03)
    assert float(values["friction"]) == pytest.approx(0.5, rel=0.3)
    assert 0 < float(values["load_margin_n"]) < 4
    assert {len(command.data) for command in bench.commands} == {5}
    assert np.isfinite(targets(bench)).all()


def test_a_policy_file_takes_over_after_the_lift(graph, tmp_path):
    stored = json.loads((Path(__file__).parents[1] / "stored" / "policy_v1.json").read_text())
    stored["network"] |= {"direct": [[0.0]] * len(stored["inputs"]), "bias": [0.2]}
    (tmp_path / "grip.json").write_text(json.dumps(stored))
    _, bench = start(graph, rule=str(tmp_path / "grip.json"))
    bench.pick_up()
    bench.run(0.3)
    steps_rad = np.diff(targets(bench)[-20:], axis=0).max(axis=1)
    assert steps_rad == pytest.approx(0.2**3 * 2.0 * 0.01)


def test_services_and_live_parameters(graph):
    _, bench = start(graph, rule="thesis")
    assert "not tared" in graph.call(names.GRASP).message
    bench.pick_up()
    refused = graph.call(names.TARE)
    assert not refused.success
    assert "touching" in refused.message

    assert not graph.set_parameter("control", "grip.j2_speed_rad_s", 7.0).successful
    assert not graph.set_parameter("control", "grip.max_force_n", "firm").successful
    assert not graph.set_parameter("control", "detector.name", "vibration").successful
    assert graph.set_parameter("control", "grip.j2_speed_rad_s", 0.9).successful
    assert graph.set_parameter("control", "grip.max_force_n", 3).successful
    bench.sim.start_pour()
    bench.run_until(lambda: bench.state is State.FORCE_CAP)
    assert np.diff(targets(bench), axis=0).max() == pytest.approx(0.009)
    assert "3 N" in bench.statuses[-1].status.reason
    assert 2.3 < np.max(bench.forces) < 3.15


def test_with_correction_off_the_drop_is_reported(graph):
    node, bench = start(graph)
    flags = graph.collect(Bool, names.SLIPPING, qos.LOG, lambda message: message.data)
    thumb = node.rig.robot.hand.pads[-1]
    wrenches = graph.collect(WrenchStamped, names.wrench(thumb.name))
    bench.pick_up()
    assert flags[0] is flags[-1] is False
    assert wrenches[-1].header.frame_id == thumb.link
    assert wrenches[-1].wrench.force.y == pytest.approx(bench.forces[-1][-1], rel=0.6)
    assert graph.call(names.ENABLE, False).success
    grip = bench.commands[-1].data
    bench.sim.start_pour()
    bench.run_until(lambda: bench.state is State.DROPPED)
    assert bench.commands[-1].data == grip
    assert State.SLIPPING in {reported.status.state for reported in bench.statuses}
    bench.run(0.5)
    assert flags[-2:] == [True, False]


def test_stop_freezes_the_hand_and_it_opens_only_when_asked(graph):
    _, bench = start(graph)
    bench.pick_up()
    assert graph.call(names.STOP).success
    grip = bench.commands[-1].data
    graph.publisher(Float64MultiArray, names.SQUEEZE).publish(Float64MultiArray(data=[0.02, 0.5]))
    assert not graph.call(names.RELEASE).success
    bench.run(0.3)
    assert bench.state is State.STOPPED
    assert bench.commands[-1].data == grip

    assert graph.call(names.RESUME).success
    assert graph.call(names.RELEASE).success
    bench.run_until(lambda: bench.state is State.OPEN)
    assert not bench.held
    bench.run(0.3)
    assert graph.call(names.TARE).success


def test_fault_20_old_frames_drive_no_correction(graph):
    _, bench = start(graph)
    bench.pick_up()
    bench.sim.start_pour()
    bench.run(0.3, clock_ahead_s=0.5)
    grip = bench.commands[-1].data
    events = graph.collect(String, names.SLIP_EVENTS, qos.LOG)
    while not events:
        bench.step(clock_ahead_s=0.5)
        assert bench.sim.pour.running
    bench.run(0.03, clock_ahead_s=0.5)
    assert bench.commands[-1].data == grip
    assert "old" in bench.statuses[-1].status.reason


def test_fault_21_a_dead_backend_is_a_fault(graph):
    _, bench = start(graph)
    diagnostics = graph.diagnostics()
    bench.run_until(lambda: bench.state is State.OPEN)
    graph.until(lambda: bench.state is State.FAULT, "the fault")
    assert "the simulator's clock stands still" in bench.statuses[-1].status.reason
    graph.until(lambda: getattr(diagnostics.get("/control: grip"), "level", None) == ERROR)
    bench.run_until(lambda: bench.state is State.OPEN)


def test_fault_14_a_killed_node_resumes_without_opening_the_hand(graph):
    plain = f"{FAST_POUR} grip.rule=thesis"
    control = graph.children.start("control", use_sim_time=True, set=plain)
    graph.add(MonitorNode)
    diagnostics = graph.diagnostics()
    bench = Bench(graph, "paper_cup", ["pour.total_kg=0.25"])
    bench.pick_up()
    assert graph.set_parameter("control", "grip.force_cap_n", 3.2).successful
    bench.sim.start_pour()
    bench.run_until(lambda: bench.state is State.CORRECTING)
    bench.run(0.03)
    control.kill()
    control.wait()
    bench.sim.pour.stop()

    watch = "/monitor: control node"
    graph.until(lambda: watch in diagnostics and diagnostics[watch].level == ERROR, "the fault")
    sent = len(bench.commands)
    bench.run(1, publish=False)
    felt = bench.forces[-1].sum()
    assert bench.held
    assert felt == pytest.approx(bench.forces[-50].sum(), rel=0.01)

    graph.children.start("control", use_sim_time=True, set=plain)
    bench.await_control()
    bench.lockstep = False
    graph.until(lambda: bench.step() or len(bench.commands) > sent, "a command")
    bench.lockstep = True
    bench.run(1)
    bench.run_until(lambda: bench.state is State.HOLDING, 1)  # A busy machine shows as a silence.
    assert targets(bench)[sent:] == pytest.approx(
        np.tile(targets(bench)[sent - 1], (len(bench.commands) - sent, 1))
    )
    values = bench.statuses[-1].values
    assert float(values["grip_n"]) == pytest.approx(felt, rel=0.25)
    assert (values["container"], values["force_limit_n"]) == ("soft", "3.2")
    assert float(values["added_mass_kg"]) > 0.1


def test_a_saved_grip_is_not_taken_up_by_an_open_hand(graph):
    first = graph.children.start("control", use_sim_time=True)
    Bench(graph).pick_up()
    first.terminate()
    first.wait()
    restarted, fresh = start(graph)
    assert restarted._resuming
    # It answers no frame until it has joint states to judge by.
    joints = graph.publisher(JointState, names.JOINT_STATES)
    opened = messages.joint_message(JOINTS, fresh.sim.servos.reported(), 0.0)
    graph.probe.create_timer(0.05, lambda: joints.publish(opened))
    graph.until(lambda: restarted._positions, "joint states")
    fresh.run_until(lambda: fresh.state is State.OPEN)
    assert not fresh.commands


def test_a_release_is_neither_queued_nor_resumed_across_a_long_silence(graph):
    node, bench = start(graph)
    bench.pick_up()
    grip = bench.commands[-1].data
    assert graph.call(names.RELEASE).success
    bench.run(1.2, publish=False)
    graph.until(lambda: node.silent_for_s() > 1.1)
    assert "stands still" in graph.call(names.RELEASE).message
    bench.run(0.3)
    assert (bench.state, bench.commands[-1].data) == (State.HOLDING, grip)


def test_on_the_wall_clock_no_stamp_ends_control_or_costs_the_tare(graph):
    node = graph.add(ControlNode, max_frame_age_s=5.0)
    bench = Bench(graph)
    answers = graph.collect(Float64, names.CORRELATION, qos.OUTPUT)
    clock = {"now_s": 1000.0}
    node.now_s = lambda: clock["now_s"]

    def send(count, ahead_s=0.0):
        for _ in range(count):
            clock["now_s"] += 0.01
            frame = replace(bench.sim.step().frame, time_s=clock["now_s"] + ahead_s)
            handled = len(answers) + node.dropped.total()
            bench.frames.publish(messages.frame_message(frame))
            graph.until(lambda handled=handled: len(answers) + node.dropped.total() > handled)

    send(40)
    seen = len(bench.statuses)
    send(1, ahead_s=3600)
    send(1, ahead_s=-900)
    send(5)
    clock["now_s"] -= 30
    send(5)
    assert (len(answers), node.dropped.total()) == (50, 2)
    assert State.TARING not in {reported.status.state for reported in bench.statuses[seen + 1 :]}


def test_malformed_messages_are_dropped_and_counted(graph):
    node, bench = start(graph)
    diagnostics = graph.diagnostics()
    bench.run(0.1)
    electrodes = PointField(name="electrodes", datatype=PointField.INT16, count=25)
    for cloud in (
        PointCloud2(),
        PointCloud2(fields=[electrodes], width=5, height=1, point_step=50),
    ):
        bench.frames.publish(cloud)
    graph.publisher(Float64MultiArray, names.SQUEEZE).publish(Float64MultiArray(data=[1.0]))
    joints = graph.publisher(JointState, names.JOINT_STATES)
    joints.publish(JointState(name=["a", "b"], position=[0.0]))
    graph.until(lambda: node.dropped.total() == 4, "four drops")
    entry = "/control: messages"
    graph.until(
        lambda: entry in diagnostics and diagnostics[entry].message.startswith("4 malformed")
    )
    bench.run_until(lambda: bench.state is State.OPEN)


def test_real_sensors_without_a_calibration_get_a_lower_cap_and_the_status_says_so(graph):
    graph.add(WatchNode)
    bench = Bench(graph)
    bench.run(0.5)
    assert "no calibration" in bench.statuses[-1].status.reason
    assert float(bench.statuses[-1].values["force_limit_n"]) == pytest.approx(0.6 * 3.5)
    assert not graph.call(names.GRASP).success
    assert graph.publishers_of(names.J2_COMMANDS) == []


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"grip__force_cap_n": -1.0}, "grip.force_cap_n"),
        ({"max_frame_age_s": "soon"}, "max_frame_age_s"),
        ({"scenario": "missing.yaml"}, "missing.yaml"),
        ({"set": "grip.sped=1"}, "grip.sped"),
    ],
)
def test_a_bad_parameter_is_named(graph, parameters, named):
    with pytest.raises(InputError, match=named):
        graph.add(ControlNode, **parameters)


def test_the_simulators_efforts_reach_the_loop_and_its_hand_states(graph):
    graph.add(ControlNode, use_sim_time=True)
    graph.add(SimNode, direct=True)
    sent = graph.collect(JointState, names.JOINT_STATES, qos.OUTPUT, lambda m: m.effort.tobytes())
    hands = graph.collect(
        PointCloud2,
        names.HAND_STATE,
        convert=lambda m: cloud_to_hand(Cloud.from_message(m, ""), ""),
    )
    graph.until(
        lambda: any(h.efforts is not None and h.efforts.tobytes() in sent for h in hands[-20:]),
        "a hand state with efforts that the simulator sent",
    )
