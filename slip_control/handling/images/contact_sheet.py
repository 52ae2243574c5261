"""A page of some of a set's pictures, each beside its labels and its depth, made from the files."""

from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from slip_control.handling.images.picture_set import PictureSet
from slip_control.studies.run_folder import replacing

CONTACT_SHEET = "contact_sheet.png"
_MOST_PICTURES = 12
_COLUMNS = 2
_WIDTH = 400
_GAP = 8
_CAPTION = 18
_LONGEST_NAME = 18
_AXIS_M = 0.025
_AXIS_COLOURS = ("#ff3030", "#30e030", "#4070ff")
_GOLDEN = (5**0.5 - 1) / 2


def write_contact_sheet(pictures: PictureSet) -> None:
    numbers = pictures.numbers
    if len(numbers) > _MOST_PICTURES:  # Even steps could fall on the same stage of every round.
        places = np.arange(_MOST_PICTURES) * _GOLDEN % 1 * len(numbers)
        numbers = [numbers[place] for place in np.unique(places.astype(int))]
    strips = [strip(pictures, number) for number in numbers]
    width, height = np.add(strips[0].size, _GAP).tolist()
    columns = min(_COLUMNS, len(strips))
    rows = -(-len(strips) // columns)
    sheet = Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), "white")
    for index, one in enumerate(strips):
        sheet.paste(one, (_GAP + index % columns * width, _GAP + index // columns * height))
    with replacing(pictures.folder / CONTACT_SHEET) as scratch:
        sheet.save(scratch, compress_level=1)


def strip(pictures: PictureSet, number: int) -> Image.Image:
    """The picture, its labels and its depth side by side, under a caption."""
    record = pictures.record(number)
    image = record["image"]
    size = (_WIDTH, max(round(_WIDTH * image["height"] / image["width"]), 1))
    colour = Image.open(pictures.folder / image["file_name"]).resize(size)
    ids, counts = (
        np.asarray(Image.open(pictures.folder / image[key]).resize(size, Image.Resampling.NEAREST))
        for key in ("mask_file", "depth_file")
    )
    labelled = _with_masks(colour, ids)
    for label in record["annotations"]:
        _draw_label(ImageDraw.Draw(labelled), label, pictures)
    depths_m = counts * image["depth_unit_m"]
    near_m, far_m = np.percentile(depths_m[counts > 0], (0, 99)) if counts.any() else (0, 0)
    shades = matplotlib.colormaps["viridis"]((far_m - depths_m) / max(far_m - near_m, 1e-6))
    depth = Image.fromarray((255 * shades[..., :3] * (counts > 0)[..., None]).astype(np.uint8))
    captions = (
        f"{image['file_name']}: round {image['round']}, {image['split']}",
        "Masks, visible shares, and the meshes' axes",
        f"Depth, from {near_m:.3f} m (yellow) to {far_m:.3f} m",
    )
    found = Image.new("RGB", (3 * _WIDTH, size[1] + _CAPTION), "white")
    for index, (panel, caption) in enumerate(zip((colour, labelled, depth), captions, strict=True)):
        found.paste(panel, (index * _WIDTH, _CAPTION))
        ImageDraw.Draw(found).text((index * _WIDTH + 2, 1), caption, "black", _font(12))
    return found


def _with_masks(colour: Image.Image, ids: np.ndarray) -> Image.Image:
    tints = 255 * matplotlib.colormaps["hsv"](ids * _GOLDEN % 1)[..., :3]
    around = np.pad(ids, 1, mode="edge")
    sides = (around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:])
    weights = (np.where((np.array(sides) != ids).any(axis=0), 1, 0.35) * (ids > 0))[..., None]
    return Image.fromarray((weights * tints + (1 - weights) * np.asarray(colour)).astype(np.uint8))


def _draw_label(draw: ImageDraw.ImageDraw, label: dict[str, Any], pictures: PictureSet) -> None:
    camera = pictures.recipe.camera
    scale = _WIDTH / camera.width
    ends_m = _AXIS_M * np.vstack((np.zeros(3), np.transpose(label["pose"]["rotation"])))
    points = scale * (camera.project(ends_m + label["pose"]["translation_m"]) + 0.5)
    if (np.abs(points) < 10 * _WIDTH).all():
        for end, colour in zip(points[1:], _AXIS_COLOURS, strict=True):
            draw.line([*points[0], *end], colour, 2)
    name = " ".join(pictures.recipe.parts[label["category_id"] - 1].name.split())
    text = f"{name[:_LONGEST_NAME]} {label['visible_fraction']:.0%}"
    left, top, width, _ = scale * np.array(label["bbox"])
    place = (left + width / 2, max(top, 6))
    draw.text(place, text, "white", _font(10), "mm", stroke_width=1, stroke_fill="black")


def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)
