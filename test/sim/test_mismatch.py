"""Each row of the drawn robot, measured in the signals that it should change."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from slip_control.errors import InputError
from slip_control.sim.biotac.sensors import BioTacs
from slip_control.sim.distortion import Creep, add_creep, distort_shear
from slip_control.sim.mismatch import FIELD, MismatchSettings
from slip_control.sim.simulator import Simulator
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.trials.scenario import load_scenario

MIDDLE = np.tile([0.0, -1.0, 0.0], (5, 1))


def frames(count, normal_n=0.0, shear_n=(0, 0, 0), speed_m_s=0.0, motors=0.0, **settings):
    robot = MismatchSettings(**settings).draw(0, 5)
    sensors = BioTacs(*np.random.default_rng(1).spawn(2), 50e3, 1, mismatch=robot)
    shear = np.tile(np.array(shear_n, float), (5, 1))
    pads = PadContacts(np.full(5, normal_n), np.full(5, speed_m_s), MIDDLE, shear)
    made = []
    for index in range(count):
        sensors.touch(pads)
        made.append(sensors.frame(index / 100, motor_speed=np.full(5, motors)))
    return made[count // 3 :]


def added_sound(state, **settings):
    """What those settings add to Pac: its RMS, and the median frequency of its power."""
    pac = [np.hstack([one.pac for one in frames(300, **state, **how)]) for how in (settings, {})]
    added = pac[0].astype(float) - pac[1]
    hz, power = signal.welch(added, fs=2000, nperseg=1000)
    total = power.sum(axis=0).cumsum()
    return added.std(), hz[np.searchsorted(total, total[-1] / 2)]


def strain(**state):
    rest, loaded = (
        np.mean([one.electrodes for one in frames(45, **how)], axis=0) for how in ({}, state)
    )
    return (4095 / loaded - 1) / (4095 / rest - 1) - 1


@given(st.integers(0, 2**31))
def test_a_field_robot_lies_in_its_ranges_and_one_setting_changes_no_other_draw(seed):
    robot = MismatchSettings(level="field").draw(seed, 5)
    for name, (low, high) in FIELD.items():
        assert np.all((low <= getattr(robot, name)) & (getattr(robot, name) <= high))
    quiet = MismatchSettings(level="field", pac_noise=0.1).draw(seed, 5)
    assert quiet.as_settings() == robot.as_settings() | {"mismatch.pac_noise": 0.1}


def test_gains_for_the_wrong_number_of_pads_are_refused():
    with pytest.raises(InputError, match=r"mismatch.normal_gain.*one for each pad"):
        MismatchSettings(normal_gain=(1, 2)).draw(0, 5)


@pytest.mark.parametrize(
    ("state", "settings", "band_hz"),
    [
        ({}, {"hum_counts": 20, "hum_hz": 60}, (58, 62)),
        ({"motors": 0.2}, {"motor_noise_counts": 20}, (85, 120)),
        ({"normal_n": 1.0}, {"tremor_counts": 20}, (12, 20)),
    ],
)
def test_interference_has_its_level_and_its_band(state, settings, band_hz):
    rms, centre_hz = added_sound(state, **settings)
    assert rms == pytest.approx(20, rel=0.15)
    assert band_hz[0] <= centre_hz <= band_hz[1]


def test_still_motors_and_an_untouched_pad_add_nothing():
    assert added_sound({}, motor_noise_counts=30, tremor_counts=16)[0] < 0.1


def test_sliding_keeps_its_level_in_another_band():
    def heard(**settings):
        pac = np.hstack([one.pac for one in frames(400, 0.3, speed_m_s=0.025, **settings)])
        hz, power = signal.welch(pac.astype(float), fs=2000, nperseg=500)
        return pac.std(axis=1).mean(), np.average(hz, weights=power.sum(axis=0))

    (nominal, low_hz), (moved, high_hz) = heard(), heard(sliding_centre_hz=280, sliding_level=0.5)
    assert moved == pytest.approx(0.5 * nominal, rel=0.15)
    assert low_hz < 50 < 250 < high_hz < 330


def test_a_pads_gains_scale_pressing_and_each_axis_of_shear_apart():
    pressed = strain(normal_n=2.0)
    assert strain(normal_n=2.0, normal_gain=1.5).max() == pytest.approx(1.5 * pressed.max(), 0.05)

    def dragged(shear_n, **settings):
        return np.linalg.norm(strain(normal_n=2.0, shear_n=shear_n, **settings) - pressed)

    along, across = (0.3, 0, 0), (0, 0, 0.3)
    assert dragged(along, shear_gain_along=2) == pytest.approx(2 * dragged(along), 0.1)
    assert dragged(across, shear_gain_along=2) == pytest.approx(dragged(across), 0.1)
    near_limit = (1.5, 0, 0)
    assert dragged(near_limit, softening=0) < 0.95 * dragged(near_limit)


def test_shear_is_turned_about_the_contacts_normal():
    turned = distort_shear(np.array([[1.0, 0, 0]]), MIDDLE[:1], np.array([[1, 1, np.pi / 6]]))
    np.testing.assert_allclose(np.abs(turned), [[np.sqrt(3) / 2, 0, 0.5]], atol=1e-12)


def test_creep_reaches_its_share_after_three_seconds():
    creep, crept = Creep(0.25, 0.01), np.zeros(1)
    for _ in range(300):
        add_creep(creep.size, creep.gain, crept, value := np.ones(1))
    assert value == pytest.approx(1.25)


def test_delays_hold_back_what_the_robot_reports_and_efforts_are_noisy():
    def closing(**settings):
        scenario = load_scenario().with_settings({"mismatch": settings})
        sim, targets = Simulator(scenario, 0), scenario.home()
        targets[joint := sim.robot.commanded[0]] += 0.5
        sim.command(targets)
        steps = [sim.step() for _ in range(25)]
        assert steps[-1].frame.time_s == pytest.approx(0.25)
        moved = np.array([step.joints[joint] for step in steps]) - scenario.home()[joint]
        return np.argmax(moved > 0.1), np.array([step.efforts for step in steps])

    prompt, efforts = closing()
    assert closing(sensing_delay_s=0.02, command_delay_s=0.02)[0] == prompt + 4
    assert np.isnan(efforts[:, :6]).all()
    assert efforts[:, 6:].std(axis=0).min() > 1e-3
