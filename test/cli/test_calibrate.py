import json

import numpy as np
import pytest

from slip_control.detection.factory import DetectorSettings
from slip_control.grip.perception import Perception
from slip_control.tactile.calibration import UNCALIBRATED_SHARE, load_calibration
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial
from support import press_bench as bench
from support import trials
from support.seeds import SEED

pytestmark = pytest.mark.seeded


@pytest.fixture(scope="module")
def presses(tmp_path_factory):
    """A recording of the odd sensors under known loads, and its presses."""
    frames, rows = bench.press(bench.odd_sensors(SEED), bench.LOADS_N)
    return bench.save(tmp_path_factory.mktemp("bench") / "presses.mcap", frames), rows


@pytest.fixture
def calibrate(cli, presses, tmp_path):
    """Fits those fingers, to the true loads or to others."""

    def run(fingers, *options, rows=presses[1], out="cal.json"):
        table = bench.write_loads(tmp_path / "loads.csv", rows, fingers.split())
        return cli("calibrate", presses[0], "--loads", table, "--out", out, *options)

    return run


def test_the_loop_reads_presses_that_the_fit_never_saw(calibrate):
    status, out, err = calibrate("ff mf rf lf th", "--json")
    assert (status, err) == (0, "")
    fits = json.loads(out)["fits"]
    assert [fit["gain"] for fit in fits] == pytest.approx(bench.GAINS, rel=0.15)
    assert max(fit["error"] for fit in fits) < 0.06

    frames, rows = bench.press(bench.odd_sensors(SEED), (1.5, 3.0, 6.5, 13.0), seed=SEED + 1)
    perception = Perception(DetectorSettings(), 0.05, calibration=load_calibration("cal.json"))
    read_n = np.array([perception.update(frame, None).force_n for frame in frames])
    for start_s, end_s, load_n in rows:
        held = read_n[round(100 * start_s) + 20 : round(100 * end_s)]
        assert held.mean(axis=0) == pytest.approx([load_n] * 5, rel=0.1)


@pytest.mark.slow
def test_a_trial_with_odd_sensors_stops_at_the_true_cap(calibrate):
    calibrate("ff mf rf lf th")

    changes = {"grip.calibration": "cal.json", "pour.rate_kg_s": 0.2, "pour.total_kg": 1.0}
    trial = Trial(load_scenario("soft_cup").with_settings(changes), SEED)
    bench.regain(trial.sim.sensors.slow)
    calibrated = trial.run()
    assert calibrated.force_cap_reached
    # It stays under the cap, yet uses more of it than a hand without a calibration may.
    assert UNCALIBRATED_SHARE * 3.5 < calibrated.peak_force_n < 3.5


def test_light_loads_are_said_not_to_reach_the_limits(calibrate, presses):
    status, _, err = calibrate("th", rows=presses[1][:4])
    assert status == 0
    assert "th: the heaviest load, 3.5 N, does not reach grip.max_force_n (15 N)" in err
    assert "force_cap_n" not in err
    assert "inconsistent" not in err
    assert "no calibration for ff mf rf lf" in err


def test_a_mistyped_load_and_a_mistimed_one_are_named(calibrate, presses):
    rows = list(presses[1])
    rows[3] = (*rows[3][:2], 0.35)
    rows[7] = (rows[7][0] - 0.45, *rows[7][1:])
    _, _, err = calibrate("mf", rows=rows)
    assert "line 5: 0.35 N is inconsistent" in err
    assert "line 9: the press is not steady" in err


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ((0.1, 0.5, 1), "line 5, column start_s: the fingertips must be untouched"),
        ((40, 42, 1), "line 5, column end_s: is 42, but"),
        ((0.5, 0.9, 4), "line 5: ff felt no press"),
    ],
)
def test_loads_that_the_recording_does_not_show(calibrate, presses, tmp_path, extra, said):
    status, _, err = calibrate("ff", rows=[*presses[1][:3], extra])
    assert (status, said in err) == (2, True), err
    assert not (tmp_path / "cal.json").exists()


