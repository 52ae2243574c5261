"""Finds the part of a recording in which the body moves by itself. Each raises `ValueError`."""

from typing import NamedTuple

import numpy as np

from slip_control.handling.identification import rotations
from slip_control.handling.identification.motion import Segment
from slip_control.handling.identification.sample import Sample
from slip_control.handling.identification.track import States, Track

_MOVING_M_S = 0.03
_SLOWEST_IMPACT_M_S = 0.3
_LONGEST_FIT_S = 0.2
_SEGMENT_S = 0.1
_BEFORE_BREAKAWAY_S = 1.0
_AT_REST_S = 0.4
_TIPPED_RAD = np.radians(8)


class FreeMotion(NamedTuple):
    """A recording's free motion: its segments, its end row, and the plate's height over z = 0."""

    segments: list[Segment]
    end: int
    plate_m: float


def in_slide(track: Track, sample: Sample, gravity: np.ndarray, half: int) -> FreeMotion:
    """A pushed body is free from its top speed on; one let go on a slope, until its top speed."""
    states, speed, moving = _speeds(track, half)
    if not moving.any():
        raise ValueError("the sample never moves; is the unit of length right?")
    top = int(speed.argmax())
    first = top - int(np.argmin(np.append(moving[top::-1], False))) + 1
    last = top + int(np.argmin(np.append(moving[top:], False))) - 1
    downhill = gravity[top, :2] @ states.velocity[top, :2] / speed[top]
    gained = speed[top] - speed[first]
    taken_s = track.time_s[top] - track.time_s[first]
    if top - first > last - top and gained < downhill * taken_s:
        first, last = first + half * (first > 0), top - half
        end = last + 1
    else:
        first, end = (top + half if top > half else 0), min(last + 8 * half, len(track))
    _require_flat(states, sample, first, end)
    last = min(last, end - 1)
    stride = max(round(_SEGMENT_S / track.period_s), 2 * half)
    fit_half = min(round(_LONGEST_FIT_S / 4 / track.period_s), (last - first) // 4)
    fit_half = max(fit_half, min(half, (last - first) // 3), 2)
    starts = range(first + fit_half, last - fit_half, stride)
    segments = [Segment(row, fit_half, min(row + stride, last - half)) for row in starts]
    segments = [segment for segment in segments if segment.check - segment.start >= half]
    if not segments:
        cause = f"it slides freely for only {max(last - first, 0)} rows"
        raise ValueError(f"{cause}; push it faster, track it faster, or shorten tracker.window_s")
    return FreeMotion(segments, end, _plate_height_m(states, sample, slice(first, end)))


def in_tilt(track: Track, sample: Sample, gravity: np.ndarray, half: int) -> FreeMotion:
    """From rest until the top speed, after which the body has met a stop or a hand."""
    states, speed, moving = _speeds(track, half)
    if np.ptp(gravity[:, 2]) < 1e-3:
        raise ValueError("the slope never changes; a tilt needs a slope_deg column or a plate file")
    top = int(speed.argmax())
    end = top - half + 1 if moving.any() else len(track)
    _require_flat(states, sample, 0, max(end, 0))
    away = int(np.flatnonzero(~moving[: max(end, 1)]).max(initial=0))
    rest = min(round(_AT_REST_S / 2 / track.period_s), away // 4)
    if rest < 2 or end < 2 * half + rest + 2:
        raise ValueError("a tilt must start with the sample at rest")
    start = max(away - round(_BEFORE_BREAKAWAY_S / track.period_s) - rest, rest)
    start = start if moving[:end].any() else rest
    checks = {end - half - 1, min((away + end) // 2, end - half - 1)}
    segments = [Segment(start, rest, max(check, start + half)) for check in sorted(checks)]
    return FreeMotion(segments, end, _plate_height_m(states, sample, slice(start, end)))


def in_drop(track: Track, sample: Sample, gravity: np.ndarray, half: int) -> FreeMotion:
    """Each free flight that ends in an impact is a segment."""
    states, _, moving = _speeds(track, half)
    still = ~moving[-3 * half :] & (np.abs(states.velocity[-3 * half :, 2]) < _MOVING_M_S)
    plate_m = _plate_height_m(states, sample, slice(-3 * half, None)) if still.all() else 0.0
    acceleration_noise = 2 * track.noise[0] / track.period_s**2 * np.sqrt(180 / (2 * half + 1) ** 5)
    tolerance = np.clip(4 * acceleration_noise, 2, 7)
    free = np.linalg.norm(states.acceleration - gravity, axis=1) < tolerance
    edges = np.flatnonzero(np.diff(np.concatenate([[0], free, [0]])))
    flights = [
        (max(a - half + 1, 0), min(b + half - 2, len(track) - 1)) for a, b in edges.reshape(-1, 2)
    ]
    lowered = Track(track.time_s, track.position - [0, 0, plate_m], track.rotation)
    segments: list[Segment] = []
    for first, last in flights:
        segment = _impact_segment(lowered, sample, gravity, first, last, half, states)
        if segment is not None and (not segments or segment.start > segments[-1].check - half):
            segments.append(segment)
    if not segments:
        raise ValueError(
            "no free fall onto the plane z = 0 is tracked through its impact; check the units, "
            "tracker.up, tracker.centre_m and the sample's size, or drop it from higher up"
        )
    return FreeMotion(segments, len(track), plate_m)


def _impact_segment(
    track: Track,
    sample: Sample,
    gravity: np.ndarray,
    first: int,
    last: int,
    half: int,
    states: States,
) -> Segment | None:
    spin = float(np.linalg.norm(states.spin[(first + last) // 2]))
    span = round(min(_LONGEST_FIT_S, 1.5 / (spin + 1e-9)) / track.period_s)
    fit_half = min(max(span, 2 * half), last - first) // 2
    if fit_half < max(half - 1, 2):
        return None
    start = last - fit_half
    state = track.smooth(np.array([start]), fit_half).packed()[0]
    ahead_s = np.arange(track.time_s[start], track.time_s[last] + 2 * half * track.period_s, 2e-4)
    since_s = (ahead_s - ahead_s[0])[:, None]
    height = state[2] + since_s[:, 0] * (state[9] + gravity[start, 2] * since_s[:, 0] / 2)
    turned = rotations.product(rotations.exp(state[10:] * since_s), state[3:7])
    touch = int(np.argmax(height < sample.height_m(turned)))
    falling = -state[9] - gravity[start, 2] * since_s[touch, 0]
    # Contact lasts a moment, so the window that follows begins 2 ms later.
    check = int(np.searchsorted(track.time_s, ahead_s[touch] + 2e-3)) + half
    on_time = ahead_s[touch] > track.time_s[last] - half * track.period_s
    if not (touch and on_time) or falling < _SLOWEST_IMPACT_M_S or check + half >= len(track):
        return None
    if ahead_s[touch] < track.time_s[last]:  # The fit took in samples from after the impact.
        return _impact_segment(track, sample, gravity, first, last - 1, half, states)
    return Segment(start, fit_half, check, float(ahead_s[touch]))


def _speeds(track: Track, half: int) -> tuple[States, np.ndarray, np.ndarray]:
    states = track.smooth(np.arange(len(track)), half)
    speed = np.linalg.norm(states.velocity[:, :2], axis=1)
    speed[:half], speed[-half:] = speed[half], speed[-half - 1]  # The ends are four times noisier.
    speed_noise = track.noise[0] / track.period_s * np.sqrt(12 / (2 * half + 1) ** 3)
    return states, speed, speed > max(_MOVING_M_S, 6 * speed_noise)


def _require_flat(states: States, sample: Sample, first: int, end: int) -> None:
    first = min(first, len(states.rotation) - 1)
    if sample.laid_flat(states.rotation[first]) is None:
        cause = "the sample does not lie on a flat face, and rolling says nothing of friction"
        raise ValueError(f"{cause}; check its shape, tracker.up and the body's axes in the tracker")
    turns = rotations.product(states.rotation[first:end], rotations.inverse(states.rotation[first]))
    tipped = np.linalg.norm(turns[:, 1:3], axis=1) > _TIPPED_RAD / 2
    if tipped.any():
        raise ValueError("the sample tips over; use a lower `sample`, or cut it short with end_s")


def _plate_height_m(states: States, sample: Sample, rows: slice) -> float:
    middle = states.rotation[rows][len(states.rotation[rows]) // 2]
    flat = sample.laid_flat(middle)
    return float(
        np.median(states.position[rows, 2]) - sample.height_m(middle if flat is None else flat)
    )
