"""The picture by which a person checks one label."""

from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from slip_control.learning.video.labelling import Finding
from slip_control.learning.video.patches import patch_side
from slip_control.learning.video.search import Search
from slip_control.reports.plots import STYLE

_AROUND_ONSET = (-2, -1, 0, 1, 2)
_OBJECT, _OTHER, _ONSET, _HAND = "#e69f00", "#8a94a0", "#c01c28", "#009e73"
_BEFORE_S, _AFTER_S = 1.5, 0.4


def draw(finding: Finding, path: Path) -> None:
    """Write a PNG: the patches, close-ups around the onset, the speed and the electrodes."""
    found = finding.searches[-1]
    onset, last = found.motion.onset, len(found.times_s) - 1
    evenly = np.linspace(0, last, len(_AROUND_ONSET)).round().astype(int)
    shown = evenly if onset is None else np.clip(np.add(_AROUND_ONSET, onset), 0, last)
    wanted = {int(found.numbers[index]) for index in (0, *shown)}
    frames = finding.clip.frames(found.times_s[0], found.times_s[shown[-1]], colour=True)
    images = {number: image for number, _, image in frames if number in wanted}
    with rc_context(STYLE):
        figure = Figure(figsize=(11, 6.6), layout="constrained")
        top, bottom = figure.subfigures(2, height_ratios=(1.75, 1), squeeze=False)[:, 0]
        axes = top.subplot_mosaic([["scene", "speed"], ["scene", "touch"]])
        figure.suptitle(fill(_title(finding), 110), fontweight="bold", parse_math=False)
        _scene(axes["scene"], finding, images[found.numbers[0]])
        _signals(axes["speed"], axes["touch"], finding)
        for axis, index in zip(bottom.subplots(1, len(shown)), shown, strict=True):
            _close_up(axis, finding, images[found.numbers[index]], index, shown[0])
        figure.savefig(path, format="png", dpi=100)


def _title(finding: Finding) -> str:
    verdict = "stable" if finding.onset_s is None else f"slip at {finding.onset_s:.3f} s"
    name = "/".join(finding.pair.video.parts[-2:]).encode(errors="replace").decode()
    return f"{name}: {f'not labelled, {finding.problem}' if finding.problem else verdict}"


def _scene(axis: Axes, finding: Finding, image: np.ndarray) -> None:
    found, side = finding.searches[-1], patch_side(finding.clip.size)
    axis.imshow(image)
    for centre, follows in zip(found.centres[0], found.motion.followers, strict=True):
        colour = _OBJECT if follows else _OTHER
        axis.add_patch(Rectangle(centre - side / 2, side, side, fill=False, color=colour, lw=0.9))
    for region, colour in ((finding.pair.region, _ONSET), (finding.pair.reference, _HAND)):
        if region:
            axis.add_patch(Rectangle(region[:2], *region[2:], fill=False, color=colour, ls="--"))
    axis.set(xlabel="x, px", ylabel="y, px")
    axis.set_title(f"Frame {found.numbers[0]}: orange patches count as the object")


def _signals(speed: Axes, touch: Axes, finding: Finding) -> None:
    threshold = finding.searches[-1].motion.threshold_px_s
    for found in finding.searches:
        times_s = found.times_s[1:] + finding.offset_s
        speed.plot(times_s, found.motion.speed_px_s[1:], ".-", color=_OBJECT, ms=3, lw=1)
    speed.axhline(threshold, color="#222222", ls=":", lw=1, label=f"threshold {threshold:.1f} px/s")
    speed.set_yscale("symlog", linthresh=10)
    speed.set(ylabel="px/s", ylim=(0, max(speed.get_ylim()[1], 3 * threshold)))
    speed.yaxis.set_major_formatter("{x:g}")
    speed.set_title("Speed against the reference" if finding.pair.reference else "Speed")
    span_s = [finding.searches[end].times_s[end] + finding.offset_s for end in (0, -1)]
    if (onset_s := finding.onset_s) is not None:
        span_s = [max(span_s[0], onset_s - _BEFORE_S), onset_s + _AFTER_S]
        for axis in (speed, touch):
            axis.axvline(onset_s, color=_ONSET, lw=1, label="onset")
    activity = finding.activity
    inside = (activity.times_s >= span_s[0]) & (activity.times_s <= span_s[1])
    has_pac = activity.vibration.any()
    felt = activity.vibration if has_pac else activity.electrodes
    touch.plot(activity.times_s[inside], felt[inside], color="#0072b2", lw=1)
    touch.set_title("Span of Pac in each frame" if has_pac else "Change of the electrodes")
    touch.set(ylabel="counts", xlabel=f"Recording's time, s (video's {finding.offset_s:+.3f} s)")
    for axis in (speed, touch):
        axis.set_xlim(*span_s)
    speed.legend(loc="upper left")


def _close_up(axis: Axes, finding: Finding, image: np.ndarray, index: int, base: int) -> None:
    """One patch, enlarged, under a cross that stays where it was in the first close-up."""
    found, reach = finding.searches[-1], patch_side(finding.clip.size) * 2 // 3
    x, y = _typical_centre(found, base)
    axis.imshow(image, interpolation="nearest")
    axis.axhline(y, color=_OBJECT, lw=0.7)
    axis.axvline(x, color=_OBJECT, lw=0.7)
    axis.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach), xticks=[], yticks=[])
    is_onset = index == found.motion.onset
    title = f"Frame {found.numbers[index]}, {found.times_s[index] + finding.offset_s:.2f} s"
    axis.set_title(
        f"{title}: onset" if is_onset else title, color=_ONSET if is_onset else "#1c2430", size=9
    )


def _typical_centre(found: Search, index: int) -> np.ndarray:
    centres = found.centres[index, found.motion.followers]
    centres = centres[~np.isnan(centres[:, 0])]
    return centres[0] if len(centres) else found.centres[0, 0]
