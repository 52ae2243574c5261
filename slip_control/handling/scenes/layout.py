"""Where the parts of a scene lie."""

from collections.abc import Sequence

import numpy as np

from slip_control.handling.scenes.mosaic import mosaic
from slip_control.handling.scenes.parts import Part
from slip_control.handling.scenes.settings import SceneSettings
from slip_control.handling.scenes.throwing import throws
from slip_control.limits import SCENE_PARTS


def lay_out(parts: Sequence[Part], scene: SceneSettings, rng: np.random.Generator) -> np.ndarray:
    """The parts' poses at rest in the container's frame, shape (n, 7): x, y, z, qw, qx, qy, qz.

    Raises `InputError` with the cause if they do not fit.
    """
    return lay_out_in_stages(parts, scene, rng)[-1] if parts else np.empty((0, 7))


def lay_out_in_stages(
    parts: Sequence[Part], scene: SceneSettings, rng: np.random.Generator
) -> list[np.ndarray]:
    """The poses after each part was added: of the first part, of the first two, and so on."""
    SCENE_PARTS.check(len(parts), "--parts")
    if scene.layout == "thrown":
        return throws(parts, scene, rng)
    poses = mosaic(parts, scene, rng)
    return [poses[: index + 1] for index in range(len(parts))]
