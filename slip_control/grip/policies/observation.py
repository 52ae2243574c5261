"""A `GripState` as the vector of numbers that a learned policy sees."""

import math
from collections.abc import Sequence

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D, Ints, Singles
from slip_control.detection.protocol import Evidence
from slip_control.errors import InputError
from slip_control.estimation.load import Load
from slip_control.grip.policies.protocol import GripState
from slip_control.kernels import kernel, slotted
from slip_control.robot.hand_spec import HandSpec
from slip_control.tactile.contact_state import TAXELS, TORSION, VIBRATION
from slip_control.tactile.sensor import SensorSetup
from slip_control.tactile.vibration import BANDS

BOUND = 10.0
"""Every value is clipped to plus or minus this. One that is not a number reads 0."""
_FORCE_N = 5.0
_FAR_N = 10.0
_RATE_N_S = 5.0
_QUICK_RATE_N_S = 50.0
_TORSION_NM = 0.01
_MASS_KG = 0.5
_SPEED_M_S = 0.05
_ALARM_FADES_S = 0.5
_DECADES = 3.0
_LEAST_POWER = 1e-12

# A stored policy depends on these definitions: add a name rather than change one.
_SCALARS = (
    *("grip", "load", "load_rate", "quick_load", "quick_load_rate", "weight", "added_mass"),
    *("load_measured", "sudden_load", "friction", "friction_known", "friction_used"),
    *("arm_at_rest", "arm_acceleration", "slipping", "slip_warning", "slip_score", "slip_speed"),
    *("soft", "pending_force", "force_to_limit", "easing_allowed", "recent_alarm"),
)
_PADS = {"pad_contact": 1, "pad_normal": 1, "pad_shear": 3, "pad_slipping": 1}
"""With their values for each pad. These and the scalars are in the order of `_encode`."""
_OTHERS = ("pad_torsion", "pad_vibration", "taxels", "closure")
_NO_OTHERS = np.zeros(0)
_NEEDS = {"pad_torsion": TORSION, "pad_vibration": VIBRATION, "taxels": TAXELS}
GROUPS = {"estimates": _SCALARS, "pads": tuple(_PADS)}
SIGNALS = (*_SCALARS, *_PADS, *_OTHERS)


def signals_of(chosen: Sequence[str]) -> tuple[str, ...]:
    """Signals and groups of them as signals in the vector's order: single values, then arrays."""
    for name in chosen:
        if name not in SIGNALS and name not in GROUPS:
            raise ValueError(f"{name!r} is not known; choose from {', '.join([*GROUPS, *SIGNALS])}")
    signals = dict.fromkeys(signal for name in chosen for signal in GROUPS.get(name, [name]))
    return tuple(sorted(signals, key=lambda name: (name in _OTHERS, name in _PADS)))


def value_names(signals: Sequence[str], setup: SensorSetup) -> list[str]:
    """A name for each value of the vector. Raises `InputError` if the sensor lacks a signal."""
    parts: dict[str, Sequence[object]] = {"pad_shear": "xyz", "pad_vibration": range(BANDS)}
    names = []
    for signal in signals:
        if signal in _NEEDS and _NEEDS[signal] not in setup.provides:
            cause = f"{signal} needs {_NEEDS[signal]}, which the sensor {setup.spec.name} lacks"
            raise InputError("observation", None, cause)
        if signal == "taxels":
            spare = setup.build()
            touch = spare.update(spare.warm_up_frame(0.0, False), ~spare.contact)
            parts[signal] = range(touch.strain.shape[1])
        if signal in _SCALARS:
            names.append(signal)
        elif signal == "closure":
            names += [f"{signal}.{actuator.name}" for actuator in setup.hand.actuators]
        elif signal in parts:
            names += [f"{signal}.{pad}.{part}" for pad in setup.pads for part in parts[signal]]
        else:
            names += [f"{signal}.{pad}" for pad in setup.pads]
    return names


