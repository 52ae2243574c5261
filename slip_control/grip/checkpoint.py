"""The loop's state in a memory-mapped file, so that a restarted process goes on holding.

Without it a new process would tare the fingertips on the object, and so hide the grip's force.
"""

import os
from pathlib import Path

import numpy as np

from slip_control.grip.loop import GripLoop, LoopOutput
from slip_control.grip.settings import GripSettings
from slip_control.robot.hand_state import Phase
from slip_control.tactile.biotac.conditioning import Conditioner
from slip_control.tactile.biotac.frame import FINGERS, SP_ELECTRODES, TactileFrame

VERSION = 1
LIVE_SETTINGS = ("enabled", "j2_speed_rad_s", "force_cap_n", "max_force_n")
_DIGITS = len(FINGERS)
_SLOT = np.dtype(
    [(name, "f8") for name in ("phase", "stopped", "electrodes", "compliance", "added_kg")]
    + [("friction", "f8"), ("shear_kg", "f8")]
    + [(name, "f8", _DIGITS) for name in ("target", "open", "gripping", "tared", "felt", "since")]
    + [("impacts", "f8", 2), ("settings", "f8", (2, len(LIVE_SETTINGS)))]
    + [("level", "f8", (_DIGITS, SP_ELECTRODES + 1))]
)
_FILE = np.dtype([("version", "i8"), ("newest", "i8"), ("slots", _SLOT, 2)])
_BEHIND_TARGET_RAD, _PAST_TARGET_RAD = 0.6, 0.05
_CLOSED_RAD = 0.03


class Checkpoint:
    """Two slots are written in turn, so a kill in the middle of a write leaves the other whole.

    Put the file on a RAM disk: a write then costs microseconds, and a reboot forgets it.
    """

    def __init__(self, path: Path, started_with: GripSettings) -> None:
        self._started_with = _live(started_with)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        with os.fdopen(descriptor, "r+b") as file:
            stored = file.read()
            if len(stored) != _FILE.itemsize or np.frombuffer(stored, _FILE)["version"] != VERSION:
                file.seek(0)
                file.truncate()
                file.write(np.array((VERSION, 0, np.zeros(2, _SLOT)), _FILE).tobytes())
                file.flush()
            mapped = np.asarray(np.memmap(file, _FILE, "r+", shape=1))
        self._newest, self._slots = mapped["newest"], mapped["slots"][0]
        self._saved = self._slots[int(self._newest[0]) % 2].copy()

    def save(self, loop: GripLoop, output: LoopOutput) -> None:
        controller, perception = loop.controller, loop.perception
        if perception.conditioner is None:
            return
        level = perception.conditioner.baseline.level
        padded = np.zeros(_SLOT["level"].shape)
        padded[:, : level.shape[1]] = level
        compliance = perception.classifier.compliance_m_n
        other = 1 - int(self._newest[0]) % 2
        self._slots[other] = (
            controller.phase,
            loop.supervisor.stopped,
            level.shape[1] - 1,
            np.nan if compliance is None else compliance,
            perception.weight.added_kg,
            perception.loads.friction.friction or 0.0,
            perception.loads.scale.added_kg,
            controller.target,
            controller.open_rad,
            controller.gripping,
            output.percept.tared,
            *controller.limit.memory(),
            perception.weight.impact_power,
            [self._started_with, _live(controller.settings)],
            padded,
        )
        self._newest[0] = other

    @property
    def holds_a_grip(self) -> bool:
        """Whether the last process ended with the hand closing or closed on something."""
        return int(self._saved["phase"]) in (Phase.CLOSING, Phase.HOLDING)

    def restore(self, loop: GripLoop, frame: TactileFrame, closure: np.ndarray) -> bool:
        """Before the first frame, take up the saved grip if this is still the same one.

        Args:
            closure: Where the digits are now, shape (5,).
        """
        saved, electrodes = self._saved, frame.electrodes.shape[1]
        behind = saved["target"] - closure
        if not (
            self.holds_a_grip
            and electrodes == saved["electrodes"]
            and (behind > -_PAST_TARGET_RAD).all()
            and (behind < _BEHIND_TARGET_RAD).all()
            and (closure > saved["open"] + _CLOSED_RAD).any()
        ):
            return False
        controller, perception = loop.controller, loop.perception
        controller.take_up(Phase(int(saved["phase"])))
        controller.target, controller.open_rad = saved["target"].copy(), saved["open"].copy()
        loop.supervisor.start_from(controller.target)
        controller.gripping = saved["gripping"] > 0
        controller.limit.recall(saved["felt"].tolist(), saved["since"].tolist())
        # A process that was started with other settings is meant to use them.
        if saved["settings"][0].tolist() == self._started_with:
            live = dict(zip(LIVE_SETTINGS, saved["settings"][1].tolist(), strict=True))
            controller.settings = GripSettings.model_validate(
                controller.settings.model_dump() | live
            )
        loop.supervisor.stopped = bool(saved["stopped"])
        perception.conditioner = Conditioner(frame)
        perception.conditioner.restore(saved["level"][:, : electrodes + 1], saved["tared"] > 0)
        perception.weight.resume(float(saved["added_kg"]))
        perception.loads.resume(float(saved["friction"]) or None, float(saved["shear_kg"]))
        perception.weight.impact_power = tuple(saved["impacts"].tolist())
        perception.classifier.hear_impacts(perception.weight.impact_power)
        if np.isfinite(saved["compliance"]):
            perception.classifier.set_compliance(float(saved["compliance"]))
        return True


def _live(settings: GripSettings) -> list[float]:
    return [float(getattr(settings, name)) for name in LIVE_SETTINGS]
