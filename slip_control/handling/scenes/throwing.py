"""Throws parts into the container one by one."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.handling.scenes.parts import Part
from slip_control.handling.scenes.pile import Pile, as_pose
from slip_control.handling.scenes.settings import SceneSettings
from slip_control.sim.mesh_file import in_mm

OVERLAP_M = 0.001
"""Contacts are soft, but parts that are deeper than this in each other have jammed."""
_THROWS = 12
"""Of one part, before the container counts as full."""
_TURNS = 300
_CLEAR_M = 0.002


def throws(
    parts: Sequence[Part], scene: SceneSettings, rng: np.random.Generator
) -> list[np.ndarray]:
    """The poses at rest after each throw. A throw that spills or jams a part is made again."""
    pile = Pile(parts, scene)
    stages = [np.empty((0, 7))]
    for index, part in enumerate(parts):
        for attempt in range(_THROWS):
            spread = scene.spread + (1 - scene.spread) * attempt / (_THROWS - 1)
            pile.bodies.place(index, _start(pile, part, stages[-1], scene, spread, rng))
            still = pile.settle() and (index + 1 < len(parts) or pile.settle_fully())
            if still and pile.holds(index + 1) and not len(pile.overlapping(OVERLAP_M)):
                break
            pile.bodies.place_all(stages[-1])
        else:
            cause = (
                f"the {scene.container} is full after {index} of {len(parts)} parts: {part.name} "
                f"found no rest in it in {_THROWS} throws; use fewer parts or a larger size"
            )
            raise InputError("scene.size_m", None, cause)
        stages.append(pile.bodies.poses()[: index + 1])
    return stages[1:]


def _start(
    pile: Pile,
    part: Part,
    lying: np.ndarray,
    scene: SceneSettings,
    spread: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """A random pose between the walls, just over what lies there."""
    room = np.divide(scene.size_m[:2], 2) - _CLEAR_M
    for attempt in range(_TURNS):
        turn = Rotation.from_quat(rng.normal(size=4))
        if attempt > _TURNS // 2:  # It is a tight fit, which only a part set square can make.
            turn = Rotation.create_group("O")[rng.integers(24)]
        pose = as_pose(np.zeros(3), turn)
        low, high = pile.bounds(len(lying), pose)
        if (high - low <= [*2 * room, np.inf]).all():
            break
    else:
        size = in_mm(np.ptp(part.shape.bounds, axis=0))
        cause = (
            f"is {size}, and does not fit the {scene.container} of {in_mm(np.array(scene.size_m))}"
        )
        raise InputError(part.name, None, f"{cause} (scene.size_m)")
    free = np.minimum(room - (high - low)[:2] / 2, spread * room)
    pose[:2] = rng.uniform(-free, free) - (low + high)[:2] / 2
    top_m = 0.0
    for index, other in enumerate(lying):
        least, most = pile.bounds(index, other)
        if (least < high + pose[:3])[:2].all() and (most > low + pose[:3])[:2].all():
            top_m = max(top_m, most[2])
    pose[2] = top_m + _CLEAR_M - low[2]
    return pose
