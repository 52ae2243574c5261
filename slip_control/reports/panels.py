"""What each plot against time shows. The page, the figures and the film only draw these."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from slip_control.reports.signals import Signals, Span
from slip_control.trials.adhesion.frames import WRENCH

NAVY, SKY, VERMILION, GREY = "#003f6b", "#56b4e9", "#d55e00", "#9aa1ab"
_CUE_COLOURS = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#000000")
_HIGHEST_SCORE = 4.0
TIME_LABEL = "Time from the first frame (s)"


@dataclass(frozen=True)
class Series:
    """One line, with a value at each of its panel's times; NaN leaves a gap.

    Attributes:
        column: Its heading in a CSV file.
        spread: Half the height of a band around it.
    """

    label: str
    column: str
    values: np.ndarray
    colour: str
    width: float = 1.0
    dashed: bool = False
    spread: np.ndarray | None = None


@dataclass(frozen=True)
class Panel:
    """Lines that share a unit.

    Attributes:
        name: Of its file.
        meaning: How to read it, for a newcomer.
        least_top: The axis ends no lower, or noise would fill it.
        most_top: Nor higher.
        threshold: The height of a level line.
    """

    name: str
    title: str
    quantity: str
    unit: str
    meaning: str
    time_s: np.ndarray
    series: tuple[Series, ...]
    least_top: float
    most_top: float = np.inf
    threshold: float | None = None

    @property
    def axis_label(self) -> str:
        return f"{self.quantity} ({self.unit})" if self.unit else self.quantity

    def during(self, span_s: Span) -> "Panel":
        kept = (self.time_s >= span_s[0]) & (self.time_s <= span_s[1])
        series = (
            replace(s, values=s.values[kept], spread=None if s.spread is None else s.spread[kept])
            for s in self.series
        )
        return replace(self, time_s=self.time_s[kept], series=tuple(series))

    def limits(self) -> Span:
        """Of the vertical axis, which always has 0 on it."""
        tops = (one.values + (0 if one.spread is None else one.spread) for one in self.series)
        high = max(np.fmax.reduce(top, initial=0.0) for top in tops)
        low = min(np.fmin.reduce(one.values, initial=0.0) for one in self.series)
        top = min(max(1.06 * high, self.least_top), self.most_top)
        return float(0.0 if self.threshold else 1.06 * low) - 0.03 * top, float(top)


class Mark(NamedTuple):
    """Upright lines through every panel. `dashes` are lengths of ink and gap, in line widths."""

    label: str
    meaning: str
    times_s: list[float]
    colour: str
    dashes: tuple[float, ...] = ()


def panels(signals: Signals) -> list[Panel]:
    """Every panel that has something to show."""
    makers = (_grip, _evidence, _movement, _pads, _vibration, _electrodes, _correlation, _weight)
    of_a_face = (_attraction, _drive, _movement, _wrist)
    made = (
        one for make in (of_a_face if signals.hand.adhesion else makers) for one in make(signals)
    )
    return [replace(one, series=tuple(map(_finite, one.series))) for one in made if one.series]


def close_up(shown: list[Panel], span_s: Span) -> list[Panel]:
    """The few panels that tell a slip's story, over that time; none if it holds too few frames."""
    names = {one.name for one in shown}
    movement = "displacement" if "displacement" in names else "shear"
    wanted = ("grip", "evidence", "drive", movement, "vibration")
    near = [one.during(span_s) for one in shown if one.name in wanted]
    return [one for one in near if len(one.time_s) >= 10]


def marks(signals: Signals) -> list[Mark]:
    """Each kind of line that occurs."""
    truth = signals.truth
    onsets_s = truth.onsets_s if truth else []
    due_s = [truth.release_due_s] if truth and truth.release_due_s is not None else []
    every = (
        Mark("slip onset", "the object truly begins to slide", onsets_s, "#222222", (4, 3)),
        Mark("alarm", "the detector reports a slip or warns of one", signals.alarms_s, "#c01c28"),
        Mark("reaction", "the grip answers something else", signals.reactions_s, "#009e73", (1, 2)),
        Mark("release due", "the hand should now let go", due_s, "#5e3c99", (6, 2, 1, 2)),
        Mark("contact", "the pads touch, lift or let go", signals.contacts_s, "#6b7280", (1, 2)),
    )
    return [mark for mark in every if mark.times_s]


def _finite(series: Series) -> Series:
    return replace(series, values=np.where(np.isfinite(series.values), series.values, np.nan))


def _true(signals: Signals, name: str) -> np.ndarray:
    """One of the truth's arrays, at the times of the frames; NaN once the truth has ended."""
    assert signals.truth
    values = np.interp(signals.time_s, signals.truth.time_s, getattr(signals.truth, name))
    return np.where(signals.time_s <= signals.truth.time_s[-1] + 1e-6, values, np.nan)


