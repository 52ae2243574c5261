"""A pad laid flat, as its object sees it: the tip is up, and the map's rim is at radius 1."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from slip_control.recordings.rig import RigSpec
from slip_control.reports.monitoring.readings import PadReadings
from slip_control.tactile.biotac.layout import DIRECTIONS
from slip_control.tactile.taxels.layout import TaxelLayout

FULL_STRAIN = 2.0
FULL_FORCE_N = 10.0
FULL_SHEAR_N = 4.0
"""Where the colours end and the arrow meets the rim. Each goes by the square root up to there."""
_FULL_GRID_N = 2 * FULL_FORCE_N
"""Over all of a grid's taxels, of which the middle ones take the most."""
LEFT_OUT = (96, 96, 96)
TAXEL_SHEAR = (255, 110, 190)
_SCALE = np.array([(56, 58, 118), (49, 104, 142), (33, 160, 135), (122, 209, 81), (253, 231, 37)])
_RIM_RAD = math.radians(88)


class PadMap(NamedTuple):
    """Where one pad's taxels lie. A pad without any has one site.

    A BioTac is unfolded about its apex, keeping angles from there, and a grid is drawn to
    scale. Any other sensor's taxels fill a square in reading order, since their places are unknown.

    Attributes:
        turn_rad: From the finger's length to a grid's x.
    """

    taxels: int
    is_biotac: bool = False
    grid: TaxelLayout | None = None
    turn_rad: float = 0.0

    def __hash__(self) -> int:
        return hash((self.taxels, self.is_biotac, self.turn_rad))

    def sites(self) -> np.ndarray:
        """Right and up, shape (sites, 2)."""
        if self.grid:
            return self.turned(self.grid.positions_m()) / self._half_width_m(self.grid)
        if self.is_biotac and self.taxels in DIRECTIONS:
            flat = _flat(DIRECTIONS[self.taxels])
            from_apex = np.arccos(-DIRECTIONS[self.taxels][:, 1]) / _RIM_RAD
            return flat * (from_apex / np.linalg.norm(flat, axis=1))[:, None]
        count = max(self.taxels, 1)
        across = math.ceil(math.sqrt(count))
        row, column = np.divmod(np.arange(count), across)
        return np.column_stack((column - column.max() / 2, row.max() / 2 - row)) * 1.5 / across

    def turned(self, vectors: np.ndarray) -> np.ndarray:
        """From a grid's x and y to right and up, or back again."""
        cos, sin = math.cos(self.turn_rad), math.sin(self.turn_rad)
        return vectors[..., :2] @ np.array([[sin, cos], [cos, -sin]])

    def outline(self) -> np.ndarray:
        """The rim as a closed line, shape (points, 2)."""
        if self.grid:
            return self._corners_m(self.grid) / self._half_width_m(self.grid)
        turn = np.linspace(0, 2 * np.pi, 49)
        return np.column_stack((np.cos(turn), np.sin(turn)))

    def is_outside(self, places: np.ndarray) -> np.ndarray:
        if not self.grid:
            return np.linalg.norm(places, axis=-1) > 1
        places_m = self.turned(places) * self._half_width_m(self.grid)
        return np.asarray((np.abs(places_m) > _half_size_m(self.grid)).any(axis=-1))

    def taxel_arrows(self, force_n: np.ndarray) -> np.ndarray:
        """Each taxel's shear on a grid's map, shape (taxels, 2). The longest is half a pitch."""
        assert self.grid
        return self.pitch() / 2 * _by_root(self.turned(force_n), FULL_SHEAR_N / self.taxels)

    def pitch(self) -> float:
        """Between a grid's nearest taxels."""
        assert self.grid
        return float(self.grid.pitches_m.min() / self._half_width_m(self.grid))

    def _corners_m(self, grid: TaxelLayout) -> np.ndarray:
        corners = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1), (1, 1)])
        return self.turned(corners * _half_size_m(grid))

    def _half_width_m(self, grid: TaxelLayout) -> float:
        return float(np.abs(self._corners_m(grid)).max())


def pad_maps(rig: RigSpec, taxels: int) -> list[PadMap]:
    """One for each of that rig's pads, whose readings have that many taxels."""
    return maps_of(rig.pads, taxels, rig.sensor.taxels, is_biotac=not rig.channels)


def maps_of(
    pads: tuple[str, ...], taxels: int, grid: TaxelLayout | None, *, is_biotac: bool
) -> list[PadMap]:
    if grid is None or grid.count != taxels:
        return [PadMap(taxels, is_biotac)] * len(pads)
    return [PadMap(taxels, False, grid, turn) for turn in grid.turns_rad(pads).tolist()]


