"""What the loop makes of one frame, and the events that it raises."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from slip_control.detection.protocol import Evidence
from slip_control.estimation.container_class import ContainerClass
from slip_control.estimation.load import Load
from slip_control.kernels import slotted
from slip_control.tactile.contact_state import ContactState

EVENT_GAP_S = 0.25
"""Alarms closer together than this are one slip."""
WARNING_GAP_S = 1.0


@dataclass(frozen=True)
class SlipEvent:
    """An alarm, at the time of the frame that raised it.

    Attributes:
        fingers: The names of the pads that felt it.
        kind: `slip`; `incipient` for the warning before one; `hint` for a sign too faint for that,
            on which the grip still acts; or `load` for a sudden load, which is no alarm.
        direction: Which way it slips, if the detector can tell.
    """

    time_s: float
    fingers: tuple[str, ...]
    evidence: tuple[str, ...]
    score: float
    kind: str = "slip"
    direction: str | None = None

    def as_dict(self, start_s: float = 0.0) -> dict[str, Any]:
        """As JSON types, with the time counted from `start_s`."""
        lists = {"fingers": list(self.fingers), "evidence": list(self.evidence)}
        return asdict(self) | lists | {"time_s": round(self.time_s - start_s, 6)}


@dataclass(slots=True)
class Percept:
    """The estimates and the detector's answer at one frame. Arrays have shape (pads,).

    Attributes:
        touch: The state of the pads. The next five fields are its `normal_n`, `felt_at_s`,
            `contact`, `tared` and `faults`, and `caution` is its `force_safety_factor`.
        event: Set on the frame at which a slip is first found.
        load: The load, the friction, and how sure `added_kg` is.
        fault: Why the detector's alarms are being ignored.
        stiffness_share: As `ContainerClassifier` has it.
    """

    touch: ContactState
    force_n: np.ndarray
    felt_at_s: list[float]
    contact: np.ndarray
    tared: np.ndarray
    faults: list[str | None]
    evidence: Evidence
    event: SlipEvent | None
    added_kg: float
    container: ContainerClass
    caution: np.ndarray = field(default_factory=lambda: np.ones(1))
    load: Load = field(default_factory=Load)
    fault: str | None = None
    stiffness_share: float = 1.0


@slotted
class EventMaker:
    """A debouncer, which turns the frames of one alarm or one warning into one event.

    Attributes:
        alarms: How many slips there have been.
        alarm_s: When the alarm was last raised.
    """

    alarms: int
    alarm_s: float
    _pads: Sequence[str]
    _warned_s: float
    _hinted_s: float
    _loaded_s: float

    def __init__(self, pads: Sequence[str]) -> None:
        self._pads = pads
        self.alarms = 0
        self.alarm_s = -math.inf
        self._warned_s = self._hinted_s = self._loaded_s = -math.inf

    def update(
        self, time_s: float, evidence: Evidence, *, sudden: bool = False
    ) -> SlipEvent | None:
        """Take one frame. With `sudden`, the load has just jumped."""
        if evidence.slipping:
            kind, is_new = "slip", time_s - self.alarm_s > EVENT_GAP_S
            self.alarm_s = time_s
            self.alarms += is_new
        elif evidence.warning:
            kind, is_new = "incipient", time_s - max(self._warned_s, self.alarm_s) > WARNING_GAP_S
            self._warned_s = time_s
        elif evidence.hint:
            last_s = max(self._hinted_s, self._warned_s, self.alarm_s)
            kind, is_new = "hint", time_s - last_s > WARNING_GAP_S
            self._hinted_s = time_s
        elif sudden:
            is_new = time_s - max(self._loaded_s, self.alarm_s) > EVENT_GAP_S
            self._loaded_s = time_s
            return SlipEvent(time_s, (), ("shear",), 1.0, "load") if is_new else None
        else:
            return None
        if not is_new:
            return None
        felt = [False] * len(self._pads) if evidence.fingers is None else evidence.fingers
        return SlipEvent(
            time_s=time_s,
            fingers=tuple(name for name, yes in zip(self._pads, felt, strict=True) if yes),
            evidence=evidence.cues,
            score=round(evidence.score, 3),
            kind=kind,
            direction=evidence.direction,
        )