def _by_pad(signals: Signals, values: np.ndarray, column: str) -> tuple[Series, ...]:
    return tuple(
        Series(signals.label(pad), f"{name}_{column}", values[:, pad], signals.colour(pad), 0.8)
        for pad, name in enumerate(signals.hand.pad_names)
        if pad in signals.fingers and np.isfinite(values[:, pad]).any()
    )


def _grip(signals: Signals) -> Iterator[Panel]:
    series = [Series("felt grip", "felt_grip_n", signals.columns["force_n"].sum(axis=1), SKY)]
    meaning = "The grip is the sum of the pads' normal forces. The felt grip is the sensors' "
    meaning += "estimate of it."
    if signals.truth:
        needed_n = _true(signals, "needed_n")
        series.append(Series("true grip", "true_grip_n", _true(signals, "grip_n"), NAVY, 1.2))
        series.append(Series("least that holds", "least_grip_n", needed_n, VERMILION, 1.2, True))
        meaning += " The least grip that holds is the load divided by the friction coefficient, "
        meaning += "if the pads share the load evenly; otherwise a slip can come sooner."
    else:
        meaning += " It counts from the tare, and is only nominal without a calibration."
    yield Panel(
        name="grip",
        title="Grip against load" if signals.truth else "Grip",
        quantity="Grip",
        unit="N",
        meaning=meaning,
        time_s=signals.time_s,
        series=tuple(series),
        least_top=1.0,
    )


def _attraction(signals: Signals) -> Iterator[Panel]:
    series = [Series("felt", "felt_hold_n", signals.columns["felt_hold_n"], SKY)]
    if signals.truth:
        needed_n = _true(signals, "needed_n")
        series.append(Series("true", "true_hold_n", _true(signals, "grip_n"), NAVY, 1.2))
        series.append(Series("least that holds", "least_hold_n", needed_n, VERMILION, 1.2, True))
    yield Panel(
        name="grip",
        title="Attraction against load",
        quantity="Attraction",
        unit="N",
        meaning="The force that draws the object onto the face, and the least that keeps it from "
        "pulling, peeling or sliding off. The felt force follows from the measured level, as if "
        "the whole face bore on the best material.",
        time_s=signals.time_s,
        series=tuple(series),
        least_top=1.0,
    )


def _drive(signals: Signals) -> Iterator[Panel]:
    columns = signals.columns
    yield Panel(
        name="drive",
        title="Drive and arm speed",
        quantity="Share",
        unit="%",
        meaning="The vacuum, coil or voltage that the loop asks for and that is measured, as "
        "shares of the rating, and the share of its planned speed that the loop allows the arm.",
        time_s=signals.time_s,
        series=(
            Series("measured", "level_percent", 100 * columns["level"], SKY),
            Series("asked for", "drive_percent", 100 * columns["drive"], NAVY, 1.2),
            Series("arm speed", "speed_percent", 100 * columns["speed_scale"], GREY, 1.2, True),
        ),
        least_top=106.0,
    )


def _wrist(signals: Signals) -> Iterator[Panel]:
    fx, fy, fz, mx, my, mz = (signals.columns[name] for name in WRENCH)
    yield Panel(
        name="wrist_force",
        title="Force at the wrist",
        quantity="Force",
        unit="N",
        meaning="The pull along the tool's axis, negative for a push, and the shear across it.",
        time_s=signals.time_s,
        series=(
            Series("pull", "pull_n", fz, NAVY, 0.8),
            Series("shear", "shear_n", np.hypot(fx, fy), VERMILION, 0.8),
        ),
        least_top=1.0,
    )
    yield Panel(
        name="wrist_moment",
        title="Moment about the face",
        quantity="Moment",
        unit="N m",
        meaning="Bending peels the object off the face, and twist turns it about the tool's axis.",
        time_s=signals.time_s,
        series=(
            Series("bending", "bending_nm", np.hypot(mx, my), NAVY, 0.8),
            Series("twist", "twist_nm", np.abs(mz), VERMILION, 0.8),
        ),
        least_top=0.05,
    )


def _evidence(signals: Signals) -> Iterator[Panel]:
    columns = signals.columns
    series = [Series("overall", "score", columns["score"], GREY, 2.0)]
    for index, name in enumerate(sorted(name for name in columns if name.endswith("_score"))):
        label = name.removesuffix("_score").replace("_", " ")
        colour = _CUE_COLOURS[index % len(_CUE_COLOURS)]
        series.append(Series(label, name, columns[name], colour, 0.8))
    yield Panel(
        name="evidence",
        title="Evidence of slip",
        quantity="Score / threshold",
        unit="",
        meaning="The detector's overall score, and that of each cue that it uses. Each is divided "
        "by its threshold, so a score over the line at 1 points to a slip.",
        time_s=signals.time_s,
        series=tuple(series),
        least_top=1.5,
        most_top=_HIGHEST_SCORE,
        threshold=1.0,
    )


