"""A hand's BioTacs as a whole: contacts go in at each tick, and a frame comes out."""

import math
from collections.abc import Sequence

import numpy as np

from slip_control.arrays import Floats2D, Floats3D, Floats4D
from slip_control.kernels import kernel, slotted
from slip_control.mechanics import rim_slip
from slip_control.sim.biotac.pac import OLDER_NOISE_RMS, SP_NOISE_RMS, Pac
from slip_control.sim.biotac.slow_channels import SlowChannels
from slip_control.sim.mismatch import Mismatch
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, SP_ELECTRODES, TactileFrame
from slip_control.tactile.pad_contacts import PadContacts

_RUBBING_RADIUS_M = 0.002


@slotted
class BioTacs:
    """The simulated BioTacs. Call `touch` once for each tick of a frame, then `frame`.

    Args:
        slow_rng: Draws the sensors' baselines and gains, and their slow channels' noise.
        pac_rng: Draws everything about Pac, the surface's roughness included.
        wall_stiffness_n_m: Of the object.
        ticks: How many contact readings come with each frame.

    Attributes:
        skin: `rim_slip`'s output at the last tick, shape (pads, 10).
    """

    slow: SlowChannels
    skin: Floats2D
    stuck: np.ndarray
    _pac: Pac
    _tables: Floats3D
    _rings: Floats4D
    _pads: PadContacts
    _normal_n: Floats2D
    _speed_m_s: Floats2D
    _micro_slip_m_s: Floats2D
    _tick: int

    def __init__(
        self,
        slow_rng: np.random.Generator,
        pac_rng: np.random.Generator,
        wall_stiffness_n_m: float,
        ticks: int,
        count: int = len(FINGERS),
        mismatch: Mismatch | None = None,
        electrodes: int = SP_ELECTRODES,
    ) -> None:
        self.slow = SlowChannels(slow_rng, count, mismatch, electrodes)
        hiss = SP_NOISE_RMS if electrodes == SP_ELECTRODES else OLDER_NOISE_RMS
        self._pac = Pac(pac_rng, self.slow.pressure_gain, wall_stiffness_n_m, ticks, mismatch, hiss)
        self.skin = np.zeros((count, rim_slip.OUTPUTS))
        self.stuck = self.skin[:, rim_slip.STUCK]
        self._rings = rim_slip.new_state(count)
        self._tables = rim_slip.BIOTAC_PAD
        self._normal_n, self._speed_m_s, self._micro_slip_m_s = np.zeros((3, count, ticks))
        self._tick = 0
        none = np.zeros(count)
        self.touch(PadContacts(none, none, np.ones((count, 3)), np.zeros((count, 3))))  # Compiles.
        self._tick = 0

    def touch(self, pads: PadContacts) -> None:
        """Deform the skins by one tick of these contacts."""
        self._pads = pads
        self._touch(pads)

    def frame(
        self,
        time_s: float,
        impacts: Sequence[tuple[float, float]] = (),
        added_kg: float = 0.0,
        arm_speed_rad_s: float = 0.0,
        motor_speed: np.ndarray | None = None,
    ) -> TactileFrame:
        """Read the sensors out. The arguments after the stamp are those of `Pac.sample`."""
        self._tick = 0
        slow = self.slow.sample(self._pads, self.skin)
        pac = self._pac.sample(
            self._normal_n,
            self._speed_m_s,
            impacts,
            added_kg,
            arm_speed_rad_s,
            self._micro_slip_m_s,
            motor_speed,
        )
        return TactileFrame(time_s, slow[:, :-3], pac, slow[:, -3], slow[:, -2], slow[:, -1])

    @kernel
    def _touch(self, pads: PadContacts) -> None:
        """Advance the skins, and note what Pac is to hear of this tick."""
        skin, tick, ticks = self.skin, self._tick, self._normal_n.shape[1]
        if tick >= ticks or len(pads.normal_n) != len(skin):
            raise IndexError("`touch` needs a contact for each pad, once for each tick of a frame")
        loads = pads.normal_n, pads.shear_n, pads.friction, pads.speed_m_s, pads.twist_rad_s
        rim_slip.load_pads(self._tables, self._rings, *loads, FRAME_PERIOD_S / ticks, skin)
        for pad in range(len(skin)):
            twisting_m_s = _RUBBING_RADIUS_M * pads.twist_rad_s[pad]
            self._normal_n[pad, tick] = pads.normal_n[pad]
            self._speed_m_s[pad, tick] = math.hypot(pads.speed_m_s[pad], twisting_m_s)
            self._micro_slip_m_s[pad, tick] = skin[pad, rim_slip.MICRO_SLIP]
        self._tick += 1
