"""The real-time form of the soft fingertip: concentric rings that let go from the rim inward.

Each ring is a spring behind a Coulomb slider, and shear and twist share its friction. The rings'
shares of stiffness and area do not depend on the load: they are scaled by the contact radius, the
shear stiffness and the friction limit, which follow from the normal force.

    state, out = new_state(5), np.zeros((5, OUTPUTS))
    load_pads(BIOTAC_PAD, state, normal_n, shear_n, friction, sliding_m_s, twist_rad_s, 0.005, out)
    out[:, STUCK], out[:, SHIFT : SHIFT + 3], out[:, TWIST], out[:, MICRO_SLIP]

On a BioTac SP at 1 N and a friction of 0.8, a shear of 0.5 N shifts the skin by 0.10 mm and leaves
half of the patch stuck. The shift reaches about 0.2 mm at the limit, and the twist 0.05 rad.
"""

import math

import numpy as np

from slip_control.compiled import compiled

RINGS = 12
REACH, STIFFNESS, AREA, LEVER, TORQUE = range(5)
"""Columns of a ring table, whose rows run from the rim to the centre: the stretch at which a ring
slips, over friction limit / stiffness; its shares of the shear stiffness and of the area; and its
arm and share of the twisting stiffness, with the contact radius as the unit of length."""

STUCK, SHIFT, TWIST, MICRO_SLIP, FORCE, MOMENT, OUTPUTS = 0, 1, 4, 5, 6, 9, 10
"""Columns of the output: the share of the patch still stuck; the skin's shift at the centre of
the patch (three columns, m); its twist (rad); the speed of micro-slip, averaged over the patch
(m/s); the friction force on the pad (three columns, N); and the torque about the normal (N m)."""

SLIDING_M_S = 1e-3
"""From this speed on, the whole patch slides."""
TOUCH_N = 1e-3
"""A lighter contact counts as none."""
RELEASE_S = 0.02
"""Time constant with which the skin springs back once the contact is lost."""
RESTICK = 0.08
"""Under a given force, a slipped ring counts as stuck again by degrees, and wholly once the load
has fallen by this share of the friction limit. Noise in the force then hardly shows."""


def new_pad(rings: np.ndarray, radius_m: float, young_pa: float, poisson: float) -> np.ndarray:
    """A ring table, shape (RINGS, 5), and a hemispherical tip, as the array the kernels take."""
    mindlin_pa = 4 * young_pa / ((1 + poisson) * (2 - poisson))
    return np.vstack([rings, (radius_m, young_pa, mindlin_pa, 0.0, 0.0)])


def new_state(pads: int) -> np.ndarray:
    """Unloaded pads: each ring's stretch in shear (x, y, z) and twist, m, shape (n, RINGS, 4)."""
    return np.zeros((pads, RINGS, 4))


def _mindlin_rings() -> np.ndarray:
    edge = np.linspace(0, 1, RINGS + 1)
    slope = np.diff(1 - (1 - edge) ** 1.5) * RINGS / 1.5
    stiffness = slope - np.append(slope[1:], 0)
    lever = np.sqrt(1 - (edge[1:] + edge[:-1]) / 2)
    area = np.full(RINGS, 1 / RINGS)
    return np.column_stack([1.5 * edge[1:], stiffness, area, lever, area * lever])


BIOTAC_PAD = new_pad(_mindlin_rings(), 0.010, 0.965e6, 0.48)


