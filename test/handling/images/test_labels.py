"""The labels against the mesh files, by OpenCV's lens model and a ray test of this file's own."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy.ndimage import binary_erosion
from scipy.spatial.transform import Rotation

from slip_control.handling.images.coco import write_coco
from slip_control.handling.images.masks import polygon, run_length_code
from slip_control.handling.images.picture_set import PictureSet
from slip_control.handling.images.plan import ImagePlan
from slip_control.stored import load_json
from support.picture_sets import DISTORTION, MATRIX, ODD_NAME

MASKS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40))


def read(pictures, name):
    return np.asarray(Image.open(pictures.folder / name))


def labels_of(pictures, image):
    listed = [one for one in pictures.coco["annotations"] if one["image_id"] == image["id"]]
    return sorted(listed + image["hidden_parts"], key=lambda one: one["instance"])


@pytest.fixture(scope="module")
def rays():
    cv2 = pytest.importorskip("cv2")
    pixels = np.dstack(np.meshgrid(np.arange(160.0), np.arange(120.0))).reshape(-1, 2)
    found = np.column_stack((np.zeros_like(pixels), np.ones(len(pixels))))
    for _ in range(30):
        seen = cv2.projectPoints(found, np.zeros(3), np.zeros(3), MATRIX, np.array(DISTORTION))[0]
        found[:, :2] += (pixels - seen[:, 0]) / MATRIX.diagonal()[:2]
    assert np.abs(pixels - seen[:, 0]).max() < 1e-6
    return found


def depth_of(pictures, label, rays):
    """Of the category's OBJ file at the label's pose; infinite where a ray misses it."""
    category = pictures.coco["categories"][label["category_id"] - 1]
    lines = [line.split() for line in (pictures.folder / category["mesh"]).read_text().splitlines()]
    vertices = np.array([line[1:] for line in lines if line[0] == "v"], float)
    faces = [[int(one.split("/")[0]) - 1 for one in line[1:]] for line in lines if line[0] == "f"]
    pose = label["pose"]
    points = category["metres_per_unit"] * vertices @ np.transpose(pose["rotation"])
    nearest = np.full(len(rays), np.inf)
    for a, b, c in (points + pose["translation_m"])[faces]:
        shares = rays @ np.linalg.inv([a, b, c])
        hit = (shares >= 0).all(axis=1)
        nearest[hit] = np.minimum(nearest[hit], 1 / shares[hit].sum(axis=1))
    return nearest.reshape(120, 160)


def test_masks_depth_and_poses_agree_with_the_projected_mesh_files(pictures, rays):
    assert [one["metres_per_unit"] for one in pictures.coco["categories"]] == [0.001, 1, 1]
    assert {one["category_id"] for one in pictures.coco["annotations"]} == {1, 2, 3}
    assert max(one["occlusion"] for one in pictures.coco["annotations"]) > 0.2
    for image in pictures.coco["images"]:
        assert image["camera"]["matrix"] == MATRIX.tolist()
        ids = read(pictures, image["mask_file"])
        depth_m = read(pictures, image["depth_file"]) * image["depth_unit_m"]
        labels = labels_of(pictures, image)
        assert len(labels) == image["parts"]
        alone = np.array([depth_of(pictures, label, rays) for label in labels])
        for label, own_m in zip(labels, alone, strict=True):
            whole = np.isfinite(own_m)
            visible = ids == label["instance"]
            assert label["amodal_segmentation"] == run_length_code(whole)
            assert label["segmentation"] == run_length_code(visible)
            assert np.abs(depth_m - own_m)[visible].max(initial=0) < 0.51e-4
            assert (own_m == alone.min(axis=0))[visible].all()
            assert (depth_m < own_m + 0.51e-4)[whole & ~visible].all()
            assert label["occlusion"] == pytest.approx(1 - visible.sum() / whole.sum(), abs=1e-5)
            turn = Rotation.from_quat(np.roll(label["pose"]["quaternion_wxyz"], -1))
            np.testing.assert_allclose(turn.as_matrix(), label["pose"]["rotation"], atol=1e-7)


def test_the_camera_s_pose_puts_the_background_on_the_bin_and_the_table(pictures, rays):
    for image in pictures.coco["images"]:
        pose = image["camera"]["pose"]
        depth_m = read(pictures, image["depth_file"]).reshape(-1, 1) * image["depth_unit_m"]
        points = (rays * depth_m) @ np.transpose(pose["rotation"]) + pose["translation_m"]
        x, y, z = points[read(pictures, image["mask_file"]).ravel() == 0].T
        assert np.abs(z[(np.abs(x) < 0.119) & (np.abs(y) < 0.079)]).max() < 1e-4
        assert (z.min(), z.max()) == pytest.approx((-0.02, 0.05), abs=1e-4)


def test_the_colour_picture_shows_each_part_where_its_mask_is(pictures):
    """The parts are red, green and blue, on grey. Half a pixel's shift would move the centres."""
    shifts = []
    for image in pictures.coco["images"]:
        colour = read(pictures, image["file_name"]).astype(float)
        ids = read(pictures, image["mask_file"])
        kinds = np.array([0] + [one["category_id"] for one in labels_of(pictures, image)])[ids]
        saturation = np.ptp(colour, axis=2) / colour.max(axis=2)
        shown = np.where(saturation > 0.5, colour.argmax(axis=2) + 1, 0)
        for kind in range(4):
            assert (shown[binary_erosion(kinds == kind, np.ones((3, 3)))] == kind).all()
        shifts.append(np.argwhere(shown).mean(axis=0) - np.argwhere(kinds).mean(axis=0))
    assert np.abs(np.mean(shifts, axis=0)).max() < 0.2


