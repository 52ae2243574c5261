"""A map of each pad around a slip, as coloured polygons that a page, a figure or a film draws."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slip_control.reports.monitoring.pad_map import maps_of, polygons, shear_on_map
from slip_control.reports.signals import Signals

APART_S = 0.25
"""From the slip to the maps before and after it."""
_GRIP_N = 0.3
_LEAST_SHEAR_N = 0.2
_MOST_ARROWS = 256
_INK, _LEFT_OUT = "#1c2430", "#c4c8ce"
_RAMP = np.array([(33, 102, 172), (146, 197, 222), (247, 247, 247), (244, 165, 130), (190, 40, 45)])
"""Blue through white to red, which colour-blind readers can tell apart."""


class Shape(NamedTuple):
    """A polygon in a map's square, which reaches from -1 to 1 to the right and upwards."""

    corners: np.ndarray
    colour: str
    edge: str = "#ffffff"


class Scale(NamedTuple):
    """Colours from `-full` to `full`. They go by the square root, so that light touches show."""

    label: str
    full: float
    signed: bool

    def places(self, values: np.ndarray) -> np.ndarray:
        """Along the colour bar, which ends at 1 and begins at -1 or, if not signed, at 0."""
        shares = np.clip(np.nan_to_num(values) / self.full, -self.signed, 1)
        return np.sign(shares) * np.sqrt(np.abs(shares))

    def colours(self, places: np.ndarray) -> list[str]:
        parts = [np.interp(places, np.linspace(-1, 1, len(_RAMP)), part) for part in _RAMP.T]
        return [f"#{r:02x}{g:02x}{b:02x}" for r, g, b in np.column_stack(parts).astype(int)]

    def ramp(self, steps: int) -> list[str]:
        return self.colours(np.linspace(-self.signed, 1, steps))

    def ticks(self) -> list[tuple[float, str]]:
        """Each one's share of the colour bar's length, and its text."""
        places = np.linspace(-self.signed, 1, 5 if self.signed else 3)
        texts = (f"{place * abs(place) * self.full:zg}".replace("-", "−") for place in places)
        return list(zip(np.linspace(0, 1, len(places)).tolist(), texts, strict=True))


@dataclass(frozen=True)
class Snapshot:
    """The pads at one moment, or their change between two. Arrays have a row for each pad.

    Attributes:
        values: What the colours show, shape (pads, sites).
        shear_n: Right and up on the map, shape (pads, 2).
        taxel_shear_n: The same for each taxel of a grid that feels it.
        since_s: For a change, the earlier moment.
    """

    caption: str
    time_s: float
    scale: Scale
    working: np.ndarray
    values: np.ndarray
    normal_n: np.ndarray
    shear_n: np.ndarray
    taxel_shear_n: np.ndarray | None
    since_s: float | None = None

    @property
    def when(self) -> str:
        if self.since_s is None:
            return f"{self.time_s:.2f} s"
        return f"{self.since_s:.2f} to\n{self.time_s:.2f} s"

    @property
    def is_change(self) -> bool:
        return self.since_s is not None

    def forces_text(self, pad: int) -> str:
        if not self.working[pad]:
            return "left out"
        return f"{self.normal_n[pad]:{'+z.2f' if self.is_change else 'z.1f'}} N".replace("-", "−")


