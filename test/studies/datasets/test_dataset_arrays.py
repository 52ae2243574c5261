"""Two simulated trials of a jaw that drops its cup, with two kinds of sensor."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import slip_control as sc
from slip_control.learning.dataset.arrays import ARRAYS
from slip_control.learning.dataset.labels import frame_labels
from slip_control.sim import truth
from slip_control.studies.datasets import running
from support.pools import ThisProcess
from support.seeds import SEED

pytestmark = pytest.mark.seeded
SETTINGS = {"robot.hand": "parallel_jaw", "grip.enabled": False, "pour.rate_kg_s": 0.2}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running, "open_pool", lambda *_: ThisProcess(1))
        vary = {"robot.sensor": ["force_torque", "biotac_sp"]}
        folder = tmp_path_factory.mktemp("set")
        yield sc.make_dataset("rigid_cup", SETTINGS, out=folder, trials=2, vary=vary, seed=SEED)


@pytest.mark.parametrize("number", [0, 1])
def test_numpy_alone_opens_what_the_description_promises(made, number):
    described = json.loads((made.folder / "dataset.json").read_text())
    rig = described["rigs"][number]
    with np.load(made.folder / f"trials/0000{number}.npz") as file:
        arrays = dict(file)
    frames = len(arrays["time_s"])
    assert {name for name, one in arrays.items() if one.shape[:1] == (frames,)} == {*rig["shapes"]}
    assert {name for name in ARRAYS if not name.startswith("raw_")} < {*rig["shapes"]}
    assert ("raw_pac" in arrays, "raw_values" in arrays) == (number == 1, number == 0)
    for name, shape in rig["shapes"].items():
        spec = described["arrays"][name]
        assert arrays[name].shape == (frames, *shape)
        assert spec["on_robot"] != name.startswith(("true_", "label_"))
        for axis, length in zip(spec["shape"][1:], shape, strict=True):
            assert axis not in rig or len(rig[axis]) == length


@pytest.mark.parametrize("number", [0, 1])
def test_labels_agree_with_the_result_and_with_coulomb(made, number):
    trial = made.trial(number)
    result = trial["result"]
    lifted = trial["time_s"] >= trial["stages_s"]["lifted"]
    for label, onset in (
        ("label_slip", "first_pad_onset_s"),
        ("label_object_slip", "slip_onset_s"),
    ):
        first = np.argwhere((trial[label].T & lifted).T)[0, 0]
        assert trial["time_s"][first - 1] < result[onset] <= trial["time_s"][first]
    normal_n = trial["true_normal_n"]
    shear_n = np.linalg.norm(trial["true_shear_n"], axis=2)
    sliding = trial["label_slide"] & lifted[:, None] & (normal_n > 0.1)
    assert np.median(shear_n[sliding] / normal_n[sliding]) == pytest.approx(0.8 * 0.9, rel=0.1)
    assert np.median(trial["true_stuck_share"][sliding]) < 0.1
    still = lifted & (trial["true_added_kg"] == 0)
    assert trial["true_stuck_share"][still].mean() > 0.5
    assert np.median(shear_n[still].sum(axis=1)) == pytest.approx(0.05 * 9.81, rel=0.2)
    assert not trial["label_in_hand"][[0, -1]].any()
    estimate_n = trial["estimate_normal_n"][still]
    assert 0 < np.abs(estimate_n - normal_n[still]).mean() < 0.5 * estimate_n.mean()


def test_a_label_needs_contact_and_20_ms_and_starts_at_the_onset():
    at = truth.layout(3)
    rows = np.zeros((40, at.support + 1))
    rows[:, truth.TIME] = 0.005 * np.arange(40)
    rows[:, at.normal] = (1, 1, 0)
    rows[2:6, at.speed] = rows[11:16, at.speed] = (0.002, 0, 0.002)
    rows[20:30, at.twist] = (0.4, -0.6, 0)
    labels = frame_labels(rows, np.arange(1, 40, 2), 0.005, 0.05, 0.15)
    slides = [[frame, 0] for frame in (5, 6, 7)]
    twists = [[frame, 1] for frame in range(10, 15)]
    assert np.argwhere(labels["label_slide"]).tolist() == slides
    assert np.argwhere(labels["label_twist"]).tolist() == twists
    assert np.argwhere(labels["label_slip"]).tolist() == slides + twists
    assert np.flatnonzero(labels["label_in_hand"]).tolist() == list(range(5, 16))


def test_a_lost_file_comes_back_byte_for_byte(made, cli):
    shutil.copytree(made.folder, "copy")
    lost = sc.read_dataset("copy").folder / "trials/00000.npz"
    lost.unlink()
    with pytest.raises(sc.InputError, match="missing or damaged"):
        sc.read_dataset("copy").trial(0)
    options = [word for key, value in SETTINGS.items() for word in ("--set", f"{key}={value}")]
    options += ["--vary", "robot.sensor=force_torque,biotac_sp", "--seed", SEED, "--out", "copy"]
    status, out, err = cli("dataset", "rigid_cup", "--trials", 2, *options)
    assert (status, "force_torque" in out, "has 1 object and needs 3" in err) == (0, True, True)
    assert lost.read_bytes() == (made.folder / "trials/00000.npz").read_bytes()


def test_a_window_ends_at_its_label_and_stays_in_its_trial(made):
    found = made.windows(None, ["estimate_normal_n", "estimate_shear_n"], frames=7, step=3)
    assert found.x.shape[1:] == (7, 2 + 6)
    assert set(found.trial) == {0, 1}
    for number, trial in enumerate(made.trials()):
        ours = found.trial == number
        ends = np.searchsorted(trial["time_s"], found.time_s[ours])
        assert trial["label_in_hand"][ends].all()
        assert (np.diff(ends) == 3).all()
        np.testing.assert_array_equal(found.y[ours], trial["label_slip"][ends])
        np.testing.assert_array_equal(found.x[ours, -1, :2], trial["estimate_normal_n"][ends])
        np.testing.assert_array_equal(found.x[ours, 0, :2], trial["estimate_normal_n"][ends - 6])
    assert made.cut(0, "raw_values", frames=10**4).x.shape == (0, 10**4, 12)
    assert set(made.windows(None, "raw_pac", sensor="biotac_sp").trial) == {1}
    with pytest.raises(sc.InputError, match="raw_pac: is not among"):
        made.windows(None, "raw_pac")


def test_the_manuals_classifier_runs(made, monkeypatch, capsys):
    """On the one BioTac trial, which stands in for both parts."""
    pytest.importorskip("sklearn", reason="needs the train extra")
    monkeypatch.setattr(sc, "read_dataset", lambda _: made)
    monkeypatch.setattr(sc.Dataset, "numbers", lambda *_, **__: [1])
    page = (Path(__file__).parents[3] / "docs" / "dataset.md").read_text()
    exec(page.rpartition("```python")[2].partition("```")[0], {})
    precision, _, chance, *_ = capsys.readouterr().out.split()
    assert float(precision) > float(chance) > 0
