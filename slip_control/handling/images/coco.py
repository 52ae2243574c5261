"""Writes the labels in COCO's format, and the meshes of parts that have no file of their own."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from slip_control.handling.images.picture_set import SPLITS, PictureSet
from slip_control.handling.images.records import metres_per_unit
from slip_control.handling.scenes import Part
from slip_control.studies.run_folder import replacing

FORMAT = "slip_control.images"
VERSION = 1
ANNOTATIONS = "annotations.json"
FILES = {None: ANNOTATIONS} | {split: f"annotations_{split}.json" for split in SPLITS}
MESHES = "meshes"
_CONVENTIONS = {
    "camera": "x is right, y down and z forward. The centre of the top left pixel is (0, 0).",
    "distortion": "k1, k2, p1, p2, k3, k4, k5, k6, as in OpenCV.",
    "camera_pose": "From the camera's axes to the container's: the middle of its floor, z up.",
    "pose": "A vertex v of the category's mesh is at rotation @ (metres_per_unit * v) + "
    "translation_m in the camera's axes.",
    "depth": "z in the camera's axes is the pixel's value times depth_unit_m. 0 is no reading.",
    "mask": "Each pixel holds the instance of the part that is seen there, or 0.",
}


def write_coco(pictures: PictureSet, software: dict[str, str]) -> None:
    """All the labels, and those of each split."""
    kinds = enumerate(pictures.recipe.parts, 1)
    head = {
        "format": FORMAT,
        "version": VERSION,
        "info": {
            "description": "Simulated pictures of parts, made by slip-control images",
            "conventions": _CONVENTIONS,
            "seed": pictures.recipe.seed,
            "software": software,
        },
        "licenses": [],
        "categories": [_category(number, kind.part(), pictures.folder) for number, kind in kinds],
    }
    for split, name in FILES.items():
        with replacing(pictures.folder / name) as scratch, scratch.open("w") as file:
            file.write(json.dumps(head).removesuffix("}"))
            _write_list(file, "images", (record["image"] for record in pictures.records(split)))
            _write_list(file, "annotations", _annotations(pictures, split))
            file.write("}\n")


def _annotations(pictures: PictureSet, split: str | None) -> Iterator[dict[str, Any]]:
    """A label has the same id in every file, however large the set grows."""
    most = pictures.recipe.part_counts[-1]
    for record in pictures.records(split):
        for label in record["annotations"]:
            yield {"id": (label["image_id"] - 1) * most + label["instance"]} | label


def _write_list(file: TextIO, key: str, entries: Iterator[dict[str, Any]]) -> None:
    file.write(f',\n"{key}": [')
    for index, entry in enumerate(entries):
        file.write(f"{',' if index else ''}\n{json.dumps(entry)}")
    file.write("\n]")


def _category(number: int, part: Part, folder: Path) -> dict[str, Any]:
    shape = part.shape
    mesh = part.mesh_file or f"{MESHES}/{number}.obj"
    if not part.mesh_file:
        with replacing(folder / mesh) as scratch, scratch.open("w") as file:
            np.savetxt(file, shape.surface.vertices, "v %.9f %.9f %.9f")
            np.savetxt(file, shape.surface.faces + 1, "f %d %d %d")
    return {
        "id": number,
        "name": part.name,
        "supercategory": "part",
        "mesh": mesh,
        "metres_per_unit": metres_per_unit(shape.placement),
    }
