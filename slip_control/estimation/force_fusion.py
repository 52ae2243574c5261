"""Each pad's normal force, from up to four sources whose gains are learned from one another."""

import math
from typing import Annotated

import numpy as np

from slip_control.arrays import Floats2D
from slip_control.kernels import helper, kernel, slotted

PAD, PRESSURE, DEFLECTION, EFFORT = range(4)
"""The sources: the sensor's own estimate, its fluid's pressure, and `ActuatorForces`' two."""
SOURCES = 4
_SCATTER = (0.03, 0.08, 0.2)
"""Of each source but the first about its learned gain, as a share of the force."""
_VOTES = (0.5, 0.5, 1.0, 0.9)
"""The two tactile sources tend to fail together, and so share a vote."""
_PREDICTION_VOTE = 0.45
_KNEE_N = 1.3
"""From here on, a fluid's pressure falls short of the force."""
_BALANCE_SD = 0.1
"""Between two sides in the first grip, when the table's friction takes part of the force."""
_ALIKE = 0.05
"""Between them at any frame, as a share of their force."""
_SHARE_SD = 0.2
"""Of one actuator's deflection against its neighbours', which friction on the pads upsets."""
_LEARNING_S = (0.15, 3.0)
"""The time constant of the gains in the first grip, and in the hold."""
_MOST_FORCE = (1.13, 0.9)
"""Over what deflection and effort read. A load's friction on the pads takes some torque off the
servos. An effort is too coarse to count unless it is well over the rest."""
_AS_MADE_SD, _AS_MADE_WITHIN = 0.02, 0.22
"""A linear sensor that the servos nearly bear out is taken to be as exact as it was made."""
_LEAST_N = 0.3
_DISAGREES_S = 0.3
_MOST_DRIFT = math.log(1.6)
_LONG_HOLD_S, _ANCHOR_S = 20.0, 3.0
"""After a hold of the first length, the gains' common rise is undone with the second's lag."""

SOURCE = np.dtype(
    [
        (name, float)
        for name in (
            *(
                "prior_sd",
                "scatter",
                "gain",
                "reference",
                "evidence",
                "trust",
                "wrong_s",
                "wrong_by",
            ),
            *("reading", "doubt", "force", "sd", "weight"),
        )
    ]
)
"""One source on one side. `wrong_by` is 0, or what it read over the force when it was left out."""
SIDE = np.dtype([(name, float) for name in ("force", "variance", "scale", "information")])
PAD_STATE = np.dtype(
    [("side", np.int64), ("actuator", np.int64)]
    + [(name, float) for name in ("prior_sd", "force", "part", "deflection", "read", "relative")]
)
GRIP = np.dtype(
    [
        (name, float)
        for name in (
            "covariance",
            "balance",
            "opposed",
            "holding",
            "sd",
            "excess",
            "by_servos",
            "confirmed",
            "held_s",
        )
    ]
)