@slotted
class ObservationEncoder:
    """The chosen signals of one hold, scaled to about 1; docs/environments.md defines each.

    Args:
        signals: From `signals_of`.
    """

    _values: Floats
    _chosen: Ints
    _others: list[str]
    _no_pads: Bools
    _stiffness: Floats
    _alarm_s: float
    _power: Floats2D
    _first_target: Floats | None

    def __init__(self, signals: Sequence[str], hand: HandSpec) -> None:
        pads = len(hand.pads)
        owners = [*_SCALARS, *(name for name, each in _PADS.items() for _ in range(each * pads))]
        chosen = [at for name in signals for at, owner in enumerate(owners) if owner == name]
        self._values = np.zeros(len(owners))
        self._chosen = np.array(chosen, np.int64)
        self._others = [name for name in signals if name in _OTHERS]
        self._no_pads = none = np.zeros(pads, bool)
        self._stiffness = np.array([actuator.in_si().stiffness for actuator in hand.actuators])
        self._alarm_s = -math.inf
        self._power = np.zeros((pads, BANDS))
        self._first_target = None
        touch = none, np.zeros(pads), np.zeros((pads, 3)), none
        out = np.empty(len(chosen), np.float32)
        # Compiles, so that no frame of a hold has to.
        self._encode(0.0, Load(), Evidence(), 1.0, False, 0.0, 0.0, 0.0, *touch, _NO_OTHERS, out)

    def note(self, state: GripState) -> None:
        """Call it at every frame, so that nothing is missed between two observations."""
        evidence = state.evidence
        if evidence.slipping or evidence.warning or evidence.hint:
            self._alarm_s = state.touch.time_s
        if self._others:
            if state.touch.vibration:
                self._power[:] = state.touch.vibration[-1]
            if self._first_target is None:
                self._first_target = state.target.copy()

    def observe(self, state: GripState) -> np.ndarray:
        """A new float32 vector, within `BOUND`."""
        touch, evidence, stiffness = state.touch, state.evidence, state.stiffness
        others = _NO_OTHERS
        if self._others:
            others = np.concatenate([self._other(name, state).ravel() for name in self._others])
        felt = evidence.fingers if evidence.slipping else None
        out = np.empty(len(self._chosen) + len(others), np.float32)
        self._encode(
            touch.time_s,
            state.load,
            evidence,
            state.friction,
            state.container == "soft",
            state.pending_travel * stiffness,
            state.travel_to_limit * stiffness,
            state.max_opening_speed * stiffness,
            touch.contact,
            touch.normal_n,
            touch.shear.shear_n,
            self._no_pads if felt is None else felt,
            others,
            out,
        )
        return out

    def _other(self, name: str, state: GripState) -> np.ndarray:
        if name == "pad_torsion":
            torsion_nm = state.touch.torsion_nm
            return (self._no_pads if torsion_nm is None else torsion_nm) / _TORSION_NM
        if name == "pad_vibration":
            return np.log10(self._power + _LEAST_POWER) / _DECADES
        if name == "taxels":
            return state.touch.strain
        return (state.target - self._first_target) * self._stiffness / _FORCE_N

    @kernel
    def _encode(
        self,
        time_s: float,
        load: Load,
        evidence: Evidence,
        friction: float,
        soft: bool,
        pending_n: float,
        to_limit_n: float,
        easing_n_s: float,
        contact: Bools,
        normal_n: Floats,
        shear_n: Floats2D,
        slipping: Bools,
        others: Floats,
        out: Singles,
    ) -> None:
        holds_n = friction * load.grip_n
        scalars = (
            load.grip_n / _FORCE_N,
            load.load_n / _FORCE_N,
            load.load_n_s / _RATE_N_S,
            load.quick_n / _FORCE_N,
            load.quick_n_s / _QUICK_RATE_N_S,
            load.weight_n / _FORCE_N,
            load.added_kg / _MASS_KG,
            1.0 * load.measured,
            1.0 * load.sudden,
            friction,
            1.0 * (load.friction is not None),
            load.load_n / holds_n if holds_n else 0.0,
            1.0 * load.steady,
            load.arm_factor - 1,
            1.0 * evidence.slipping,
            1.0 * (evidence.warning or evidence.hint),
            evidence.score,
            evidence.speed_m_s / _SPEED_M_S,
            1.0 * soft,
            pending_n / _FORCE_N,
            min(to_limit_n, _FAR_N) / _FORCE_N,
            easing_n_s / _RATE_N_S,
            math.exp((self._alarm_s - time_s) / _ALARM_FADES_S),
        )
        values, chosen = self._values, self._chosen
        first, pads = len(scalars), len(self._no_pads)
        for at in range(first):
            values[at] = scalars[at]
        for pad in range(pads):
            values[first + pad] = contact[pad]
            values[first + pads + pad] = normal_n[pad] / _FORCE_N
            for axis in range(3):
                values[first + 2 * pads + 3 * pad + axis] = shear_n[pad, axis] / _FORCE_N
            values[first + 5 * pads + pad] = pad < len(slipping) and slipping[pad]
        for at in range(len(out)):
            value = values[chosen[at]] if at < len(chosen) else others[at - len(chosen)]
            out[at] = 0.0 if math.isnan(value) else min(max(value, -BOUND), BOUND)
