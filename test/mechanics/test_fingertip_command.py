"""`slip-control fingertip`."""

import json

import numpy as np
import pytest
import typer
from PIL import Image
from typer.testing import CliRunner

from slip_control.cli.fingertip import fingertip
from slip_control.errors import InputError
from slip_control.mechanics.slide import SlideResult, slide_with
from slip_control.reports import fingertip as figures
from slip_control.stored import load_json


def command(*words):
    app = typer.Typer()
    app.command()(fingertip)
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.slow
def test_it_needs_only_a_folder_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "FRAMES", 6)
    assert "7.046 N of 7.046 N" in command("--out", tmp_path).stdout
    result = load_json(tmp_path / "fingertip.json", SlideResult)
    assert 0 < result.half_slipping_s < result.gross_slip_s
    with np.load(tmp_path / "fingertip_nodes.npz") as nodes:
        summed = nodes["friction_n"][..., 0].sum(axis=1)
    assert summed == pytest.approx(result.series["force_x_n"], rel=1e-4)
    stuck_pixels = []
    with Image.open(tmp_path / "fingertip.gif") as film:
        for frame in range(3):
            film.seek(frame)
            pixels = np.array(film.convert("RGB"), dtype=int)
            stuck_pixels.append((pixels[..., 0] > pixels[..., 2] + 100).sum())
    assert stuck_pixels[0] > 1.3 * stuck_pixels[1] > 2 * stuck_pixels[2]

    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert {"fingertip.png", "fingertip.pdf"} < set(before)
    with pytest.raises(InputError, match="already exists"):
        command("--out", tmp_path)
    assert before == {path.name: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.slow
def test_a_biotac_comes_with_its_real_time_form(tmp_path):
    changes = "motion.kind=twist_reversal", "tip.normal_n=2", "solver.nodes=100"
    words = [word for change in changes for word in ("--set", change)]
    printed = command("--out", tmp_path, "--tip", "BioTac", "--no-animation", "--json", *words)
    assert json.loads(printed.stdout.splitlines()[0])["normal_n"] == pytest.approx(2)
    assert "real_time_torque_n_m" in load_json(tmp_path / "fingertip.json", SlideResult).series
    assert not (tmp_path / "fingertip.gif").exists()
    assert not slide_with("biotac", {"tip.young_pa": 2e5}).is_biotac


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--tip thumb", "must be paper or biotac"),
        ("--set tip.friction", "must be KEY=VALUE"),
        ("--set tip.fricton=1", "did you mean tip.friction"),
        ("--set tip.friction=nan", "tip.friction: must"),
        ("--set tip.depth_m=2", "over half of radius_m"),
        ("--set motion.kind=roll", "'slide', 'reversal'"),
        ("--set tip.normal_n=900", "must be from .* to 48.9 N"),
        ("--set tip.normal_n=firm", "must be a number"),
        ("--set tip.normal_n=1 --set tip.depth_m=0.001", "not both"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, words, message):
    with pytest.raises(InputError, match=message):
        command("--out", tmp_path / "new", *words.split())
    assert not any(tmp_path.iterdir())


def test_doubtful_settings_are_warned_of():
    assert not slide_with("paper", {}).warnings()
    assert "solver.steps" in slide_with("paper", {"motion.travel_m": 0.05}).warnings()[0]
    assert "linear" in slide_with("paper", {"tip.cantilever_radius_m": 5e-4}).warnings()[0]
