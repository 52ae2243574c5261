"""What a detector is given, and what it answers."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from slip_control.arrays import Bools, Floats
from slip_control.estimation.background import Sound
from slip_control.estimation.load import Load
from slip_control.tactile.contact_state import ContactState, Shear


@dataclass(slots=True)
class Observation:
    """Everything the real robot knows at one frame.

    Attributes:
        touch: The state of the pads.
        force_n: Estimated normal forces, shape (pads,).
        watched: Shape (pads,), bool: the working fingers on which a slip would count.
        since_squeeze_s: Since our last command changed the grip or, where commands are unknown,
            since the force was felt to rise quickly.
        since_eased_s: Where commands are unknown, since the force was felt to fall quickly.
        arm_speed_rad_s: Of the fastest arm joint; 0 without joint states.
        since_arm_moved_s: Since the arm was last seen moving.
        arm_acceleration_rad_s2: How fast the arm's speed changes, either way.
        shear: Each pad's friction force and normal force. It is overwritten at the next frame.
        shear_trusted: The shear has proved its gain, or the user vouches for it.
        friction_used: The load over what the friction learned so far can carry; 0 before that.
        target: Each actuator's last commanded closure; None where commands are unknown.
        sounds: Each of the frame's blocks of vibration, against what the pad hears anyway.
        motors_running: Shape (pads,), bool: the pad's own motor may be heard.
        rigid: The wall was felt to be rigid, so that blows on it ring high.
        load: The estimate of the load and the grip.
    """

    touch: ContactState
    force_n: Floats
    watched: Bools
    since_squeeze_s: float
    since_eased_s: float
    arm_speed_rad_s: float
    since_arm_moved_s: float
    arm_acceleration_rad_s2: float = 0.0
    shear: Shear | None = None
    shear_trusted: bool = False
    friction_used: float = 0.0
    target: Floats | None = None
    sounds: list[Sound] = field(default_factory=list)
    motors_running: Bools | None = None
    rigid: bool = False
    load: Load = field(default_factory=Load)


@dataclass(slots=True, eq=False)
class Evidence:
    """A detector's answer for one frame.

    Attributes:
        slipping: The alarm. The hand closes for as long as it is raised.
        score: 1 at the detector's threshold, and higher the surer it is.
        fingers: Shape (pads,), bool: where the slip is felt. Only read while `slipping`.
        cues: Names of the signs that raised the alarm.
        traces: Named values to plot.
        limitation: What the detector cannot do with this input, for the user.
        direction: Which way it slips, in the words of the labels that a model was trained on.
        warning: Nothing slips yet, but it is about to. `fingers` and `cues` then describe this.
        hint: Too faint for a warning. Tightening a little costs less than a false alarm does.
        speed_m_s: A rough guess at how fast it slides; 0 if the detector cannot tell.
    """

    slipping: bool = False
    score: float = 0.0
    fingers: np.ndarray | None = None
    cues: tuple[str, ...] = ()
    traces: dict[str, float] = field(default_factory=dict)
    limitation: str | None = None
    direction: str | None = None
    warning: bool = False
    hint: bool = False
    speed_m_s: float = 0.0

    def add_limitations(self, *problems: str | None) -> None:
        """Add to `limitation` those that are not None."""
        self.limitation = "; ".join(filter(None, (self.limitation, *problems))) or None


class Detector(Protocol):
    """A slip detector. It is causal: it is called once for each frame, in order.

    A class may state in `needs` what it takes from a sensor, such as `{"shear"}`; the names are
    those of `tactile.contact_state`. A sensor that lacks one is refused at the start.
    """

    def update(self, seen: Observation) -> Evidence: ...
