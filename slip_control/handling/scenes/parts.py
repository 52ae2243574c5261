"""A kind of part, of which a scene may hold any number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from slip_control.errors import InputError, shown
from slip_control.handling.scenes.look import Look
from slip_control.handling.scenes.settings import PartSettings
from slip_control.limits import SCENE_PARTS
from slip_control.sim import generated
from slip_control.sim.container import ObjectSettings
from slip_control.sim.shape import Shape

_FIRST_RANDOM = 10**6
"""The smaller numbers are left to users and tests, so that no training has seen them."""


@dataclass(frozen=True)
class Part:
    """A part's name, physics and look. It pickles without its triangles.

    Attributes:
        object: Its `object.*` settings, with its sizes measured.
        frequency: How common it is, beside the other parts' frequencies.
    """

    name: str
    object: ObjectSettings
    look: Look = field(default_factory=Look)
    frequency: float = 1.0

    @cached_property
    def shape(self) -> Shape:
        return self.object.geometry()

    @property
    def mesh_file(self) -> str:
        """Empty for a primitive or a generated part."""
        return "" if generated.is_generated(self.object.mesh) else self.object.mesh

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "shape"}


def measured(held: ObjectSettings) -> ObjectSettings:
    """With the sizes that follow from its mesh, or from being a sphere."""
    if held.mesh:
        sizes = np.ptp(held.geometry().bounds, axis=0).round(6).tolist()
        named = dict(zip(("depth_m", "diameter_m", "height_m"), sizes, strict=True))
        return held.model_copy(update={"shape": "mesh", **named})
    return held.model_copy(update={"height_m": held.diameter_m} if held.shape == "sphere" else {})


def generated_part(number: int) -> Part:
    """The part `generated:NUMBER`, with its own mass and friction."""
    held = PartSettings(
        mesh=f"{generated.PREFIX}{number}",
        mass_kg=generated.generated_shape(number, 1.0).mass_kg,
        friction=generated.friction_of(number),
    )
    return Part(generated.name_of(number), measured(held))


def random_part(rng: np.random.Generator) -> Part:
    """One of a billion generated parts, of 25 to 200 mm and 15 to 600 g."""
    return generated_part(_FIRST_RANDOM + int(rng.integers(10**9)))


def part_counts(given: int | Sequence[int] | str, source: str) -> tuple[int, int]:
    """The least and the most parts of a scene, from 8, (6, 10) or `6:10`."""
    ends = re.split("[:-]", given) if isinstance(given, str) else np.ravel(given).tolist()
    if len(ends) not in (1, 2) or not all(
        re.fullmatch(r"\s*[0-9]{1,9}\s*", str(end)) for end in ends
    ):
        cause = f"must be a count or a range of counts, such as 8 or 6:10, not {shown(given)}"
        raise InputError(source, None, cause)
    least, most = int(ends[0]), int(ends[-1])
    if not 1 <= least <= most:
        raise InputError(source, None, f"must be at least 1, with the least first, not {given}")
    SCENE_PARTS.check(most, source)
    return least, most


def draw_parts(kinds: Sequence[Part], count: int, rng: np.random.Generator) -> list[Part]:
    """The parts of one scene, each drawn from `kinds` by their frequencies."""
    weights = np.array([kind.frequency for kind in kinds])
    return [kinds[index] for index in rng.choice(len(kinds), count, p=weights / weights.sum())]
