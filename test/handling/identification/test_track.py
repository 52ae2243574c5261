import numpy as np
import pytest
from scipy.signal import savgol_filter
from scipy.spatial.transform import Rotation

from slip_control.handling.identification import rotations
from slip_control.handling.identification.track import Track

TIMES = np.arange(0, 1, 1 / 240)


def quaternions(turns):
    return np.roll(turns.as_quat(), 1, axis=-1)


def precessing(time_s):
    """It passes through a half turn, and through the poles of any Euler angles."""
    outer = Rotation.from_rotvec(np.outer(time_s, [0, 4, 0]))
    turns = outer * Rotation.from_rotvec(np.outer(time_s, [0, 0, 7]))
    signs = np.where(np.arange(len(time_s)) % 3, 1, -1)[:, None]
    spin = np.array([0, 4, 0]) + outer.apply([0, 0, 7])
    return Track(time_s, np.outer(time_s**2, [1, 2, 3]), signs * quaternions(turns)), spin


def test_quaternions_agree_with_scipy():
    one, other = (Rotation.random(20, random_state=seed) for seed in (0, 1))
    between = rotations.difference(quaternions(one), quaternions(other))
    assert between == pytest.approx((one * other.inv()).as_rotvec())
    assert rotations.rotate(rotations.exp(one.as_rotvec()), between) == pytest.approx(
        one.apply(between)
    )


def test_about_one_axis_it_is_the_ordinary_filter():
    angle = 9 * TIMES + np.random.default_rng(0).normal(0, 0.01, len(TIMES))
    along = np.outer(angle, [0, 0, 1])
    states = Track(TIMES, along, rotations.exp(along)).smooth(np.arange(len(TIMES)), 6)
    rate = savgol_filter(angle, 13, 2, deriv=1, delta=1 / 240)
    assert states.velocity[:, 2] == pytest.approx(rate)
    assert states.spin[:, 2] == pytest.approx(rate)


def test_uneven_times_and_a_moving_axis():
    track, spin = precessing(TIMES[np.random.default_rng(0).random(len(TIMES)) > 0.2])
    states = track.smooth(np.arange(len(track)), 6, degree=3)
    assert states.spin == pytest.approx(spin, abs=0.01)
    assert states.acceleration == pytest.approx(np.tile([2, 4, 6], (len(track), 1)))


def test_noise_is_measured_and_smoothed_away():
    exact, spin = precessing(TIMES)
    track = exact.noisy(3e-4, 4e-3, np.random.default_rng(0))
    assert track.noise == pytest.approx((3e-4, 4e-3), rel=0.2)
    differenced = rotations.difference(track.rotation[1:], track.rotation[:-1]) * 240
    smoothed = track.smooth(np.arange(10, 230), 10).spin
    assert (smoothed - spin[10:230]).std() < (differenced - spin[1:]).std() / 20
