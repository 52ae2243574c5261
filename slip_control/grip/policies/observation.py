"""A `GripState` as the vector of numbers that a learned policy sees."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from slip_control.errors import InputError
from slip_control.grip.policies.protocol import GripState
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
_ESTIMATES: dict[str, Callable[[GripState], float]] = {
    "grip": lambda now: now.load.grip_n / _FORCE_N,
    "load": lambda now: now.load.load_n / _FORCE_N,
    "load_rate": lambda now: now.load.load_n_s / _RATE_N_S,
    "quick_load": lambda now: now.load.quick_n / _FORCE_N,
    "quick_load_rate": lambda now: now.load.quick_n_s / _QUICK_RATE_N_S,
    "weight": lambda now: now.load.weight_n / _FORCE_N,
    "added_mass": lambda now: now.load.added_kg / _MASS_KG,
    "load_measured": lambda now: now.load.measured,
    "sudden_load": lambda now: now.load.sudden,
    "friction": lambda now: now.friction,
    "friction_known": lambda now: now.load.friction is not None,
    "friction_used": lambda now: now.load.load_n / (now.friction * now.load.grip_n or math.inf),
    "arm_at_rest": lambda now: now.load.steady,
    "arm_acceleration": lambda now: now.load.arm_factor - 1,
    "slipping": lambda now: now.evidence.slipping,
    "slip_warning": lambda now: now.evidence.warning or now.evidence.hint,
    "slip_score": lambda now: now.evidence.score,
    "slip_speed": lambda now: now.evidence.speed_m_s / _SPEED_M_S,
    "soft": lambda now: now.container == "soft",
    "pending_force": lambda now: now.pending_travel * now.stiffness / _FORCE_N,
    "force_to_limit": lambda now: min(now.travel_to_limit * now.stiffness, _FAR_N) / _FORCE_N,
    "easing_allowed": lambda now: now.max_opening_speed * now.stiffness / _RATE_N_S,
}
_SCALARS = (*_ESTIMATES, "recent_alarm")
_PADS = ("pad_contact", "pad_normal", "pad_shear", "pad_slipping")
_ARRAYS = (*_PADS, "pad_torsion", "pad_vibration", "taxels", "closure")
_NEEDS = {"pad_torsion": TORSION, "pad_vibration": VIBRATION, "taxels": TAXELS}
GROUPS = {"estimates": _SCALARS, "pads": _PADS}
SIGNALS = (*_SCALARS, *_ARRAYS)


def signals_of(chosen: Sequence[str]) -> tuple[str, ...]:
    """Signals and groups of them as signals in the vector's order: single values, then arrays."""
    for name in chosen:
        if name not in SIGNALS and name not in GROUPS:
            raise ValueError(f"{name!r} is not known; choose from {', '.join([*GROUPS, *SIGNALS])}")
    signals = dict.fromkeys(signal for name in chosen for signal in GROUPS.get(name, [name]))
    return tuple(sorted(signals, key=_ARRAYS.__contains__))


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


class ObservationEncoder:
    """The chosen signals of one hold, scaled to about 1; docs/environments.md defines each.

    Args:
        signals: From `signals_of`.
    """

    def __init__(self, signals: Sequence[str], hand: HandSpec) -> None:
        scalars = _ESTIMATES | {"recent_alarm": self._recent_alarm}
        self._scalars = [scalars[name] for name in signals if name in scalars]
        self._arrays = [getattr(self, f"_{name}") for name in signals if name in _ARRAYS]
        self._zeros = [0.0] * len(hand.pads)
        self._stiffness = np.array([actuator.in_si().stiffness for actuator in hand.actuators])
        self._alarm_s = -math.inf
        self._power = np.zeros((len(hand.pads), BANDS))
        self._first_target: np.ndarray | None = None

    def note(self, state: GripState) -> None:
        """Call it at every frame, so that nothing is missed between two observations."""
        evidence = state.evidence
        if evidence.slipping or evidence.warning or evidence.hint:
            self._alarm_s = state.touch.time_s
        if state.touch.vibration:
            self._power[:] = state.touch.vibration[-1]
        if self._first_target is None:
            self._first_target = state.target.copy()

    def observe(self, state: GripState) -> np.ndarray:
        """A new float32 vector, within `BOUND`."""
        values = [read(state) for read in self._scalars]
        for read in self._arrays:
            values += read(state)
        if math.hypot(*values) <= BOUND:  # Quicker than clipping, and false for a NaN.
            return np.array(values, np.float32)
        vector = np.array(values)
        vector[np.isnan(vector)] = 0.0
        return np.minimum(np.maximum(vector, -BOUND), BOUND).astype(np.float32)

    def _recent_alarm(self, now: GripState) -> float:
        return math.exp((self._alarm_s - now.touch.time_s) / _ALARM_FADES_S)

    def _pad_contact(self, now: GripState) -> list[float]:
        return now.touch.contact.tolist()

    def _pad_normal(self, now: GripState) -> list[float]:
        return [force_n / _FORCE_N for force_n in now.touch.normal_n.tolist()]

    def _pad_shear(self, now: GripState) -> list[float]:
        return [force_n / _FORCE_N for pad in now.touch.shear.shear_n.tolist() for force_n in pad]

    def _pad_slipping(self, now: GripState) -> list[float]:
        felt = now.evidence.fingers
        return felt.tolist() if now.evidence.slipping and felt is not None else self._zeros

    def _pad_torsion(self, now: GripState) -> list[float]:
        torsion_nm = now.touch.torsion_nm
        return self._zeros if torsion_nm is None else (torsion_nm / _TORSION_NM).tolist()

    def _pad_vibration(self, now: GripState) -> list[float]:
        return (np.log10(self._power + _LEAST_POWER) / _DECADES).ravel().tolist()

    def _taxels(self, now: GripState) -> list[float]:
        return now.touch.strain.ravel().tolist()

    def _closure(self, now: GripState) -> list[float]:
        return ((now.target - self._first_target) * self._stiffness / _FORCE_N).tolist()
