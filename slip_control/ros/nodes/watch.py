"""The control node without commands: it has no publisher that could move anything."""

from pathlib import Path
from typing import Any

from sensor_msgs.msg import PointCloud2

from slip_control.grip.perception import Perception
from slip_control.grip.status import GripStatus, RefusedError, State
from slip_control.recordings import open_recording
from slip_control.robot.hand_state import HandState
from slip_control.ros import names, qos
from slip_control.ros.nodes.loop_node import LoopNode
from slip_control.ros.nodes.pairing import Pairing
from slip_control.tactile.biotac.calibration import load_calibration
from slip_control.tactile.biotac.frame import FINGERS, TactileFrame
from slip_control.trials.replay import recorded_perception, trial_metadata

_WATCHING = GripStatus(State.WATCHING, "no slip; commands are off")
_SLIPPING = GripStatus(State.SLIPPING, "slip felt; commands are off")


class WatchNode(LoopNode):
    """For a dry run on the robot. Every working fingertip is watched, whatever the hand does."""

    def __init__(self, *, replaying: bool = False, **options: Any) -> None:
        super().__init__(replaying=replaying, **options)
        scenario = self.settings.scenario
        calibration = load_calibration(scenario.grip.calibration)
        self.perception = Perception(scenario.detector, scenario.pour.rate_kg_s, None, calibration)
        self.outputs.describe(trial_metadata(scenario, None, self.perception.template))
        self.offer(names.TARE, self._tare)
        for service in (names.GRASP, names.RELEASE):
            self.offer(service, _refuse)

    def take(self, frame: TactileFrame, message: PointCloud2) -> None:
        self.age_s = self.now_s() - frame.time_s
        self.perceive(frame, message, None)

    def perceive(
        self, frame: TactileFrame, message: PointCloud2 | None, hand: HandState | None
    ) -> None:
        if self.perception.starts_afresh(frame):
            self.outputs.restart()
        percept = self.perception.update(frame, hand)
        self.status = _SLIPPING if percept.evidence.slipping else _WATCHING
        self.outputs.frame(message, hand, percept, self.status, self.settings.scenario.grip)

    def _tare(self) -> str:
        contact, conditioner = self.perception.force.contact, self.perception.conditioner
        if touching := [name for name, yes in zip(FINGERS, contact, strict=True) if yes]:
            raise RefusedError(f"{', '.join(touching)} touching something; a tare would hide that")
        if conditioner is not None:
            conditioner.baseline.restart()
        return "taring over the next 0.3 s"


class ReplayNode(WatchNode):
    """For a recording. Each frame is paired by its stamp with the recorded hand state, if any."""

    def __init__(self, **options: Any) -> None:
        super().__init__(replaying=True, **options)
        if bag := self.parameter("bag", "", "Take the settings that this recording was made with."):
            self.perception, _ = recorded_perception(
                open_recording(Path(bag)), self.settings.changes
            )
        self._pairing, self._has_hands = Pairing(), False
        self.listen(PointCloud2, names.HAND_STATE, self._pairing.add_hand, qos.DEEP_INPUT)
        self.every(0.05, self._pair)

    def take(self, frame: TactileFrame, message: PointCloud2) -> None:
        self._has_hands = self._has_hands or self.count_publishers(names.HAND_STATE) > 0
        self._pairing.add_frame(frame)
        self._pair()

    def _pair(self) -> None:
        for frame, hand in self._pairing.ready(self._has_hands):
            self.perceive(frame, None, hand)


def _refuse() -> str:
    raise RefusedError("commands are off")
