"""One picture of the grip: its state, each pad's map with its shear, and its figures."""

import math
from functools import cache

import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageDraw, ImageFont

from slip_control.recordings.rig import RigSpec
from slip_control.reports.monitoring import pad_map
from slip_control.reports.monitoring.readings import PadReadings
from slip_control.reports.monitoring.summary import GripSummary

_BACKGROUND, _CARD, _TEXT, _FAINT = (30, 33, 39), (42, 46, 54), (240, 240, 240), (165, 172, 184)
_BANNER, _SIDE, _CARD_WIDTH, _CARD_HEIGHT, _RADIUS = 56, 190, 216, 274, 98
_IN_A_ROW = 5
_LEAST_ARROW = 0.1


class Panel:
    """Draws the picture for one hand. All sizes are in pixels."""

    def __init__(self, rig: RigSpec) -> None:
        self._pads = rig.robot.hand.pads
        self._rig = rig
        rows = math.ceil(len(self._pads) / _IN_A_ROW)
        self.size = (_SIDE + _IN_A_ROW * _CARD_WIDTH, _BANNER + rows * _CARD_HEIGHT)

    def draw(self, summary: GripSummary, readings: PadReadings | None) -> Image.Image:
        """Without `readings`, the pads are shown as unknown."""
        image = Image.new("RGB", self.size, _BACKGROUND)
        pen = ImageDraw.Draw(image)
        self._banner(pen, summary)
        for row, (label, text) in enumerate(summary.figures().items()):
            pen.text((12, _BANNER + 8 + 44 * row), label, _FAINT, font(13))
            pen.text((12, _BANNER + 23 + 44 * row), text, _TEXT, font(19))
        alarm = summary.alarm
        for index, pad in enumerate(self._pads):
            row, column = divmod(index, _IN_A_ROW)
            left, top = _SIDE + column * _CARD_WIDTH, _BANNER + row * _CARD_HEIGHT
            box = (left + 2, top + 5, left + _CARD_WIDTH - 4, top + _CARD_HEIGHT - 5)
            felt_it = alarm is not None and pad.name in alarm.pads
            pen.rounded_rectangle(box, 8, _CARD, alarm.colour if alarm and felt_it else None, 5)
            title = f"{pad.title} ({pad.name})" if pad.title else pad.name
            title = fitted(title, 16, _CARD_WIDTH - 20)
            pen.text((left + _CARD_WIDTH // 2, top + 22), title, _TEXT, font(16), "mm")
        if readings is not None:
            self._maps(image, pen, readings)
        return image

    def _banner(self, pen: ImageDraw.ImageDraw, summary: GripSummary) -> None:
        headline, colour = summary.headline()
        pen.rectangle((0, 0, self.size[0], _BANNER - 1), colour)
        pen.text((12, _BANNER // 2), headline, _TEXT, font(32, "bold"), "lm")
        left = max(int(font(32, "bold").getlength(headline)) + 36, _SIDE + 4)
        lines = _wrapped(summary.detail(), 17, self.size[0] - left - 12)
        for number, line in enumerate(lines):
            middle = _BANNER // 2 + 21 * number - 10 * (len(lines) - 1)
            pen.text((left, middle), line, _TEXT, font(17), "lm")

    def _maps(self, image: Image.Image, pen: ImageDraw.ImageDraw, readings: PadReadings) -> None:
        working, force_n, strain, shear_n, _, taxel_n = readings
        colours = pad_map.site_colours(readings)
        arrows = pad_map.shear_arrows(shear_n)
        for index, pad in enumerate(pad_map.pad_maps(self._rig, strain.shape[1])):
            cells, lines, numbers = _cells(pad)
            row, column = divmod(index, _IN_A_ROW)
            x = _SIDE + column * _CARD_WIDTH + _CARD_WIDTH // 2 - 1
            y = _BANNER + row * _CARD_HEIGHT + 37 + _RADIUS
            corner = (x - _RADIUS, y - _RADIUS)
            image.paste(Image.fromarray(colours[index].take(cells, axis=0)), corner)
            inks = np.where(colours[index, :, 1] > 150, 20, 215).astype(np.uint8)
            image.paste(Image.fromarray(inks.take(cells)), corner, numbers)
            image.paste(_CARD, corner, lines)
            if working[index] and pad.grid and taxel_n is not None:
                _taxel_arrows(pen, (x, y), pad.sites(), pad.taxel_arrows(taxel_n[index]))
            if working[index] and np.hypot(*arrows[index]) > _LEAST_ARROW:
                _arrow(pen, complex(x, y), _RADIUS * complex(*arrows[index]).conjugate())
            caption = pad_map.caption(working[index], force_n[index], shear_n[index])
            pen.text((x, y + _RADIUS + 16), caption, _TEXT, font(15), "mm")
        self._legend(image, pen, pad_map.colour_scale(readings)[2])

    def _legend(self, image: Image.Image, pen: ImageDraw.ImageDraw, scale: str) -> None:
        top, width = _BANNER + _CARD_HEIGHT - 20, _SIDE - 24
        ramp = pad_map.shades(np.tile(np.linspace(0, 1, width), (10, 1)))
        image.paste(Image.fromarray(ramp), (12, top))
        pen.text((12, top - 18), scale, _FAINT, font(13))


@cache
def _cells(pad: pad_map.PadMap) -> tuple[np.ndarray, Image.Image, Image.Image]:
    """Each pixel's nearest site; a mask of the rim and the borders; and one of the numbers."""
    hidden = pad_map.cells(pad, 4 * _RADIUS)[1]
    lines = Image.fromarray(255 * hidden.astype(np.uint8)).reduce(2)
    numbers = Image.new("L", lines.size)
    pen = ImageDraw.Draw(numbers)
    aside = 10 if pad.grid and pad.grid.axes == 3 and pad.taxels <= 25 else 0  # From its arrow.
    for number, (right, up) in enumerate(pad.sites().tolist() if 1 < pad.taxels <= 49 else ()):
        place = (_RADIUS * (1 + right) - aside, _RADIUS * (1 - up) - aside)
        pen.text(place, str(number + 1), 255, font(11), "mm")
    return pad_map.cells(pad, 2 * _RADIUS)[0], lines, numbers


def _taxel_arrows(
    pen: ImageDraw.ImageDraw, centre: tuple[int, int], sites: np.ndarray, arrows: np.ndarray
) -> None:
    """A line from a dot on each taxel, the way that it is dragged."""
    starts, ends = (centre + _RADIUS * places * (1, -1) for places in (sites, sites + arrows))
    shown = np.linalg.norm(ends - starts, axis=1) > 3
    for (x, y), end in zip(starts[shown].tolist(), ends[shown].tolist(), strict=True):
        pen.line((x, y, *end), pad_map.TAXEL_SHEAR, 2)
        pen.ellipse((x - 2, y - 2, x + 2, y + 2), pad_map.TAXEL_SHEAR)


def _arrow(pen: ImageDraw.ImageDraw, start: complex, reach: complex) -> None:
    length = abs(reach)
    neck = max(length - 18, 0)
    side = [complex(0, 3.5), complex(neck, 3.5), complex(neck, 10)]
    outline = [*side, length, *(corner.conjugate() for corner in reversed(side))]
    corners = [start + corner * reach / length for corner in outline]
    pen.polygon([(corner.real, corner.imag) for corner in corners], "white", "black")


def _wrapped(text: str, size: int, width: int) -> list[str]:
    """On two lines at most."""
    words = text[:400].split()
    count = len(words)
    while count > 1 and font(size).getlength(" ".join(words[:count])) > width:
        count -= 1
    lines = (" ".join(words[:count]), " ".join(words[count:]))
    return [fitted(line, size, width) for line in lines if line]


def fitted(text: str, size: int, width: int) -> str:
    while len(text) > 1 and font(size).getlength(text) > width:
        text = text[:-4] + "…"
    return text


@cache
def font(size: int, weight: str = "normal") -> ImageFont.FreeTypeFont:
    """Matplotlib's own, wherever its packager has put it."""
    found = findfont(FontProperties(family=["DejaVu Sans"], weight=weight))
    return ImageFont.truetype(found, size, layout_engine=ImageFont.Layout.BASIC)
