"""A bag of a tactile driver's own topics, with the robot's joint states if it has them."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from slip_control.errors import InputError
from slip_control.grip.onlooker import Onlooker
from slip_control.recordings.choice import Choice
from slip_control.recordings.drivers.definitions import MessageDecoder
from slip_control.recordings.drivers.discovery import Offer, choose_sources, recognise
from slip_control.recordings.drivers.messages import header_stamp_s, kind_of, read_message
from slip_control.recordings.drivers.reader import DriverReader, Source
from slip_control.recordings.foreign import ForeignRecording, Readings
from slip_control.recordings.recording import Sample, reading
from slip_control.recordings.stamps import NS_PER_S
from slip_control.recordings.storage import Storage, open_storage
from slip_control.recordings.topics import JOINTS_TYPE
from slip_control.robot.hand_state import Phase
from slip_control.tactile.calibration import NONE
from slip_control.tactile.registry import sensor_class, set_up_sensor
from slip_control.tactile.sensor_spec import SensorSpec

_PROBE_MESSAGES = 100
_JOINTS_STALE_S = 0.5
_OTHER_CLOCK_S = 5.0
_NAMED_TOPICS = 5


class DriverBag(ForeignRecording):
    """The pads that a driver published. What the hand did is told from its joints, if they are
    there and the hand is named."""

    def __init__(self, path: Path, choice: Choice) -> None:
        super().__init__(path, choice)
        sensor = choice.sensor()
        with open_storage(path) as bag:
            self.warnings += bag.check_parts()
            offers = _offers(bag, sensor)
            types = bag.types
            self._joint_topics = [topic for topic, kind in bag.types.items() if kind == JOINTS_TYPE]
        if sensor is None or not _channels(sensor):
            sensor = _recognised(offers, sensor, path, types)
        hand_pads = choice.settings.load().hand.pad_names if choice.names_hand else ()
        stated = choice.settings.sensor_topics
        sources = choose_sources(offers, sensor, _channels(sensor), hand_pads, stated, path)
        self._sources = {pad: str(source) for pad, source in sources.items()}
        self._sensor = sensor.model_copy(update={"ros": sensor.ros.model_copy(update={"pads": {}})})
        self._fit_rig(sensor, list(sources))
        self._follows_joints = self._check_joints()

    def joint_states(self) -> Iterator[tuple[float, dict[str, float]]]:
        with reading(self.path), open_storage(self.path) as bag:
            for _, received_s, message in self._messages(bag, self._joint_topics):
                positions = dict(zip(message.name, message.position.tolist(), strict=False))
                yield header_stamp_s(message) or received_s, positions

    def _readings(self) -> Iterator[Readings]:
        reader = DriverReader(self._sensor, list(self._sources), self._sources, live=False)
        with open_storage(self.path) as bag:
            for topic, received_s, message in self._messages(bag, reader.topics):
                time_s, readings = reader.readings(topic, message, received_s)
                for source, problem in reader.problems.items():
                    self._warn(f"at times {source} {problem.partition(';')[0]}")
                if readings:
                    yield time_s, readings

    def _messages(self, bag: Storage, topics: Iterable[str]) -> Iterator[tuple[str, float, Any]]:
        topics = list(topics)
        decoders = {one.id: MessageDecoder(one, bag.is_ros1) for one in bag.connections(*topics)}
        for connection, received_ns, raw in bag.messages(*topics):
            try:
                message = decoders[connection.id](raw)
            except ValueError as error:
                raise InputError(self.path, connection.topic, str(error)) from error
            yield connection.topic, received_ns / NS_PER_S, message

    def _check_joints(self) -> bool:
        """Whether the joint states tell of the hand, and on the sensor's clock."""
        if not (first := list(islice(self.joint_states(), _PROBE_MESSAGES))):
            return False
        if not self._choice.names_hand:
            self._warn("has joint states, which tell a squeeze from a slip if you set robot.hand")
            return False
        named = {name for _, positions in first for name in positions}
        if missing := [
            one.joint for one in self.rig.robot.hand.actuators if one.joint not in named
        ]:
            self._warn(f"its joint states lack {missing[0]}, and are left out; see robot.rename")
            return False
        if abs(first[0][0] - next(self._readings())[0]) > _OTHER_CLOCK_S:
            self._warn("its joint states begin over 5 s from its frames; are the clocks alike?")
        return True

    def _samples(self) -> Iterator[Sample]:
        if not self._follows_joints:
            yield from super()._samples()
            return
        robot = self.rig.robot
        onlooker = Onlooker(robot)
        sensor = set_up_sensor(self.rig.sensor, robot.hand, NONE).build()  # To tell of contact.
        states = self.joint_states()
        ahead = deque(islice(states, 1))
        joints = np.full(len(robot.joints), np.nan)
        heard_s = np.full(len(robot.joints), -math.inf)
        for frame in self._frames():
            while ahead and ahead[0][0] <= frame.time_s:
                time_s, positions = ahead.popleft()
                named = robot.joint_array(positions, positions.values())
                known = np.isfinite(named)
                joints[known] = named[known]
                heard_s[known] = time_s
                ahead.extend(islice(states, 1))
            fresh = np.where(frame.time_s - heard_s < _JOINTS_STALE_S, joints, np.nan)
            hand = onlooker.update(frame.time_s, fresh, sensor.contact)
            is_open = hand is None or hand.phase is Phase.OPEN
            sensor.update(frame, ~sensor.contact & is_open, with_shear=False)
            yield Sample(frame, hand)


def _channels(sensor: SensorSpec) -> int:
    return len(sensor_class(sensor.driver).channels_of(sensor))


def _offers(bag: Storage, sensor: SensorSpec | None) -> dict[Source, Offer]:
    """A topic that only shares a type's name with a driver's is passed over."""
    wanted = (_channels(sensor), sensor.ros.values) if sensor else ()
    sizes: dict[Source, list[Offer]] = {}
    for topic, message_type in bag.types.items():
        if kind := kind_of(message_type):
            decode = MessageDecoder(bag.connections(topic)[0], bag.is_ros1)
            for _, _, raw in islice(bag.messages(topic), _PROBE_MESSAGES):
                with suppress(ValueError):
                    for part, values in read_message(decode(raw), *wanted).parts.items():
                        sizes.setdefault(Source(topic, part), []).append(Offer(kind, len(values)))
    return {source: max(set(seen), key=seen.count) for source, seen in sizes.items()}


def _recognised(
    offers: dict[Source, Offer], named: SensorSpec | None, path: Path, types: dict[str, str]
) -> SensorSpec:
    sensor = recognise(offers, path)
    if sensor and named:
        cause = f"is not from {named.name}; set robot.sensor to {sensor.name}, or leave that out"
        raise InputError(path, None, cause)
    if sensor is None:
        cause = (
            "holds no tactile frames: no BiotacAll or BioTacHand message, no /biotac/frame, and "
            "none of XELA's, Contactile's or tactile_msgs' messages"
        )
        held = [f"{topic} ({kind})" for topic, kind in islice(types.items(), _NAMED_TOPICS)]
        cause += f"; it has {', '.join(held) or 'no messages'}" + ", ..." * (len(types) > len(held))
        hint = f"; if {next(iter(offers))} is a pad, set robot.sensor" if offers else ""
        raise InputError(path, None, cause + hint)
    return sensor
