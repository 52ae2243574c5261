"""The grasps that a policy may choose from: reachable, free of collisions, and described."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from slip_control.handling.picking.arm import CellArm
from slip_control.handling.picking.height_map import HeightMap
from slip_control.handling.picking.proposals import GraspSource, Proposals
from slip_control.handling.picking.settings import PickSettings
from slip_control.handling.picking.view import SeenPart, View

FEATURES = (
    "quality",
    "height_m",
    "below_highest_m",
    "part_bottom_m",
    "part_height_m",
    "visible",
    "covered",
    "crowded",
    "approach_lean_rad",
    "lever_m",
    "over_centre_m",
    "part_length_m",
    "part_bulk_m",
    "wall_distance_m",
    "failures",
)
"""What every candidate is described by. Its `GraspSource` adds its own details."""
DESCENT_M = 0.05
_LOWEST_LIFT_M = 0.1
_CLEAR_OF_PILE_M = 0.02
_APART_M, _APART_COSINE = 0.008, 0.87
_MOST_A_PART = 12
_MOST_UNREACHED = 6


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One grasp, in the container's frame.

    Attributes:
        part: The index of its part in the scene.
        tool, palm: Their poses at the grasp, shape (4, 4). The tool's z is the approach.
        posture: The hand's motors at the start, by their joints' names.
        joints, start: The arm's joints at the grasp, and where the simulated descent begins.
        stand_off_m: How far short of the grasp the descent ends. The rest is along the approach.
        lift_m: How far the hand must rise for the part to clear everything.
        features: What a policy is told, by name; docs/picking.md explains each.
    """

    part: int
    name: str
    tool: np.ndarray
    palm: np.ndarray
    posture: dict[str, float]
    joints: np.ndarray
    start: np.ndarray
    stand_off_m: float
    lift_m: float
    features: dict[str, float]


@dataclass(frozen=True)
class Offer:
    """The candidates of one look at the scene.

    Attributes:
        kind: `pinch` or `surface`: the kind of grasp that the hand makes.
        refused: For each part that was seen and has no candidate, why not.
    """

    kind: str
    candidates: tuple[Candidate, ...]
    heights: HeightMap
    refused: dict[int, str]

    def table(self) -> np.ndarray:
        """The features, shape (candidates, features)."""
        return np.array([list(one.features.values()) for one in self.candidates])


