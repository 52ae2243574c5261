"""How the skin's deformation reaches the electrodes and the fluid."""

import math
from functools import cache

import numpy as np

from slip_control.compiled import in_place
from slip_control.mechanics import rim_slip
from slip_control.sim.distortion import distorted
from slip_control.tactile.biotac.layout import ELECTRODE_DIRECTIONS, OLDER_DIRECTIONS, PAD_RADIUS_M

PRESS_GAIN = 0.36
"""Relative impedance rise right under a contact of 1 N: about 230 counts."""
SHEAR_GAIN = 0.89
"""Per newton along the finger, at 1 N of pressure and 0.5 N of shear."""
ACROSS_GAIN = 2.0
"""Shear across the finger shows this much more than shear along it. On two real BioTacs the ratio
is about 4, but the finger also rolled there; this is the geometric mean of that and none."""
TWIST_SHARE = 1.0
"""A round patch could turn unfelt. The finger is longer than it is wide, so a turn squeezes two
opposite quarters of the patch and stretches the other two."""
BULGE = 0.03
"""Displaced fluid lowers the impedance everywhere else by up to this share."""
PDC_COUNTS_PER_N = 80.0
PDC_KNEE_N = 2.0
PDC_SLOPE_PAST_KNEE = 0.06
TYPICAL_FRICTION = 0.8
_DIRECTIONS = np.ascontiguousarray(ELECTRODE_DIRECTIONS)
_OLDER_DIRECTIONS = np.ascontiguousarray(OLDER_DIRECTIONS)


def settled(
    normal_n: np.ndarray, shear_n: np.ndarray, friction: np.ndarray | float = TYPICAL_FRICTION
) -> np.ndarray:
    """`rim_slip`'s output for pads that were pressed and then sheared one way, shape (n, 10)."""
    count = len(normal_n)
    still, out = np.zeros(count), np.zeros((count, rim_slip.OUTPUTS))
    loads = [np.array(load, float, order="C") for load in (normal_n, shear_n, friction + still)]
    pad, state = rim_slip.BIOTAC_PAD, rim_slip.new_state(count)
    rim_slip.load_pads(pad, state, loads[0], loads[1], loads[2], still, still, 1.0, out)
    return out


@cache
def shift_gain() -> float:
    """Relative impedance change per metre of the skin's shift."""
    shift_m = settled(np.ones(1), np.array([[0.5, 0, 0]]))[0, rim_slip.SHIFT]
    return SHEAR_GAIN * 0.5 / float(shift_m)


def impedance_change(
    normal_n: np.ndarray,
    place: np.ndarray,
    shear_n: np.ndarray,
    friction: np.ndarray | float = TYPICAL_FRICTION,
    electrodes: int = len(ELECTRODE_DIRECTIONS),
) -> np.ndarray:
    """Relative change of each electrode's impedance on a nominal sensor, shape (n, electrodes).

    Args:
        normal_n: Shape (n,).
        place: Unit vectors from the pad's centre to the contact, shape (n, 3).
        shear_n: Friction force on the pad, applied in one go and without twist, shape (n, 3).
        friction: The skin gives way faster as the shear nears this times `normal_n`.
    """
    count = len(normal_n)
    strain = np.empty((count, electrodes))
    strain_electrodes(
        np.array(normal_n, float),
        np.array(place, float, order="C"),
        settled(normal_n, shear_n, friction),
        np.zeros((count, 3)),
        np.tile((1.0, shift_gain()), (count, 1)),
        strain,
    )
    return strain


