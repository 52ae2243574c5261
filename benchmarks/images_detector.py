"""Trains a small detector from scratch on one set of pictures, and scores it on another.

python benchmarks/images_detector.py TRAINING_SET TEST_SET [--epochs 24] [--no-depth]

It needs PyTorch, which slip_control does not, and pycocotools. Each cell of a grid over the picture
names the kind of part that it lies on and that part's box; cells that agree make one detection. The
threshold is the one with the best F1 on the `val` rounds. A part is found if a box of
the right kind overlaps its visible box with an IoU of 0.5. Parts that are less than half visible
count neither for nor against.
"""

import argparse
import contextlib
import io
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from scipy import ndimage
from torch import nn
from torch.nn import functional

from slip_control.trials.statistics import clustered_proportion_interval

WIDTH, HEIGHT = 192, 144
STRIDE = 4
BATCH = 8
LEAST_IOU = 0.5
LEAST_VISIBLE = 0.5


class Pictures:
    """A COCO file's pictures, scaled down: colour and depth, instances, and their kinds."""

    def __init__(self, path):
        with contextlib.redirect_stdout(io.StringIO()):
            coco = COCO(path)
        self.images = list(coco.imgs.values())
        self.labels = [coco.imgToAnns[image["id"]] for image in self.images]
        self.kinds = len(coco.cats)
        self.scale = np.tile(
            (self.images[0]["width"] / WIDTH, self.images[0]["height"] / HEIGHT), 2
        )
        self.inputs = torch.zeros(len(self.images), 4, HEIGHT, WIDTH)
        self.ids = torch.zeros(len(self.images), 1, 2 * HEIGHT, 2 * WIDTH, dtype=torch.uint8)
        most = max(image["parts"] for image in self.images)
        self.kind_of = torch.zeros(len(self.images), most + 1, dtype=torch.long)
        for index, (image, labels) in enumerate(zip(self.images, self.labels, strict=True)):
            colour = Image.open(path.parent / image["file_name"])
            depth = Image.open(path.parent / image["depth_file"]).convert("F")
            layers = [one.resize((WIDTH, HEIGHT), Image.Resampling.BOX) for one in (colour, depth)]
            units = (1 / 255,) * 3 + (image["depth_unit_m"],)
            self.inputs[index] = torch.tensor(np.dstack(layers) * units).permute(2, 0, 1)
            for label in labels:
                mask = Image.fromarray(coco.annToMask(label)).resize((2 * WIDTH, 2 * HEIGHT), 0)
                self.ids[index, 0][torch.tensor(np.asarray(mask) > 0)] = label["instance"]
                self.kind_of[index, label["instance"]] = label["category_id"]


def layer(inputs, outputs, stride=1):
    convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def __init__(self, width):
        super().__init__(layer(width, width), layer(width, width))

    def forward(self, features):
        return features + super().forward(features)


class Detector(nn.Module):
    """For each cell: a logit for no part and for each kind, the box's four sides, and its IoU."""

    def __init__(self, kinds, with_depth):
        super().__init__()
        self.with_depth = with_depth
        self.fine = nn.Sequential(layer(3 + 3 * with_depth, 16, 2), layer(16, 32, 2), layer(32, 32))
        self.middle = nn.Sequential(layer(32, 64, 2), Residual(64))
        self.coarse = nn.Sequential(layer(64, 96, 2), Residual(96), layer(96, 64))
        self.to_middle = layer(64, 64)
        self.narrow = nn.Conv2d(64, 32, 1)
        self.head = nn.Sequential(layer(64, 48), nn.Conv2d(48, kinds + 6, 1))

    def forward(self, inputs):
        layers = [3 * (inputs[:, :3] - 0.4)]
        if self.with_depth:
            depth_m = inputs[:, 3:]
            slopes = [torch.tanh(one / 0.005) for one in torch.gradient(depth_m, dim=(2, 3))]
            layers += [(0.55 - depth_m) / 0.05, *slopes]
        fine = self.fine(torch.cat(layers, 1).contiguous(memory_format=torch.channels_last))
        middle = self.middle(fine)
        middle = self.to_middle(middle + doubled(self.coarse(middle)))
        found = self.head(torch.cat((fine, doubled(self.narrow(middle))), 1)).permute(0, 2, 3, 1)
        rows, columns = torch.meshgrid(*map(torch.arange, found.shape[1:3]), indexing="ij")
        centres = STRIDE * torch.stack((columns, rows, columns, rows), -1) + 0.5
        sides = 16 * functional.softplus(found[..., -5:-1]) * torch.tensor((-1, -1, 1, 1))
        return found[..., :-5], centres + sides, found[..., -1]


