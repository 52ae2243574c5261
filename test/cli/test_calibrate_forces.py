"""`calibrate --forces` and `detect --frames`, on a simulated pad that is pressed and sheared."""

import json
from pathlib import Path

import numpy as np
import pytest

from slip_control.detection.factory import DetectorSettings
from slip_control.errors import InputError
from slip_control.grip.perception import Perception
from slip_control.learning.calibrate_forces import fit_to_forces
from slip_control.learning.measured_forces import read_forces
from slip_control.recordings import open_recording
from slip_control.sim.biotac.skin import impedance_change
from slip_control.stored import save_json
from slip_control.tactile.biotac.units import electrode_counts, impedance_ohm
from slip_control.tactile.calibration import Calibration, load_calibration
from slip_control.trials.replay import detect
from support.seeds import SEED, seeds

pytestmark = pytest.mark.seeded
HEADER = "time_s,fx_n,fy_n,fz_n"
LAG_ROWS = 4


def swinging(seconds, ratio, seed):
    """Shear x, shear y and normal force, N. Each shear reaches `ratio` times the normal force."""
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, 3)
    waves = np.sin(np.outer(np.arange(100 * seconds) / 100, (4.1, 2.9, 1.1)) + phases)
    normal_n = 4 + waves[:, 2]
    return np.column_stack((ratio * normal_n[:, None] * waves[:, :2], normal_n))


def save_table(path, header, rows, start_s=0.0, digits=4):
    timed = np.column_stack((start_s + np.arange(len(rows)) / 100, rows))
    formats = ["%.2f"] + [f"%.{digits}f"] * rows.shape[1]
    np.savetxt(path, timed, formats, ",", header=header, comments="")
    return Path(path)


def save_pad(path, force_n, electrodes=24, start_s=0.0, drift=0):
    """The force sensor's x lies across the finger. The older BioTac lacks five electrodes here."""
    shear_n = np.column_stack((force_n[:, 1], np.zeros(len(force_n)), force_n[:, 0]))
    strain = impedance_change(force_n[:, 2], np.tile((0, -1, 0), (len(force_n), 1)), shear_n)
    counts = electrode_counts(impedance_ohm(np.array(3200)) * (1 + strain))[:, :electrodes]
    counts += np.random.default_rng(SEED).normal(drift, 2, counts.shape)
    names = ",".join(f"mf_e{n + 1}" for n in range(electrodes))
    return save_table(path, f"time_s,{names}", counts, start_s, digits=0)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """An SP's calibration, from a recording that starts unloaded."""
    folder, force_n = tmp_path_factory.mktemp("forces"), swinging(15, 0.5, SEED)
    force_n *= np.clip(np.arange(len(force_n)) / 100 - 1, 0, 1)[:, None]
    table = save_table(folder / "forces.csv", HEADER, force_n)
    model = fit_to_forces(save_pad(folder / "pad.csv", force_n), table, None, print).model
    save_json(folder / "fit.json", Calibration(force_maps={"a": model}, fitted={"mf": "a"}))
    return folder


@pytest.mark.parametrize(("electrodes", "sign", "table_start_s"), [(19, -1, 0), (24, 1, 1.7e9)])
def test_forces_are_read_from_another_recording_that_starts_in_contact(
    cli, electrodes, sign, table_start_s
):
    force_n, other_n = swinging(12, 0.4, SEED), swinging(3, 0.3, SEED + 1)
    save_pad("a.csv", force_n[:-LAG_ROWS], electrodes, start_s=1.7e9)
    save_table("f.csv", HEADER, force_n[LAG_ROWS:] * (1, 1, sign), table_start_s)
    status, out, err = cli("calibrate", "a.csv", "--forces", "f.csv", "--out", "c.json", "--json")
    (fit,) = json.loads(out)["force_fits"]
    assert (status, fit["finger"], "never unloaded" in err) == (0, "mf", True)
    assert fit["lag_s"] == pytest.approx(LAG_ROWS / 100, abs=0.015)

    save_pad("b.csv", other_n, electrodes, start_s=50)
    assert cli("detect", "b.csv", "--set", "grip.calibration=c.json", "--frames", "o.csv")[0] == 0
    rows = np.genfromtxt("o.csv", delimiter=",", names=True)
    assert rows["time_s"] == pytest.approx(np.arange(300) / 100)
    felt_n = np.column_stack([rows[f"mf_{name}_n"] for name in ("shear_x", "shear_y", "normal")])
    assert np.sqrt(np.mean((felt_n - other_n) ** 2, axis=0)).max() < 0.2
    assert not rows["ff_normal_n"].any()


def test_a_calibrated_pad_alarms_only_near_its_friction_limit(bench, tmp_path):
    calibrated = {"grip.calibration": str(bench / "fit.json")}
    gentle_n = swinging(3, 0.15, SEED)
    gentle = save_pad(tmp_path / "gentle.csv", gentle_n)
    assert detect(gentle, {"grip.calibration": "none"}).events
    assert not detect(gentle, calibrated).events
    gentle_n[:, 0] = np.clip(np.arange(300) / 100 - 1, 0, 0.7) * gentle_n[:, 2]
    events = detect(save_pad(tmp_path / "dragged.csv", gentle_n), calibrated).events
    assert 1.25 < events[0]["time_s"] < 1.7


