"""The loop's state in a memory-mapped file, so that a restarted process goes on holding.

Without it a new process would tare the fingertips on the object, and so hide the grip's force.
"""

import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from slip_control.estimation.background import Background
from slip_control.grip.force_check import ForceCheck
from slip_control.grip.grasp_options import NO_OPTIONS, GraspOptions
from slip_control.grip.loop import GripLoop, LoopOutput
from slip_control.grip.settings import GripSettings
from slip_control.robot.hand_state import Phase
from slip_control.tactile.channel_sensor import ChannelSensor
from slip_control.tactile.registry import set_up_sensor
from slip_control.tactile.sensor import Sensor
from slip_control.tactile.sensor_frame import Frame

VERSION = 2
LIVE_SETTINGS = ("enabled", "j2_speed_rad_s", "force_cap_n", "max_force_n")
_WHOLE_EVERY_S = 0.1
_BEHIND_TARGET, _PAST_TARGET, _CLOSED = 0.4, 0.035, 0.02
"""Shares of an actuator's stroke, by which the joints are matched with the saved grip."""


def _layout(sensor: Sensor, version: int = VERSION) -> tuple[np.dtype, int]:
    """The file's record for that sensor on its hand, and the number that marks it as theirs.

    The reference rig's mark is the version alone. Another's also holds a checksum of its names.
    """
    hand = sensor.setup.hand
    pads, actuators = (len(hand.pads),), (len(hand.actuators),)
    fields: list[tuple[Any, ...]] = [
        *((name, "f8") for name in ("phase", "stopped", "last_channel", "compliance", "added_kg")),
        ("friction", "f8"),
        ("shear_kg", "f8"),
        *((name, "f8", actuators) for name in ("target", "open")),
        *((name, "f8", pads) for name in ("gripping", "tared", "felt", "since")),
        ("impacts", "f8", 2),
        ("settings", "f8", (2, len(LIVE_SETTINGS))),
        ("level", "f8", (*pads, sensor.tared_channels())),
    ]
    if version > 1:
        fields += [
            ("force_check", "f8", (ForceCheck.state_size(hand),)),
            ("background", "f8", Background.state_shape(*pads)),
            ("inactive", "f8"),
            ("options", "f8", len(NO_OPTIONS.as_numbers())),
            ("goal_short_by", "f8", actuators),
        ]
    if isinstance(sensor, ChannelSensor):
        fields += [("cross_talk", "f8", (*pads, 3)), ("ramp", "f8")]
    if hand.is_slow:
        fields += [("stiffness_share", "f8")]
    slot = np.dtype(fields)
    ours, reference = (
        repr((one.spec.driver, one.pads, [actuator.joint for actuator in one.hand.actuators]))
        for one in (sensor.setup, set_up_sensor())
    )
    rig = 0 if ours == reference else zlib.crc32(ours.encode()) >> 1
    return np.dtype([("version", "i8"), ("newest", "i8"), ("slots", slot, 2)]), version | rig << 32


def _upgraded(stored: bytes, sensor: Sensor) -> bytes:
    """A file of version 1 in today's form, or else an empty one. Version 1 had no force check."""
    (record, mark), (old_record, old_mark) = _layout(sensor), _layout(sensor, 1)
    new = np.zeros(1, record)
    new["version"] = mark
    if _fits(stored, old_record, old_mark):
        old = np.frombuffer(stored, old_record)
        new["newest"] = old["newest"]
        for name in old["slots"].dtype.names or ():
            new["slots"][name] = old["slots"][name]
    return new.tobytes()


def _fits(stored: bytes, record: np.dtype, mark: int) -> bool:
    return len(stored) == record.itemsize and np.frombuffer(stored, record)["version"][0] == mark


