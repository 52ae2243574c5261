"""The real-time form of the soft fingertip: concentric rings that let go from the rim inward.

It is an Iwan model: every element is a spring behind a Coulomb slider (a Jenkins element), in which
shear and twist share the friction. Rings of equal area follow the stuck zone. The skin passes load
from ring to ring, so the force is carried by a few further elements that have no area. All are
fitted to the full model (`ring_fit`), and scaled by the contact radius a, the stiffness k and the
friction limit μ Fn. Apart from viscosity and the fitted coupling of shear with twist, element j's
stretch z_j, shape (4,), m, follows a shift du and a twist dθ by

    z_j += (du, LEVER_j a dθ), then is scaled back to |z_j| <= SLIP_STRETCH_j μ Fn / k
    force = k Σ SHARE_j z_j[:3], and torque = k a Σ TORQUE_j z_j[3], over the carrying elements

In use:

    state, out = new_state(5), np.zeros((5, OUTPUTS))
    load_pads(BIOTAC_PAD, state, normal_n, shear_n, friction, sliding_m_s, twist_rad_s, 0.005, out)
    out[:, STUCK], out[:, SHIFT : SHIFT + 3], out[:, TWIST], out[:, MICRO_SLIP]

On a BioTac SP at 1 N and a friction of 0.8, a shear of 0.5 N shifts the skin by 0.09 mm and leaves
0.4 of the patch stuck. The shift reaches 0.17 mm at the limit, and the twist 0.05 rad.
"""

import math

import numpy as np

from slip_control.compiled import compiled, in_place
from slip_control.mechanics.biotac_pad import FITTED

Vector = tuple[float, float, float]

RINGS, ELEMENTS = 12, 17
"""A pad has shape (2, ELEMENTS + 2, 4): the tables of a light and of a firm contact. Their rows are
the rings from the rim inward, the elements that carry the load, and these two:"""
TIP, CONTACT = ELEMENTS, ELEMENTS + 1
"""The tip's radius, E, shear stiffness per contact radius and τ; the contact's radius and the three
constants of shear with twist."""

SLIP_STRETCH, LEVER, SHARE, TORQUE = range(4)
"""An element's columns: the stretch at which it slips, over friction limit / stiffness; its arm,
over the contact radius; its share of the area or of the stiffness; and its weight in the torque."""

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
RESTICK = 0.1
"""Under a given force, a slipped ring counts as stuck again by degrees, and wholly once the load
has fallen by this share of the friction limit. Noise in the force then hardly shows."""

BIOTAC_PAD = np.array(FITTED)


def new_state(pads: int) -> np.ndarray:
    """Unloaded pads, shape (n, 2, ELEMENTS, 5): each one's elements, and room for its table.

    An element keeps its stretch in shear (x, y, z) and in twist, in m. The last column holds how
    much more a ring could take when the one outside it let go, and in the last row the twist.
    """
    return np.zeros((pads, 2, ELEMENTS, 5))


@in_place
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
        pad: `BIOTAC_PAD`, or another from `ring_fit.fit_pad`.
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
    viscous = 1 + pad[0, TIP, 3] / step_s
    for i in range(len(state)):
        elements = state[i, 0]
        table = state[i, 1]
        fx, fy, fz = shear_n[i, 0], shear_n[i, 1], shear_n[i, 2]
        load = math.sqrt(fx * fx + fy * fy + fz * fz)
        limit_n = friction[i] * normal_n[i]
        finite = math.isfinite(load + limit_n + sliding_m_s[i] + twist_rad_s[i])
        if not (finite and normal_n[i] > TOUCH_N and limit_n > 0):
            _release(elements, step_s, out[i])
            continue
        radius, stiffness = _contact(pad, normal_n[i], table)
        unit = max(limit_n, load / 0.999) / stiffness
        turn = twist_rad_s[i] * step_s * radius * viscous
        sliding = sliding_m_s[i] > SLIDING_M_S
        for j in range(ELEMENTS):
            slip_stretch = table[j, SLIP_STRETCH] * unit
            for axis in range(4):  # A grip that collapses lets the skin spring back first.
                elements[j, axis] = min(max(elements[j, axis], -3 * slip_stretch), 3 * slip_stretch)
            if sliding:
                elements[j, 3] /= 1 + sliding_m_s[i] * step_s / slip_stretch
        wanted = (fx / stiffness, fy / stiffness, fz / stiffness)
        move = _solve_displacement(table, elements, wanted, turn, unit)
        scales = (unit, radius, stiffness, viscous, step_s)
        _advance(pad, table, elements, move, turn, scales, RESTICK, out[i])
        if sliding:
            out[i, MICRO_SLIP] = 0.0
        if sliding or load >= 0.999 * limit_n:
            out[i, STUCK] = 0.0


