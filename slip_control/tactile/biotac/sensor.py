"""The BioTac as a `Sensor`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.errors import InputError
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.tactile.biotac.conditioning import Conditioner
from slip_control.tactile.biotac.force import PDC_KNEE_N, ForceEstimator, nominal_force_model
from slip_control.tactile.biotac.frame import PAC_RATE_HZ, SP_ELECTRODES, TactileFrame
from slip_control.tactile.biotac.layout import DIRECTIONS, electrodes_of
from slip_control.tactile.biotac.mapped_pads import MappedPads
from slip_control.tactile.biotac.pac_bands import BLOCK, PacBands
from slip_control.tactile.biotac.shear import ShearEstimator
from slip_control.tactile.calibration import UNCALIBRATED_SHARE
from slip_control.tactile.contact_state import ELECTRODES, SHEAR, TAXELS, VIBRATION, ContactState
from slip_control.tactile.contact_switch import ContactSwitch
from slip_control.tactile.frame_clock import FrameClock
from slip_control.tactile.sensor import Sensor, SensorSetup
from slip_control.tactile.sensor_frame import Frame
from slip_control.tactile.vibration import BANDS, FULL_RATE, VibrationMode

ALWAYS_SHEAR = "always_shear"
"""The option to estimate shear even where no detector reads it."""


@dataclass(slots=True, kw_only=True)
class Touch(ContactState):
    """A BioTac's contact state, which also answers to the names in its maker's manual.

    Attributes:
        least_ratio: As `MappedPads.least_ratio`; None if no pad has a force map.
        mapped: The pads that have one. Its normal is the pad's y.
        laid_out: How many electrodes the sensor's file has. Their places are known.
    """

    least_ratio: np.ndarray | None = None
    mapped: Sequence[int] = ()
    laid_out: int = SP_ELECTRODES

    def contact_normals(self) -> np.ndarray:
        """Against the mean of the electrodes' directions, weighted by their rise in strain."""
        normals = ContactState.contact_normals(self)
        if self.strain.shape[1] == self.laid_out:
            inward = -np.maximum(self.strain, 0.0) @ DIRECTIONS[self.laid_out]
            size = np.sqrt((inward * inward).sum(axis=1))
            felt = self.contact & (size > 0)
            felt[list(self.mapped)] = False
            np.divide(inward, size[:, None], out=normals, where=felt[:, None])
        return normals

    @property
    def electrodes(self) -> np.ndarray:
        return self.taxels

    @property
    def pac(self) -> list[np.ndarray]:
        return self.vibration

    @property
    def pac_mode(self) -> VibrationMode:
        return self.vibration_mode


