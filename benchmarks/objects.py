"""Objects for the grasp benchmarks, made by code. The planner was tuned on `TUNING` alone."""

from pathlib import Path

import numpy as np
import trimesh


def turned(profile_mm, sides=48):
    """A solid of revolution from (radius, height) points."""
    return trimesh.creation.revolve(np.array(profile_mm, float), sections=sides)


def mug(radius=38, height=95, wall=4, reach=28):
    body = turned(
        [(0, 0), (radius, 0), (radius, height), (radius - wall, height), (radius - wall, 6), (0, 6)]
    )
    along, around = np.meshgrid(np.linspace(-1, 1, 13) * np.pi / 2, np.arange(10) * np.pi / 5)
    bend = reach + 5 * np.cos(around)
    points = [
        radius - 2 + bend * np.cos(along),
        5 * np.sin(around),
        height / 2 + bend * np.sin(along),
    ]
    index = np.arange(130).reshape(10, 13)
    a, b = index[:, :-1].ravel(), np.roll(index, -1, axis=0)[:, :-1].ravel()
    faces = [np.column_stack([a, b, b + 1]), np.column_stack([a, b + 1, a + 1])]
    for ring in (index[::-1, 0], index[:, -1]):
        faces.append([(ring[0], ring[at], ring[at + 1]) for at in range(1, 9)])
    handle = trimesh.Trimesh(np.reshape(points, (3, -1)).T, np.vstack(faces))
    return trimesh.util.concatenate([body, handle])


def bottle(radius=33, height=200, neck=13):
    shoulder = 0.62 * height
    outline = [(radius, 0), (radius, shoulder), (neck, shoulder + 40), (neck, height)]
    return turned([(0, 0), *outline, (0, height)])


def prism(sides, radius, height):
    return turned([(0, 0), (radius, 0), (radius, height), (0, height)], sides)


def stone(seed):
    points = np.random.default_rng(seed).standard_normal((150, 3))
    points *= (36, 30, 55) / np.linalg.norm(points, axis=1, keepdims=True)
    points[:, 2] = np.maximum(points[:, 2], -42)
    return trimesh.convex.convex_hull(points)


def pear():
    outline = [(18, 0), (33, 12), (38, 32), (32, 55), (21, 75), (16, 95), (8, 106)]
    return turned([(0, 0), *outline, (0, 108)])


def goblet():
    outline = [(32, 0), (32, 4), (6, 10), (6, 55), (26, 70), (36, 100), (34, 150), (31, 150)]
    return turned([(0, 0), *outline, (33, 100), (23, 73), (0, 64)], 32)


TUNING = {
    "box": "box:0.06,0.06,0.1",
    "ball": "sphere:0.07",
    "cone": "cone:0.08,0.14",
    "mug": mug,
    "bottle": bottle,
    "can": "cylinder:0.053,0.09",
    "carton": "box:0.09,0.04,0.16",
    "tumbler": "cone:0.055,0.11,0.08",
    "stone": lambda: stone(1),
    "pear": pear,
}
UNSEEN = {
    "box": "box:0.05,0.075,0.085",
    "ball": lambda: trimesh.creation.icosphere(3, 32),
    "cone": lambda: turned([(0, 0), (38, 0), (0, 120)]),
    "mug": lambda: mug(42, 105, 5, 31),
    "bottle": lambda: bottle(37, 225, 15),
    "egg": "ellipsoid:0.06,0.066,0.09",
    "capsule": "capsule:0.045,0.14",
    "hexagon": lambda: prism(6, 34, 110),
    "goblet": goblet,
    "stone": lambda: stone(2),
}


def as_arguments(objects, folder: Path) -> dict[str, str]:
    """Each as `slip-control grasp` takes it. Meshes are written to `folder`, in millimetres."""
    named = {}
    for name, source in objects.items():
        named[name] = source if isinstance(source, str) else str(folder / f"{name}.stl")
        if not isinstance(source, str):
            source().export(named[name])
    return named
