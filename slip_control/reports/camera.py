"""Draws the takes that `film` saved. Run without arguments, it only tries whether OpenGL works."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from slip_control.sim.container import BODY, Container, ObjectSettings

_SIDE = 480
_CAPTION = (
    *((74, 10, "ra"), (92, 10, "la"), (172, 10, "la")),
    *((12, 34, "la"), (108, 34, "ra"), (132, 34, "la"), (244, 34, "ra")),
)
"""Where each part goes. Numbers end at a fixed place, so that no word or unit seems to move."""


def two_views(
    renderer: mujoco.Renderer, data: mujoco.MjData, stand: np.ndarray, pads: Sequence[str]
) -> np.ndarray:
    """The lab beside a close-up of the links `pads`, as one RGB image."""
    hand = np.mean([data.body(str(link)).xpos for link in pads], axis=0)
    views = []
    for target, distance, azimuth, elevation in (
        (stand * (0.63, 1, 0) + (0, 0, 0.36), 1.8, -115, -14),
        (hand - (0.02, 0, 0), 0.36, -118, -36),
    ):
        camera = mujoco.MjvCamera()
        camera.lookat, camera.distance = target, distance
        camera.azimuth, camera.elevation = azimuth, elevation
        renderer.update_scene(data, camera)
        views.append(renderer.render())
    return np.hstack(views)


def _frames(folder: Path) -> Iterator[np.ndarray]:
    model = mujoco.MjModel.from_binary_path(str(folder / "scene.mjb"))
    data, takes = mujoco.MjData(model), np.load(folder / "takes.npz")
    container = Container(model, ObjectSettings.model_validate_json(str(takes["held"])))
    font = ImageFont.load_default(18)
    with mujoco.Renderer(model, _SIDE, _SIDE) as renderer:
        for pose, caption in zip(takes["poses"], takes["captions"], strict=True):
            data.qpos[:] = pose[:-1]
            container.fill(pose[-1])
            mujoco.mj_kinematics(model, data)
            mujoco.mj_camlight(model, data)
            image = Image.fromarray(two_views(renderer, data, model.body(BODY).pos, takes["pads"]))
            colour = "#c01c28" if "correcting" in caption or "slipping" in caption else "#1c2430"
            for (x, y, anchor), text in zip(_CAPTION, str(caption).split("\t"), strict=True):
                ImageDraw.Draw(image).text((x, y), text, colour, font, anchor)
            yield np.asarray(image)


def main(arguments: list[str]) -> None:
    if not arguments:
        mujoco.Renderer(mujoco.MjModel.from_xml_string("<mujoco/>"), 16, 16).close()
        return
    import imageio_ffmpeg

    from slip_control.reports.film import FRAMES_PER_S

    folder, out = arguments
    encoder = imageio_ffmpeg.write_frames(out, (2 * _SIDE, _SIDE), fps=FRAMES_PER_S, quality=7)
    encoder.send(None)
    for frame in _frames(Path(folder)):
        encoder.send(frame)
    encoder.close()


if __name__ == "__main__":
    main(sys.argv[1:])