@pytest.mark.filterwarnings("ignore:__array__ implementation")
def test_pycocotools_reads_the_labels(pictures):
    coco = pytest.importorskip("pycocotools.coco").COCO(pictures.folder / "annotations.json")
    from pycocotools import mask

    assert len(coco.anns) == len(pictures.coco["annotations"]) > 20
    assert coco.cats[1]["name"] == ODD_NAME
    for label in coco.anns.values():
        ids = read(pictures, coco.imgs[label["image_id"]]["mask_file"])
        assert (coco.annToMask(label) == (ids == label["instance"])).all()
        for prefix in ("", "amodal_"):
            code = label[f"{prefix}segmentation"]
            assert mask.area(code) == label[f"{prefix}area"]
            assert mask.toBbox(code).tolist() == label[f"{prefix}bbox"]


@given(MASKS)
def test_the_run_length_code_is_that_of_pycocotools(mask):
    theirs = pytest.importorskip("pycocotools.mask").encode(np.asfortranarray(mask, np.uint8))
    assert run_length_code(mask) == {"size": theirs["size"], "counts": theirs["counts"].decode()}


@given(MASKS.filter(np.any))
def test_a_polygon_holds_the_centres_of_its_mask_s_pixels_and_no_others(mask):
    starts = polygon(mask)
    ends = np.roll(starts, -1, axis=0)
    y, x = np.indices(mask.shape)[..., None] + np.reshape((0.50013, 0.50071), (2, 1, 1, 1))
    (x0, y0), (x1, y1) = starts.T, ends.T
    crosses = ((y0 < y) != (y1 < y)) & (((x1 - x0) * (y - y0) > (x - x0) * (y1 - y0)) == (y1 > y0))
    assert (crosses.sum(axis=2) % 2 == mask).all()


def test_yolo_has_the_same_boxes_and_a_split_that_keeps_rounds_whole(pictures):
    data = yaml.safe_load((pictures.folder / "data.yaml").read_text())
    assert data["names"][0] == ODD_NAME
    for split, rounds in (("train", [0, 0, 0, 2]), ("val", [1, 1, 1])):
        coco = json.loads((pictures.folder / f"annotations_{split}.json").read_text())
        assert [image["round"] for image in coco["images"]] == rounds
        names = (pictures.folder / data[split]).read_text().split()
        assert names == [f"./{image['file_name']}" for image in coco["images"]]
        texts = [name.replace("/images/", "/labels/").replace(".png", ".txt") for name in names]
        rows = np.vstack([np.loadtxt(pictures.folder / name) for name in texts])
        boxes = np.hstack((rows[:, 1:3] - rows[:, 3:] / 2, rows[:, 3:])) * (160, 120, 160, 120)
        np.testing.assert_allclose(boxes, [one["bbox"] for one in coco["annotations"]], atol=1e-3)
        assert (rows[:, 0] + 1).tolist() == [one["category_id"] for one in coco["annotations"]]


def test_what_was_drawn_is_recorded_and_in_range(pictures):
    images = pictures.coco["images"]
    assert [image["parts"] for image in images] == [3, 4, 5, 3, 4, 5, 3]
    intensities = {image["exposure"]["light_intensity"] for image in images}
    assert len(intensities) == 7
    assert 0.8 <= min(intensities) < max(intensities) <= 1.35
    looks = {
        (one["category_id"], one["look"]["colour"], one["look"]["own"])
        for one in pictures.coco["annotations"]
    }
    assert looks == {(1, "RAL 3020", False), (2, None, True), (3, "#0000ff", False)}


def test_a_stored_set_is_labelled_as_it_was(tmp_path):
    stored = Path(__file__).parents[2] / "stored/images_v1"
    shutil.copytree(stored / "records", tmp_path / "records")
    plan = load_json(stored / ImagePlan.FILE, ImagePlan)
    write_coco(PictureSet(tmp_path, plan.recipe, [0], 0.2), plan.software)
    found, wanted = (
        json.loads((one / "annotations.json").read_text()) for one in (tmp_path, stored)
    )
    assert all(found[key] == wanted[key] for key in ("images", "annotations", "categories"))