class PadMaps:
    """Every pad of a run, at any of its rows.

    Attributes:
        maps: One for each of the hand's pads.
        quantity, unit: What the colours show.
    """

    def __init__(self, signals: Signals) -> None:
        self._signals = signals
        columns, grid = signals.columns, signals.layout
        self._taxel_n = None
        if grid and "taxel_n" in columns and columns["taxel_n"].shape[2] == grid.count:
            self._values = columns["taxel_n"][..., 2]
            self.quantity, self.unit, self._least = "Normal force on a taxel", "N", 0.04
            if grid.axes == 3 and grid.count <= _MOST_ARROWS:
                self._taxel_n = columns["taxel_n"]
        elif signals.is_biotac:
            self._values = signals.electrode_drop()
            self.quantity, self.unit, self._least = "Electrode drop since start", "counts", 20.0
        elif "strain" in columns:
            self._values = columns["strain"]
            self.quantity, self.unit, self._least = "Taxel strain", "1 is a firm press", 0.04
        else:
            self._values = columns["force_n"][..., None]
            self.quantity, self.unit, self._least = "Normal force", "N", 0.8
        sites = self._values.shape[2]
        self.maps = maps_of(signals.hand.pad_names, sites, grid, is_biotac=signals.is_biotac)

    def around_the_slip(self) -> list[Snapshot]:
        """Before, at and after the first slip, alarm or release; without one, as the grip grew."""
        rows = _moments(self._signals)
        scale = self.scale(list(rows.values()))
        shots = [self.snapshot(row, scale, caption) for caption, row in rows.items()]
        return [*shots, self._change(*shots[:2])] if len(shots) > 1 else shots

    def scale(self, rows: list[int] | slice) -> Scale:
        """One that fits those rows."""
        values = self._values[rows]
        full = _rounded_up(np.fmax.reduce(np.abs(values), axis=None, initial=self._least))
        return Scale(f"{self.quantity} ({self.unit})", full, bool((values < -0.05 * full).any()))

    def snapshot(self, row: int, scale: Scale, caption: str = "") -> Snapshot:
        columns = self._signals.columns
        taxel_shear_n = None
        if self._taxel_n is not None:
            forces_n = zip(self.maps, np.nan_to_num(self._taxel_n[row]), strict=True)
            taxel_shear_n = np.array([pad.turned(force_n) for pad, force_n in forces_n])
        return Snapshot(
            caption=caption,
            time_s=float(columns["time_s"][row]),
            scale=scale,
            working=columns["working"][row],
            values=self._values[row],
            normal_n=columns["force_n"][row],
            shear_n=shear_on_map(columns["drag_n"][row]),
            taxel_shear_n=taxel_shear_n,
        )

    def shapes(self, shot: Snapshot, pad: int, arrow_n: float) -> list[Shape]:
        """From the back to the front. `arrow_n` is from `longest_shear_n`."""
        sites = self.maps[pad]
        if not shot.working[pad]:
            return [Shape(sites.outline(), _LEFT_OUT)]
        colours = shot.scale.colours(shot.scale.places(shot.values[pad]))
        shapes = list(map(Shape, polygons(sites), colours))
        if sites.grid or sites.is_biotac or sites.taxels == 1:
            shapes.append(Shape(sites.outline(), "none", "#8a929e"))
        if shot.taxel_shear_n is None:
            return shapes + _arrow(np.zeros(2), shot.shear_n[pad] / arrow_n)
        for site, shear_n in zip(sites.sites(), shot.taxel_shear_n[pad], strict=True):
            shapes += _arrow(site, sites.pitch() * shear_n / arrow_n, sites.pitch())
        return shapes

    def note(self, arrow_n: float) -> str:
        """How to read the maps."""
        text = "Each pad is seen from the object, with the fingertip up."
        if self._signals.is_biotac:
            text += " A cell is an electrode; red is pressed, and blue bulges."
        elif self.maps[0].grid:
            text += " A cell is a taxel."
        elif self.maps[0].taxels > 1:
            text += " A cell is a taxel, in reading order: the sensor does not say where they lie."
        text += " The number is the pad's normal force."
        if self._taxel_n is not None:
            text += f" An arrow is a taxel's shear: {arrow_n:.2g} N at the width of a cell."
        elif self._signals.columns["shear_n"].any():
            text += f" The arrow is the pad's shear: {arrow_n:.2g} N where it meets the rim."
        return text

    def _change(self, first: Snapshot, second: Snapshot) -> Snapshot:
        values = second.values - first.values
        full = _rounded_up(np.fmax.reduce(np.abs(values), axis=None, initial=self._least))
        taxel_shear_n = None
        if first.taxel_shear_n is not None and second.taxel_shear_n is not None:
            taxel_shear_n = second.taxel_shear_n - first.taxel_shear_n
        return Snapshot(
            caption="Change",
            time_s=second.time_s,
            scale=Scale(f"Change ({self.unit})", full, True),
            working=first.working & second.working,
            values=values,
            normal_n=second.normal_n - first.normal_n,
            shear_n=second.shear_n - first.shear_n,
            taxel_shear_n=taxel_shear_n,
            since_s=first.time_s,
        )


def longest_shear_n(shots: list[Snapshot]) -> float:
    """The shear that gets an arrow of full length."""
    if shots[0].taxel_shear_n is None:
        return max(float(np.hypot(*one.shear_n.T).max(initial=_LEAST_SHEAR_N)) for one in shots)
    every = np.array([one.taxel_shear_n for one in shots])
    return float(np.hypot(*every.T).max(initial=_LEAST_SHEAR_N / 4))


def _moments(signals: Signals) -> dict[str, int]:
    """Rows by their captions, in order. A run may be too short for all to differ."""
    times_s = signals.time_s
    if focuses := signals.focuses():
        name, focus_s = focuses[0]
        at_s = next((one for one in signals.alarms_s if 0 <= one - focus_s <= APART_S), focus_s)
        wanted = {"Before": focus_s - APART_S, f"At the {name}": at_s, "After": at_s + APART_S}
    else:
        grip_n = signals.columns["force_n"].sum(axis=1)
        gripped_s = times_s[: grip_n.argmax() + 1][grip_n[: grip_n.argmax() + 1] > _GRIP_N]
        wanted = {"Start": times_s[0], "End": times_s[-1]}
        if len(gripped_s):
            wanted = {"Early grip": gripped_s[len(gripped_s) // 5], "Firmest grip": gripped_s[-1]}
    by_row = {signals.row_at(time_s): caption for caption, time_s in wanted.items()}
    return {caption: row for row, caption in by_row.items()}


def _rounded_up(value: float) -> float:
    """To a number whose quarter is round too."""
    decade = 10.0 ** np.floor(np.log10(value))
    return float(next(s * decade for s in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if s * decade >= value))


def _arrow(start: np.ndarray, reach: np.ndarray, pitch: float | None = None) -> list[Shape]:
    """A pad's arrow begins at `start`, and that of a taxel of that `pitch` is centred on it."""
    length, size = float(np.hypot(*reach)), min(1.2 * (pitch or 1.0), 1.0)
    if length < 0.08 * size:
        return []
    head = min(0.26 * size, 0.7 * length)
    neck, half = length - head, min(0.04 * size, head / 5)
    side = np.array([(0, half), (neck, half), (neck, head / 2)])
    outline = np.vstack([side, (length, 0), side[::-1] * (1, -1)])
    along = reach / length
    corners = start - (reach / 2 if pitch else 0) + outline @ [along, along[::-1] * (-1, 1)]
    return [Shape(corners, _INK)]
