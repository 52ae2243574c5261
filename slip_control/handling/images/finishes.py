"""The kinds of surface, and the drawing of a whole look from what a user left open."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from slip_control.handling.images.patterns import pattern, picture
from slip_control.handling.scenes.colours import RAL, rgb
from slip_control.handling.scenes.look import PATTERNS, Finish, Look

Choice = TypeVar("Choice")


class FinishRanges(NamedTuple):
    """What a finish may look like. Without colours of its own, it takes any."""

    roughness: tuple[float, float]
    metallic: tuple[float, float]
    textures: tuple[str, ...]
    colours: tuple[str, ...] = ()


_STEELS = ("#a4a7ab", "#8d9095", "#b6b7b8", "#70747a")
FINISHES: dict[Finish, FinishRanges] = {
    "plastic": FinishRanges((0.2, 0.6), (0, 0), ("plain", "speckled", "mottled")),
    "painted": FinishRanges((0.1, 0.5), (0, 0.3), ("plain", "scratched", "mottled")),
    "rubber": FinishRanges(
        (0.8, 1), (0, 0), ("speckled", "ribbed"), ("RAL 9004", "RAL 7016", "RAL 7024", "RAL 3009")
    ),
    "steel": FinishRanges((0.3, 0.6), (0.8, 1), ("brushed", "scratched", "mottled"), _STEELS),
    "aluminium": FinishRanges(
        (0.4, 0.7), (0.8, 1), ("brushed", "speckled"), ("#d4d6d9", "#bfc2c6")
    ),
    "brass": FinishRanges((0.3, 0.6), (0.8, 1), ("brushed", "mottled"), ("#d2b060", "#b8964c")),
    "rusty": FinishRanges((0.7, 1), (0.1, 0.4), ("rust",), _STEELS),
    "wood": FinishRanges((0.6, 0.9), (0, 0), ("grain",), ("#d9b98a", "#b88a5a", "#8a6240")),
    "cardboard": FinishRanges((0.9, 1), (0, 0), ("ribbed", "mottled"), ("#b9966a", "#a88355")),
}


class Coat(NamedTuple):
    """A look with every field set, and its texture.

    Attributes:
        albedo: Shape (side, side, 3), from 0 to 1; None where the mesh file's own is used.
    """

    look: Look
    albedo: np.ndarray | None


def one_of(choices: Sequence[Choice], rng: np.random.Generator) -> Choice:
    return choices[int(rng.integers(len(choices)))]


def draw_coat(
    fixed: Look,
    finishes: Sequence[Finish],
    colours: Sequence[str],
    textures: Sequence[str],
    side: int,
    rng: np.random.Generator,
) -> Coat:
    """Draw what `fixed` leaves unset. Empty `colours` or `textures` leave those to the finish.

    A picture keeps its own colours, unless `fixed` has a colour to tint it with.
    """
    finish = fixed.finish or one_of(finishes, rng)
    ranges = FINISHES[finish]
    texture = fixed.texture or one_of(textures or ranges.textures, rng)
    colour = fixed.colour or one_of(colours or ranges.colours or tuple(RAL), rng)
    if texture not in PATTERNS and not fixed.colour:
        colour = "#ffffff"
    drawn = Look(finish=finish, colour=colour, texture=texture, **_shine(fixed, ranges, rng))
    if drawn.picture:
        return Coat(drawn, picture(drawn.picture, side) * np.array(rgb(colour), np.float32))
    return Coat(drawn, pattern(texture, rgb(colour), side, rng).clip(0, 1))


def own_coat(fixed: Look, rng: np.random.Generator) -> Coat:
    """For a mesh that keeps its file's colours and textures."""
    ranges = FINISHES[fixed.finish] if fixed.finish else FinishRanges((0.5, 0.9), (0, 0), ())
    return Coat(Look(finish=fixed.finish, **_shine(fixed, ranges, rng)), None)


def _shine(fixed: Look, ranges: FinishRanges, rng: np.random.Generator) -> dict:
    drawn = {
        name: round(rng.uniform(*getattr(ranges, name)), 3) for name in ("roughness", "metallic")
    }
    return drawn | fixed.model_dump(include=set(drawn), exclude_none=True)
