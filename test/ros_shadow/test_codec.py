import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from slip_control.ros.shadow.ros1 import shadow, standard, wire
from slip_control.ros.shadow.ros1.codec import Codec
from slip_control.ros.shadow.ros1.wire import WireError
from slip_control.tactile.biotac.frame import TactileFrame

NOETIC = get_typestore(Stores.ROS1_NOETIC)
NOETIC.register(get_types_from_msg(shadow.BIOTAC_ALL.text, "sr_robot_msgs/msg/BiotacAll"))
OLD_BIOTAC = Codec(shadow.BIOTAC_ALL.name, shadow.BIOTAC_ALL.text.replace("int16[] pac\n", ""))
CHANNELS = ("electrodes", "pac", "pdc", "tac", "tdc")


@st.composite
def frames(draw):
    electrodes, samples = draw(st.sampled_from([19, 24])), draw(st.sampled_from([0, 1, 20, 270]))
    shapes = (5, electrodes), (5, samples), 5, 5, 5
    return TactileFrame(0.0, *(draw(arrays(np.int16, shape)) for shape in shapes))


@pytest.mark.parametrize(
    ("codec", "md5"),
    [
        (standard.FLOAT64, "fdb28210bfa9d7c91146260178d9a584"),
        (standard.STRING, "992ce8a1687cec8c8bd883ec73ca41d1"),
        (standard.JOINT_STATE, "3066dcd76a6cfaef579bd0f34173e9fd"),
        (shadow.CONTROLLER_STATE, "987ad85e4756f3aef7f1e5e7fe0595d1"),
        (OLD_BIOTAC, "e27dd065f854b80a2d092dd322ddfd40"),
    ],
)
def test_md5s_are_the_published_ones(codec, md5):
    assert codec.md5 == md5


def test_a_stamp_after_2038_survives():
    data = standard.encode_joints(["a"], np.zeros(1), 2**31 + 0.5)
    assert standard.stamp_s(standard.JOINT_STATE.decode(data)) == 2**31 + 0.5


@pytest.mark.parametrize(
    "name",
    ["sr_robot_msgs/BiotacAll", "diagnostic_msgs/DiagnosticArray", "visualization_msgs/Marker"],
)
def test_md5s_agree_with_noetics_types(name):
    text, md5 = NOETIC.generate_msgdef(name.replace("/", "/msg/"))
    assert Codec(name, text).md5 == md5


@given(frames(), st.floats(0, 2**31 - 1))
def test_frames_survive_and_rosbags_reads_the_same(frame, time_s):
    data = shadow.encode_tactile(frame, time_s, 7, shadow.Hand("left"))
    message = shadow.BIOTAC_ALL.decode(data)
    again = shadow.read_tactile(message, 0.0)
    theirs = NOETIC.deserialize_ros1(data, "sr_robot_msgs/msg/BiotacAll")
    assert standard.stamp_s(message) == pytest.approx(time_s, abs=1e-6)
    assert theirs.header.frame_id == "lh_distal"
    for name in CHANNELS:
        assert np.array_equal(getattr(again, name), getattr(frame, name))
        assert np.array_equal([getattr(tip, name) for tip in theirs.tactiles], getattr(frame, name))


@given(frames())
def test_an_old_driver_gives_the_two_newest_samples(frame):
    message = shadow.BIOTAC_ALL.decode(shadow.encode_tactile(frame, 1.0, 0, shadow.Hand()))
    pac = shadow.read_tactile(OLD_BIOTAC.decode(OLD_BIOTAC.encode(message)), 0.0).pac
    assert pac.shape == (5, 2)
    assert frame.pac.shape[1] < 2 or np.array_equal(pac, frame.pac[:, -2:])


@given(st.dictionaries(st.text(max_size=8), st.floats(allow_nan=False)))
def test_joint_states_agree_with_rosbags(joints):
    data = standard.encode_joints(list(joints), np.array(list(joints.values())), 1.0)
    theirs = NOETIC.deserialize_ros1(data, "sensor_msgs/msg/JointState")
    ours = standard.JOINT_STATE.decode(data)
    assert dict(zip(theirs.name, theirs.position, strict=True)) == joints
    assert dict(zip(ours["name"], ours["position"], strict=True)) == joints


@given(frames(), st.data())
def test_damaged_bytes_raise_only_wire_errors(frame, data):
    good = shadow.encode_tactile(frame, 1.0, 0, shadow.Hand())
    at, noise = data.draw(st.integers(0, len(good) - 1)), data.draw(st.binary(min_size=1))
    for bad in (good[:at], good + noise):
        with pytest.raises(WireError):
            shadow.BIOTAC_ALL.decode(bad)
    for codec in (shadow.BIOTAC_ALL, standard.JOINT_STATE, standard.STRING):
        try:
            codec.decode(good[:at] + noise + good[at + len(noise) :])
        except WireError:
            continue


@pytest.mark.parametrize(
    "text",
    ["", "Loop again", "Loop[] more", "Absent one", "int8[0] none", "string[5000] many", "a b c"],
)
def test_broken_definitions_are_refused(text):
    with pytest.raises(WireError):
        Codec("pkg/Loop", text)


@given(st.lists(st.binary(max_size=30)), st.integers(1, 40))
def test_blocks_survive_any_packet_size(payloads, size):
    stream, found, rest = b"".join(map(wire.block, payloads)), [], b""
    for at in range(0, len(stream), size):
        blocks, rest = wire.split_blocks(rest + stream[at : at + size])
        found += blocks
    assert (found, rest) == (payloads, b"")


@given(st.dictionaries(st.text("abc_", min_size=1), st.text()))
def test_headers_survive(fields):
    assert wire.decode_header(wire.encode_header(fields)) == fields
