"""The report's script, in a real browser."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from bs4 import BeautifulSoup

from slip_control.reports.page import Part, write_page
from slip_control.reports.panels import Panel, Series
from slip_control.reports.svg_plot import chart

GESTURES = """<script>
const [first, second] = document.querySelectorAll(".plot");
const area = first.querySelector(".area");
const box = area.getBoundingClientRect();
const send = (kind, share) => area.dispatchEvent(
  new PointerEvent(kind, { clientX: box.left + share * box.width, pointerId: 1 }));
const texts = (selector) => [...second.querySelectorAll(selector)].map((one) => one.textContent);
const seen = { before: texts(".x span") };
send("pointerdown", 0.61);
send("pointerup", 0.39);
send("pointermove", 0.5);
Object.assign(seen, { x: texts(".x span"), y: texts(".y span"), value: texts(".key output") });
send("dblclick", 0.5);
document.title = JSON.stringify({ ...seen, after: texts(".x span") });
</script>"""
QUIET = "gpu", "quic", "background-networking", "component-update", "sync"


@pytest.mark.slow
def test_a_drag_zooms_every_plot_and_a_double_click_resets_them(tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs chromium")
    time_s = np.linspace(0, 10, 1001)
    line = Series("square", "a", time_s**2, "#000000")
    panel = Panel("a", "A", "Force", "N", "", time_s, (line,), least_top=1.0)
    page = tmp_path / "page.html"
    write_page(page, [Part("", "", "", [], [], [], whole=chart([panel, panel], []))])
    page.write_text(page.read_text() + GESTURES)
    flags = ["--headless", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += [f"--disable-{part}" for part in QUIET] + ["--no-sandbox"] * (os.geteuid() == 0)
    command = [browser, *flags, "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(BeautifulSoup(shown, "html.parser").title.text)
    assert seen["before"] == seen["after"] == list(map(str, range(11)))
    assert seen["x"] == ["4", "4.5", "5", "5.5", "6"]
    assert seen["y"] == ["20", "30"]
    assert float(*seen["value"]) == pytest.approx(25, abs=1)
