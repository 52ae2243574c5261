"""What the page, the figures and the film are made of."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from slip_control.reports import svg_plot
from slip_control.reports.drawn_scene import drawn_spec
from slip_control.reports.figure_files import figure_bytes
from slip_control.reports.monitoring.pad_map import PadMap, polygons
from slip_control.reports.panels import Panel, Series
from slip_control.reports.plots import time_figure
from slip_control.reports.signals import Signals
from slip_control.reports.taxel_map import PadMaps
from slip_control.sim import textures
from slip_control.sim.container import BODY
from slip_control.tactile.taxels.layout import TaxelLayout
from slip_control.trials.scenario import load_scenario


def panel(values, label="$a_b$ <b>"):
    series = (Series(label, "a", np.array(values, float), "#000000"),) * 2
    return Panel("a", "A", "Force", "N", "", 0.01 * np.arange(len(values)), series, least_top=1.0)


def area(corners):
    x, y = corners.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@given(st.lists(st.floats(-1e5, 1e5) | st.just(np.nan), min_size=1, max_size=30))
def test_a_path_holds_its_data_and_leaves_the_gaps(values):
    plot = svg_plot.chart([panel(values)], []).plots[0]
    read = np.full(len(values), np.nan)
    for part in plot.lines[0].path.split("M")[1:]:
        ms, steps = np.array(re.split("[ l]", part), int).reshape(-1, 2).cumsum(axis=0).T
        read[ms // 10] = -steps * plot.quantum
    np.testing.assert_allclose(read, values, atol=1e-3 * (plot.limits[1] - plot.limits[0]))
    assert 2 <= len(plot.ticks) <= 6
    for percent, text in plot.ticks:
        assert percent == pytest.approx(plot.percent(float(text.replace("−", "-"))), abs=0.02)


@pytest.mark.parametrize(
    "pad",
    [
        PadMap(24, is_biotac=True),
        PadMap(19, is_biotac=True),
        PadMap(1),
        PadMap(6, grid=TaxelLayout(rows=2, columns=3, pitch_m=(0.004, 0.007)), turn_rad=0.5),
    ],
)
def test_the_cells_fill_the_pad_and_each_is_nearest_to_its_site(pad):
    cells, sites = polygons(pad), pad.sites()
    assert sum(map(area, cells)) == pytest.approx(area(pad.outline()[:-1]))
    middles = np.array([cell.mean(axis=0) for cell in cells])
    nearest = np.linalg.norm(middles[:, None] - sites, axis=2).argmin(axis=1)
    assert nearest.tolist() == [*range(len(sites))]


def test_the_maps_show_the_electrode_that_changed_at_the_slip():
    time_s = 0.01 * np.arange(200)
    electrodes = np.full((200, 5, 24), 3000.0)
    electrodes[95:, 4, 7] -= 300
    columns = {"time_s": time_s, "electrodes": electrodes, "working": np.ones((200, 5), bool)}
    columns |= {"force_n": np.ones((200, 5)), "drag_n": np.zeros((200, 5, 3))}
    maps = PadMaps(Signals(columns, alarms_s=[0.3, 1.0], slips_s=[1.0]))
    before, at, after, change = maps.around_the_slip()
    assert [before.time_s, at.time_s, after.time_s] == pytest.approx([0.75, 1.0, 1.25])
    assert np.argwhere(change.values).tolist() == [[4, 7]]
    colours = [shape.colour for shape in maps.shapes(at, 4, 1.0)[:24]]
    assert colours == ["#f7f7f7"] * 7 + ["#be282d"] + ["#f7f7f7"] * 16


def test_a_figure_is_a_column_wide_and_its_text_is_text():
    figure = time_figure([panel([0, 1, 2])], [])
    pdf, svg = (figure_bytes(figure, kind) for kind in ("pdf", "svg"))
    assert re.search(rb"/MediaBox \[ 0 0 252\b", pdf)
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert b">Force (N)</text>" in svg
    assert b">$a_b$ &lt;b&gt;</text>" in svg
    assert figure_bytes(figure, "pdf") == pdf


@pytest.fixture
def scan(tmp_path):
    """A box in millimetres, away from its origin and lying down, as a Windows program saves it."""
    trimesh = pytest.importorskip("trimesh")
    box = trimesh.creation.box((60, 120, 50)).apply_translation((500, 0, 30))
    lines = ["mtllib my box.mtl", *("v {} {} {}".format(*corner) for corner in box.vertices)]
    lines += ["vt 0 0", "vt 1 0", "vt 0 1", "usemtl skin"]
    lines += ["f {}/1 {}/2 {}/3".format(*face + 1) for face in box.faces]
    (tmp_path / "box.obj").write_text("\r\n".join(lines), encoding="utf-8-sig")
    (tmp_path / "my box.mtl").write_text("newmtl skin\r\nmap_Kd C:\\scans\\skin.png\r\n")
    Image.new("RGB", (4, 4), (10, 200, 30)).save(tmp_path / "skin.png")
    return load_scenario("rigid_cup", [f"object.mesh={tmp_path / 'box.obj'}", "object.mesh_up=y"])


def textured(scenario):
    spec = drawn_spec(scenario)
    return spec, textures.add_textures(spec, scenario.object)


def test_a_scans_texture_lies_on_the_object(scan):
    spec, warnings = textured(scan)
    drawn = np.reshape(spec.mesh("scan_0").uservert, (-1, 3))
    assert warnings == []
    bounds = drawn.min(axis=0), drawn.max(axis=0)
    np.testing.assert_allclose(bounds, scan.object.geometry().bounds, atol=1e-6)
    assert spec.compile().tex_data[-3:].tolist() == [10, 200, 30]


def test_a_damaged_texture_is_left_out_with_a_warning(scan, tmp_path):
    (tmp_path / "skin.png").write_bytes(b"no picture")
    spec, warnings = textured(scan)
    assert "without its texture" in warnings[0]
    assert "container" in [geom.meshname for geom in spec.body(BODY).geoms]