@slotted
class ForceFusion:
    """A robust Kalman filter of the force F on each side, with a gain g for each of its sources.

        reading = g F + noise,   F ← F + stiffness × closing + noise, mostly common to the sides

    At each frame, the sources and the prediction vote for a force under Geman and McClure's loss,
    and those near the winner are averaged. Each gain follows its reading over F. That leaves the
    scale free, which is set by the same kind of vote among the gains' priors, log g ~ N(0, sd²),
    and by the balance of two opposed sides. A source that strays in the hold is left out. A side's
    force is shared among its pads as their own sources have it.

    Args:
        sides, actuators: Each pad's, as an index.
        prior_sd: Of the logarithm of each source's gain on one pad, shape (4, pads).
        scatter: Of the sensor's own estimate about its gain, as a share of the force.
        linear: The sensor's gain is the same at any force. The scale is then set in the first grip
            alone, when no load bends the fingers.

    Attributes:
        sources: `SOURCE`s, shape (sides, 4).
        sides, pads, grip: `SIDE`s, `PAD_STATE`s and one `GRIP`.
    """

    sources: Annotated[np.ndarray, SOURCE, 2]
    sides: Annotated[np.ndarray, SIDE, 1]
    pads: Annotated[np.ndarray, PAD_STATE, 1]
    grip: Annotated[np.ndarray, GRIP, 1]
    _linear: bool

    def __init__(
        self,
        sides: list[int],
        actuators: list[int],
        prior_sd: np.ndarray,
        scatter: float,
        *,
        linear: bool = False,
    ) -> None:
        self._linear = linear
        self.pads = np.zeros(len(sides), PAD_STATE)
        self.pads["side"], self.pads["actuator"] = sides, actuators
        self.pads["prior_sd"], self.pads["relative"] = prior_sd[PAD], 1.0
        self.sides = np.zeros(max(sides) + 1, SIDE)
        self.sources = np.zeros((len(self.sides), SOURCES), SOURCE)
        self.sources["gain"] = self.sources["reference"] = 1.0
        self.sources["scatter"] = (scatter, *_SCATTER)
        for side, sources in enumerate(self.sources):
            own = prior_sd[:, self.pads["side"] == side]
            sources["prior_sd"] = np.sqrt((own**2).mean(axis=1))
            # Pads err one by one, but one hand file states the gain of all of a side's servos.
            sources["prior_sd"][:DEFLECTION] /= math.sqrt(own.shape[1])
        self.grip = np.zeros(1, GRIP)
        self.grip["sd"] = math.inf

    @kernel
    def update(
        self,
        readings: Floats2D,
        doubts: Floats2D,
        rise_n: float,
        dt_s: float,
        opposed: bool,
        holding: bool,
    ) -> None:
        """Take one frame.

        Args:
            readings, doubts: Shape (4, pads), N. A doubt of inf means no reading.
            rise_n: What the closing since the last frame should add to each side.
            opposed: The hand presses from two sides, so that gains can be learned.
        """
        sources = self.sources
        sides = self.sides
        pads = self.pads
        grips = self.grip
        linear = self._linear
        grip = grips[0]
        if holding and not grip["holding"]:
            for side in range(len(sides)):
                for kind in range(SOURCES):
                    sources[side, kind]["reference"] = sources[side, kind]["gain"]
        grip["holding"] = holding
        grip["held_s"] += dt_s * holding
        grip["opposed"] = opposed
        _gather(readings, doubts, sources, sides, pads)
        _filter(rise_n, dt_s, sources, sides, grips)
        _share(readings, doubts, dt_s, sources, sides, pads, grips)
        if opposed:
            _learn(dt_s, sources, sides, grips)
            _rescale(0.0 if linear and holding else dt_s, linear, sources, sides, grips)
            if grip["held_s"] > _LONG_HOLD_S:
                _anchor(dt_s, sources, sides)
        _compare(dt_s, sources, sides, grips)


@helper
def _gather(
    readings: np.ndarray,
    doubts: np.ndarray,
    sources: np.ndarray,
    sides: np.ndarray,
    pads: np.ndarray,
) -> None:
    """Sum each source over each side's pads. One that has no reading stands in as it last was."""
    for side in range(len(sides)):
        for kind in range(SOURCES):
            source = sources[side, kind]
            total, variance, read = 0.0, 0.0, False
            for index in range(len(pads)):
                pad = pads[index]
                if pad["side"] != side:
                    continue
                if kind == PRESSURE:
                    doubts[kind, index] += source["gain"] * max(pad["force"] - _KNEE_N, 0.0)
                if kind < DEFLECTION:
                    readings[kind, index] /= pad["relative"]
                if doubts[kind, index] < np.inf:
                    total += readings[kind, index]
                    variance += doubts[kind, index] ** 2
                    read = True
                else:
                    total += source["gain"] * pad["force"]
                    variance += (0.5 * source["gain"] * pad["force"]) ** 2
            source["reading"] = total
            source["doubt"] = math.sqrt(variance) if read and not source["wrong_by"] else np.inf
            source["force"] = max(total, 0.0) / source["gain"]
            # A source that reads too high is no surer for that.
            unknown = source["doubt"] / min(source["gain"], 1.5)
            unlearned = source["prior_sd"] * (1 - source["evidence"])
            source["sd"] = unknown + (source["scatter"] + unlearned) * sides[side]["force"] + 0.01


@helper
def _loss(miss: float, width: float) -> float:
    return miss * miss / (miss * miss + width * width)


