"""What each pad hears when nothing slides: its noise, and the robot's own motors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D, Floats3D
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.tactile.contact_state import ContactState
from slip_control.tactile.vibration import BANDS, FINE_OVER_SLIDE, LOAD, RING, SLIDE

_NOISE, _NOISE_BLOCKS, _MOTOR, _MOTOR_BLOCKS, _EXPECTED = range(5)
_PRIOR_BLOCKS = 25.0
_MEMORY_BLOCKS = 150.0
_QUIETEST, _LOUDEST = 0.1, 40.0
"""The noise power that is believed, over the nominal one."""
_OUTLIER = 4.0
_RELEARN_BLOCKS = 40


@dataclass(slots=True)
class Sound:
    """One 10 ms block of vibration, against the background. Arrays have shape (pads, bands).

    The bands are the four of `tactile.vibration`, then any finer ones that the sensor has.

    Attributes:
        ratio: The power over that of the background, which is 1 while nothing else is heard.
        background: Its power, over the sensor's nominal rest power.
        excess: Shape (pads,): the power above the background where sliding can show, raw.
    """

    ratio: Floats2D
    background: Floats2D
    excess: Floats


@slotted
class Background:
    """A running estimate of each pad's power in each band: noise + motor's, while that runs.

    The noise is learned from the tare on, whenever the robot is still and nothing is felt to
    happen. The motor's sound is learned as the digit closes on air, and then whenever it moves
    calmly. Until a band has been heard for long, it leans on the pad's other bands, and a motor on
    the other motors.

    Args:
        rest_power: The sensor's nominal noise in the four bands.

    Attributes:
        state: All that it has learned, for a restart. Zeros are a fresh start.
        scaled: The last frame's blocks in the four bands, as a nominal sensor would hear them.
    """

    state: Floats3D
    _nominal: Floats
    _relearning: int
    _blank: Sound
    _blank_power: Floats2D
    _no_sounds: list[Sound]
    _no_powers: list[Floats2D]
    _sounds: list[Sound]
    scaled: list[Floats2D]

    def __init__(self, pads: int, rest_power: Sequence[float]) -> None:
        fine = [rest_power[SLIDE] * share for share in FINE_OVER_SLIDE]
        self._nominal = np.array([*rest_power, *fine], float)
        self.state = np.zeros(self.state_shape(pads))
        self._relearning = 0
        self._blank_power = np.zeros((pads, BANDS))
        self._blank = Sound(self._blank_power, self._blank_power, np.zeros(pads))
        self._no_sounds, self._sounds = [], []
        self._no_powers, self.scaled = [], []

    @staticmethod
    def state_shape(pads: int) -> tuple[int, int, int]:
        return _EXPECTED + 1, pads, BANDS + len(FINE_OVER_SLIDE)

    def relearn(self) -> None:
        """What is heard now is no slip, so take the next 0.4 s for the background."""
        self._relearning = _RELEARN_BLOCKS
        for counts in (self.state[_NOISE_BLOCKS], self.state[_MOTOR_BLOCKS]):
            counts[:] = np.minimum(counts, 1.0)

    def update(
        self, touch: ContactState, running: np.ndarray, calm: np.ndarray, *, blind: bool = False
    ) -> list[Sound]:
        """Take a frame's blocks, and scale its `vibration` to what a nominal sensor would hear.

        Args:
            running: Shape (pads,), bool: the pad's motor has just been moving.
            calm: Shape (pads,), bool: as far as is known, the pad hears only its background.
            blind: The robot's own moves are not known. A quiet sensor would hear every one of them,
                so it is taken to be as noisy as a nominal one.
        """
        sounds = self.listen(touch, running, calm, blind)
        touch.vibration = self.scaled
        return sounds

    @kernel
    def listen(self, touch: ContactState, running: Bools, calm: Bools, blind: bool) -> list[Sound]:
        """As `update`, but it leaves `touch` alone."""
        self._sounds = copied(self._no_sounds)
        self.scaled = copied(self._no_powers)
        relearning = self._relearning > 0
        quietest = 1.0 if blind else _QUIETEST
        learning = touch.working[:] if relearning else calm[:]
        blocks = touch.spectrum if len(touch.spectrum) else touch.vibration
        for block in range(len(blocks)):
            power = blocks[block]
            self._sounds.append(copied(self._blank))
            self.scaled.append(copied(self._blank_power))
            sound = self._sounds[block]
            sound.ratio = copied(power)
            sound.background = copied(power)
            sound.excess = copied(sound.excess)
            self._hear(power, running, learning, relearning, quietest, sound, self.scaled[block])
            self._relearning -= 1
        return self._sounds

    @helper
    def _hear(
        self,
        power: Floats2D,
        running: Bools,
        calm: Bools,
        relearning: bool,
        quietest: float,
        sound: Sound,
        scaled: Floats2D,
    ) -> None:
        """Fill `sound` and `scaled`; then learn."""
        pads, bands = power.shape
        nominal = self._nominal
        state = self.state
        noise, heard = state[_NOISE], state[_NOISE_BLOCKS]
        motor, run = state[_MOTOR], state[_MOTOR_BLOCKS]
        ratio = sound.ratio
        background = sound.background
        for band in range(bands):
            all_motors = all_run = 0.0
            for pad in range(pads):
                all_motors += motor[pad, band] * run[pad, band]
                all_run += run[pad, band]
            for pad in range(pads):
                level = noise[pad, RING] / nominal[RING] if heard[pad, RING] else 1.0
                lean = _PRIOR_BLOCKS * (1 - heard[pad, band] / _MEMORY_BLOCKS)
                floor = heard[pad, band] * noise[pad, band] + lean * level * nominal[band]
                floor /= heard[pad, band] + lean
                floor = min(max(floor, quietest * nominal[band]), _LOUDEST * nominal[band])
                expected = floor
                if running[pad]:
                    own = run[pad, band] * motor[pad, band]
                    own += _PRIOR_BLOCKS * all_motors / (all_run + 1)
                    expected += max(own, 0.0) / (run[pad, band] + _PRIOR_BLOCKS)
                value = power[pad, band]
                ratio[pad, band], background[pad, band] = value / expected, expected / nominal[band]
                if band < BANDS:
                    scaled[pad, band] = value / expected * nominal[band]
                state[_EXPECTED, pad, band] = expected
                if not calm[pad]:
                    continue
                if running[pad]:
                    run[pad, band] = min(run[pad, band] + 1, _MEMORY_BLOCKS)
                    if not relearning and all_run > 4 * _PRIOR_BLOCKS:
                        value = min(value, _OUTLIER * expected)
                    motor[pad, band] += (value - floor - motor[pad, band]) / run[pad, band]
                else:
                    heard[pad, band] = min(heard[pad, band] + 1, _MEMORY_BLOCKS)
                    if not relearning and heard[pad, band] > 10:
                        value = min(value, _OUTLIER * floor)
                    noise[pad, band] += (value - noise[pad, band]) / heard[pad, band]
        for pad in range(pads):
            total = 0.0
            for band in range(bands):
                wide = band in (LOAD, RING) or (band == SLIDE and bands > BANDS)
                total += 0.0 if wide else power[pad, band] - state[_EXPECTED, pad, band]
            sound.excess[pad] = max(total - power[pad, RING] + state[_EXPECTED, pad, RING], 0.0)