@compiled
def load_pads(
    pad: np.ndarray,
    state: np.ndarray,
    normal_n: np.ndarray,
    shear_n: np.ndarray,
    friction: np.ndarray,
    sliding_m_s: np.ndarray,
    twist_rad_s: np.ndarray,
    step_s: float,
    out: np.ndarray,
) -> None:
    """Advance pads whose friction force is given, as it is by a rigid-body simulator.

    Args:
        pad: From `new_pad`, such as `BIOTAC_PAD`.
        state: From `new_state`; updated.
        normal_n: Shape (n,).
        shear_n: Friction force on the pad, tangent to the contact, shape (n, 3).
        friction: The coefficient now in effect, shape (n,).
        sliding_m_s: Speed of gross sliding, shape (n,). While a pad slides, nothing is stuck
            and micro-slip is zero.
        twist_rad_s: The object's spin on the pad about the contact normal, shape (n,).
        step_s: Time since the last call.
        out: Filled, shape (n, OUTPUTS).
    """
    for i in range(len(state)):
        fx, fy, fz = shear_n[i, 0], shear_n[i, 1], shear_n[i, 2]
        load = math.sqrt(fx * fx + fy * fy + fz * fz)
        grip = friction[i] * normal_n[i]
        known = math.isfinite(load + grip + sliding_m_s[i] + twist_rad_s[i])
        if not (known and normal_n[i] > TOUCH_N and grip > 0):
            _release(state[i], step_s, out[i])
            continue
        radius, stiffness = _contact(pad, normal_n[i])
        unit = max(grip, load / 0.999) / stiffness
        turn = twist_rad_s[i] * step_s * radius
        sliding = sliding_m_s[i] > SLIDING_M_S
        if sliding:
            for j in range(RINGS):
                state[i, j, 3] /= 1 + sliding_m_s[i] * step_s / (pad[j, REACH] * unit)
        wanted = (fx / stiffness, fy / stiffness, fz / stiffness)
        move = _move_that_carries(pad, state[i], wanted, turn, unit)
        _advance(pad, state[i], move, turn, unit, RESTICK, radius, stiffness, step_s, out[i])
        if sliding:
            out[i, MICRO_SLIP] = 0.0
        if sliding or load >= 0.999 * grip:
            out[i, STUCK] = 0.0


@compiled
def drag_pad(
    pad: np.ndarray, normal_n: float, friction: float, path: np.ndarray, step_s: float
) -> np.ndarray:
    """Move an object over one pad that starts unloaded; the outputs, shape (steps, OUTPUTS).

    Args:
        pad: From `new_pad`.
        normal_n: Positive, as is `friction`.
        friction: The coefficient.
        path: The object's x, y (m) and angle (rad) on the pad, from zero, shape (steps, 3).
        step_s: Time between rows.
    """
    rings, out = np.zeros((RINGS, 4)), np.zeros((len(path), OUTPUTS))
    radius, stiffness = _contact(pad, normal_n)
    unit = friction * normal_n / stiffness
    x = y = angle = 0.0
    for k in range(len(path)):
        move, turn = (path[k, 0] - x, path[k, 1] - y, 0.0), (path[k, 2] - angle) * radius
        _advance(pad, rings, move, turn, unit, 1e-6, radius, stiffness, step_s, out[k])
        x, y, angle = path[k, 0], path[k, 1], path[k, 2]
    return out


@compiled
def _contact(pad: np.ndarray, normal_n: float) -> tuple[float, float]:
    """Contact radius (m) and shear stiffness (N/m), as the full model has them."""
    tip = pad[RINGS, 0]
    depth = min(math.sqrt(normal_n / (math.pi * pad[RINGS, 1])), tip / 2)
    radius = math.sqrt(depth * (2 * tip - depth))
    return radius, pad[RINGS, 2] * radius


@compiled
def _release(rings: np.ndarray, step_s: float, out: np.ndarray) -> None:
    left = math.exp(-step_s / RELEASE_S) if np.abs(rings[RINGS - 1]).max() > 1e-12 else 0.0
    twist = out[TWIST] * left if left else 0.0
    rings *= left
    out[:] = 0.0
    out[TWIST] = twist
    for axis in range(3):
        out[SHIFT + axis] = rings[RINGS - 1, axis]


