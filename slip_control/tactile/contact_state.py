"""What any sensor makes of one frame. The rest of the loop reads nothing else of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.tactile.vibration import VibrationMode

SHEAR, TORSION, VIBRATION, TAXELS = "shear", "torsion", "vibration", "taxels"
ELECTRODES, TAXEL_FORCES = "electrodes", "taxel_forces"
"""What a sensor may provide beyond normal force, and a detector may need. `electrodes` are the
taxels of a BioTac, in its counts; `taxel_forces` are those of a grid, in newtons."""


@dataclass(slots=True)
class Shear:
    """The friction force on each pad.

    Attributes:
        shear_n: In each pad's own axes, shape (pads, 3); 0 out of contact.
        normal_n: The normal force, as the same estimate has it, shape (pads,).
        available: The sensor feels shear at all. Otherwise everything is 0.
        grip_n: Σ normal_n.
        pads: How many touch.
        ratio: Σ |shear_n| / Σ normal_n: the least friction coefficient that could hold.
    """

    shear_n: Floats2D
    normal_n: Floats
    available: bool = False
    grip_n: float = 0.0
    pads: int = 0
    ratio: float = 0.0

    @classmethod
    def zeros(cls, pads: int) -> "Shear":
        return cls(np.zeros((pads, 3)), np.zeros(pads))


@dataclass(slots=True, kw_only=True)
class ContactState:
    """The state of every pad at one frame, in SI. Unless stated, an array has shape (pads,).

    Attributes:
        dt_s: The time since the last frame; after a gap, only as long as a gap must be.
        steps: 10 ms periods since the last frame: 1, or 0 at a higher rate, or more at a lower.
        gap: So many frames were lost that windows over the past no longer hold.
        working: Bool. A pad that does not work keeps its last good taxels, and reads no force
            but what the other sources of `ForceCheck` give it.
        faults: Why each pad is left out, or None.
        tared: Bool: its untouched level is known.
        contact: Bool, with hysteresis.
        normal_n: The normal force.
        normal_noise_n, normal_error_share: Its standard deviation is the first plus the second
            times the force; see `normal_sd_n`.
        force_safety_factor: What to multiply the force by before holding it against a limit:
            more than 1 for a pad without a calibration.
        felt_at_s: When each force was last backed by new values.
        shear: It may be overwritten at the next frame.
        torsion_nm: About each pad's normal; None if the sensor does not feel it.
        normals: Unit vectors into each pad at its contact, shape (pads, 3); None if not measured.
        vibration: The power in each new 10 ms block, each of shape (pads, 4); see `vibration`.
            The loop scales it to what a sensor with nominal noise and silent motors would hear.
        spectrum: The same blocks, unscaled and with four finer bands, each of shape (pads, 8);
            empty for a sensor without them.
        taxels: Raw values, shape (pads, taxels); (pads, 0) for a sensor without any.
        despiked: The same without brief spikes.
        strain: Each taxel's change since the tare, about 1 for a firm press.
        taxel_force_n: Each taxel's force in the sensor's own x, y and z, of which z presses,
            shape (pads, taxels, 3); None for a sensor that is no grid.
        pressure: A fluid-filled pad's static pressure above its tare, in the sensor's units.
        followable: A grip may follow the load with this sensor: its force does not level off,
            and a slip still shows while the hand closes.
        defects: What is wrong with some of each working pad's electrodes, or None; or empty.
        normal_doubt_n: How much of `normal_n` may be shear in disguise; None if nothing.
        pressure_n: The force by `pressure`, which levels off; None without a fluid.

    In a grasp, `ForceCheck` corrects `normal_n` and `force_safety_factor`, and fills in the rest:

    Attributes:
        most_n: The most that each pad may be pressing with, even one that does not work.
        confirmed: `most_n` rests on the hand's mechanics, and so is fresh whatever the pads do.
        command_lag_s: From a command to the joints' answer, as measured in the approach.
    """

    time_s: float
    dt_s: float
    steps: int
    gap: bool
    working: Bools
    faults: list[str | None]
    tared: Bools
    contact: Bools
    normal_n: Floats
    normal_noise_n: float
    normal_error_share: float
    force_safety_factor: Floats
    felt_at_s: list[float]
    shear: Shear
    taxels: Floats2D
    despiked: Floats2D
    strain: Floats2D
    pressure: Floats
    torsion_nm: np.ndarray | None = None
    vibration: list[Floats2D] = field(default_factory=list)
    spectrum: list[Floats2D] = field(default_factory=list)
    vibration_mode: VibrationMode = VibrationMode.NONE
    followable: bool = True
    defects: Sequence[str | None] = ()
    normal_doubt_n: Floats | None = None
    pressure_n: Floats | None = None
    most_n: Floats | None = None
    confirmed: bool = False
    command_lag_s: float = 0.0
    normals: np.ndarray | None = None
    taxel_force_n: np.ndarray | None = None

    @property
    def normal_sd_n(self) -> np.ndarray:
        """The standard deviation of each normal force."""
        return self.normal_noise_n + self.normal_error_share * self.normal_n

    def contact_normals(self) -> np.ndarray:
        """`normals`, or the best that the sensor can tell of them: by default, each pad's y."""
        if self.normals is None:
            return np.tile((0.0, 1.0, 0.0), (len(self.normal_n), 1))
        return self.normals