@helper
def _filter(
    rise_n: float, dt_s: float, sources: np.ndarray, sides: np.ndarray, grips: np.ndarray
) -> None:
    grip, paired = grips[0], len(sides) == 2 and grips[0]["opposed"] > 0
    level_n = 1.0
    for side in range(len(sides)):
        level_n += sides[side]["force"] / len(sides)
    common = (0.15 * level_n) ** 2 * dt_s + rise_n**2
    own = (0.06 * level_n) ** 2 * dt_s
    grip["covariance"] = grip["covariance"] + common if paired else 0.0
    for side in range(len(sides)):
        sides[side]["force"] = max(sides[side]["force"] + rise_n, 0.0)
        sides[side]["variance"] += common + own
    for side in range(len(sides)):
        one = sides[side]
        force_n, variance = _vote(sources[side], one["force"], math.sqrt(one["variance"]))
        if variance == np.inf:
            continue
        miss_n = force_n - one["force"]
        # A jump on which the sources agree is followed at once.
        one["variance"] += max(miss_n**2 - 9 * (one["variance"] + variance), 0.0)
        total = one["variance"] + variance
        if paired:
            other = sides[1 - side]
            other["force"] = max(other["force"] + grip["covariance"] / total * miss_n, 0.0)
            other["variance"] -= grip["covariance"] ** 2 / total
            grip["covariance"] *= variance / total
        one["force"] += one["variance"] / total * miss_n
        one["variance"] *= variance / total
    if paired:
        _balance(sides, grips)


@helper
def _balance(sides: np.ndarray, grips: np.ndarray) -> None:
    """Two sides press alike, unless they plainly differ, as under a sideways load."""
    first, second, grip = sides[0], sides[1], grips[0]
    miss_n, mean_n = second["force"] - first["force"], (first["force"] + second["force"]) / 2
    alike = (1 - _loss(miss_n, 0.4 * mean_n + 1e-6)) ** 2
    one, other = first["variance"] - grip["covariance"], second["variance"] - grip["covariance"]
    total = one + other + (_ALIKE * mean_n + 0.01) ** 2 / (alike + 1e-6)
    first["force"] = max(first["force"] + one / total * miss_n, 0.0)
    second["force"] = max(second["force"] - other / total * miss_n, 0.0)
    first["variance"] -= one * one / total
    second["variance"] -= other * other / total
    grip["covariance"] += one * other / total


@helper
def _vote(sources: np.ndarray, predicted_n: float, predicted_sd: float) -> tuple[float, float]:
    """One side's force by its sources, and its variance."""
    best_n, least = predicted_n, np.inf
    for candidate in range(SOURCES):
        if sources[candidate]["sd"] == np.inf:
            continue
        force_n = sources[candidate]["force"]
        loss = _PREDICTION_VOTE * _loss(force_n - predicted_n, 4 * predicted_sd + 0.1 * force_n)
        for kind in range(SOURCES):
            source = sources[kind]
            loss += _VOTES[kind] * _loss(source["force"] - force_n, 2.5 * source["sd"])
        if loss < least:
            best_n, least = force_n, loss
    total, information = 0.0, 0.0
    for kind in range(SOURCES):
        source = sources[kind]
        source["weight"] = (1 - _loss(source["force"] - best_n, 4 * source["sd"])) ** 2
        total += source["weight"] / source["sd"] ** 2 * source["force"]
        information += source["weight"] / source["sd"] ** 2
    return (total / information, 1 / information) if information > 0 else (0.0, np.inf)


@helper
def _share(
    readings: np.ndarray,
    doubts: np.ndarray,
    dt_s: float,
    sources: np.ndarray,
    sides: np.ndarray,
    pads: np.ndarray,
    grips: np.ndarray,
) -> None:
    """Share each side's force among its pads, and learn their gains relative to one another."""
    grip = grips[0]
    for side in range(len(sides)):
        parts, read, deflection, count = 0.0, 0.0, 0.0, 0
        by_servo = sources[side, DEFLECTION]
        sure = _loss(0.1 * sides[side]["force"], by_servo["doubt"]) * grip["opposed"]
        sure *= by_servo["weight"] * by_servo["trust"] * by_servo["evidence"]
        tactile = PRESSURE if sources[side, PRESSURE]["sd"] < sources[side, PAD]["sd"] else PAD
        sure *= sources[side, tactile]["weight"]
        rate = sure * dt_s / (dt_s + 2 * _LEARNING_S[int(grip["holding"])])
        for index in range(len(pads)):
            pad = pads[index]
            if pad["side"] != side:
                continue
            total, information = 1e-3 * pad["force"], 1e-3
            for kind in range(EFFORT):
                source = sources[side, kind]
                if source["sd"] < np.inf:
                    scatter = _SHARE_SD if kind == DEFLECTION else source["scatter"]
                    sd = doubts[kind, index] / source["gain"] + scatter * pad["force"] + 0.01
                    total += source["weight"] / sd**2 * readings[kind, index] / source["gain"]
                    information += source["weight"] / sd**2
            pad["part"] = max(total / information, 0.0) + 1e-9
            parts += pad["part"]
            if doubts[tactile, index] + doubts[DEFLECTION, index] < np.inf:
                raw_n = readings[tactile, index] * pad["relative"] / sources[side, tactile]["gain"]
                pad["read"] += rate * (raw_n - pad["read"])
                pad["deflection"] += rate * (readings[DEFLECTION, index] - pad["deflection"])
            read += max(pad["read"], 0.0)
            deflection += max(pad["deflection"], 0.0)
            count += 1
        for index in range(len(pads)):
            pad = pads[index]
            if pad["side"] != side:
                continue
            pad["force"] = sides[side]["force"] * pad["part"] / parts
            if count > 1 and read > 0 and deflection > 0:
                floor = 0.1 / deflection
                ratio = (max(pad["read"], 0.0) / read + floor) / (
                    max(pad["deflection"], 0.0) / deflection + floor
                )
                pad["relative"] = ratio ** _loss(pad["prior_sd"], _SHARE_SD)


