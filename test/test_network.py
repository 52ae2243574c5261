import json

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.network import NetworkFile, forward, outputs
from slip_control.network_fitting import ensemble, fit_discriminant, fit_network
from slip_control.stored import load_json, save_json

FILE = {
    "format": "slip_control.perceptron",
    "version": 1,
    "source": "a test",
    "hidden": [[1.0, 2.0, 0.5], [-1.0, 0.0, 0.0], [0.0, 1.0, -1.0]],
    "output": [[2.0, 7.0, -1.0, 0.25]],
}
INPUTS = np.random.default_rng(0).uniform((100, -1), (102, 1), (4000, 2))


def loaded(folder, content):
    (folder / "network.json").write_text(json.dumps(content))
    return load_json(folder / "network.json", NetworkFile)


def test_a_file_is_run_alike_alone_and_in_a_batch_and_is_saved_as_it_was(tmp_path):
    network, out = loaded(tmp_path, FILE), np.zeros(1)
    forward(*network.layers(), np.array([1.0, 3.0]), np.zeros(3), out)
    assert out[0] == 2 * 7.5 - 2 + 0.25
    assert outputs(network.packed(), np.array([[1.0, 3.0]])).tolist() == [out.tolist()]
    save_json(tmp_path / "again.json", network)
    assert json.loads((tmp_path / "again.json").read_text()) == FILE


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hidden": [[1.0, 2.0], [1.0]]}, "hidden must hold rows of numbers"),
        ({"hidden": None}, "hidden must hold rows of numbers"),
        ({"output": [[1.0, 2.0]]}, "each row of output must hold 4 numbers"),
        ({"output": [[1.0, 2.0, 3.0, float("nan")]]}, "finite"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=f"network.json: .*{message}"):
        loaded(tmp_path, FILE | change)


def test_a_network_computes_the_function_that_it_was_fitted_to():
    pytest.importorskip("sklearn")
    targets = np.column_stack([INPUTS[:, 0] - 101, np.abs(INPUTS[:, 1])])
    network, out = fit_network(INPUTS, targets, 8, 80, 1e-5), np.zeros(2)
    forward(*network.layers(), np.array([101.5, -0.6]), np.zeros(8), out)
    np.testing.assert_allclose(out, (0.5, 0.6), atol=0.06)


def test_an_ensemble_is_the_weighted_sum_of_its_networks():
    pytest.importorskip("sklearn")
    classes = INPUTS[:, 1] > 0
    networks = [
        fit_network(INPUTS, classes, 4, 10, 1e-3),
        fit_discriminant(INPUTS, classes, np.array([False, True])),
    ]
    both = ensemble(networks, [np.eye(1), 2 * np.eye(1)])
    first, second = (outputs(network.packed(), INPUTS) for network in networks)
    np.testing.assert_allclose(outputs(both.packed(), INPUTS), first + 2 * second, atol=1e-3)
    with pytest.raises(ValueError, match="skip connection"):
        both.layers()
