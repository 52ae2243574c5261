"""Textures that tile: patterns made from noise, and the user's pictures."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from slip_control.errors import InputError
from slip_control.limits import TEXTURE_BYTES, check_file

_RUST = np.array([0.43, 0.22, 0.11], np.float32)


def pattern(
    name: str, colour: tuple[float, ...], side: int, rng: np.random.Generator
) -> np.ndarray:
    """One of `look.PATTERNS` in that colour, shape (side, side, 3), from 0 to about 1."""

    def noise(cycles_across: float, cycles_down: float) -> np.ndarray:
        field = _noise(side, cycles_across, cycles_down)
        return np.roll(field, tuple(rng.integers(side, size=2)), axis=(0, 1))[..., None]

    def wave(cycles: int) -> np.ndarray:
        return np.sin(2 * np.pi * cycles / side * np.arange(side, dtype=np.float32))[:, None, None]

    base = np.full((side, side, 3), colour, np.float32)
    strength = float(rng.uniform(0.6, 1.4))
    match name:
        case "speckled":
            return base + (0.008 + 0.028 * base) * strength * noise(50, 50)
        case "mottled":
            return base * (1 + strength * (0.06 * noise(3, 3) + 0.02 * noise(50, 50)))
        case "brushed":
            return base * (1 + strength * (0.07 * noise(1.5, 60) + 0.08 * noise(1, 2)))
        case "scratched":
            lines = np.maximum(noise(3, 60), noise(60, 3)) + 0.5 * noise(3, 3)
            worn = 0.5 * np.clip(lines - 3.2 + strength, 0, 1)
            return (base + worn * (0.62 - base)) * (1 + 0.035 * noise(3, 3))
        case "rust":
            grain = noise(50, 50)
            rusted = np.clip(noise(3, 3) + 0.35 * grain + 2 * strength - 1.5, 0, 1)
            return base + rusted * (_RUST * (1 + 0.12 * grain + 0.15 * noise(8, 8)) - base)
        case "grain":
            rings = np.abs(np.sin(2.5 * noise(1, 6)))
            return base * (1.06 - strength * (0.13 * rings + 0.035 * noise(1.5, 60)))
        case "ribbed":
            ribs = wave(int(rng.integers(8, 28)))
            return base * (0.96 + 0.06 * strength * ribs + 0.025 * noise(3, 3))
        case "checked":
            rows = wave(int(rng.integers(2, 9)))
            return base * (0.85 + 0.1 * strength * np.sign(rows * rows.swapaxes(0, 1)))
    return base


@lru_cache(maxsize=16)
def picture(path: Path, side: int) -> np.ndarray:
    """A picture file, stretched to shape (side, side, 3), from 0 to 1. Raises `InputError`."""
    check_file(path, TEXTURE_BYTES)
    try:
        with Image.open(path) as opened:
            upright = ImageOps.exif_transpose(opened) or opened
            if upright.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it.
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            return np.asarray(upright.convert("RGB").resize((side, side)), np.float32) / 255
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(path, None, "is no picture, or is damaged or too large") from error


@cache
def _noise(side: int, cycles_across: float, cycles_down: float) -> np.ndarray:
    """Periodic noise of unit variance, whose spectrum falls off beyond those cycles a tile."""
    across = np.fft.rfftfreq(side, 1 / side) / cycles_across
    down = np.fft.fftfreq(side, 1 / side)[:, None] / cycles_down
    rng = np.random.default_rng([side, round(10 * cycles_across), round(10 * cycles_down)])
    spectrum = np.fft.rfft2(rng.standard_normal((side, side))) / (1 + across**2 + down**2)
    field = np.fft.irfft2(spectrum)
    return ((field - field.mean()) / field.std()).astype(np.float32)
