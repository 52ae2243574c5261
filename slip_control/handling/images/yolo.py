"""Writes the labels as Ultralytics reads them: a text file a picture, two lists, and data.yaml."""

from typing import Any, Literal

import numpy as np
import yaml
from PIL import Image

from slip_control.handling.images.masks import polygon
from slip_control.handling.images.picture_set import SPLITS, PictureSet
from slip_control.studies.run_folder import replacing

Shapes = Literal["boxes", "polygons"]
DATA = "data.yaml"
LABELS = "labels"
LISTS = {split: f"{split}.txt" for split in SPLITS}
VERSION = 1


def write_yolo(pictures: PictureSet, shapes: Shapes) -> None:
    """With no `path` in data.yaml, its own folder is the root, so the set can be moved."""
    folder = pictures.folder
    for split, name in LISTS.items():
        with replacing(folder / name) as scratch, scratch.open("w") as listing:
            for record in pictures.records(split):
                picture = folder / record["image"]["file_name"]
                listing.write(f"./{picture.relative_to(folder)}\n")
                with replacing(folder / LABELS / f"{picture.stem}.txt") as labels:
                    labels.write_text("".join(_lines(pictures, record, shapes)))
    names = dict(enumerate(kind.name for kind in pictures.recipe.parts))
    with replacing(folder / DATA) as scratch:
        scratch.write_text(
            yaml.safe_dump({"version": VERSION, **LISTS, "names": names}, sort_keys=False)
        )


def _lines(pictures: PictureSet, record: dict[str, Any], shapes: Shapes) -> list[str]:
    """A class from 0, then x and y as shares of the picture: centre and size, or corners."""
    image = record["image"]
    labels = record["annotations"]
    if shapes == "polygons":
        ids = np.asarray(Image.open(pictures.folder / image["mask_file"]))
        points = [polygon(ids == label["instance"]) for label in labels]
    else:
        boxes = (np.reshape(label["bbox"], (2, 2)) for label in labels)
        points = [np.array([corner + size / 2, size]) for corner, size in boxes]
    shares = (np.ravel(one / (image["width"], image["height"])) for one in points)
    return [
        f"{label['category_id'] - 1} {' '.join(f'{share:.6f}' for share in row)}\n"
        for label, row in zip(labels, shares, strict=True)
    ]
