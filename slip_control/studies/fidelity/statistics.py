"""The statistics of the fidelity report. Real and simulated signals pass through the same code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage, signal

from slip_control.tactile.biotac.frame import FRAME_PERIOD_S, TactileFrame

_SECOND = round(1 / FRAME_PERIOD_S)


class Clip(NamedTuple):
    """One fingertip's counts, a row a frame: shapes (n, electrodes), (n, samples) and (n,)."""

    electrodes: np.ndarray
    pac: np.ndarray
    pdc: np.ndarray

    @classmethod
    def of(cls, frames: Sequence[TactileFrame], finger: int) -> Self:
        channels = ([getattr(frame, name)[finger] for frame in frames] for name in cls._fields)
        return cls(*(np.array(values, float) for values in channels))


@dataclass
class Signals:
    """What is compared, from either side.

    Attributes:
        rest: Without contact.
        touch_drops, grip_drops: The largest fall of any electrode, a value a fingertip.
        grip_pdc: Pdc above its rest, a value a fingertip.
        stable, slipping: Clips of 2.8 s.
        slides: At a steady 25 mm/s. Pac is the distance from its baseline, as the real set has it.
        rigid, soft: Each begins while the fingertip presses into the object.
        grasps: Likewise for a rigid object, but at the speed at which the hand grasps.
    """

    rest: list[Clip] = field(default_factory=list)
    touch_drops: list[float] = field(default_factory=list)
    grip_drops: list[float] = field(default_factory=list)
    grip_pdc: list[float] = field(default_factory=list)
    stable: list[Clip] = field(default_factory=list)
    slipping: list[Clip] = field(default_factory=list)
    slides: list[Clip] = field(default_factory=list)
    rigid: list[Clip] = field(default_factory=list)
    soft: list[Clip] = field(default_factory=list)
    grasps: list[Clip] = field(default_factory=list)


class Statistic(NamedTuple):
    """`measure` turns each item of the `Signals` field named `signals` into one or more values."""

    key: str
    name: str
    signals: str
    measure: Callable[..., np.ndarray | float] = float
    unit: str = "counts"

    def values(self, signals: Signals) -> np.ndarray:
        return np.hstack([[], *(self.measure(item) for item in getattr(signals, self.signals))])


def _by_second(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // _SECOND * _SECOND].reshape(-1, _SECOND * samples[0].size)


def _dips(clip: Clip) -> np.ndarray:
    return np.median(clip.electrodes, axis=0) - clip.electrodes.min(axis=0)


def _busiest(clip: Clip) -> np.ndarray:
    """The electrode that moves most, after a median of 11 samples."""
    smooth = ndimage.median_filter(clip.electrodes, (11, 1))[5:-5]
    return smooth[:, np.ptp(smooth, axis=0).argmax()]


def _range(clip: Clip) -> float:
    return float(np.ptp(_busiest(clip)))


def _change(clip: Clip) -> float:
    counts, lag = _busiest(clip), _SECOND // 4
    return float(np.mean(np.abs(counts[lag:] - counts[:-lag])))


def _band(low_hz: float, high_hz: float) -> Callable[[Clip], float]:
    def rms(clip: Clip) -> float:
        rate_hz = clip.pac.shape[1] * _SECOND
        hz, density = signal.welch(clip.pac.ravel(), rate_hz, nperseg=rate_hz // 4)
        return float(np.sqrt(density[(low_hz <= hz) & (hz < high_hz)].sum() * hz[1]))

    return rms


def _contact_dip(clip: Clip) -> float:
    return float(np.median(clip.pac) - clip.pac[: _SECOND // 10].min())


def _dip_per_rise(clip: Clip) -> float:
    """Needs neither the force nor the closing speed, which the real set does not give."""
    tenth = _SECOND // 10
    rise_per_s = np.polyfit(np.arange(tenth) * FRAME_PERIOD_S, clip.pdc[:tenth], 1)[0]
    return float((np.median(clip.pac) - clip.pac[:tenth].mean()) / max(rise_per_s, 1.0))


STATISTICS = (
    Statistic("rest_level", "Rest: electrode level", "rest", lambda c: c.electrodes.mean(axis=0)),
    Statistic("rest_noise", "Rest: electrode noise", "rest", lambda c: c.electrodes.std(axis=0)),
    Statistic("rest_spike", "Rest: deepest electrode spike", "rest", _dips),
    Statistic(
        "rest_pac", "Rest: Pac noise", "rest", lambda c: _by_second(c.pac[:, :2]).std(axis=1)
    ),
    Statistic("rest_pdc", "Rest: Pdc noise", "rest", lambda c: _by_second(c.pdc).std(axis=1)),
    Statistic("touch_drop", "Contact: electrode drop, light touch", "touch_drops"),
    Statistic("grip_drop", "Contact: electrode drop, grip", "grip_drops"),
    Statistic("grip_pdc", "Grip: Pdc above rest", "grip_pdc"),
    Statistic("stable_change", "Stable touch: electrode change in 250 ms", "stable", _change),
    Statistic("stable_range", "Stable touch: electrode range in 2.8 s", "stable", _range),
    Statistic("slip_change", "Slip: electrode change in 250 ms", "slipping", _change),
    Statistic("slip_range", "Slip: electrode range in 2.8 s", "slipping", _range),
    Statistic("slide_pac", "25 mm/s: Pac RMS", "slides", lambda c: np.sqrt(np.mean(c.pac**2))),
    Statistic("slide_pac_low", "25 mm/s: Pac, 20 to 45 Hz", "slides", _band(20, 45)),
    Statistic("slide_pac_middle", "25 mm/s: Pac, 45 to 170 Hz", "slides", _band(45, 170)),
    Statistic("slide_pac_high", "25 mm/s: Pac, 170 to 1000 Hz", "slides", _band(170, 1000)),
    Statistic("rigid_dip", "Rigid contact: Pac dip", "rigid", _contact_dip),
    Statistic("soft_dip", "Soft contact: Pac dip", "soft", _contact_dip),
    Statistic(
        "dip_per_rise", "Rigid contact: Pac dip over Pdc's rate", "rigid", _dip_per_rise, "s"
    ),
    Statistic("grasp_dip", "Rigid contact: Pac dip in a trial's grasp", "grasps", _contact_dip),
)