@helper
def _learn(dt_s: float, sources: np.ndarray, sides: np.ndarray, grips: np.ndarray) -> None:
    """Let each gain follow its reading, and leave out a source that strays."""
    grip = grips[0]
    holding = grip["holding"] > 0
    for side in range(len(sides)):
        force_n = sides[side]["force"]
        if force_n < _LEAST_N:
            continue
        for kind in range(SOURCES):
            source = sources[side, kind]
            if source["doubt"] == np.inf:
                continue
            sure = _loss(0.2 * force_n * max(source["gain"], 1.0), source["doubt"]) ** 2
            known = holding and source["evidence"] > 0.9
            rate = sure * dt_s / (dt_s + _LEARNING_S[int(known)])
            ratio = min(max(source["reading"] / force_n, 0.02), 50.0)
            source["gain"] += rate * (source["weight"] if known else 1.0) * (ratio - source["gain"])
            source["evidence"] += rate * (1 - source["evidence"])
            if not known:
                source["reference"] = source["gain"]
                continue
            strays = abs(source["force"] - force_n) > 0.15 * (force_n + 1) + 2.5 * source["sd"]
            source["wrong_s"] = max(source["wrong_s"] + (dt_s if strays else -dt_s), 0.0)
            drift = abs(math.log(source["gain"] / source["reference"]))
            if source["wrong_s"] > _DISAGREES_S or drift > _MOST_DRIFT + 2 * source["scatter"]:
                source["wrong_by"] = ratio / source["reference"]
                source["gain"] = source["reference"]
    if len(sides) == 2 and not holding and min(sides[0]["force"], sides[1]["force"]) > _LEAST_N:
        balance = math.log(sides[0]["force"] / sides[1]["force"])
        grip["balance"] += dt_s / (dt_s + _LEARNING_S[0]) * (balance - grip["balance"])


@helper
def _log_gain(source: np.ndarray) -> float:
    """The first grip's counts too: it was light, but no load's friction bent the fingers then."""
    return math.log(source["gain"] * source["reference"]) / 2


