"""`slip-control images`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slip_control.cli import many_trials as shared
from slip_control.cli.common import AsJson, err, out, print_json, warn
from slip_control.limits import PICTURES, WORKERS

if TYPE_CHECKING:
    from slip_control.handling.images.running import ImageSummary

_MOST_ROWS = 20


def images(
    meshes: Annotated[
        list[str],
        typer.Argument(
            metavar="MESH...",
            help="The kinds of part: STL, OBJ, PLY or URDF files, primitives such as "
            "box:60,40,20mm, generated parts such as generated:0-5, or a parts file.",
        ),
    ],
    folder: shared.Folder,
    count: Annotated[
        int, typer.Option(metavar="N", min=1, help="Pictures in all. A larger N extends a set.")
    ] = 60,
    parts: Annotated[
        str | None,
        shared.option(
            "--parts",
            "MIN:MAX",
            "A round has a picture with MIN parts, and one after each further part up to MAX. "
            "By default 3:8, or the whole of a mosaic. One number makes each picture a new scene.",
        ),
    ] = None,
    overrides: Annotated[
        list[str] | None,
        shared.option(
            "--set",
            "KEY=VALUE",
            "Change an images.*, scene.*, camera.* or object.* setting. Repeatable.",
        ),
    ] = None,
    scenario: Annotated[
        Path | None, shared.option("--scenario", "FILE", "Take those settings from a YAML file.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**63 - 1, help="One seed gives one set.")
    ] = 0,
    val_share: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of the rounds kept for validation.")
    ] = 0.2,
    polygons: Annotated[
        bool,
        typer.Option("--polygons", help="Write YOLO labels as outlines, to train segmentation."),
    ] = False,
    workers: Annotated[
        int | None,
        shared.option(
            "--workers", "N", "Rounds at once; by default one a core.", min=1, max=WORKERS.most
        ),
    ] = None,
    scheduler: shared.Scheduler = None,
    timeout: Annotated[
        float | None,
        shared.option("--timeout", "SECONDS", "Stop if a round takes longer, by the wall clock."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Render labelled pictures of parts in a bin or on a table.

    Each picture has colour, depth, and for each part its visible and its whole mask, how much of
    it is hidden, and its pose. The labels are in COCO's format, in annotations.json, and in YOLO's,
    with data.yaml. After an interruption, the same command takes the pictures that are left.

        slip-control images bracket.stl mug.obj --count 600 --out pictures
        slip-control images generated:0-5 --set camera.model=photoneo --out photoneo
    """
    PICTURES.check(count, "--count")

    from slip_control.handling.images.running import make_images
    from slip_control.handling.scenes import part_counts

    settings = list(overrides or ())
    if parts is not None:
        least, most = part_counts(parts, "--parts")
        settings += [f"images.min_parts={least}", f"images.max_parts={most}"]
    began_s = time.monotonic()
    with shared.show_progress(count, "pictures") as progress:
        made = make_images(
            meshes,
            count,
            folder,
            settings,
            scenario=scenario,
            seed=seed,
            val_share=val_share,
            yolo_shapes="polygons" if polygons else "boxes",
            workers=workers,
            scheduler=scheduler,
            timeout_s=timeout,
            progress=progress,
            say=err.print,
        )
    if as_json:
        print_json(made._asdict())
    else:
        _show(made)
    for warning in made.warnings:
        warn(warning)
    err.print(f"Took {time.monotonic() - began_s:.0f} s. Start with {folder / 'contact_sheet.png'}")


def _show(made: "ImageSummary") -> None:
    from rich import box
    from rich.table import Table

    rounds = f"{made.rounds} round{'s' * (made.rounds > 1)}"
    out.print(
        f"{made.pictures} simulated pictures of {made.width} x {made.height} from {rounds}: "
        f"{made.splits['train']} for training, {made.splits['val']} for validation"
    )
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column("Part", overflow="fold")
    table.add_column("Labels", justify="right")
    table.add_column("At least half visible", justify="right")
    for name in made.labels if len(made.labels) <= _MOST_ROWS else ():
        table.add_row(name, str(made.labels[name]), str(made.half_visible[name]))
    totals = (str(sum(counts.values())) for counts in (made.labels, made.half_visible))
    table.add_row("All", *totals)
    out.print(table, soft_wrap=False)


COMMANDS = {"images": images}
