"""Makes a set of pictures in a folder, or what is left of it there."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from slip_control.errors import InputError
from slip_control.files import require_new_file
from slip_control.handling.images import coco, yolo
from slip_control.handling.images.contact_sheet import CONTACT_SHEET, write_contact_sheet
from slip_control.handling.images.picture_set import SPLITS, PictureSet
from slip_control.handling.images.plan import ImagePlan
from slip_control.handling.images.recipe import make_recipe
from slip_control.handling.images.records import FOLDERS, file_names
from slip_control.limits import PICTURES
from slip_control.studies.journal import JOURNAL
from slip_control.studies.run_folder import RunFolder, check_folder
from slip_control.studies.sweeps.running import open_pool

_WRITTEN = (
    *FOLDERS,
    *coco.FILES.values(),
    coco.MESHES,
    yolo.DATA,
    yolo.LABELS,
    *yolo.LISTS.values(),
    CONTACT_SHEET,
)


class ImageSummary(NamedTuple):
    """What a set of pictures holds.

    Attributes:
        splits: The pictures in `train` and in `val`.
        labels, half_visible: By the part's name: all its labels, and those at least half visible.
        unlabelled: The parts in pictures that are too hidden for a label.
    """

    pictures: int
    rounds: int
    width: int
    height: int
    splits: dict[str, int]
    labels: dict[str, int]
    half_visible: dict[str, int]
    unlabelled: int
    warnings: list[str]


def make_images(
    meshes: Iterable[str | Path],
    count: int,
    out: str | Path,
    overrides: Iterable[str] = (),
    *,
    scenario: str | Path | None = None,
    seed: int = 0,
    val_share: float = 0.2,
    yolo_shapes: yolo.Shapes = "boxes",
    workers: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    progress: Callable[[int, dict[str, Any] | None], None] = lambda done, row: None,
    say: Callable[[str], None] = lambda message: None,
) -> ImageSummary:
    """As `slip-control images`. The finished pictures are labelled even if it is interrupted.

    Args:
        overrides: `KEY=VALUE` texts.
        progress: Given the count of finished pictures at the start, and after each round.
    """
    PICTURES.check(count, "--count")
    if not 0 <= val_share < 1:
        raise InputError("--val-share", None, f"must be from 0 to under 1, not {val_share}")
    folder = Path(out)
    if not (folder / ImagePlan.FILE).exists():
        for name in _WRITTEN:
            require_new_file(folder / name)
    plan = ImagePlan.of(make_recipe(map(str, meshes), overrides, scenario, seed))
    recipe = plan.recipe
    wanted = plan.jobs_for(count)
    check_folder(plan, wanted, folder)
    pool = open_pool(workers, scheduler, timeout_s, say)
    with pool, RunFolder(plan, wanted, folder, say) as run:
        run.entries = {last: one for last, one in run.entries.items() if plan.is_whole(one, folder)}
        if (folder / file_names(count, recipe)[0]).exists():
            say(
                f"{folder} has over {count} pictures; the rest are kept, but left out of the labels"
            )
        done = sum(len(recipe.round_up_to(last)) for last in run.entries)
        progress(done, None)
        try:
            for entry in run.run(pool):
                done += len(recipe.round_up_to(entry.trial))
                progress(done, {"error": None})
        finally:
            numbers = [one for last in sorted(run.entries) for one in recipe.round_up_to(last)]
            pictures = PictureSet(folder, recipe, numbers, val_share)
            if numbers:
                coco.write_coco(pictures, run.plan.software)
                yolo.write_yolo(pictures, yolo_shapes)
                write_contact_sheet(pictures)
            elif not (folder / JOURNAL).stat().st_size:
                (folder / plan.FILE).unlink()  # So that the folder can be used with other settings.
    notes = (run.entries[wanted[0]].result or {}).get("notes", [])
    return _summary(pictures, notes)


def _summary(pictures: PictureSet, notes: list[str]) -> ImageSummary:
    recipe = pictures.recipe
    labels: Counter[int] = Counter()
    half_visible: Counter[int] = Counter()
    unlabelled = 0
    truncated = 0
    for record in pictures.records():
        unlabelled += len(record["image"]["hidden_parts"])
        for label in [*record["annotations"], *record["image"]["hidden_parts"]]:
            truncated += label["truncated"]
        for label in record["annotations"]:
            labels[label["category_id"]] += 1
            half_visible[label["category_id"]] += label["visible_fraction"] >= 0.5
    names = {kind.name: number for number, kind in enumerate(recipe.parts, 1)}
    splits = {split: len(pictures.numbers_in(split)) for split in SPLITS}
    warnings = list(notes)
    if pictures.val_share and not splits["val"]:
        more = len(recipe.part_counts) + 1
        warnings += [f"one round cannot be split, so val is empty; use --count {more} or more"]
    if truncated > (labels.total() + unlabelled) / 2:
        warnings += ["most parts are not wholly in view; raise camera.height_m"]
    return ImageSummary(
        pictures=len(pictures.numbers),
        rounds=recipe.round_of(pictures.numbers[-1]) + 1,
        width=recipe.camera.width,
        height=recipe.camera.height,
        splits=splits,
        labels={name: labels[number] for name, number in names.items()},
        half_visible={name: half_visible[number] for name, number in names.items()},
        unlabelled=unlabelled,
        warnings=warnings,
    )