@compiled
def drag_pad(
    pad: np.ndarray, normal_n: float, friction: float, path: np.ndarray, step_s: float
) -> np.ndarray:
    """Move an object over one pad that starts unloaded; the outputs, shape (steps, OUTPUTS).

    Args:
        pad: As for `load_pads`.
        normal_n: Positive.
        friction: The coefficient; positive.
        path: The object's x, y (m) and angle (rad) on the pad, from zeros, shape (steps, 3).
        step_s: Time between rows.
    """
    table = np.empty((ELEMENTS, 4))
    viscous = 1 + pad[0, TIP, 3] / step_s
    state = np.zeros((ELEMENTS, 5))
    out = np.zeros((len(path), OUTPUTS))
    radius, stiffness = _contact(pad, normal_n, table)
    scales = (friction * normal_n / stiffness, radius, stiffness, viscous, step_s)
    out[0, STUCK] = 1.0
    for k in range(1, len(path)):
        x, y = viscous * (path[k, 0] - path[k - 1, 0]), viscous * (path[k, 1] - path[k - 1, 1])
        turn = viscous * (path[k, 2] - path[k - 1, 2]) * radius
        _advance(pad, table, state, (x, y, 0.0), turn, scales, 1e-3, out[k])
    return out


@in_place
def contact_radius_m(pad: np.ndarray, normal_n: float) -> float:
    """Of the patch under that force."""
    tip, young = pad[0, TIP, 0], pad[0, TIP, 1]
    depth = min(math.sqrt(normal_n / (math.pi * young)), tip / 2)
    return math.sqrt(depth * (2 * tip - depth))


@in_place
def _contact(pad: np.ndarray, normal_n: float, table: np.ndarray) -> tuple[float, float]:
    """Fill in this contact's table; its radius (m) and shear stiffness (N/m).

    The table depends on the skin's thickness over the contact radius, so it is blended in that.
    """
    radius = contact_radius_m(pad, normal_n)
    light = pad[0, CONTACT, 0]
    firm = pad[1, CONTACT, 0]
    blend = min(max((1 / light - 1 / radius) / (1 / light - 1 / firm), 0.0), 1.0)
    for j in range(ELEMENTS):
        for column in range(4):
            table[j, column] = (1 - blend) * pad[0, j, column] + blend * pad[1, j, column]
    carried = 0.0
    for j in range(RINGS, ELEMENTS):
        carried += table[j, SLIP_STRETCH] * table[j, SHARE]
    for j in range(RINGS, ELEMENTS):  # Together they carry exactly the friction limit.
        table[j, SHARE] /= carried
    return radius, pad[0, TIP, 2] * radius


@in_place
def _release(state: np.ndarray, step_s: float, out: np.ndarray) -> None:
    decay = math.exp(-step_s / RELEASE_S)
    for j in range(ELEMENTS):
        for column in range(5):
            state[j, column] *= decay if abs(state[j, column]) > 1e-15 else 0.0
    out[:] = 0.0
    out[TWIST] = state[-1, 4]
    for axis in range(3):
        out[SHIFT + axis] = state[-1, axis]


