"""The soft skin inside the simulated BioTac."""

import numpy as np
import pytest

from slip_control.mechanics import rim_slip
from slip_control.sim.biotac import skin
from slip_control.sim.biotac.sensors import BioTacs
from slip_control.tactile.biotac.layout import ELECTRODE_DIRECTIONS
from slip_control.tactile.pad_contacts import PadContacts
from support.seeds import SEED, seeds

pytestmark = pytest.mark.seeded

MIDDLE = np.tile([0.0, -1.0, 0.0], (5, 1))
ONE = np.ones(5)


def felt(shears_n, twist_rad_s=0.0, speed_m_s=0.0, seed=SEED):
    """Electrodes and Pac under 1 N. Equal seeds have equal noise, which a difference removes."""
    sensors = BioTacs(*np.random.default_rng(seed).spawn(2), 50e3, ticks=1)
    frames = []
    for shear_n in [0.0] * 50 + list(shears_n):
        shear = np.tile([0.0, 0.0, shear_n], (5, 1))
        sensors.touch(
            PadContacts(ONE, speed_m_s * ONE, MIDDLE, shear, 0.8 * ONE, twist_rad_s * ONE)
        )
        frames.append(sensors.frame(0.0))
    electrodes, pac = ([getattr(f, name) for f in frames[50:]] for name in ("electrodes", "pac"))
    return np.array(electrodes, float), np.array(pac, float), sensors


def test_the_electrodes_move_faster_as_the_shear_nears_the_limit():
    shear = np.outer([0, 0.1, 0.68, 0.78], [0, 0, 1])
    change = skin.impedance_change(np.ones(4), MIDDLE[:4], shear)
    first, _, last = np.linalg.norm(np.diff(change, axis=0), axis=1)
    assert last > 1.5 * first


def test_a_slipped_rim_leaves_the_skin_shifted_after_unloading():
    there_and_back = np.r_[np.linspace(0, 0.75, 30), np.linspace(0.75, 0, 30), np.zeros(10)]
    left = (felt(there_and_back)[0] - felt(0 * there_and_back)[0])[-1].mean(axis=0)
    assert np.corrcoef(-left, ELECTRODE_DIRECTIONS[:, 2])[0, 1] > 0.6
    assert np.abs(left).max() > 10


def test_twist_moves_opposite_quarters_alike_and_its_direction_shows():
    still, left, right = (felt(np.zeros(5), rate)[0][-1].mean(axis=0) for rate in (0, 0.3, -0.3))
    quarter = np.sign(ELECTRODE_DIRECTIONS[:, 0] * ELECTRODE_DIRECTIONS[:, 2])
    assert abs(np.corrcoef(left - still, quarter)[0, 1]) > 0.6
    assert np.corrcoef(left - still, right - still)[0, 1] < -0.95
    assert np.abs(left - still).max() > 5


def test_micro_slip_reaches_pac_but_stays_under_its_noise():
    shaken = 0.79 * np.sin(np.arange(200) / 2)
    _, quiet, _ = felt(0 * shaken)
    added = (felt(shaken)[1] - quiet).std()
    assert 1 < added < 0.7 * quiet.std()


def test_the_skin_carries_the_friction_force_that_it_is_given():
    _, _, sensors = felt(np.linspace(0, 0.6, 20))
    assert sensors.skin[:, rim_slip.FORCE + 2] == pytest.approx(0.6, rel=1e-3)
    assert ((sensors.skin[:, rim_slip.STUCK] > 0.1) & (sensors.skin[:, rim_slip.STUCK] < 0.7)).all()


def test_no_two_fingertips_are_alike():
    pressed = np.vstack([felt([0.0], seed=seed)[0][0] for seed in seeds(6)])
    assert np.median(pressed, axis=1).std() > 100
    gains = np.vstack([felt([], seed=seed)[2].slow.gain for seed in seeds(6)])
    assert 0.02 < gains.mean(axis=1).std() < 0.1
