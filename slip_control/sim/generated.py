"""Shapes like shop goods and machine parts, each made from a number: `generated:17`.

The number gives the same shape in every process, so it stands in for a mesh file. The kinds take
turns, so that any run of consecutive numbers holds them all.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from random import Random

import numpy as np

from slip_control.errors import InputError
from slip_control.sim import solids
from slip_control.sim.shape import Mesh, Shape, convex_hull, primitive
from slip_control.sim.solids import Solid

PREFIX = "generated:"
SHORTEST_M, LONGEST_M = 0.025, 0.2
LIGHTEST_KG, HEAVIEST_KG = 0.015, 0.6
_DENSITIES_KG_M3 = (250.0, 2500.0)
_MM = 0.001


def is_generated(name: str) -> bool:
    return name.lower().startswith(PREFIX)


def number_of(name: str) -> int:
    """The 17 of `generated:17`."""
    digits = name[len(PREFIX) :].strip()
    if not re.fullmatch(r"[0-9]{1,12}", digits):
        raise InputError(name, None, f"must end in a whole number, as in {PREFIX}17")
    return int(digits)


def kind_of(number: int) -> str:
    return KINDS[number % len(KINDS)]


def name_of(number: int) -> str:
    return f"{kind_of(number)}_{number}"


def friction_of(number: int) -> float:
    return round(Random(f"friction {number}").uniform(0.5, 1.0), 2)


@lru_cache(maxsize=256)
def generated_shape(number: int, scale: float = 1.0) -> Shape:
    """With a mass of its own. Python promises the same `Random.random` in all its versions."""
    rng = Random(number)
    surface, pieces = _MAKERS[kind_of(number)](rng)
    longest_m = _MM * np.ptp(surface.vertices, axis=0).max()
    scale *= _MM * float(np.clip(longest_m, SHORTEST_M, LONGEST_M) / longest_m)
    heights = surface.vertices[:, 2]
    origin = np.array([*surface.moments()[0][:2], (heights.min() + heights.max()) / 2])
    surface, *placed = (
        Mesh(scale * (one.vertices - origin), one.faces) for one in (surface, *pieces)
    )
    least, most = np.clip(surface.volume() * np.array(_DENSITIES_KG_M3), LIGHTEST_KG, HEAVIEST_KG)
    mass_kg = round(float(least * (most / least) ** rng.random()), 4)
    return Shape(surface, tuple(placed), mass_kg=mass_kg)


# Every maker works in millimetres.


def _sizes(rng: Random, *ranges: tuple[float, float]) -> np.ndarray:
    return np.array([rng.uniform(*span) for span in ranges])


def _convex(points: np.ndarray | Sequence[Sequence[float]]) -> Solid:
    hull = convex_hull(np.array(points, float))
    return Solid(hull, (hull,))


def _primitive(kind: str, size: np.ndarray, top: float = 0.0) -> Solid:
    return Solid(hull := primitive(kind, size, top).surface, (hull,))


def _box(rng: Random) -> Solid:
    return _primitive("box", _sizes(rng, (25, 60), (30, 100), (30, 180)))


def _slab(rng: Random) -> Solid:
    return _primitive("box", _sizes(rng, (50, 150), (30, 90), (10, 25)))


def _can(rng: Random) -> Solid:
    width, height = _sizes(rng, (30, 85), (25, 140))
    return solids.stacked([[(width / 2, 0), (width / 2, height)]])


def _bottle(rng: Random) -> Solid:
    radius, body, shoulder, neck, share, flat = _sizes(
        rng, (20, 42), (50, 130), (12, 35), (12, 30), (0.3, 0.55), (0.55, 1.3)
    )
    top = body + shoulder
    belly = [(0.9 * radius, 0), (radius, 4), (radius, body), (share * radius, top)]
    bottle = solids.stacked([belly, [(share * radius, top), (share * radius, top + neck)]])
    return bottle.mapped(np.diag([min(flat, 1.0), 1, 1]))


def _ball(rng: Random) -> Solid:
    return _primitive("sphere", np.full(3, rng.uniform(30, 85)))


def _ellipsoid(rng: Random) -> Solid:
    return _primitive("ellipsoid", _sizes(rng, (45, 130), (35, 80), (25, 65)))


def _cone(rng: Random) -> Solid:
    radius, height, share = _sizes(rng, (20, 45), (35, 130), (0.15, 0.8))
    return solids.stacked([[(radius, 0), (share * radius, height)]])


def _rod(rng: Random) -> Solid:
    radius, length = _sizes(rng, (7, 18), (80, 200))
    sides = 6 if rng.random() < 0.3 else solids.SIDES
    lying = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    return solids.stacked([[(radius, 0), (radius, length)]], sides).mapped(lying)


def _wedge(rng: Random) -> Solid:
    length, width, height, apex = _sizes(rng, (45, 140), (25, 70), (25, 70), (0, 0.5))
    outline = [(0, 0), (length, 0), (apex * length, height)]
    return _convex([(x, y, z) for x, z in outline for y in (0, width)])


def _stone(rng: Random) -> Solid:
    """A random convex solid: points on an ellipsoid, one in each octant and a few anywhere."""
    half = _sizes(rng, (30, 75), (22, 45), (18, 35))
    octants = 2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1
    points = [signs * _sizes(rng, *[(0.3, 1)] * 3) for signs in octants]
    points += [_sizes(rng, *[(-1, 1)] * 3) for _ in range(int(rng.uniform(2, 14)))]
    return _convex(half * points / np.linalg.norm(points, axis=1, keepdims=True))


def _bars(rng: Random) -> np.ndarray:
    """The length, width, height and bar width of a letter that lies flat."""
    return _sizes(rng, (70, 160), (55, 110), (15, 45), (12, 24))


def _ell(rng: Random) -> Solid:
    length, width, height, bar = _bars(rng)
    return solids.boxes([(0, length, 0, bar, 0, height), (0, bar, bar, width, 0, height)])


def _tee(rng: Random) -> Solid:
    length, width, height, bar = _bars(rng)
    head = (0, bar, -width / 2, width / 2, 0, height)
    return solids.boxes([head, (bar, length, -bar / 2, bar / 2, 0, height)])


def _channel(rng: Random) -> Solid:
    length, width, height, bar = _bars(rng)
    legs = [(x, x + bar, bar, width, 0, height) for x in (0, length - bar)]
    return solids.boxes([(0, length, 0, bar, 0, height), *legs])


def _hammer(rng: Random) -> Solid:
    length, grip, head, reach = _sizes(rng, (120, 200), (7, 11), (12, 18), (30, 50))
    handle = (2 * head, length, -1.3 * grip, 1.3 * grip, -grip, grip)
    return solids.boxes([(0, 2 * head, -reach, reach, -head, head), handle])


def _drill(rng: Random) -> Solid:
    """A motor with its chuck, a raked handle and a battery, on its side."""
    length, motor, grip, handle, rake = _sizes(
        rng, (90, 140), (18, 27), (12, 17), (55, 90), (0, 0.25)
    )
    foot = motor + handle
    blocks = [
        (0, length, -motor, motor, -motor, motor),
        (length, length + 30, -grip, grip, -grip, grip),
        (20, 20 + 2.4 * grip, motor, foot, -grip, grip),
        (10, 0.7 * length + 10, foot, foot + 28, -motor, motor),
    ]
    return solids.boxes(blocks).mapped(np.array([[1, -rake, 0], [0, 1, 0], [0, 0, 1]]))


def _tray(rng: Random) -> Solid:
    length, width, height, wall = _sizes(rng, (70, 150), (50, 100), (20, 55), (4, 7))
    ends = [(x, x + wall, 0, width, wall, height) for x in (0, length - wall)]
    sides = [(wall, length - wall, y, y + wall, wall, height) for y in (0, width - wall)]
    return solids.boxes([(0, length, 0, width, 0, wall), *ends, *sides])


def _cup(rng: Random) -> Solid:
    """From a tall beaker to a wide bowl."""
    foot, height, wall, flare = _sizes(rng, (22, 42), (40, 100), (3.5, 6), (0, 1))
    return solids.cup(foot, foot + flare * (105 - height) * 0.6, height, wall)


def _arc(rng: Random) -> Solid:
    radius, thick, turn = _sizes(rng, (50, 100), (10, 19), (1.2, 2.4))
    around = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    section = np.column_stack([radius + thick * np.cos(around), thick * np.sin(around)])
    return solids.bent(section, turn, 6)


def _dumbbell(rng: Random) -> Solid:
    bar, length, *ends = _sizes(rng, (7, 13), (35, 90), (18, 36), (18, 36), (12, 35), (12, 35))
    heights = np.cumsum([0, ends[2], length, ends[3]])
    steps = zip((ends[0], bar, ends[1]), pairwise(heights), strict=True)
    return solids.stacked([[(radius, low), (radius, high)] for radius, (low, high) in steps])


def _flange(rng: Random) -> Solid:
    radius, plate, share, hub = _sizes(rng, (25, 55), (8, 18), (0.3, 0.6), (15, 60))
    boss = [(share * radius, plate), (share * radius, plate + hub)]
    return solids.stacked([[(radius, 0), (radius, plate)], boss])


_MAKERS: dict[str, Callable[[Random], Solid]] = {
    "box": _box,
    "can": _can,
    "bottle": _bottle,
    "ell": _ell,
    "ball": _ball,
    "wedge": _wedge,
    "cup": _cup,
    "rod": _rod,
    "hammer": _hammer,
    "slab": _slab,
    "cone": _cone,
    "arc": _arc,
    "stone": _stone,
    "tee": _tee,
    "ellipsoid": _ellipsoid,
    "drill": _drill,
    "flange": _flange,
    "channel": _channel,
    "dumbbell": _dumbbell,
    "tray": _tray,
}
KINDS = tuple(_MAKERS)
"""Adding one would change the shape of every number."""