@cache
def polygons(pad: PadMap) -> list[np.ndarray]:
    """For each site, the corners of the part of the map that is nearest to it: its Voronoi cell."""
    sites, rim = pad.sites(), pad.outline()[:-1]
    if pad.grid:
        return list(sites[:, None] + _cell_of_grid(pad, rim))
    if not pad.is_biotac and pad.taxels > 1:  # In a square, whose corners may pass the rim.
        half = (sites[1, 0] - sites[0, 0]) / 2
        return list(sites[:, None] + half * np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]))
    return [_nearest_part(rim, site, sites) for site in sites]


@cache
def cells(pad: PadMap, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """Of a square picture: each pixel's nearest site, and whether it is a border or off the map."""
    steps = (np.arange(pixels) + 0.5) * 2 / pixels - 1
    places = np.stack(np.meshgrid(steps, -steps), axis=-1)
    nearest = KDTree(pad.sites()).query(places)[1]
    hidden = pad.is_outside(places)
    for axis in (0, 1):
        hidden |= nearest != np.roll(nearest, 1, axis)
    return nearest, hidden


def shades(shares: np.ndarray) -> np.ndarray:
    """The colours of shares of the full scale, as uint8 with a last axis of red, green and blue."""
    steps = np.sqrt(np.clip(np.nan_to_num(shares), 0, 1)) * (len(_SCALE) - 1)
    parts = [np.interp(steps, range(len(_SCALE)), part) for part in _SCALE.T]
    return np.stack(parts, axis=-1).astype(np.uint8)


def colour_scale(readings: PadReadings) -> tuple[np.ndarray, float, str]:
    """What the colours show, shape (pads, sites); where they end; and both in words."""
    if readings.taxel_force_n is not None and readings.taxel_force_n.size:
        full_n = _FULL_GRID_N / readings.taxel_force_n.shape[1]
        return readings.taxel_force_n[..., 2], full_n, f"Taxel force, 0 to {full_n:.2g} N"
    if readings.strain.shape[1]:
        return readings.strain, FULL_STRAIN, f"Strain, 0 to {FULL_STRAIN:g}"
    return readings.force_n[:, None], FULL_FORCE_N, f"Force, 0 to {FULL_FORCE_N:g} N"


def site_colours(readings: PadReadings) -> np.ndarray:
    """Shape (pads, sites, 3)."""
    values, full, _ = colour_scale(readings)
    colours = shades(values / full)
    colours[~readings.working] = LEFT_OUT
    return colours


def shear_arrows(shear_n: np.ndarray) -> np.ndarray:
    """The way that the object drags each pad, right and up, shape (pads, 2); 0 if unknown."""
    return _by_root(shear_on_map(shear_n), FULL_SHEAR_N)


def shear_on_map(shear_n: np.ndarray) -> np.ndarray:
    """The same directions, with the size of each pad's shear in newtons."""
    shear_n = np.nan_to_num(shear_n, posinf=0.0, neginf=0.0)
    flat = _flat(shear_n)
    stretch = np.linalg.norm(shear_n, axis=1) / np.maximum(np.linalg.norm(flat, axis=1), 1e-9)
    return flat * stretch[:, None]


def caption(working: bool, force_n: float, shear_n: np.ndarray) -> str:
    """One pad's forces in words."""
    if not working:
        return "left out"
    size_n = float(np.linalg.norm(shear_n))
    return f"{force_n:.1f} N" + (f", shear {size_n:.1f} N" if math.isfinite(size_n) else "")


def _by_root(vectors: np.ndarray, full: float) -> np.ndarray:
    """The same directions, with a length that reaches 1 at `full`."""
    vectors = np.nan_to_num(vectors, posinf=0.0, neginf=0.0)
    sizes = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return vectors * np.sqrt(np.minimum(sizes / full, 1)) / sizes


def _cell_of_grid(pad: PadMap, rim: np.ndarray) -> np.ndarray:
    assert pad.grid
    return pad.turned(pad.turned(rim) / (pad.grid.columns, pad.grid.rows))


def _nearest_part(corners: np.ndarray, site: np.ndarray, sites: np.ndarray) -> np.ndarray:
    """Of a convex polygon, by cutting it along the bisector towards each other site in turn."""
    for other in sites[np.argsort(np.linalg.norm(sites - site, axis=1))[1:]]:
        beyond = (corners - (site + other) / 2) @ (other - site)
        if beyond.max() <= 0:
            continue
        kept = []
        for at in range(len(corners)):
            if beyond[at - 1] * beyond[at] < 0:
                share = beyond[at - 1] / (beyond[at - 1] - beyond[at])
                kept.append(corners[at - 1] + share * (corners[at] - corners[at - 1]))
            if beyond[at] <= 0:
                kept.append(corners[at])
        corners = np.array(kept)
    return corners


def _half_size_m(grid: TaxelLayout) -> np.ndarray:
    return grid.pitches_m * (grid.columns, grid.rows) / 2


def _flat(vectors: np.ndarray) -> np.ndarray:
    """Seen along a pad's y with its x up, its z points left."""
    return np.column_stack((-vectors[:, 2], vectors[:, 0]))