@in_place
def _solve_displacement(
    table: np.ndarray, state: np.ndarray, wanted: Vector, turn: float, unit: float
) -> Vector:
    """The move after which the loaded elements' mean stretch is `wanted`, by Newton's method.

    The stretch is the gradient of a convex energy, so a step that raises that energy is halved.
    """
    mx = my = mz = sx = sy = sz = 0.0
    lowest = math.inf
    for _ in range(60):
        rx, ry, rz = wanted
        energy = -(rx * mx + ry * my + rz * mz)
        xx = yy = zz = 1e-7
        xy = xz = yz = 0.0
        for j in range(RINGS, ELEMENTS):
            x, y, z = state[j, 0] + mx, state[j, 1] + my, state[j, 2] + mz
            t = state[j, 3] + table[j, LEVER] * turn
            square = x * x + y * y + z * z + t * t
            slip_stretch = table[j, SLIP_STRETCH] * unit
            share = table[j, SHARE]
            if square > slip_stretch * slip_stretch:
                size = math.sqrt(square)
                energy += share * slip_stretch * (size - slip_stretch / 2)
                share *= slip_stretch / size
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


@in_place
def _advance(
    pad: np.ndarray,
    table: np.ndarray,
    state: np.ndarray,
    move: Vector,
    turn: float,
    scales: tuple[float, float, float, float, float],
    restick: float,
    out: np.ndarray,
) -> None:
    """Stretch the elements, let each slip back to its limit, and fill in the outputs.

    Force goes with stretch plus τ times its rate, so `move` and `turn` come multiplied by
    `viscous`, which is 1 + τ / step.
    """
    unit, radius, stiffness, viscous, step_s = scales
    sheared_flow = pad[0, CONTACT, 1]
    twisted_flow = pad[0, CONTACT, 2]
    out[:] = 0.0
    slipping = twisted = twist_stiffness = outer_slip_stretch = outer_margin = 0.0
    for j in range(ELEMENTS):
        x, y, z = state[j, 0] + move[0], state[j, 1] + move[1], state[j, 2] + move[2]
        t = state[j, 3] + table[j, LEVER] * turn
        square = x * x + y * y + z * z + t * t + 1e-30
        slip_stretch = table[j, SLIP_STRETCH] * unit
        size = math.sqrt(square)
        twisting = t * t / square
        if j < RINGS:
            # Under shear and twist at once the stuck zone moves aside, and lasts longer.
            slip_stretch *= 1 + pad[0, CONTACT, 3] * twisting * (1 - twisting) ** 2
            margin = max(slip_stretch - size, 0.0) / unit
            if outer_margin > 0:
                state[j, 4] = margin - outer_margin
            if outer_margin < restick:  # The stuck zone's edge may lie within this ring.
                width = max(state[j, 4], table[j, SLIP_STRETCH] - outer_slip_stretch)
                edge = min(max(1 - (margin - outer_margin) / width, 0.0), 1.0)
                slipping += table[j, SHARE] * edge * (1 - (outer_margin / restick) ** 3)
            outer_margin = margin
            outer_slip_stretch = table[j, SLIP_STRETCH]
            out[MICRO_SLIP] += table[j, SHARE] * max(size - slip_stretch, 0.0) / (viscous * step_s)
        kept = slip_stretch / max(size, slip_stretch)
        x, y, z, t = x * kept, y * kept, z * kept, t * kept
        if j >= RINGS:
            out[FORCE] += stiffness * table[j, SHARE] * x
            out[FORCE + 1] += stiffness * table[j, SHARE] * y
            out[FORCE + 2] += stiffness * table[j, SHARE] * z
            twisted += table[j, TORQUE] * t
            twist_stiffness += table[j, TORQUE] * table[j, LEVER]
            if kept < 1:  # A slipping patch gives up shear and twist at different rates.
                flow = sheared_flow + (twisted_flow - sheared_flow) * math.sqrt(twisting)
                t /= 1 + flow * (1 - kept)
                rescale = slip_stretch / math.sqrt(x * x + y * y + z * z + t * t)
                x, y, z, t = x * rescale, y * rescale, z * rescale, t * rescale
        for axis, strained in enumerate((x, y, z, t)):
            state[j, axis] += (strained - state[j, axis]) / viscous
    out[STUCK] = 1 - slipping if slipping < 0.999 else 0.0
    for axis in range(3):
        out[SHIFT + axis] = state[-1, axis]
    out[TWIST] = state[-1, 4] = twisted / (twist_stiffness * radius)
    out[MOMENT] = stiffness * radius * twisted
