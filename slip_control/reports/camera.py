"""Draws a trial's scene with OpenGL. Run as a program, it draws the footage that `film` saved."""

import pickle
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from slip_control.reports.drawn_scene import DrawnScene, Pose, drawn_spec
from slip_control.reports.film_options import FRAMES_PER_S, OVERLAY_NOTE, FilmOptions
from slip_control.reports.views import view_of
from slip_control.sim.settings import SimSettings
from slip_control.sim.textures import add_textures

if TYPE_CHECKING:
    from slip_control.reports.overlay import Footage

_ONE_PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none:diff_mode=rectangle"


class Camera:
    """Textured pictures of the scene of those settings. `MUJOCO_GL` must be one that works.

    Args:
        size: The width and height in pixels, which the cameras share side by side.
        cameras: Each is as `views.check_camera` takes it.

    Attributes:
        warnings: Why a texture is not shown.
    """

    def __init__(
        self, settings: SimSettings, size: tuple[int, int], cameras: Sequence[str] = ("hand",)
    ) -> None:
        self._size = size
        self._cameras = cameras
        self._view_width = -(-size[0] // len(cameras))
        spec = drawn_spec(settings)
        self.warnings = add_textures(spec, settings.object)
        spec.visual.global_.offwidth = self._view_width
        spec.visual.global_.offheight = size[1]
        self._scene = DrawnScene(spec.compile(), settings)
        self._renderer = mujoco.Renderer(self._scene.model, size[1], self._view_width)

    def picture(self, pose: Pose) -> np.ndarray:
        """Shape (height, width, 3), uint8."""
        subject, views = self._scene.put(pose), []
        for name in self._cameras:
            view = view_of(name, subject, self._view_width / self._size[1])
            camera = mujoco.MjvCamera()
            camera.lookat = view.target
            camera.distance = view.distance_m
            camera.azimuth = view.azimuth_deg
            camera.elevation = view.elevation_deg
            self._renderer.update_scene(self._scene.data, camera)
            views.append(self._renderer.render())
        return np.hstack(views)[:, : self._size[0]]

    def close(self) -> None:
        self._renderer.close()


def frames(footage: "Footage") -> Iterator[np.ndarray]:
    """The film's pictures. Warnings are printed."""
    from slip_control.reports.overlay import Overlay

    options = footage.options
    overlay = Overlay(footage) if options.overlay else None
    size = options.size[0], options.views_height
    with closing(Camera(footage.settings, size, options.cameras)) as camera:
        for warning in camera.warnings:
            print(warning)
        for take in footage.takes:
            views = camera.picture(take.pose)
            yield np.vstack((views, np.asarray(overlay.draw(take)))) if overlay else views


def encode(path: Path, pictures: Iterable[np.ndarray], options: FilmOptions) -> None:
    """Write a film, whose format the suffix of `path` chooses."""
    import imageio_ffmpeg

    note = ["-metadata", f"comment={OVERLAY_NOTE}{options.views_height}"] * options.overlay
    how: dict = {"quality": 7, "output_params": note}
    if path.suffix == ".gif":
        how = {"codec": "gif", "pix_fmt_out": "pal8", "quality": None}
        how["output_params"] = ["-vf", _ONE_PALETTE]
    encoder = imageio_ffmpeg.write_frames(
        str(path.absolute()),
        options.size,
        fps=FRAMES_PER_S[options.kind],
        macro_block_size=1,
        **how,
    )
    encoder.send(None)
    for frame in pictures:
        encoder.send(np.ascontiguousarray(frame))
    encoder.close()


def main(saved: str, out: str) -> None:
    footage = pickle.loads(Path(saved).read_bytes())
    encode(Path(out), frames(footage), footage.options)


if __name__ == "__main__":
    main(*sys.argv[1:])