@compiled
def _move_that_carries(
    pad: np.ndarray, rings: np.ndarray, wanted: tuple[float, float, float], turn: float, unit: float
) -> tuple[float, float, float]:
    """The move after which the rings' mean stretch is `wanted`, by Newton's method.

    The stretch is the gradient of a convex energy, so a step that raises that energy is halved.
    """
    mx = my = mz = sx = sy = sz = 0.0
    lowest = math.inf
    for _ in range(40):
        rx, ry, rz = wanted
        energy = -(rx * mx + ry * my + rz * mz)
        xx = yy = zz = 1e-4
        xy = xz = yz = 0.0
        for j in range(RINGS):
            x, y, z = rings[j, 0] + mx, rings[j, 1] + my, rings[j, 2] + mz
            t = rings[j, 3] + pad[j, LEVER] * turn
            square, reach = x * x + y * y + z * z + t * t, pad[j, REACH] * unit
            share = pad[j, STIFFNESS]
            if square > reach * reach:
                size = math.sqrt(square)
                energy += share * reach * (size - reach / 2)
                share *= reach / size
                soft = share / square
                xx, yy, zz = xx - soft * x * x, yy - soft * y * y, zz - soft * z * z
                xy, xz, yz = xy - soft * x * y, xz - soft * x * z, yz - soft * y * z
            else:
                energy += share * square / 2
            rx, ry, rz = rx - share * x, ry - share * y, rz - share * z
            xx, yy, zz = xx + share, yy + share, zz + share
        if rx * rx + ry * ry + rz * rz < (1e-5 * unit) ** 2:
            break
        if energy > lowest:
            sx, sy, sz = sx / 2, sy / 2, sz / 2
            mx, my, mz = mx - sx, my - sy, mz - sz
            continue
        lowest = energy
        a, b, c = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
        d, e, f = xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy
        sx, sy, sz = a * rx + b * ry + c * rz, b * rx + d * ry + e * rz, c * rx + e * ry + f * rz
        longest = 2 * unit + abs(turn) + math.sqrt(mx * mx + my * my + mz * mz)
        scale = 1 / max(xx * a + xy * b + xz * c, math.sqrt(sx * sx + sy * sy + sz * sz) / longest)
        sx, sy, sz = sx * scale, sy * scale, sz * scale
        mx, my, mz = mx + sx, my + sy, mz + sz
    return mx, my, mz


@compiled
def _advance(
    pad: np.ndarray,
    rings: np.ndarray,
    move: tuple[float, float, float],
    turn: float,
    unit: float,
    restick: float,
    radius: float,
    stiffness: float,
    step_s: float,
    out: np.ndarray,
) -> None:
    """Stretch the rings, let each slip back to its reach, and fill in the outputs.

    The edge of the stuck zone is interpolated between a ring that slips and the next one in.
    """
    out[:] = 0.0
    slipping = twisted = twist_stiffness = outer_reach = 0.0
    outer_slips = 1.0
    for j in range(RINGS):
        x, y, z = rings[j, 0] + move[0], rings[j, 1] + move[1], rings[j, 2] + move[2]
        t = rings[j, 3] + pad[j, LEVER] * turn
        size, reach = math.sqrt(x * x + y * y + z * z + t * t), pad[j, REACH] * unit
        kept = reach / max(size, reach)
        rings[j, 0], rings[j, 1], rings[j, 2], rings[j, 3] = x * kept, y * kept, z * kept, t * kept
        spare = max(reach - size, 0.0)
        slipping += pad[j, AREA] * outer_slips * max(1 - spare / (reach - outer_reach), 0.0)
        outer_slips, outer_reach = max(1 - spare / (restick * unit), 0.0), reach
        out[MICRO_SLIP] += pad[j, AREA] * max(size - reach, 0.0) / step_s
        for axis in range(3):
            out[FORCE + axis] += stiffness * pad[j, STIFFNESS] * rings[j, axis]
        twisted += pad[j, TORQUE] * rings[j, 3]
        twist_stiffness += pad[j, TORQUE] * pad[j, LEVER]
    out[STUCK] = max(1 - slipping, 0.0)
    for axis in range(3):
        out[SHIFT + axis] = rings[RINGS - 1, axis]
    out[TWIST] = twisted / (twist_stiffness * radius)
    out[MOMENT] = stiffness * radius * twisted