def _movement(signals: Signals) -> Iterator[Panel]:
    if not (signals.truth and np.isfinite(signals.truth.shift_m).any()):
        return
    yield Panel(
        name="displacement",
        title="Displacement in the hand",
        quantity="Displacement",
        unit="mm",
        meaning="How far the object has moved relative to the palm since it left its stand.",
        time_s=signals.time_s,
        series=(Series("true", "displacement_mm", 1e3 * _true(signals, "shift_m"), NAVY, 1.2),),
        least_top=2.0,
    )
    yield Panel(
        name="rotation",
        title="Rotation in the hand",
        quantity="Rotation",
        unit="°",
        meaning="How far the object has turned relative to the palm since it left its stand.",
        time_s=signals.time_s,
        series=(Series("true", "rotation_deg", _true(signals, "turn_deg"), NAVY, 1.2),),
        least_top=2.0,
    )


def _pads(signals: Signals) -> Iterator[Panel]:
    columns = signals.columns
    yield Panel(
        name="normal_force",
        title="Normal force on each pad",
        quantity="Normal force",
        unit="N",
        meaning="How hard each pad presses on the object, as its sensor feels it.",
        time_s=signals.time_s,
        series=_by_pad(signals, columns["force_n"], "normal_n"),
        least_top=0.5,
    )
    if columns["shear_n"].any():
        yield Panel(
            name="shear",
            title="Shear on each pad",
            quantity="Shear",
            unit="N",
            meaning="The friction force along each pad's surface, which carries the load.",
            time_s=signals.time_s,
            series=_by_pad(signals, columns["shear_n"], "shear_n"),
            least_top=0.5,
        )


def _vibration(signals: Signals) -> Iterator[Panel]:
    low, high = signals.columns["pac_low"], signals.columns["pac_high"]
    middle = np.ma.median(np.ma.masked_invalid(low + high), axis=0).filled(np.nan) / 2
    yield Panel(
        name="vibration",
        title="Vibration (Pac)",
        quantity="Pac swing",
        unit="counts",
        meaning="Pac is the quickly changing part of the pressure in a BioTac's fluid. This is its "
        "largest swing in each frame. Contact, landing pellets and sliding all raise it.",
        time_s=signals.time_s,
        series=_by_pad(signals, np.fmax(high - middle, middle - low), "pac_counts"),
        least_top=50.0,
    )


def _electrodes(signals: Signals) -> Iterator[Panel]:
    if signals.is_biotac:
        change = np.sqrt(np.square(signals.electrode_drop()).mean(axis=2))
        yield Panel(
            name="electrodes",
            title="Change of the electrodes",
            quantity="Electrodes",
            unit="counts",
            meaning="How far each pad's skin is deformed: the root mean square of its electrodes' "
            "change since the start. A count is one step of the sensor's converter.",
            time_s=signals.time_s,
            series=_by_pad(signals, change, "electrodes_counts"),
            least_top=20.0,
        )


def _correlation(signals: Signals) -> Iterator[Panel]:
    if "correlation" in signals.columns:
        yield Panel(
            name="correlation",
            title="Correlation with the slip template",
            quantity="Sum of Pearson's r",
            unit="",
            meaning="How much the electrodes' last moments resemble the template, a stored example "
            "of a slip. A peak is the correlation cue.",
            time_s=signals.time_s,
            series=(Series("correlation", "correlation", signals.columns["correlation"], NAVY),),
            least_top=1.0,
        )


def _weight(signals: Signals) -> Iterator[Panel]:
    columns, truth = signals.columns, signals.truth
    known = np.isfinite(columns["added_sd_kg"])
    deaf = signals.is_biotac and not np.isfinite(columns["pac_low"][:, signals.fingers]).any()
    if deaf or not (truth.added_kg.any() if truth else known.any()):
        return
    estimate = Series(
        label="estimate ± 2 SD" if known.any() else "estimate: unknown",
        column="estimated_added_g",
        values=np.where(known, 1e3 * columns["added_kg"], np.nan),
        colour=NAVY,
        spread=np.where(known, 2e3 * columns["added_sd_kg"], np.nan),
    )
    series = [estimate]
    if truth:
        true_g = 1e3 * _true(signals, "added_kg")
        series.append(Series("true", "true_added_g", true_g, VERMILION, 1.2, True))
    yield Panel(
        name="weight",
        title="Added weight",
        quantity="Added weight",
        unit="g",
        meaning="What has gone into the object since the lift, as estimated by touch. The band is "
        "two standard deviations (SD) of that estimate to each side.",
        time_s=signals.time_s,
        series=tuple(series),
        least_top=10.0,
    )