@slotted
class BioTac(Sensor):
    """A BioTac SP, or an older BioTac, on each pad. It reads `TactileFrame`s.

    Its file's option `electrodes` says which. The SP's file reads an older one too, by Pdc and Pac.
    """

    provides = frozenset({SHEAR, VIBRATION, TAXELS, ELECTRODES})

    contact: Bools
    shear_estimator: ShearEstimator
    _electrodes: int
    _force: ForceEstimator
    _mapped: MappedPads | None
    _always_shear: bool
    _switch: ContactSwitch
    _bands: PacBands
    _clock: FrameClock
    _conditioner: Conditioner | None
    _felt_at_s: Floats
    _wide_bands: Floats2D
    _blank: Touch
    _touch: Touch

    def __init__(self, setup: SensorSetup) -> None:
        Sensor.__init__(self, setup)
        spec, pads, calibration = setup.spec, setup.pads, setup.calibration
        if (highest_hz := max(high for _, high in spec.vibration.bands_hz)) >= PAC_RATE_HZ / 2:
            cause = f"reach {highest_hz:g} Hz, but Pac holds nothing from {PAC_RATE_HZ / 2:g} Hz"
            raise InputError(spec.name, "vibration.bands_hz", cause)
        # The shear network is fitted to the simulated skin, and knows no pad's gain.
        self.shear_validated = False
        self._electrodes = count = electrodes_of(spec)
        self.shear_estimator = ShearEstimator(len(pads), spec.shear.smoothing, electrodes=count)
        models = calibration.force_models(pads)
        fits = [len(model.weights) == count for model in models]
        self._force = ForceEstimator(
            [
                one if ok else nominal_force_model(count)
                for one, ok in zip(models, fits, strict=True)
            ]
        )
        self._mapped = MappedPads(setup) if calibration.maps_by_pad(pads) else None
        self._always_shear = bool(spec.options.get(ALWAYS_SHEAR))
        self._switch = ContactSwitch(len(pads), spec.contact)
        self._bands = PacBands(len(pads), spec.vibration)
        self._clock = FrameClock(spec.period_s)
        gauged = np.logical_and(calibration.gauged(pads), fits)
        self._conditioner = None
        self._felt_at_s = np.zeros(len(pads))
        self._wide_bands = np.zeros((len(pads), BANDS))
        self._blank = self._touch = self._blank_touch(np.where(gauged, 1.0, 1 / UNCALIBRATED_SHARE))

    def update(self, frame: Frame, untouched: np.ndarray, with_shear: bool = True) -> Touch:
        assert isinstance(frame, TactileFrame)
        conditioner = self._conditioner or self._start(frame)
        conditioner.take(frame)
        pac = frame.pac.astype(float, "C")
        touch = self._feel(conditioner, frame.time_s, pac, untouched, with_shear)
        if self._mapped:
            self._mapped.correct(touch, conditioner.baseline.level)
            self.contact, touch.least_ratio = touch.contact, self._mapped.least_ratio
            touch.mapped = self._mapped.pads
        return touch

    def tared_channels(self, frame: Frame | None = None) -> int:
        if frame is None:
            return self._electrodes + 1
        if not isinstance(frame, TactileFrame) or len(frame.electrodes) != len(self.contact):
            cause = f"is not from {len(self.contact)} BioTacs; check robot.sensor and robot.hand"
            raise InputError("the frame", None, cause)
        if frame.electrodes.shape[1] == SP_ELECTRODES != self._electrodes:
            cause = f"has {SP_ELECTRODES} electrodes a pad; set robot.sensor=biotac_sp"
            raise InputError("the frame", None, cause)
        return frame.electrodes.shape[1] + 1

    def restore(self, frame: Frame, level: np.ndarray, ready: np.ndarray) -> None:
        assert isinstance(frame, TactileFrame)
        self._start(frame).restore(level, ready)

    def warm_up_frame(self, time_s: float, pressed: bool) -> TactileFrame:
        pads, ripple = len(self.contact), round(time_s * self.setup.spec.rate_hz) % 2
        slow = np.full(pads, 2000, np.int16)
        electrodes = np.full((pads, self._electrodes), 3200 - 100 * pressed + ripple, np.int16)
        pac = np.full((pads, BLOCK), 2048 + ripple, np.int16)
        return TactileFrame(time_s, electrodes, pac, slow, slow, slow)

    def _start(self, first: TactileFrame) -> Conditioner:
        self._conditioner = Conditioner(first, self.setup.spec)
        self.baseline = self._conditioner.baseline
        return self._conditioner

    def _blank_touch(self, safety_factor: np.ndarray) -> Touch:
        """What all frames have in common. `_feel` fills in the rest of a copy."""
        none, error = np.zeros(0), self.setup.spec.force_error
        return Touch(
            time_s=0.0,
            dt_s=0.0,
            steps=0,
            gap=False,
            working=none,
            faults=[],
            tared=none,
            contact=none,
            normal_n=none,
            normal_noise_n=error.noise_n,
            normal_error_share=error.share,
            force_safety_factor=safety_factor,
            felt_at_s=[],
            shear=self.shear_estimator.shear,
            taxels=none,
            despiked=none,
            strain=none,
            pressure=none,
            laid_out=self._electrodes,
        )

    @kernel
    def _feel(
        self,
        conditioner: Conditioner,
        time_s: float,
        pac: Floats2D,
        untouched: Bools,
        with_shear: bool,
    ) -> Touch:
        self._touch = copied(self._blank)
        touch = self._touch
        clock = self._clock
        clock.update(time_s)
        slow = conditioner.condition(time_s, untouched, clock.steps)
        touch.time_s = time_s
        touch.dt_s = clock.dt_s
        touch.steps = clock.steps
        touch.gap = clock.gap or slow.restarted
        touch.working = conditioner.health.working
        touch.faults = conditioner.health.faults
        touch.defects = conditioner.electrode_health.defects
        touch.tared = conditioner.baseline.ready
        touch.taxels = slow.electrodes
        touch.despiked = slow.despiked
        touch.strain = slow.strain
        touch.pressure = slow.pressure
        self._force.step(slow.strain, slow.pressure, touch.working, touch.tared)
        touch.normal_n = self._force.force_n
        touch.normal_doubt_n = self._force.doubt_n
        touch.pressure_n = self._force.pressure_n
        self._switch.step(touch.normal_n, clock.dt_s, 0.0)
        touch.contact = self.contact = self._switch.contact
        if with_shear or self._always_shear:
            self.shear_estimator.update(slow.strain, self.contact, clock.dt_s)
        is_known = slow.strain.shape[1] == self._electrodes
        touch.felt_at_s = copied(touch.felt_at_s)
        for pad in range(len(self._felt_at_s)):
            # Past its knee, Pdc tells nothing new of the force.
            if is_known or touch.normal_n[pad] < PDC_KNEE_N:
                self._felt_at_s[pad] = conditioner.health.changed_s[pad]
            touch.felt_at_s.append(self._felt_at_s[pad])
        self._hear(pac, touch)
        # The electrodes alone find no slip while the hand closes.
        touch.followable = is_known and touch.vibration_mode is FULL_RATE
        return touch

    @helper
    def _hear(self, pac: np.ndarray, touch: Touch) -> None:
        touch.spectrum = self._bands.listen(touch.time_s, pac)
        touch.vibration_mode = self._bands.mode
        touch.vibration = copied(touch.vibration)
        wide = self._wide_bands
        for block in range(len(touch.spectrum)):
            spectrum = touch.spectrum[block]
            for pad in range(len(wide)):
                for band in range(BANDS):
                    wide[pad, band] = spectrum[pad, band]
            touch.vibration.append(copied(wide))
