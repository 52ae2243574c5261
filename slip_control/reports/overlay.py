"""The strip under a film's views: the state, the grip against the load, and each pad's map."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from slip_control.reports.drawn_scene import Pose
from slip_control.reports.film_options import OVERLAY_HEIGHT, FilmOptions
from slip_control.reports.monitoring.panel import fitted, font
from slip_control.reports.monitoring.summary import RED, Alarm, Colour
from slip_control.reports.panels import panels
from slip_control.reports.signals import Signals
from slip_control.reports.svg_plot import ticks
from slip_control.reports.taxel_map import PadMaps, longest_shear_n
from slip_control.sim.settings import SimSettings

_SIDE, _PAD_WIDTH, _MOST_ACROSS = 168, 68, 5
_SMOOTHING = 2
_INK, _FAINT, _RULE = "#1c2430", "#5a6472", "#dde2e8"


class Take(NamedTuple):
    """One frame of a film. `headline` is the loop's state or its alarm."""

    time_s: float
    pose: Pose
    added_kg: float
    headline: str
    colour: Colour
    alarm: Alarm | None


class Footage(NamedTuple):
    """All that it takes to draw a film."""

    settings: SimSettings
    options: FilmOptions
    takes: list[Take]
    signals: Signals


class Overlay:
    """Draws the strip for any take of that footage. Sizes are those in a film of 960 by 640.

    Attributes:
        size: Its width and height in the film's pixels.
    """

    def __init__(self, footage: Footage) -> None:
        width, scale = footage.options.size[0], footage.options.overlay_scale
        self.size = width, footage.options.size[1] - footage.options.views_height
        self._zoom = _SMOOTHING * scale
        self._signals = signals = footage.signals
        first_s, last_s = footage.takes[0].time_s, footage.takes[-1].time_s
        self._span_s = first_s, max(last_s, first_s + 0.1)
        rows = slice(signals.row_at(first_s), signals.row_at(last_s) + 1)
        self._maps = PadMaps(signals)
        self._scale = self._maps.scale(rows)
        most_shear = rows.start + int(signals.columns["shear_n"][rows].max(axis=1).argmax())
        self._arrow_n = longest_shear_n([self._maps.snapshot(most_shear, self._scale)])
        self._grip = panels(signals)[0].during((first_s - 1e-6, self._span_s[1] + 1e-6))
        self._limits = self._grip.limits()
        pads = len(signals.hand.pads)
        self._pad_rows = math.ceil(math.sqrt(pads / _MOST_ACROSS))
        self._across = math.ceil(pads / self._pad_rows)
        self._pads_left = width / scale - 10 - self._across * _PAD_WIDTH / self._pad_rows
        self._box = _SIDE + 44, 34, self._pads_left - 22, OVERLAY_HEIGHT - 28
        self._blank = self._axes()
        self._plotted = self._curves()

    def draw(self, take: Take) -> Image.Image:
        image = self._blank.copy()
        reached = round(self._zoom * (self._x(take.time_s) + 1))
        image.paste(self._plotted.crop((0, 0, reached, image.height)))
        pen = ImageDraw.Draw(image)
        pen.rounded_rectangle(self._at(12, 14, _SIDE, 48), 5 * self._zoom, take.colour)
        self._text(pen, (6 + _SIDE / 2, 31), take.headline, 16, "white", "mm", _SIDE - 18, "bold")
        row = self._signals.row_at(take.time_s)
        assert self._signals.truth
        grip_n = np.interp(take.time_s, self._signals.truth.time_s, self._signals.truth.grip_n)
        figures = {
            "Time": f"{take.time_s:.2f} s",
            "Grip": f"{grip_n:.1f} N",
            "Added": f"{1e3 * take.added_kg:.0f} g",
        }
        for line, (name, text) in enumerate(figures.items()):
            self._text(pen, (14, 74 + 28 * line), name, 16, _FAINT, "lm")
            self._text(pen, (_SIDE - 2, 74 + 28 * line), text, 18, _INK, "rm")
        self._pads(pen, take, row)
        return image.reduce(_SMOOTHING)

    def _axes(self) -> Image.Image:
        image = Image.new("RGB", (_SMOOTHING * self.size[0], _SMOOTHING * self.size[1]), "white")
        pen = ImageDraw.Draw(image)
        left, top, right, bottom = self._box
        for tick in ticks(self._limits, 4):
            y = bottom - (bottom - top) * tick.percent / 100
            pen.line(self._at(left, y, right, y), _RULE, math.ceil(self._zoom))
            self._text(pen, (left - 5, y), f"{tick.text} N", 13, _FAINT, "rm")
        for tick in ticks(self._span_s, 6):
            x = left + (right - left) * tick.percent / 100
            self._text(pen, (x, bottom + 13), f"{tick.text} s", 13, _FAINT, "mm")
        keys = {series.label: series.colour for series in self._grip.series[1:]} | {"alarm": RED}
        for label, colour in keys.items():
            pen.line(self._at(left, 18, left + 16, 18), colour, round(3 * self._zoom))
            self._text(pen, (left + 21, 18), label, 14, _INK, "lm")
            left += 34 + round(font(14).getlength(label))
        return image

    def _curves(self) -> Image.Image:
        image = self._blank.copy()
        pen = ImageDraw.Draw(image)
        _, top, _, bottom = self._box
        for x in (self._x(time_s) for time_s in self._signals.alarms_s):
            if self._box[0] <= x <= self._box[2]:
                pen.line(self._at(x, top, x, bottom), RED, round(1.5 * self._zoom))
        across = np.interp(self._grip.time_s, self._span_s, self._box[::2])
        for series in reversed(self._grip.series[1:]):
            down = np.interp(np.nan_to_num(series.values), self._limits, (bottom, top))
            points = (self._zoom * np.column_stack((across, down))).ravel().tolist()
            pen.line(points, series.colour, round(2.2 * self._zoom), "curve")
        return image

    def _pads(self, pen: ImageDraw.ImageDraw, take: Take, row: int) -> None:
        shot, shrink = self._maps.snapshot(row, self._scale), 1 / self._pad_rows
        for index, pad in enumerate(self._signals.hand.pads):
            line, place = divmod(index, self._across)
            x = self._pads_left + (place + 0.5) * _PAD_WIDTH * shrink
            y = (line + 0.5) * OVERLAY_HEIGHT * shrink
            if take.alarm and pad.name in take.alarm.pads:
                half_x, half_y = 33 * shrink, 66 * shrink
                box = self._at(x - half_x, y - half_y, x + half_x, y + half_y)
                edge = math.ceil(2 * self._zoom * shrink)
                pen.rounded_rectangle(box, 6 * self._zoom * shrink, None, take.alarm.colour, edge)
            for corners, colour, rim in self._maps.shapes(shot, index, self._arrow_n):
                points = self._zoom * ((x, y) + 29 * shrink * corners * (1, -1))
                pen.polygon(points.ravel().tolist(), None if colour == "none" else colour, rim)
            size, room = 14 * shrink, (_PAD_WIDTH - 6) * shrink
            self._text(pen, (x, y - 46 * shrink), pad.title or pad.name, size, _FAINT, "mm", room)
            self._text(pen, (x, y + 46 * shrink), shot.forces_text(index), size, _INK, "mm")

    def _x(self, time_s: float) -> float:
        share = (time_s - self._span_s[0]) / (self._span_s[1] - self._span_s[0])
        return self._box[0] + share * (self._box[2] - self._box[0])

    def _at(self, *sizes: float) -> list[float]:
        return [self._zoom * size for size in sizes]

    def _text(
        self,
        pen: ImageDraw.ImageDraw,
        place: tuple[float, float],
        text: str,
        size: float,
        colour: str,
        anchor: str,
        room: float = 1000,
        weight: str = "normal",
    ) -> None:
        pixels = max(round(size * self._zoom), 1)
        text = fitted(text, pixels, round(room * self._zoom))
        x, y = self._at(*place)
        pen.text((x, y), text, colour, font(pixels, weight), anchor)