@helper
def _rescale(
    dt_s: float, linear: bool, sources: np.ndarray, sides: np.ndarray, grips: np.ndarray
) -> None:
    """Move the forces' scale towards the one at which the gains are likeliest."""
    grip, paired = grips[0], len(sides) == 2
    best, least = 0.0, np.inf
    for side in range(len(sides)):
        for kind in range(SOURCES):
            source = sources[side, kind]
            # The scale that it asks for, with two sides brought into balance.
            source["trust"] = _log_gain(source) + paired * (0.5 - side) * grip["balance"]
    for first in range(len(sides)):
        for candidate in range(SOURCES):
            scale = sources[first, candidate]["trust"]
            if sources[first, candidate]["evidence"] < 0.1:
                continue
            loss = -0.05 * min(scale, 1.0)  # A tie goes to the higher force.
            for side in range(len(sides)):
                for kind in range(SOURCES):
                    source = sources[side, kind]
                    miss = _loss(source["trust"] - scale, 2 * source["prior_sd"] + 0.15)
                    loss += _VOTES[kind] * source["evidence"] * miss
            if loss < least:
                best, least = scale, loss
    information = 1e-9
    for side in range(len(sides)):
        one = sides[side]
        one["scale"], one["information"] = 0.0, 1e-9
        for kind in range(SOURCES):
            source = sources[side, kind]
            source["trust"] = (1 - _loss(source["trust"] - best, 3 * source["prior_sd"] + 0.3)) ** 2
            sd = source["prior_sd"]
            if linear and kind == PAD:
                sd = min(sd, _AS_MADE_SD + sd * (_log_gain(source) / _AS_MADE_WITHIN) ** 4)
            weight = source["trust"] * source["evidence"] / sd**2
            one["scale"] += weight * _log_gain(source)
            one["information"] += weight
        one["scale"] /= one["information"]
        information += one["information"]
    grip["sd"] = 1 / math.sqrt(information)
    if paired:
        spreads = 1 / sides[0]["information"], 1 / sides[1]["information"]
        miss = grip["balance"] + sides[0]["scale"] - sides[1]["scale"]
        miss /= spreads[0] + spreads[1] + _BALANCE_SD**2
        sides[0]["scale"] -= spreads[0] * miss
        sides[1]["scale"] += spreads[1] * miss
    rate = dt_s / (dt_s + (0.5 if grip["holding"] else 0.1))
    for side in range(len(sides)):
        step = rate * sides[side]["scale"]
        grip["balance"] += paired * (1 - 2 * side) * step
        factor = math.exp(step)
        sides[side]["force"] *= factor
        for kind in range(SOURCES):
            sources[side, kind]["gain"] /= factor
            sources[side, kind]["reference"] /= factor


@helper
def _anchor(dt_s: float, sources: np.ndarray, sides: np.ndarray) -> None:
    """Undo a rise that a side's gains share, which only ever raises its force.

    Gains are learned against a force that is made from them. So a small bias in it, as from a
    saturated pressure, adds up over minutes, until every source seems to have strayed.
    """
    for side in range(len(sides)):
        rise, votes = 0.0, 1e-9
        for kind in (PAD, DEFLECTION, EFFORT):
            source = sources[side, kind]
            if source["doubt"] < np.inf:
                vote = _VOTES[kind] * source["weight"]
                rise += vote * math.log(source["gain"] / source["reference"])
                votes += vote
        factor = math.exp(dt_s / (dt_s + _ANCHOR_S) * max(rise / votes, 0.0))
        sides[side]["force"] *= factor
        for kind in range(SOURCES):
            if sources[side, kind]["doubt"] < np.inf:
                sources[side, kind]["gain"] /= factor


@helper
def _is_borne_out(sources: np.ndarray) -> bool:
    """Whether the servos of one side and a tactile source of it both vouch for its force."""
    tactile = servos = False
    for kind in range(EFFORT):
        source = sources[kind]
        if source["doubt"] < np.inf and min(source["trust"], source["evidence"]) > 0.6:
            tactile |= kind < DEFLECTION
            servos |= kind == DEFLECTION
    return tactile and servos


@helper
def _compare(dt_s: float, sources: np.ndarray, sides: np.ndarray, grips: np.ndarray) -> None:
    """Find whether the mechanics bear the force out, and how much more they may be saying."""
    grip = grips[0]
    grip["excess"], grip["confirmed"] = 1.0, 0.0
    for kind in range(DEFLECTION, SOURCES):
        read_n, doubt_n, force_n, count = 0.0, 0.0, 1e-9, 0
        for side in range(len(sides)):
            source, side_n = sources[side, kind], sides[side]["force"]
            if source["doubt"] > 0.2 * side_n + 0.05 or source["trust"] < 0.3:
                continue
            overruled = kind == EFFORT and _is_borne_out(sources[side])
            read_n += side_n if overruled else source["reading"] * _MOST_FORCE[kind - DEFLECTION]
            doubt_n += source["doubt"]
            force_n += side_n
            count += 1
            if source["weight"] > 0.5 and source["evidence"] > 0.5:
                grip["confirmed"] = 1.0
        grip["excess"] = max(grip["excess"], (read_n - doubt_n) / force_n)
        if kind == DEFLECTION and count == len(sides):
            rate = _loss(0.1 * force_n, doubt_n) * dt_s / (dt_s + 0.2)
            grip["by_servos"] += rate * (read_n / force_n - grip["by_servos"])
    grip["excess"] = max(grip["excess"], grip["by_servos"])