class Offering:
    """Shares the candidates among the parts in turn, so that every part is on offer.

    A part's best grasp comes first. Its others are spread evenly over its ranking, so that the
    offer is a fair sample of all that can be reached, and the choice is the policy's.

    Args:
        half_size_m: Half the container's inner length and width.
    """

    def __init__(
        self, source: GraspSource, arm: CellArm, settings: PickSettings, half_size_m: np.ndarray
    ) -> None:
        self._source = source
        self._arm = arm
        self._settings = settings
        self._half_size_m = half_size_m
        self.features = FEATURES + source.details

    def offer(self, view: View, failed: Mapping[int, Sequence[np.ndarray]]) -> Offer:
        """`failed` has, for each part, the tool poses at which it was tried in vain."""
        settings, refused, queues = self._settings, {}, []
        steepest_rad = float(np.radians(settings.steepest_deg))
        for seen in sorted(view.parts, key=lambda seen: -seen.top_m):
            tried = failed.get(seen.index, ())
            if len(tried) >= settings.attempts_per_part:
                continue
            found = self._source.propose(seen, view.heights, self._arm.ready_rotation, steepest_rad)
            if isinstance(found, str):
                refused[seen.index] = found
            elif found.quality.max() < settings.least_quality:
                refused[seen.index] = "even its best grasp ranks under pick.least_quality"
            else:
                queues.append(self._reachable(seen, found, view, tried, refused))
        chosen: list[Candidate] = []
        for turn in zip_longest(*queues):
            chosen += [candidate for candidate in turn if candidate is not None]
            if len(chosen) >= settings.candidates:
                break
        return Offer(self._source.kind, tuple(chosen[: settings.candidates]), view.heights, refused)

    def _reachable(
        self,
        seen: SeenPart,
        found: Proposals,
        view: View,
        tried: Sequence[np.ndarray],
        refused: dict[int, str],
    ) -> Iterator[Candidate]:
        """One part's candidates. Inverse kinematics is costly, so they are made on demand."""
        made = unreached = 0
        for row in _through_the_ranking(_distinct(found, tried)):
            if made == _MOST_A_PART or unreached == _MOST_UNREACHED:
                break
            if candidate := self._candidate(seen, found, row, view, len(tried)):
                made += 1
                yield candidate
            else:
                unreached += 1
        if not made:
            unreachable = "the arm cannot reach any of its grasps without a collision"
            refused[seen.index] = unreachable if unreached else "its only grasps have failed"

    def _candidate(
        self,
        seen: SeenPart,
        found: Proposals,
        row: int,
        view: View,
        failures: int,
    ) -> Candidate | None:
        opening, place = int(found.openings[row]), found.places[row]
        tool = _pose(found, row)
        palm = tool @ np.linalg.inv(self._source.tool(opening))
        offset_m = seen.centre_m - place
        hangs_m = np.linalg.norm(offset_m) + seen.surface.length_m / 2
        lift_m = view.heights.heights_m.max() + _CLEAR_OF_PILE_M + hangs_m - place[2]
        lift_m = float(max(lift_m, _LOWEST_LIFT_M))
        palms = np.tile(palm, (4, 1, 1))
        palms[1, :3, 3] += start_offset_m(tool, self._source.stand_off_m)
        palms[2:, 2, 3] += lift_m
        palms[3, :2, 3] += self._settings.carry_m
        path = self._arm.solve(palms)
        if path is None or not self._arm.clears(path[0], view.heights):
            return None
        shared = {
            "quality": found.quality[row],
            "height_m": place[2],
            "below_highest_m": max(one.top_m for one in view.parts) - seen.top_m,
            "part_bottom_m": seen.bottom_m,
            "part_height_m": seen.top_m - seen.bottom_m,
            "visible": seen.visible,
            "covered": seen.covered,
            "crowded": seen.crowded,
            "approach_lean_rad": np.arccos(min(-tool[2, 2], 1.0)),
            "lever_m": np.linalg.norm(offset_m[:2]),
            "over_centre_m": -offset_m[2],
            "part_length_m": seen.surface.length_m,
            "part_bulk_m": seen.surface.bulk_m,
            "wall_distance_m": (self._half_size_m - np.abs(place[:2])).min(),
            "failures": failures,
        }
        values = [*(shared[name] for name in FEATURES), *found.details[row]]
        return Candidate(
            part=seen.index,
            name=seen.part.name,
            tool=tool,
            palm=palm,
            posture=self._source.posture(opening),
            joints=path[0],
            start=path[1],
            stand_off_m=self._source.stand_off_m,
            lift_m=lift_m,
            features=dict(zip(self.features, map(float, values), strict=True)),
        )


def start_offset_m(tool: np.ndarray, stand_off_m: float) -> np.ndarray:
    """From a grasp to where the simulated descent to it begins."""
    return np.array([0, 0, DESCENT_M]) - stand_off_m * tool[:3, 2]


def _distinct(found: Proposals, tried: Sequence[np.ndarray]) -> list[int]:
    """The rows by falling quality, without those that are like a better or a failed grasp."""
    fresh, rows = np.ones(len(found.quality), bool), []
    for tool in tried:
        fresh &= ~_alike(found, tool)
    while fresh.any():
        rows.append(int(np.where(fresh, found.quality, -1).argmax()))
        fresh &= ~_alike(found, _pose(found, rows[-1]))
    return rows


def _through_the_ranking(rows: list[int]) -> list[int]:
    """The first, the middle one, the quartiles and so on: van der Corput's sequence."""
    bits = len(rows).bit_length()
    shares = (int(f"{step:0{bits}b}"[::-1], 2) for step in range(2**bits))
    return list(dict.fromkeys(rows[share * len(rows) >> bits] for share in shares)) if rows else []


def _pose(found: Proposals, row: int) -> np.ndarray:
    tool = np.eye(4)
    tool[:3, :3] = found.rotations[row]
    tool[:3, 3] = found.places[row]
    return tool


def _alike(found: Proposals, tool: np.ndarray) -> np.ndarray:
    """Which grasps are within 8 mm of the tool's place, and within 30° of its attitude."""
    near = np.linalg.norm(found.places - tool[:3, 3], axis=1) < _APART_M
    cosines = np.abs(np.einsum("nij,ij->nj", found.rotations, tool[:3, :3]))
    return near & (cosines.min(axis=1) > _APART_COSINE)
