import json
import re
from pathlib import Path

import pytest

from slip_control.handling.identification import plots as identification_plots
from slip_control.trials.scenario import load_scenario


@pytest.mark.slow
def test_the_example_is_fitted_into_a_scenario(cli, monkeypatch):
    for plot in (identification_plots.surface_figure, identification_plots.curve_figure):
        monkeypatch.setattr(plot, "__defaults__", (5,))  # Coarser grids.
    status, printed, _ = cli("identify", "--example", "bench", "--seed", 1003, "--json")
    truth = json.loads(printed)
    described = Path("bench/experiments.yaml")
    kept = [
        line for line in described.read_text().splitlines() if "_2" not in line and "_3" not in line
    ]
    described.write_text("\n".join(kept).replace("press.csv", "'<b>$x$.csv'"))
    Path("bench/press.csv").rename("bench/<b>$x$.csv")

    status, printed, _ = cli("identify", "bench", "--out", "fit", "--json")
    assert status == 0
    held = load_scenario("fit/scenario.yaml").object
    assert held.friction == pytest.approx(truth["friction"], rel=0.05)
    assert held.friction * held.kinetic_ratio == pytest.approx(truth["sliding_friction"], rel=0.05)
    assert held.restitution == pytest.approx(truth["restitution"], abs=0.05)
    assert held.wall_stiffness_n_m == pytest.approx(truth["wall_stiffness_n_m"], rel=0.1)
    found = json.loads(printed)
    assert found == json.loads(Path("fit/identification.json").read_text())
    assert found["warnings"] == []
    page = Path("fit/report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 3
    assert "<b>" not in page

    status, _, complaint = cli("identify", "bench", "--out", "fit")
    assert status == 2
    assert "never overwritten" in complaint


@pytest.mark.slow
def test_a_cups_example_is_fitted_into_a_hand_file(cli):
    _, printed, _ = cli("identify", "--example", "bench", "--set", "robot.hand=suction", "--json")
    truth = json.loads(printed)
    described = Path("bench/experiments.yaml")
    lines = described.read_text().splitlines()
    kept = [line for line in lines if not re.search(r"release_([2-46-8]|._[23])", line)]
    described.write_text("\n".join(kept).replace("hang_plate.csv", "'<b>$x^$.csv'"))
    Path("bench/hang_plate.csv").rename("bench/<b>$x^$.csv")

    status, printed, _ = cli("identify", "bench", "--out", "fit", "--json")
    assert status == 0
    Path("fit").rename("moved")
    cup = load_scenario("moved/scenario.yaml").robot.load().hand.adhesion
    assert cup.stiffness.model_dump() == pytest.approx(truth["stiffness"], rel=0.15)
    assert cup.release.delay_s == pytest.approx(truth["release"]["delay_s"], rel=0.15)
    found = json.loads(printed)
    assert (found["warnings"], found["parameters"]) == ([], {})
    release = found["cup"]["release"]
    assert [one["extrapolated"] for one in release["left_out"]] == [True, False, True]
    assert max(release["physical_error_mm"]) < 4
    page = Path("moved/report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 2
    assert "extrapolated" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "--example"),
        (("nowhere.yaml",), "nowhere.yaml: cannot be read"),
        ((".", "--loss", "best"), "choose from trajectory"),
        (("--example", "bench", "--set", "robot.hand=magnetic"), "must be suction"),
        (("--example", "bench", "--set", "object.mass_kg=1"), "only robot.hand"),
    ],
)
def test_bad_input_leaves_nothing(cli, arguments, cause):
    status, printed, complaint = cli("identify", *arguments)
    assert (status, printed, list(Path().iterdir())) == (2, "", [])
    assert cause in complaint
