"""A hand's BioTacs as a whole: contacts go in at each tick, and a frame comes out."""

import math
from collections.abc import Sequence

import numpy as np

from slip_control.compiled import in_place
from slip_control.mechanics import rim_slip
from slip_control.sim.biotac.pac import OLDER_NOISE_RMS, SP_NOISE_RMS, Pac
from slip_control.sim.biotac.slow_channels import SlowChannels
from slip_control.sim.mismatch import Mismatch
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, SP_ELECTRODES, TactileFrame
from slip_control.tactile.pad_contacts import PadContacts

_RUBBING_RADIUS_M = 0.002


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
        self._past = np.zeros((3, count, ticks))
        self._normal_n, self._speed_m_s, self._micro_slip_m_s = self._past
        self._tick = 0
        none = np.zeros(count)
        self.touch(PadContacts(none, none, np.ones((count, 3)), np.zeros((count, 3))))  # Compiles.
        self._tick = 0

    def touch(self, pads: PadContacts) -> None:
        """Deform the skins by one tick of these contacts."""
        self._pads = pads
        _touch(
            rim_slip.BIOTAC_PAD,
            self._rings,
            pads.normal_n,
            pads.shear_n,
            pads.friction,
            pads.speed_m_s,
            pads.twist_rad_s,
            self.skin,
            self._past,
            self._tick,
        )
        self._tick += 1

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


@in_place
def _touch(
    tables: np.ndarray,
    rings: np.ndarray,
    normal_n: np.ndarray,
    shear_n: np.ndarray,
    friction: np.ndarray,
    speed_m_s: np.ndarray,
    twist_rad_s: np.ndarray,
    skin: np.ndarray,
    past: np.ndarray,
    tick: int,
) -> None:
    """Advance `rings` and `skin`, and note in `past` what Pac is to hear of this tick."""
    if tick >= past.shape[2]:
        raise IndexError("`touch` was called more often than a frame has ticks")
    tick_s = FRAME_PERIOD_S / past.shape[2]
    loads = normal_n, shear_n, friction, speed_m_s, twist_rad_s
    rim_slip.load_pads(tables, rings, *loads, tick_s, skin)
    for pad in range(len(rings)):
        past[0, pad, tick] = normal_n[pad]
        past[1, pad, tick] = math.hypot(speed_m_s[pad], _RUBBING_RADIUS_M * twist_rad_s[pad])
        past[2, pad, tick] = skin[pad, rim_slip.MICRO_SLIP]
