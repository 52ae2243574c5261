"""Small frames, bags and tables for the tests of the readers."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from slip_control.recordings import RecordingWriter, open_recording
from slip_control.robot.hand_state import HandState, Phase
from slip_control.tactile.biotac.frame import TactileFrame

BIOTAC_ALL = "sr_robot_msgs/msg/BiotacAll"
CHANNELS = ("electrodes", "pac", "pdc", "tac", "tdc")


def make_frame(index, time_s=None, electrodes=24, pac=20):
    rng = np.random.default_rng(index)
    shapes = ((5, electrodes), (5, pac), 5, 5, 5)
    counts = (rng.integers(1000, 4096, shape).astype(np.int16) for shape in shapes)
    return TactileFrame((500 + index) / 100 if time_s is None else time_s, *counts)


def make_hand(index):
    rng = np.random.default_rng(index)
    joints = rng.normal(size=30)
    joints[: index % 7] = np.nan
    efforts = np.r_[np.full(6, np.nan), rng.normal(size=24)] if index % 8 > 2 else None
    return HandState(joints, rng.normal(size=5), Phase(index % 5), index % 3 == 0, efforts)


def contents(frame, hand=None):
    """A value that is equal for two samples only if they match bit for bit."""
    arrays = [getattr(frame, name) for name in CHANNELS]
    if hand is not None:
        arrays += [hand.joints, hand.target, *([] if hand.efforts is None else [hand.efforts])]
    flags = hand and (hand.phase, hand.tare)
    return frame.time_s, flags, [(a.dtype, a.shape, a.tobytes()) for a in arrays]


def read_frames(path):
    return [sample.frame for sample in open_recording(path)]


def read_contents(path):
    return [contents(*sample) for sample in open_recording(path)]


def write_trial(path, count=5):
    with RecordingWriter(path, {"seed": 3}) as writer:
        for index in range(count):
            writer.write(make_frame(index), make_hand(index))
    return path


def write_bag(path, kind, store, messages, definitions=True):
    """Write (topic, type, receive time in ns, bytes) as a `ros1`, `sqlite3` or `mcap` bag."""
    if kind == "ros1":
        bag = rosbag1.Writer(path)
    else:
        bag = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[kind.upper()])
    how = {"typestore": store}
    if not definitions:
        how = {"msgdef": "", "md5sum" if kind == "ros1" else "rihs01": "unknown"}
    connections = {}
    with bag:
        for topic, msgtype, received_ns, raw in messages:
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, msgtype, **how)
            bag.write(connections[topic], received_ns, raw)
    return path


def write_biotac_bag(path, kind, frames, has_pac=True, topics=("/rh/tactile",), first=0, **options):
    """A bag of the Shadow driver. A frame's `electrodes` and `pac` may be ragged lists.

    `first` is the number of its first frame, by which the receive times go.
    """
    store = get_typestore(Stores.ROS1_NOETIC if kind == "ros1" else Stores.ROS2_JAZZY)
    pac = "int16[] pac\n" if has_pac else ""
    biotac = f"int16 pac0\nint16 pac1\n{pac}int16 pdc\nint16 tac\nint16 tdc\nint16[] electrodes"
    store.register(get_types_from_msg(biotac, "sr_robot_msgs/msg/Biotac"))
    store.register(get_types_from_msg("std_msgs/Header header\nBiotac[5] tactiles", BIOTAC_ALL))
    types = store.types
    serialize = store.serialize_ros1 if kind == "ros1" else store.serialize_cdr
    messages = []
    for index, frame in enumerate(frames, first):
        stamp = types["builtin_interfaces/msg/Time"](*divmod(round(frame.time_s * 1e9), 10**9))
        header = types["std_msgs/msg/Header"](*[index] * (kind == "ros1"), stamp, "rh_distal")
        tips = [
            types["sr_robot_msgs/msg/Biotac"](
                *(pac[-2:] if len(pac) > 1 else (0, 0)), *[pac] * has_pac, *slow, electrodes
            )
            for electrodes, pac, *slow in zip(*(getattr(frame, c) for c in CHANNELS), strict=True)
        ]
        raw = serialize(types[BIOTAC_ALL](header, tips), BIOTAC_ALL)
        messages += [(topic, BIOTAC_ALL, (9000 + index) * 10**7, raw) for topic in topics]
    return write_bag(path, kind, store, messages, **options)


def electrode_rows(frames):
    """The thumb's electrodes as a table, header first."""
    header = [f"th_e{number}" for number in range(1, frames[0].electrodes.shape[1] + 1)]
    return [header, *([str(count) for count in frame.electrodes[4]] for frame in frames)]


def write_rows(path, rows, separator=",", encoding="utf-8", newline="\n"):
    def quote(cell):
        return f'"{cell}"' if separator in str(cell) else str(cell)

    text = "".join(separator.join(map(quote, row)) + newline for row in rows)
    path.write_bytes(text.encode(encoding))
    return path
