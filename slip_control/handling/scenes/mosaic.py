"""Lays parts out in rows and columns, as on a tray or a pallet."""

from collections.abc import Sequence
from itertools import product
from math import ceil

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.handling.scenes.parts import Part
from slip_control.handling.scenes.pile import Pile, as_pose, turned
from slip_control.handling.scenes.settings import SceneSettings

_DRAWS = 50
"""Of one part's tolerances, until it is clear of its neighbours and the walls."""
_TOUCH_M = 0.0001


def mosaic(parts: Sequence[Part], scene: SceneSettings, rng: np.random.Generator) -> np.ndarray:
    """The poses at rest, shape (n, 7). The parts fill the places row by row, from -x and -y.

    The middle of each part's footprint is on its place.
    """
    turn = Rotation.from_euler("xyz", scene.orientation_deg, degrees=True)
    sizes = [np.ptp(turn.apply(part.shape.hull.vertices), axis=0)[:2] for part in parts]
    spots = places(len(parts), scene, np.max(sizes, axis=0))
    pile = Pile(parts, scene)
    for index, (part, spot) in enumerate(zip(parts, spots, strict=True)):
        pile.bodies.place(index, _pose(part, spot, scene.orientation_deg))
    if fault := _clash(pile, parts, range(len(parts)), scene):
        raise InputError("scene.layout", None, f"{fault}; change the spacing, or use fewer parts")
    for index, (part, spot) in enumerate(zip(parts, spots, strict=True)):
        for _ in range(_DRAWS):
            shift = scene.place_tolerance_m * rng.uniform(-1, 1, 2)
            angles = scene.orientation_deg + rng.uniform(-1, 1, 3) * scene.angle_tolerance_deg
            pile.bodies.place(index, _pose(part, spot + shift, angles))
            if not (fault := _clash(pile, parts, [index], scene)):
                break
        else:
            cause = f"{fault} in {_DRAWS} draws of the tolerances; make them smaller"
            raise InputError("scene.layout", None, cause)
    if not (pile.settle() and pile.settle_fully()):
        raise InputError("scene.orientation_deg", None, "the parts do not come to rest like this")
    if not pile.holds(len(parts)):
        cause = f"the parts topple like this, and one leaves the {scene.container}"
        raise InputError("scene.orientation_deg", None, cause)
    return pile.bodies.poses()


def places(count: int, scene: SceneSettings, footprint_m: np.ndarray) -> np.ndarray:
    """The first `count` places of the mosaic, which is centred on the floor, shape (count, 2)."""
    grids = product(
        [scene.rows] if scene.rows else range(1, count + 1),
        [scene.columns] if scene.columns else range(1, count + 1),
    )
    enough = [
        (rows, columns)
        for rows, columns in grids
        if rows * columns >= count
        and (scene.rows or rows == ceil(count / columns))
        and (scene.columns or columns == ceil(count / rows))
    ]
    if not enough:
        cause = f"{scene.rows} rows of {scene.columns} columns have no room for {count} parts"
        raise InputError("scene.rows", None, cause)

    def spacing_m(rows: int, columns: int) -> np.ndarray:
        even = np.divide(scene.size_m[:2], _extent(rows, columns, scene) + 1)
        return np.array([scene.column_spacing_m or even[0], scene.row_spacing_m or even[1]])

    def least_gap_m(grid: tuple[int, int]) -> float:
        spacing = spacing_m(*grid)
        beside = scene.size_m[:2] - _extent(*grid, scene) * spacing
        return float((np.minimum(spacing, beside) - footprint_m).min())

    rows, columns = max(enough, key=least_gap_m)
    row, column = np.divmod(np.arange(count), columns)
    steps = np.column_stack([column + (scene.layout == "quincunx") * (row % 2) / 2, row])
    return (steps - _extent(rows, columns, scene) / 2) * spacing_m(rows, columns)


def _extent(rows: int, columns: int, scene: SceneSettings) -> np.ndarray:
    """From the first place to the last along x and y, in spacings."""
    return np.array([columns - 1 + (scene.layout == "quincunx" and rows > 1) / 2, rows - 1])


def _pose(part: Part, spot: np.ndarray, angles_deg: Sequence[float] | np.ndarray) -> np.ndarray:
    turn = Rotation.from_euler("xyz", angles_deg, degrees=True)
    points = turn.apply(part.shape.hull.vertices)
    low, high = points.min(axis=0), points.max(axis=0)
    return as_pose([*(spot - (low + high)[:2] / 2), -low[2]], turn)


def _clash(pile: Pile, parts: Sequence[Part], indices: Sequence[int], scene: SceneSettings) -> str:
    """What one of those parts runs into, if anything."""
    poses = pile.bodies.poses()
    for index in indices:
        reach = np.abs(turned(parts[index].shape.hull.vertices, poses[index])[:, :2]).max(axis=0)
        if (over_m := (reach - np.divide(scene.size_m[:2], 2)).max()) > _TOUCH_M:
            edge = "the bin's wall" if scene.container == "bin" else "the table's area"
            return (
                f"{_named(parts, index)} reaches {1e3 * over_m:.3g} mm past {edge} (scene.size_m)"
            )
    numbers = {body: index for index, body in enumerate(pile.bodies.ids)}
    for pair in pile.overlapping(_TOUCH_M):
        if all(body in numbers for body in pair):
            return " overlaps ".join(_named(parts, numbers[body]) for body in sorted(pair))
    return ""


def _named(parts: Sequence[Part], index: int) -> str:
    return f"part {index + 1} ({parts[index].name})"