def doubled(features):
    return functional.interpolate(features, scale_factor=2, mode="bilinear")


def overlap(a, b):
    """The IoU of boxes given by their corners."""
    common = (torch.minimum(a[..., 2:], b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])).relu()
    areas = sum((box[..., 2:] - box[..., :2]).prod(-1) for box in (a, b))
    return common.prod(-1) / (areas - common.prod(-1) + 1e-6)


def augmented(inputs, ids):
    """Turned, mirrored and shifted, with the colours swapped and dimmed."""
    count = len(inputs)
    angles = 2 * np.pi * torch.rand(count)
    angles = torch.where(torch.rand(count) < 0.3, (angles / np.pi).round() * np.pi, angles)
    mirror = torch.randint(2, (count,)) * 2 - 1
    shift = 0.2 * torch.rand(2, count) - 0.1
    cos, sin = angles.cos(), angles.sin()
    rows = (
        mirror * cos,
        -sin * HEIGHT / WIDTH,
        shift[0],
        mirror * sin * WIDTH / HEIGHT,
        cos,
        shift[1],
    )
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), inputs.shape, False)
    inputs = functional.grid_sample(inputs, grid, "bilinear", "reflection", False)
    outside = (grid.abs() > 1).any(-1)[:, None]
    inputs = torch.where(outside, torch.tensor((0.3, 0.3, 0.3, 0.6)).view(4, 1, 1), inputs)
    inputs[:, :3] = inputs[:, torch.randperm(3)] * (0.7 + 0.6 * torch.rand(count, 3, 1, 1))
    return inputs, functional.grid_sample(ids.float(), grid, "nearest", "zeros", False)[:, 0].long()


def loss_of(model, inputs, ids, kind_of):
    present = ids[:, None] == torch.arange(kind_of.shape[1]).view(-1, 1, 1)
    spans = [present.any(axis).byte() for axis in (2, 3)]
    ends = [span.shape[-1] - span.flip(-1).argmax(-1) for span in spans]
    boxes = torch.stack([span.argmax(-1) for span in spans] + ends, -1).float()
    cells = ids[:, ::STRIDE, ::STRIDE]
    picture = torch.arange(len(ids)).view(-1, 1, 1)
    sizes = present[..., ::STRIDE, ::STRIDE].sum((2, 3))[picture, cells]
    on = cells > 0
    weights = torch.where(on, 7 / sizes.sqrt().clamp(min=2), 0.5)
    logits, found, quality = model(inputs)
    naming = functional.cross_entropy(
        logits.flatten(0, 2), kind_of[picture, cells].flatten(), reduction="none"
    )
    wanted = boxes[picture, cells][on]
    ious = overlap(found[on], wanted)
    fitting = 2 * (1 - ious) + 0.02 * (found[on] - wanted).abs().mean(-1)
    rating = functional.binary_cross_entropy_with_logits(
        quality[on], ious.detach(), reduction="none"
    )
    total = naming @ weights.flatten() + (fitting + rating) @ weights[on]
    return total / weights[on].sum()


def train(pictures, epochs, with_depth):
    torch.manual_seed(0)
    model = Detector(pictures.kinds, with_depth).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    batches = len(pictures.images) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, epochs * batches, pct_start=0.1)
    for epoch in range(epochs):
        losses = []
        for chosen in torch.randperm(len(pictures.images)).split(BATCH)[:batches]:
            inputs, ids = augmented(pictures.inputs[chosen], pictures.ids[chosen])
            loss = loss_of(model, inputs, ids, pictures.kind_of[chosen])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch}: loss {np.mean(losses):.3f}, {time.process_time():.0f} s", flush=True)
    return model.eval()


class Detection(NamedTuple):
    score: float
    kind: int
    corners: np.ndarray


@torch.no_grad()
def detect(model, inputs):
    logits, boxes, quality = (one[0] for one in model(inputs[None]))
    shares = logits.softmax(-1)
    on = shares[..., 0] < 0.5
    shares, boxes = shares[on], boxes[on]
    trust = quality[on].sigmoid() * (1 - shares[:, 0])
    free = torch.ones(len(boxes), dtype=torch.bool)
    found = []
    for best in trust.argsort(descending=True):
        if free[best]:
            agree = free & (overlap(boxes, boxes[best]) > 0.5)
            agree[best] = True
            free &= ~agree
            weights = trust[agree] ** 4 / (trust[agree] ** 4).sum()
            share, kind = (weights @ shares[agree, 1:]).max(0)
            score = trust[best] * share.sqrt() * agree.sum() / (agree.sum() + 2)
            found.append(Detection(float(score), int(kind) + 1, (weights @ boxes[agree]).numpy()))
    return found


