import re
from dataclasses import replace

import numpy as np
import pytest

from slip_control.grip.percept import SlipEvent
from slip_control.recordings import RecordingWriter
from slip_control.reports import plots, traces
from support.trials import bench_frames, perceive, with_values, without_sensors

pytestmark = pytest.mark.seeded

ODD = {
    "one frame": lambda frames: frames[:1],
    "no pac": lambda frames: [replace(f, pac=f.pac[:, :0]) for f in frames],
    "no finger": lambda frames: [without_sensors(f, slice(None)) for f in frames],
    "older sensor": lambda frames: [replace(f, electrodes=f.electrodes[:, :19]) for f in frames],
    "looped": lambda frames: frames * 2,
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ODD)
def test_detect_draws_any_recording_and_keeps_its_name_as_text(cli, tmp_path, kind):
    with RecordingWriter(tmp_path / "<b>.mcap", {}) as writer:
        for frame in ODD[kind](list(bench_frames(0.6))):
            writer.write(frame)
    assert cli("detect", "<b>.mcap", "--report", "page.html")[0] == 0
    page = (tmp_path / "page.html").read_text()
    assert "<h1>&lt;b&gt;.mcap</h1>" in page
    assert page.count('class="chart whole"') == 1
    assert not re.search(r"[ \"(](nan|inf)\b", page.partition("<script>")[0])


def test_an_unknown_weight_is_left_blank_and_not_drawn_as_nothing():
    frames, kept = list(bench_frames(0.1)), traces.Traces()
    for frame, percept in zip(frames, perceive((frame, None) for frame in frames), strict=True):
        kept.add(frame, percept)
    known = np.arange(10) >= 6
    columns = {"added_kg": 0.1 * known, "added_sd_kg": np.where(known, 0.01, np.inf)}
    weight = plots.overview(plots.Signals(kept.columns() | columns)).axes[-1]
    np.testing.assert_array_equal(weight.lines[0].get_ydata(), np.where(known, 100, np.nan))
    assert 120 <= weight.get_ylim()[1] < 200


def test_thinning_a_long_run_keeps_a_brief_peak(monkeypatch):
    monkeypatch.setattr(traces, "MOST_ROWS", 20)
    monkeypatch.setattr(traces, "DETAIL_S", 0)
    monkeypatch.setattr(traces, "_BLOCK", 30)
    frames = list(bench_frames(2))
    frames[77] = with_values(frames[77], 0, pac=4000)
    kept = traces.Traces()
    for frame, percept in zip(frames, perceive((frame, None) for frame in frames), strict=True):
        kept.add(frame, percept)
    columns = kept.columns()
    assert 10 <= len(columns["time_s"]) <= 20
    assert columns["time_s"][np.argmax(columns["pac_high"][:, 0])] == pytest.approx(0.7, abs=0.1)
    assert columns["pac_high"].max() == 4000


def test_thinning_keeps_every_frame_around_an_event(monkeypatch):
    monkeypatch.setattr(traces, "MOST_ROWS", 50)
    monkeypatch.setattr(traces, "_BLOCK", 110)
    frame = next(iter(bench_frames(0.1)))
    quiet = next(iter(perceive([(frame, None)])))
    alarmed = replace(quiet, event=SlipEvent(0.0, ("ff",), ("vibration",), 2.0))
    kept = traces.Traces()
    for index in range(3000):
        kept.add(replace(frame, time_s=index / 100), alarmed if index == 1111 else quiet)
    frames = kept.columns()["frame"].tolist()
    assert set(range(1111 - 60, 1111 + 60)) < set(frames)
    assert len(frames) < 350
