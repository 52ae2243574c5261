import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.sim.biotac import skin
from slip_control.tactile.biotac.force import nominal_force_model
from slip_control.tactile.biotac.force_fitting import cross_validate, estimate_n, fit_sensor


def strains(forces_n, seed):
    """Of the bare skin, pressed at scattered places, with noise."""
    rng = np.random.default_rng(seed)
    place = rng.normal((0, -1, 0), (0.15, 0, 0.15), (len(forces_n), 3))
    place /= np.linalg.norm(place, axis=1, keepdims=True)
    clean = skin.impedance_change(np.asarray(forces_n), place, np.zeros_like(place))
    return clean + rng.normal(0, 0.002, clean.shape)


def error(model, sensor, forces_n):
    return estimate_n(model, sensor(strains(forces_n, 99))) / forces_n - 1


@pytest.mark.parametrize("gain", [0.5, 2.0])
def test_three_presses_set_the_gain_and_leave_the_weights_alone(gain):
    loads_n = np.array([1.0, 4.0, 15.0])
    model = fit_sensor(gain * strains(loads_n, 1), loads_n, "")
    assert np.corrcoef(model.weights, nominal_force_model().weights)[0, 1] > 0.995
    assert np.abs(error(model, lambda bare: gain * bare, np.linspace(1, 15, 50))).max() < 0.1


def test_many_presses_learn_a_sensor_of_another_pattern():
    gains = np.repeat([2.0, 0.4, 1.0], [10, 10, 4])  # One side feels five times the other.
    loads_n, fresh_n = np.geomspace(0.5, 15, 40), np.linspace(1, 14, 100)
    seen = gains * strains(loads_n, 1)
    fitted = np.abs(error(fit_sensor(seen, loads_n, ""), lambda bare: gains * bare, fresh_n))
    gain_alone = error(nominal_force_model(), lambda bare: gains * bare, fresh_n) + 1
    assert fitted.mean() < 0.5 * np.abs(gain_alone / np.median(gain_alone) - 1).mean()
    reported = np.abs(cross_validate(seen, loads_n) / loads_n - 1).mean()
    assert 0.5 * fitted.mean() < reported < 2 * fitted.mean()


def test_a_sensor_on_which_the_nominal_weights_give_nothing():
    nominal = np.array(nominal_force_model().weights)

    def sensor(bare):
        return bare - np.outer(bare @ nominal, nominal) / (nominal @ nominal)

    loads_n = np.geomspace(0.5, 15, 30)
    model = fit_sensor(sensor(strains(loads_n, 1)), loads_n, "")
    assert np.abs(error(model, sensor, np.linspace(1, 14, 100))).mean() < 0.1


@pytest.mark.parametrize("power", [0.75, 1.0, 1.2])
def test_beyond_the_heaviest_load_force_is_overrated(power):
    def sensor(bare):
        return bare * np.linalg.norm(bare, axis=1, keepdims=True) ** (power - 1)

    loads_n = np.geomspace(0.5, 5, 8)
    model = fit_sensor(sensor(strains(loads_n, 1)), loads_n, "")
    assert np.abs(error(model, sensor, np.linspace(0.6, 5, 30))).mean() < 0.05
    assert error(model, sensor, np.linspace(9, 58, 30)).min() > 0
    assert model.forces_n[-1] == 60


@given(st.lists(st.floats(0.05, 60), min_size=2, max_size=12), st.integers(0, 99))
def test_the_curve_rises_whatever_the_presses(loads_n, seed):
    unrelated = np.random.default_rng(seed).normal(0, 0.3, (len(loads_n), 24))
    model = fit_sensor(unrelated, np.array(loads_n), "")
    assert (np.diff(model.sums) > 0).all()
    assert (np.diff(model.forces_n) > 0).all()
    assert model.forces_n[-1] == pytest.approx(60, abs=0.1)