@in_place
def as_felt(
    deformed: np.ndarray,
    normal_n: np.ndarray,
    place: np.ndarray,
    shear_n: np.ndarray,
    softening: float,
    errors: np.ndarray,
    felt: np.ndarray,
) -> None:
    """Fill `felt` with what a drawn robot's skins make of `rim_slip`'s output, `deformed`.

    Args:
        softening: At 0 the shift is that of a linear spring, and at 1 it is `rim_slip`'s.
        errors: From `shear_errors`.
    """
    at = rim_slip.SHIFT
    for i in range(len(felt)):
        for column in range(rim_slip.OUTPUTS):
            felt[i, column] = deformed[i, column]
        if normal_n[i] > rim_slip.TOUCH_N:
            radius_m = rim_slip.contact_radius_m(rim_slip.BIOTAC_PAD, normal_n[i])
            stiffness_n_m = rim_slip.BIOTAC_PAD[0, rim_slip.TIP, 2] * radius_m
            for axis in range(3):
                linear_m = shear_n[i, axis] / stiffness_n_m
                felt[i, at + axis] = linear_m + softening * (felt[i, at + axis] - linear_m)
        shift_m = felt[i, at], felt[i, at + 1], felt[i, at + 2]
        felt[i, at], felt[i, at + 1], felt[i, at + 2] = distorted(shift_m, place[i], errors[i])


@in_place
def strain_electrodes(
    normal_n: np.ndarray,
    place: np.ndarray,
    skin: np.ndarray,
    lean: np.ndarray,
    gains: np.ndarray,
    strain: np.ndarray,
) -> None:
    """Fill `strain`, shape (n, 24 or 19), with the relative change of each electrode's impedance.

    Pressure thins the fluid under a patch that widens as Hertz has it. The skin's shift thins the
    fluid ahead of the patch and lifts the skin behind it.

    Args:
        normal_n: Shape (n,).
        place: Unit vectors from the pad's centre to the contact, shape (n, 3).
        skin: `rim_slip`'s output, shape (n, 10).
        lean: Small vectors by which the core feels each contact to lie elsewhere, shape (n, 3).
        gains: Each sensor's answer to pressing, over the nominal one, and to a metre of shift,
            shape (n, 2).
        strain: The result.
    """
    directions = _DIRECTIONS if strain.shape[1] == len(_DIRECTIONS) else _OLDER_DIRECTIONS
    for i in range(len(strain)):
        force, at = max(normal_n[i], 0.0), rim_slip.SHIFT
        sx, sy, sz = skin[i, at], skin[i, at + 1], skin[i, at + 2]
        if force == 0 and abs(sx) + abs(sy) + abs(sz) < 1e-9:
            strain[i] = 0.0
            continue
        x, y, z = place[i, 0] + lean[i, 0], place[i, 1] + lean[i, 1], place[i, 2] + lean[i, 2]
        size = math.sqrt(x * x + y * y + z * z)
        x, y, z = x / size, y / size, z / size
        sharpness = (PAD_RADIUS_M / (0.0032 + 0.0008 * force ** (1 / 3))) ** 2
        press = gains[i, 0] * PRESS_GAIN * force**0.85
        bulge = gains[i, 0] * BULGE * force / (force + 1)
        lengthwise = (1 - ACROSS_GAIN) * sx / max(1 - x * x, 1e-6)
        sx = ACROSS_GAIN * sx + lengthwise * (1 - x * x)
        sy = ACROSS_GAIN * sy - lengthwise * x * y
        sz = ACROSS_GAIN * sz - lengthwise * x * z
        turn_m = TWIST_SHARE * PAD_RADIUS_M * skin[i, rim_slip.TWIST]
        for e in range(strain.shape[1]):
            ex, ey, ez = directions[e, 0], directions[e, 1], directions[e, 2]
            cosine = x * ex + y * ey + z * ez
            along, across = ex - cosine * x, z * ey - y * ez
            moved_m = sx * ex + sy * ey + sz * ez + turn_m * along * across
            nearness = (cosine - 1) * sharpness
            dragged = gains[i, 1] * moved_m * math.exp(0.65 * nearness)
            strain[i, e] = max(press * math.exp(nearness) - bulge + dragged, -0.6)


@in_place
def fluid_pressure(normal_n: float) -> float:
    """Pdc above its baseline, in counts. Past the knee the skin rests on the core."""
    by_fluid: float = normal_n / (1 + (normal_n / PDC_KNEE_N) ** 6) ** (1 / 6)
    return PDC_COUNTS_PER_N * (by_fluid + PDC_SLOPE_PAST_KNEE * (normal_n - by_fluid))
