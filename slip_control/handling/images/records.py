"""The files of one picture: colour, depth, mask, and the record that holds its labels."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.handling.images.finishes import Coat
from slip_control.handling.images.masks import bounding_box, run_length_code
from slip_control.handling.images.recipe import Recipe
from slip_control.handling.images.studio import Picture, Studio, pose_matrix
from slip_control.stored import check_version

FORMAT = "slip_control.picture"
VERSION = 1
FOLDERS = ("images", "depth", "masks", "records")
_JPEG = {"format": "JPEG", "quality": 95, "subsampling": 0}
_PNG = {"format": "PNG", "compress_level": 1}
_DIGITS = 9


def file_names(number: int, recipe: Recipe) -> list[str]:
    """One in each of `FOLDERS`."""
    suffixes = (recipe.images.file_type, "png", "png", "json")
    return [f"{name}/{number:06}.{end}" for name, end in zip(FOLDERS, suffixes, strict=True)]


def picture_files(picture: Picture, studio: Studio) -> dict[str, bytes]:
    """Their contents by their names."""
    ids = picture.ids.astype(np.uint8 if len(picture.poses) < 2**8 else np.uint16, order="C")
    contents = (
        _encoded(picture.colour, _JPEG if studio.recipe.images.file_type == "jpg" else _PNG),
        _encoded(picture.depth, _PNG),
        _encoded(ids, _PNG),
        json.dumps(_record(picture, studio), allow_nan=False).encode(),
    )
    return dict(zip(file_names(picture.number, studio.recipe), contents, strict=True))


def read_record(folder: Path, number: int, recipe: Recipe) -> dict[str, Any]:
    """The picture's entry in COCO's `images`, as `image`, and its `annotations`."""
    path = folder / file_names(number, recipe)[-1]
    try:
        record = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(path, None, "is damaged; delete it, and run the command again") from error
    check_version(path, record["version"], VERSION)
    return record


def metres_per_unit(placement: np.ndarray) -> float:
    """Of a mesh file, from its `Shape.placement`."""
    return float(f"{np.linalg.norm(placement[:, 0]):.12g}")


def _record(picture: Picture, studio: Studio) -> dict[str, Any]:
    settings = studio.recipe.images
    camera = picture.camera
    parts = [_annotation(picture, index, studio) for index in range(len(picture.poses))]
    seen = [one for one in parts if one["area"] and one["visible_fraction"] >= settings.min_visible]
    colour, depth, mask, _ = file_names(picture.number, studio.recipe)
    image = {
        "id": picture.number + 1,
        "file_name": colour,
        "width": camera.width,
        "height": camera.height,
        "depth_file": depth,
        "depth_unit_m": settings.depth_unit_m,
        "mask_file": mask,
        "round": picture.round.number,
        "parts": len(parts),
        "camera": {
            "matrix": camera.matrix.tolist(),
            "distortion": list(camera.distortion),
            "range_m": list(camera.range_m),
            "pose": _pose(pose_matrix(np.array(camera.pose))),
        },
        "exposure": picture.exposure._asdict(),
        "looks": {name: _look(coat) for name, coat in picture.round.surroundings.items()},
        "hidden_parts": [one for one in parts if one not in seen],
    }
    return {"format": FORMAT, "version": VERSION, "image": image, "annotations": seen}


def _annotation(picture: Picture, index: int, studio: Studio) -> dict[str, Any]:
    kind = picture.round.kinds[index]
    visible = picture.ids == index + 1
    whole = picture.whole_masks[index]
    area = int(np.count_nonzero(visible))
    whole_area = int(np.count_nonzero(whole))
    share = round(area / max(whole_area, 1), 6)
    placement = studio.parts[kind].shape.placement
    from_file = np.eye(4)
    from_file[:3, :3] = placement[:, :3] / metres_per_unit(placement)
    from_file[:3, 3] = placement[:, 3]
    return {
        "image_id": picture.number + 1,
        "category_id": kind + 1,
        "instance": index + 1,
        "iscrowd": 0,
        "bbox": bounding_box(visible),
        "area": area,
        "segmentation": run_length_code(visible),
        "amodal_bbox": bounding_box(whole),
        "amodal_area": whole_area,
        "amodal_segmentation": run_length_code(whole),
        "visible_fraction": share,
        "occlusion": round(1 - share, 6),
        "truncated": bool(not whole_area or whole[[0, -1]].any() or whole[:, [0, -1]].any()),
        "pose": _pose(picture.poses[index] @ from_file),
        "look": _look(picture.round.coats[index]),
    }


def _pose(matrix: np.ndarray) -> dict[str, Any]:
    attitude = np.roll(Rotation.from_matrix(matrix[:3, :3]).as_quat(), 1)
    return {
        "rotation": matrix[:3, :3].round(_DIGITS).tolist(),
        "quaternion_wxyz": attitude.round(_DIGITS).tolist(),
        "translation_m": matrix[:3, 3].round(_DIGITS).tolist(),
    }


def _look(coat: Coat) -> dict[str, Any]:
    return coat.look.model_dump() | {"own": coat.albedo is None}


def _encoded(pixels: np.ndarray, how: dict[str, Any]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, **how)
    return file.getvalue()