def blobs(image, inputs):
    """The baseline: what stands over the default bin's floor, given the camera's true pose."""
    camera = image["camera"]
    columns, rows = np.meshgrid(np.arange(WIDTH) + 0.5, np.arange(HEIGHT) + 0.5)
    pixels = (columns * image["width"] / WIDTH, rows * image["height"] / HEIGHT, 1 + 0 * rows)
    points = np.dstack(pixels) @ np.linalg.inv(camera["matrix"]).T * inputs[3, ..., None].numpy()
    points = points @ np.transpose(camera["pose"]["rotation"]) + camera["pose"]["translation_m"]
    regions, _ = ndimage.label(
        (np.abs(points[..., :2]) < (0.195, 0.145)).all(-1) & (points[..., 2] > 0.004)
    )
    return [
        Detection((regions == number).sum(), 0, np.array((x.start, y.start, x.stop, y.stop)))
        for number, (y, x) in enumerate(ndimage.find_objects(regions), 1)
    ]


def judged(pictures, detections, by_kind):
    """A row for each detection that counts: its score, whether it is right, and its round."""
    rows = []
    for image, labels, found in zip(pictures.images, pictures.labels, detections, strict=True):
        left = list(labels)
        for one in sorted(found, key=lambda one: -one.score):
            corners = one.corners * pictures.scale
            box = [[*corners[:2], *(corners[2:] - corners[:2])]]
            ious = [
                coco_mask.iou(box, [label["bbox"]], [0])[0, 0]
                * (label["category_id"] == one.kind or not by_kind)
                for label in left
            ]
            match = left.pop(np.argmax(ious)) if max(ious, default=0) >= LEAST_IOU else None
            if match is None or match["visible_fraction"] >= LEAST_VISIBLE:
                rows.append((one.score, match is not None, image["round"]))
    return np.array(rows, float)


def parts_by_round(pictures):
    counts = [sum(one["visible_fraction"] >= LEAST_VISIBLE for one in of) for of in pictures.labels]
    return np.bincount([image["round"] for image in pictures.images], counts)


def report(name, val, test, detections, by_kind):
    rows = judged(val, detections[0], by_kind)
    rows = rows[np.argsort(-rows[:, 0])]
    f1 = 2 * rows[:, 1].cumsum() / (np.arange(1, len(rows) + 1) + parts_by_round(val).sum())
    threshold = rows[f1.argmax(), 0]
    rows = judged(test, detections[1], by_kind)
    rows = rows[rows[:, 0] >= threshold]
    parts = parts_by_round(test)
    found = np.bincount(rows[:, 2].astype(int), rows[:, 1], len(parts))
    interval = clustered_proportion_interval(found[parts > 0], parts[parts > 0])
    print(
        f"{name}: finds {found.sum():.0f} of {parts.sum():.0f}, {found.sum() / parts.sum():.1%} "
        f"({interval.low:.1%} to {interval.high:.1%}); "
        f"precision {rows[:, 1].mean():.1%} of {len(rows)}; "
        f"threshold {threshold:.3g}, with F1 {f1.max():.3f} on val"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training_set", type=Path)
    parser.add_argument("test_set", type=Path)
    parser.add_argument("--epochs", type=int, default=24)
    parser.add_argument("--no-depth", action="store_true")
    parser.add_argument("--weights", type=Path, help="Read these if they exist, or else save them.")
    options = parser.parse_args()
    val = Pictures(options.training_set / "annotations_val.json")
    if options.weights and options.weights.exists():
        model = Detector(val.kinds, not options.no_depth).eval()
        model.load_state_dict(torch.load(options.weights))
    else:
        training = Pictures(options.training_set / "annotations_train.json")
        model = train(training, options.epochs, not options.no_depth)
        if options.weights:
            torch.save(model.state_dict(), options.weights)
    test = Pictures(options.test_set / "annotations.json")
    print(f"{sum(one.numel() for one in model.parameters())} weights; {len(test.images)} pictures")
    learned = [[detect(model, inputs) for inputs in one.inputs] for one in (val, test)]
    plain = [list(map(blobs, one.images, one.inputs)) for one in (val, test)]
    report("Detector, right kind", val, test, learned, by_kind=True)
    report("Detector, any kind", val, test, learned, by_kind=False)
    report("Blobs of depth, any kind", val, test, plain, by_kind=False)


if __name__ == "__main__":
    main()
