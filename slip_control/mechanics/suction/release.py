"""How a bellows cup lets a part go when air is blown into it, along its axis.

After the valve's delay, the pressure rises from the vacuum to the blow-off pressure. As the vacuum
goes, the folds of the bellows come apart: it lengthens, and becomes softer and less damped. The
part feels the pressure over the cup's area, and the lip, which can only push. Once the part has
left the lip, any vacuum is lost, and the blown air's force fades as it escapes through the gap.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

GRAVITY_M_S2 = 9.81
_SEAL_M = 2e-4
"""A vacuum does not outlast a gap of about this size."""
_CLEAR = 10
"""Beyond this many vent gaps, the part falls freely."""


@dataclass(frozen=True)
class HeldCup:
    """The cup at the moment of the command to release."""

    area_m2: float
    vacuum_pa: float
    """Below the air around it, so above 0."""
    stiffness_n_m: float
    damping_n_s_m: float
    """Both along the axis."""


@dataclass(frozen=True)
class CupRelease:
    """The valve, the air and the bellows without vacuum.

    Times count from the command. Travel is the part's, away from the tool, from where the lip
    rests under vacuum without a load. A force is positive if it pushes the part away.
    """

    delay_s: float = 0.025
    """From the command until the pressure starts to rise."""
    rise_s: float = 0.02
    """The time constant of that rise."""
    blow_off_pa: float = 3000.0
    """The pressure that the blown air reaches in a closed cup."""
    extension_m: float = 0.008
    """How much longer the bellows is without vacuum."""
    stiffness_n_m: float = 400.0
    damping_n_s_m: float = 3.0
    """Both of the bellows without vacuum."""
    vent_gap_m: float = 0.002
    """Over this gap between lip and part, the air's force falls by a factor of e."""
    air_speed_m_s: float = 0.8
    """The blown flow over the cup's area. The air cannot push a part that is faster."""

    def pressure_pa(self, time_s: float, vacuum_pa: float) -> float:
        """In the closed cup, against the air around it: negative while there is a vacuum."""
        left = math.exp(-max(time_s - self.delay_s, 0.0) / self.rise_s)
        return self.blow_off_pa - (self.blow_off_pa + vacuum_pa) * left

    def held_share(self, time_s: float, cup: HeldCup) -> float:
        """The share of the vacuum that is left."""
        vacuum_pa = -self.pressure_pa(time_s, cup.vacuum_pa)
        return vacuum_pa / cup.vacuum_pa if vacuum_pa > 0 else 0.0

    def gap_m(self, time_s: float, travel_m: float, cup: HeldCup) -> float:
        """From the lip to the part. It is negative while the part compresses the bellows."""
        share = self.held_share(time_s, cup)
        suction_n = share * cup.vacuum_pa * cup.area_m2
        stiffness = _between(self.stiffness_n_m, cup.stiffness_n_m, share)
        return travel_m - self.extension_m * (1 - share) - suction_n / stiffness

    def force_n(self, time_s: float, travel_m: float, speed_m_s: float, cup: HeldCup) -> float:
        """On the part. Until the valve opens, it is that of the held cup's spring and damper."""
        share = self.held_share(time_s, cup)
        gap_m = self.gap_m(time_s, travel_m, cup)
        air_n = self.pressure_pa(time_s, cup.vacuum_pa) * cup.area_m2
        if air_n > 0:
            air_n *= min(max(1 - speed_m_s / self.air_speed_m_s, 0.0), 1.0)
        if gap_m > 0:
            return air_n * math.exp(-gap_m / (self.vent_gap_m if air_n > 0 else _SEAL_M))
        stiffness = _between(self.stiffness_n_m, cup.stiffness_n_m, share)
        damping = _between(self.damping_n_s_m, cup.damping_n_s_m, share)
        return air_n + max(-stiffness * gap_m - damping * speed_m_s, 0.0)

    def fall_m(
        self, times_s: NDArray[np.float64], mass_kg: float, cup: HeldCup, step_s: float = 2.5e-4
    ) -> NDArray[np.float64]:
        """How far a part that hung at rest under a still cup has dropped at each time."""
        hanging_m = mass_kg * GRAVITY_M_S2 / cup.stiffness_n_m
        damping = max(cup.damping_n_s_m, self.damping_n_s_m)
        step_s = min(step_s, mass_kg / damping, math.sqrt(mass_kg / cup.stiffness_n_m) / 4)
        steps_s = np.arange(self.delay_s, max(times_s.max(), self.delay_s) + 2 * step_s, step_s)
        held_m = cup.vacuum_pa * cup.area_m2 / cup.stiffness_n_m
        clear_m = self.extension_m + held_m + _CLEAR * self.vent_gap_m
        travel_m = hanging_m
        speed_m_s = 0.0
        travels_m = []
        for time_s in steps_s.tolist():
            travels_m.append(travel_m)
            force_n = self.force_n(time_s, travel_m, speed_m_s, cup) if travel_m < clear_m else 0.0
            speed_m_s += step_s * (GRAVITY_M_S2 + force_n / mass_kg)
            travel_m += step_s * speed_m_s
        return np.interp(times_s, steps_s, travels_m) - hanging_m


def _between(free: float, held: float, share: float) -> float:
    return free + (held - free) * share