def test_a_restless_pad_raises_its_threshold_and_a_calm_one_does_not(tmp_path):
    def alarms_in_the_last_second(ratio):
        force_n, alarms = swinging(10, ratio, SEED), []
        force_n[-100:] = swinging(10, 0.1, SEED)[-100:]
        force_n[:, 2] = 4
        path = save_pad(tmp_path / f"{ratio}.csv", force_n, electrodes=19)
        detect(path, observe=lambda _, percept: alarms.append(percept.evidence.slipping))
        return any(alarms[-60:])

    assert (alarms_in_the_last_second(0.0), alarms_in_the_last_second(0.3)) == (True, False)


def test_the_loop_takes_its_own_tare_and_so_follows_drift(bench, tmp_path):
    force_n = np.outer(np.clip(np.arange(250) / 100 - 0.6, 0, 1), (1.0, -0.5, 4.0))
    path = save_pad(tmp_path / "drifted.csv", force_n, drift=-40)
    perception = Perception(DetectorSettings(), 0.05, calibration=str(bench / "fit.json"))
    touches = [perception.update(frame, None).touch for frame, _ in open_recording(path)]
    assert not any(touch.contact.any() for touch in touches[:55])
    assert touches[-1].normal_n[1] == pytest.approx(4, abs=0.4)
    assert touches[-1].shear.shear_n[1] == pytest.approx([1, 0, -0.5], abs=0.25)
    assert touches[-1].force_safety_factor[1] > 1


def test_a_map_of_the_other_biotac_is_named(cli, bench):
    path, setting = save_pad("old.csv", swinging(1, 0.2, SEED), 19), bench / "fit.json"
    status, _, err = cli(
        "detect", path, "--set", f"grip.calibration={setting}", "--frames", "o.csv"
    )
    assert (status, "is for 24 electrodes" in err, Path("o.csv").exists()) == (2, True, False)
    perception = Perception(DetectorSettings(), 0.05, calibration=str(setting))
    assert "24 electrodes" in perception.update(*next(iter(open_recording(path)))).faults[1]


def test_frames_have_the_nominal_shear_without_a_calibration(cli, bench):
    assert cli("detect", bench / "pad.csv", "--frames", "o.csv")[0] == 0
    rows, true = (
        np.genfromtxt("o.csv", delimiter=",", names=True),
        read_forces(bench / "forces.csv"),
    )
    assert np.corrcoef(rows["mf_shear_x_n"], true.force_n[:, 1])[0, 1] > 0.8
    assert np.corrcoef(rows["mf_shear_y_n"], true.force_n[:, 0])[0, 1] > 0.8
    assert "already exists" in cli("detect", bench / "pad.csv", "--frames", "o.csv")[2]
    assert "takes one recording" in cli("detect", "a", "b", "--frames", "p.csv")[2]


def test_a_map_moves_with_its_sensor(cli, bench):
    assert cli("calibrate", "--from", bench / "fit.json", "--sensor", "th=a", "--out", "c")[0] == 0
    assert list(load_calibration("c").maps_by_pad()) == [4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("time_s,fx_n,fy_n\n0,1,2\n", "column fz_n: is missing"),
        (f"{HEADER}\n0,1,2,x\n", "line 2, column fz_n: 'x' is not a number"),
        (f"{HEADER}\n0,1,2,4000\n", "is the unit right"),
        (f"{HEADER}\n1,1,2,3\n0,1,2,3\n", "column time_s: runs backwards"),
        (f"{HEADER}\n0,1,2\n", "has 3 values"),
        (f"{HEADER}\n", "no forces"),
        (f"{HEADER}\n0,1,2,3\n0.1,1,2,4\n", "covers under 5 s"),
        (HEADER + "".join(f"\n{n / 10},0,0,3" for n in range(150)), "hardly changes"),
    ],
    ids=range(8),
)
def test_bad_forces_are_named(cli, bench, text, expected):
    Path("f.csv").write_text(text)
    status, _, err = cli("calibrate", bench / "pad.csv", "--forces", "f.csv", "--out", "c.json")
    assert (status, expected in err, Path("c.json").exists()) == (2, True, False)


def test_forces_of_another_run_are_refused(bench, tmp_path):
    table = save_table(tmp_path / "f.csv", HEADER, np.random.default_rng(SEED).random((1500, 3)))
    with pytest.raises(InputError, match="does not follow"):
        fit_to_forces(bench / "pad.csv", table, None, print)


def test_forces_read_the_same_in_any_order_of_columns_and_any_dialect(tmp_path):
    for seed in seeds(10):
        rng = np.random.default_rng(seed)
        rows = np.c_[np.arange(5) / 10, rng.normal(0, 5, (5, 3)).round(2)]
        order = rng.permutation(4)
        lines = [np.array(["Time (s)", "Fx", "FY [N]", "fz_n"])[order], *rows[:, order].astype(str)]
        separator = rng.choice([",", ";", "\t"])
        text = "\n".join(map(separator.join, lines))
        (tmp_path / "f.csv").write_text(text if separator == "," else text.replace(".", ","))
        assert np.array_equal(np.column_stack(read_forces(tmp_path / "f.csv")), rows)
