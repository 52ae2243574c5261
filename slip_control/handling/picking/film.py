"""Films the first scene of a `pick` command, by emptying it once more."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import ImageDraw, ImageFont

from slip_control.handling.picking.pictures import CellCamera
from slip_control.handling.picking.plan import PickPlan
from slip_control.handling.picking.running import empty_scene
from slip_control.handling.picking.world import World
from slip_control.reports.camera import encode
from slip_control.reports.film_options import FRAMES_PER_S, FilmOptions
from slip_control.studies.run_folder import replacing

_STILL_S = 0.6
"""How long the film shows the scene before each attempt, and after the last."""


def film_first_scene(plan: PickPlan, folder: Path, options: FilmOptions) -> Path:
    """With the first variant. The same seed gives the same attempts as in the tables."""
    variant, parts = plan.variants[0], plan.parts_of(0)
    per_s = FRAMES_PER_S[options.kind]
    shots: list[list[np.ndarray]] = []  # The cell's qpos: before each attempt, and during it.
    times_s: list[float] = []

    def begin(world: World) -> None:
        shots.append([world.data.qpos.copy()])
        times_s.clear()

    def watch(world: World) -> None:
        times_s.append(world.data.time)
        while (len(shots[-1]) - 1) * options.speed / per_s <= times_s[-1] - times_s[0]:
            shots[-1].append(world.data.qpos.copy())

    result = empty_scene(
        variant.scenario,
        parts,
        variant.policy,
        plan.seed,
        watch=watch,
        observe=lambda cell: begin(cell.world),
    )
    captions = [f"{number}: {one.name}, {one.outcome}" for number, one in enumerate(result.log, 1)]
    captions.append(f"{result.counts()['picked']} of {len(parts)} picked")
    camera = CellCamera(variant.scenario, parts)

    def frames() -> Iterator[np.ndarray]:
        font = ImageFont.load_default(options.size[1] // 24)
        for caption, shot in zip(captions, shots, strict=True):
            for index, qpos in enumerate(shot):
                picture = camera.picture(qpos, options.size)
                text = f"{caption} (simulated, speed {options.speed:g})"
                place = (8, options.size[1] * 0.93)
                ImageDraw.Draw(picture).text(
                    place, text, "black", font, stroke_width=2, stroke_fill="white"
                )
                yield from [np.asarray(picture)] * (1 if index else round(_STILL_S * per_s))

    with replacing(folder / options.file_name) as scratch:
        encode(scratch, frames(), options)
    return folder / options.file_name
