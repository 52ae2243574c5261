"""What a kind of tool offers for one part: grasps at which the tool touches nothing else."""

from typing import NamedTuple, Protocol

import numpy as np

from slip_control.handling.picking.height_map import HeightMap
from slip_control.handling.picking.view import SeenPart

BLOCKED = "every grasp would collide with the container or another part"

FRICTION = 0.8
"""A part's friction is not known, so margins are worked out with this."""
LEAST_MARGIN, MOST_MARGIN = 1.3, 50.0
"""Under the first, a grasp could not bear the lift's acceleration, and is not offered."""


class Proposals(NamedTuple):
    """Grasps in the container's frame. Each array has a row for each.

    Attributes:
        rotations, places: The tool frames. Their z is the approach.
        quality: From 0 to 1, by the part's geometry and the way that it lies.
        openings: The hand's shape at the start, for `GraspSource.posture`.
        details: The values that `GraspSource.details` names.
    """

    rotations: np.ndarray
    places: np.ndarray
    quality: np.ndarray
    openings: np.ndarray
    details: np.ndarray


class GraspSource(Protocol):
    """Finds grasps for one hand.

    Attributes:
        kind: `pinch` or `surface`. A trained policy has a network for each.
        stand_off_m: How far short of the grasp the descent ends. The rest is along the approach.
    """

    kind: str
    stand_off_m: float

    @property
    def details(self) -> tuple[str, ...]:
        """The names of the features that only this kind of grasp has."""
        ...

    def tool(self, opening: int) -> np.ndarray:
        """The tool frame in the palm's, shape (4, 4)."""
        ...

    def posture(self, opening: int) -> dict[str, float]:
        """The hand's motors at the start, by their joints' names."""
        ...

    def propose(
        self, seen: SeenPart, heights: HeightMap, ready: np.ndarray, steepest_rad: float
    ) -> Proposals | str:
        """Or why there are none. Of equal tool frames, those nearest to the axes `ready`."""
        ...
