"""The light and the sensor's state for one picture, and their effect on what was rendered."""

from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from slip_control.handling.scenes.colours import rgb
from slip_control.handling.scenes.image_settings import ImageSettings

_WAVELENGTHS_M = np.array([610e-9, 550e-9, 465e-9])
_SECOND_RADIATION_M_K = 0.014388
_WHITE_K = 6500.0
_GAMMA = 2.2
_OCCLUSION_WIDTH = 160
_OCCLUSION_REACHES_M = (0.005, 0.025)


class Exposure(NamedTuple):
    """What was drawn for one picture. Each field is the `images` setting of the same name."""

    light_intensity: float
    light_temperature_k: float
    light_elevation_deg: float
    light_azimuth_deg: float
    shadow: float
    blur_px: float
    noise: float
    depth_noise_m: float

    @classmethod
    def draw(cls, settings: ImageSettings, rng: np.random.Generator) -> "Exposure":
        return cls(*(round(rng.uniform(*getattr(settings, name)), 6) for name in cls._fields))

    def towards_light(self) -> np.ndarray:
        """A unit vector in the container's frame."""
        up, turn = np.radians((self.light_elevation_deg, self.light_azimuth_deg))
        return np.array([np.cos(up) * np.cos(turn), np.cos(up) * np.sin(turn), np.sin(up)])

    def tint(self) -> np.ndarray:
        """A black body's colour by Planck's law, for a camera that takes 6500 K for white."""
        exponents = _SECOND_RADIATION_M_K / _WAVELENGTHS_M
        levels = np.expm1(exponents / _WHITE_K) / np.expm1(exponents / self.light_temperature_k)
        return (levels / levels.max()) ** (1 / _GAMMA)


class Sensor:
    """Turns a rendered picture and true depth into what a camera would store.

    Args:
        rays: Each pixel's x / z and y / z, shape (height, width, 2).
    """

    def __init__(self, rays: np.ndarray, focal_px: float, settings: ImageSettings) -> None:
        self._settings = settings
        self._focal_px = focal_px
        squares = np.nan_to_num((rays**2).sum(axis=2))
        self._vignette = (1 - settings.vignetting * squares / squares.max()).astype(np.float32)
        # Each picture reads this from a place of its own, which is ten times as fast as drawing.
        self._noise = np.random.default_rng(0).standard_normal(6 * squares.size, np.float32)

    def colour(
        self, rendered: np.ndarray, depth_m: np.ndarray, how: Exposure, rng: np.random.Generator
    ) -> np.ndarray:
        """Shape (height, width, 3), uint8, as `rendered` is."""
        light = how.light_intensity * how.tint() * rgb(self._settings.light_colour)
        gain = self._vignette * self._open_to_light(depth_m)
        levels = rendered.astype(np.float32)
        for channel, share in enumerate(light):
            levels[..., channel] *= gain * np.float32(share)
        levels = _blurred(levels, how.blur_px)
        levels += self._unit_noise(levels.shape, rng) * np.float32(255 * how.noise)
        levels += np.float32(0.5)
        return levels.clip(0, 255, out=levels).astype(np.uint8)

    def depth(self, depth_m: np.ndarray, how: Exposure, rng: np.random.Generator) -> np.ndarray:
        """Counts of `depth_unit_m`, uint16; 0 where nothing is, or it is too far to count."""
        if how.depth_noise_m:
            depth_m = depth_m + how.depth_noise_m * depth_m**2 * rng.standard_normal(depth_m.shape)
        counts = np.rint(depth_m / self._settings.depth_unit_m)
        return np.where((counts > 0) & (counts < 2**16), counts, 0).astype(np.uint16, order="C")

    def _unit_noise(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        size = int(np.prod(shape))
        return self._noise[rng.integers(len(self._noise) - size) :][:size].reshape(shape)

    def _open_to_light(self, depth_m: np.ndarray) -> np.ndarray:
        """Screen-space ambient occlusion: what lies deeper than its surroundings is darker."""
        height, width = depth_m.shape
        seen = np.isfinite(depth_m)
        if not (self._settings.ambient_occlusion and seen.any()):
            return np.ones((height, width), np.float32)
        step = max(width // _OCCLUSION_WIDTH, 1)
        near_m = np.where(seen, depth_m, depth_m[seen].max()).astype(np.float32, order="C")
        coarse = np.asarray(Image.fromarray(near_m).reduce(step))
        cells_per_m = self._focal_px / step / np.median(coarse)
        hidden = np.zeros_like(near_m)
        for reach_m in _OCCLUSION_REACHES_M:
            around = Image.fromarray(gaussian_filter(coarse, reach_m * cells_per_m, mode="nearest"))
            below_m = near_m - np.asarray(around.resize((width, height), Image.Resampling.BILINEAR))
            below_m.clip(0, out=below_m)
            hidden += below_m / (below_m + np.float32(1.5 * reach_m))
        return 1 - np.float32(self._settings.ambient_occlusion / len(_OCCLUSION_REACHES_M)) * hidden


def _blurred(levels: np.ndarray, deviation_px: float) -> np.ndarray:
    """By a Gaussian. For so few taps, this is several times as fast as Pillow or SciPy."""
    if not (reach := round(2 * deviation_px + 0.1)):
        return levels
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation_px) ** 2)
    weights = (weights / weights.sum()).astype(np.float32)
    height, width, _ = levels.shape
    padded = np.pad(levels, ((reach, reach), (reach, reach), (0, 0)), mode="edge")
    down: Any = sum(weight * padded[row : row + height] for row, weight in enumerate(weights))
    both = sum(weight * down[:, left : left + width] for left, weight in enumerate(weights))
    return np.asarray(both)