def test_an_absent_fingertip_is_not_fitted(cli, tmp_path):
    frames, rows = bench.press(bench.odd_sensors(SEED), (1, 2, 3))
    bench.save(tmp_path / "a.mcap", [trials.without_sensors(frame, [2]) for frame in frames])
    bench.write_loads(tmp_path / "a.csv", rows, ["rf"])
    status, _, err = cli("calibrate", "a.mcap", "--loads", "a.csv", "--out", "cal.json")
    assert (status, "a.csv: line 2: rf cannot be read" in err) == (2, True), err


def test_a_calibration_grows_and_its_sensors_move(cli, calibrate, presses, tmp_path):
    calibrate("ff", "--sensor", "ff=BTSP-1", out="a.json")
    first = (tmp_path / "a.json").read_bytes()
    assert calibrate("th", "--from", "a.json", out="a.json")[0] == 2
    calibrate("th", "--from", "a.json", out="b.json")
    assert (tmp_path / "a.json").read_bytes() == first
    grown = load_calibration("b.json")
    assert grown.fitted == {"ff": "BTSP-1", "th": "th"}
    assert grown.sensors["BTSP-1"] == load_calibration("a.json").sensors["BTSP-1"]

    moves = ("--sensor", "mf=BTSP-1", "--sensor", "ff=th")
    assert cli("calibrate", "--from", "b.json", *moves, "--out", "c.json")[0] == 0
    moved = load_calibration("c.json")
    assert (moved.fitted, moved.sensors) == ({"ff": "th", "mf": "BTSP-1"}, grown.sensors)
    # A new sensor on the thumb must not take the name, and so the model, of the one that left.
    status, _, err = calibrate("th", "--from", "c.json", out="d.json")
    assert (status, "add --sensor th=NAME" in err) == (2, True)
    cli("calibrate", "--from", "c.json", "--sensor", "ff=none", "--out", "d.json")
    assert load_calibration("d.json").fitted == {"mf": "BTSP-1"}


@pytest.mark.slow
def test_the_funnel_rate_comes_from_a_weighed_pour(cli, presses, tmp_path):
    run = trials.held()  # It pours 100 g/s; a recording without settings suggests 50.
    bench.save(tmp_path / "pour.mcap", run.samples)
    weighed = ("--poured-g", 1e3 * run.result.added_mass_kg)
    assert cli("calibrate", "--pour", "pour.mcap", *weighed, "--out", "a.json")[0] == 0
    assert load_calibration("a.json").funnel_rate_kg_s == pytest.approx(0.1, rel=0.08)

    bench.save(tmp_path / "cut.mcap", run.samples[:-300])
    bench.save(tmp_path / "dry.mcap", run.samples[:300])
    bench.save(tmp_path / "fell.mcap", trials.dropped().samples)
    refusals = {
        "cut.mcap": "still land",
        "dry.mcap": "no pour",
        presses[0]: "no Pac",
        "fell.mcap": "fell",
    }
    for path, said in refusals.items():
        status, _, err = cli("calibrate", "--pour", path, *weighed, "--out", "b.json")
        assert (status, said in err.rpartition("mcap")[2]) == (2, True), err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "nothing to do"),
        ("a.mcap", "RECORDING: needs --loads"),
        ("--poured-g 3", "--poured-g: needs --pour"),
        ("--pour a.mcap --poured-g nan", "--poured-g: must be a mass"),
        ("a.mcap --loads no.csv", "no.csv: does not exist"),
        ("--sensor toe=A", "must be FINGER=NAME"),
        ("--sensor ff=A --sensor mf=A", "cannot be on two fingers"),
        ("--sensor ff=A", "no earlier fit of that sensor"),
        ("--sensor ff=A --from no.json", "no.json: cannot be read"),
    ],
)
def test_bad_input(cli, tmp_path, arguments, said):
    status, out, err = cli("calibrate", *arguments.split(), "--out", "cal.json")
    assert (status, out, err.count("\n"), said in err) == (2, "", 1, True), err
    assert not list(tmp_path.iterdir())