class Checkpoint:
    """A file that holds the loop's latest state.

    Two slots are written in turn, so a kill in the middle of a write leaves the other whole. Put
    the file on a RAM disk: a write then costs microseconds, and a reboot forgets it.

    Args:
        sensor: The loop's; by default, the reference rig's. Another rig's file is started afresh.
    """

    def __init__(
        self, path: Path, started_with: GripSettings, sensor: Sensor | None = None
    ) -> None:
        self._started_with = _live(started_with)
        sensor = sensor or set_up_sensor().build()
        record, mark = _layout(sensor)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        with os.fdopen(descriptor, "r+b") as file:
            stored = file.read()
            if not _fits(stored, record, mark):
                file.seek(0)
                file.truncate()
                file.write(_upgraded(stored, sensor))
                file.flush()
            mapped = np.asarray(np.memmap(file, record, "r+", shape=1))
        self._newest, self._slots = mapped["newest"], mapped["slots"][0]
        self._saved = self._slots[int(self._newest[0]) % 2].copy()
        self._fields: tuple[str, ...] = self._slots.dtype.names
        self._moving = [(slot["target"], slot["felt"], slot["since"]) for slot in self._slots]
        self._target = b""
        self._situation: tuple[object, ...] = ()
        self._whole_s = 0.0

    def save_target(self, target: np.ndarray) -> None:
        """Change only the newest slot's target, which is quick enough to go before a command."""
        self._moving[self._newest.item() % 2][0][:] = target

    def keep_up(self, loop: GripLoop, output: LoopOutput) -> None:
        """For every frame: `save` on any news and ten times a second, and between only a move."""
        controller, time_s = loop.controller, output.percept.touch.time_s
        situation = output.status, controller.phase, controller.in_force
        target = controller.target.tobytes()
        if situation != self._situation or abs(time_s - self._whole_s) >= _WHOLE_EVERY_S:
            self._situation, self._whole_s = situation, time_s
            self.save(loop, output)
        elif target != self._target:
            saved_target, felt, since = self._moving[self._newest.item() % 2]
            saved_target[:] = controller.target
            felt[:], since[:] = controller.limit.state()
        self._target = target

    def save(self, loop: GripLoop, output: LoopOutput) -> None:
        controller, perception = loop.controller, loop.perception
        if perception.sensor.baseline is None:
            return
        level = perception.sensor.baseline.level
        padded = np.zeros(self._saved["level"].shape)
        padded[:, : level.shape[1]] = level
        compliance = perception.classifier.compliance_m_n
        ramp = perception.loads.ramp
        felt_n, closed_since = controller.limit.state()
        state = {
            "phase": controller.phase,
            "stopped": loop.supervisor.stopped,
            "last_channel": level.shape[1] - 1,
            "compliance": np.nan if compliance is None else compliance,
            "added_kg": perception.weight.added_kg,
            "friction": perception.loads.friction.friction or 0.0,
            "shear_kg": perception.loads.shear_kg,
            "target": controller.target,
            "open": controller.open_closure,
            "gripping": controller.gripping,
            "tared": output.percept.tared,
            "felt": felt_n,
            "since": closed_since,
            "impacts": perception.weight.impact_power,
            "settings": [self._started_with, _live(controller.settings)],
            "level": padded,
            "force_check": perception.force_check.state(),
            "background": perception.hearing.background.state,
            "inactive": not loop.active,
            "options": controller.options.as_numbers(),
            "goal_short_by": loop.gripper.upper - controller.grasp_goal,
            "cross_talk": perception.cross_talk.leak,
            "ramp": (ramp and ramp.ratio) or 0.0,
            "stiffness_share": perception.classifier.stiffness_share,
        }
        other = 1 - int(self._newest[0]) % 2
        self._slots[other] = tuple(map(state.__getitem__, self._fields))
        self._newest[0] = other

    @property
    def holds_a_grip(self) -> bool:
        """Whether the last process ended with the hand closing or closed on something."""
        return int(self._saved["phase"]) in (Phase.CLOSING, Phase.HOLDING)

    def restore(self, loop: GripLoop, frame: Frame, closure: np.ndarray) -> bool:
        """Before the first frame, take up the saved grip if this is still the same one.

        Args:
            closure: Where the actuators are now, shape (actuators,).
        """
        saved, controller, perception = self._saved, loop.controller, loop.perception
        channels = perception.sensor.tared_channels(frame)
        stroke = loop.gripper.upper - loop.gripper.lower
        behind = saved["target"] - closure
        if not (
            self.holds_a_grip
            and channels - 1 == saved["last_channel"]
            and (behind >= -_PAST_TARGET * stroke).all()
            and (behind <= _BEHIND_TARGET * stroke).all()
            and (closure > saved["open"] + _CLOSED * stroke).any()
        ):
            return False
        controller.restore(Phase(int(saved["phase"])), saved["gripping"] > 0)
        controller.target = saved["target"].copy()
        controller.open_closure = saved["open"].copy()
        loop.supervisor.start_from(controller.target)
        controller.limit.restore(saved["felt"].tolist(), saved["since"].tolist())
        # A process that was started with other settings is meant to use them.
        if saved["settings"][0].tolist() == self._started_with:
            live = dict(zip(LIVE_SETTINGS, saved["settings"][1].tolist(), strict=True))
            controller.settings = GripSettings.model_validate(
                controller.settings.model_dump() | live
            )
        controller.options = GraspOptions.from_numbers(saved["options"].tolist())
        controller.grasp_goal = loop.gripper.upper - saved["goal_short_by"]
        loop.active = not saved["inactive"]
        loop.supervisor.stopped = bool(saved["stopped"])
        perception.sensor.restore(frame, saved["level"][:, :channels], saved["tared"] > 0)
        if saved["force_check"].any():
            perception.force_check.restore(saved["force_check"])
        perception.hearing.background.state[:] = saved["background"]
        perception.weight.restore(float(saved["added_kg"]))
        perception.loads.restore(float(saved["friction"]) or None, float(saved["shear_kg"]))
        perception.weight.impact_power = tuple(saved["impacts"].tolist())
        perception.classifier.update_impacts(perception.weight.impact_power)
        if "cross_talk" in self._fields:
            perception.cross_talk.leak = saved["cross_talk"].copy()
            if ramp := perception.loads.ramp:
                ramp.ratio = float(saved["ramp"]) or None
        if "stiffness_share" in self._fields:
            perception.classifier.stiffness_share = float(saved["stiffness_share"]) or 1.0
        if np.isfinite(saved["compliance"]):
            perception.classifier.set_compliance(float(saved["compliance"]))
        return True


def _live(settings: GripSettings) -> list[float]:
    return [float(getattr(settings, name)) for name in LIVE_SETTINGS]
