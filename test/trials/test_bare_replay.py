"""Recordings of a driver alone, in which contact, lift and release must not pass for slips."""

import json
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from slip_control.trials.replay import detect
from support.recordings import write_biotac_bag, write_rows
from support.trials import dropped


@pytest.fixture(scope="module")
def fall():
    """The frames of a cup that is gripped, lifted, filled and lost, and its slip's onset."""
    run = dropped()
    return run.frames, run.result.slip_onset_s


def bag(tmp_path, frames):
    frames = [replace(frame, time_s=100 + index / 100) for index, frame in enumerate(frames)]
    return write_biotac_bag(tmp_path / "a.bag", "ros1", frames)


def is_at(event, onset_s):
    return -0.3 < event["time_s"] - onset_s < 0.8


def stages(found):
    """A slide that pauses is two events, and not every lift is heard."""
    kinds = (entry["kind"] for entry in found.timeline() if entry["kind"] != "motion")
    return [kind for kind, _ in groupby(kinds)]


def test_each_of_two_grasps_has_its_contact_its_slip_and_its_release(tmp_path, fall):
    frames, onset_s = fall
    found = detect(bag(tmp_path, frames * 2))
    assert stages(found) == ["contact", "slip", "release"] * 2
    assert all(
        is_at(one, onset_s) or is_at(one, onset_s + len(frames) / 100) for one in found.events
    )


def test_a_clip_that_starts_in_contact_keeps_its_slip(tmp_path, fall):
    frames, onset_s = fall
    found = detect(bag(tmp_path, frames[round(100 * onset_s) - 150 :]))
    assert any(is_at(event, 1.5) for event in found.events)


def test_a_recording_that_ends_just_after_an_alarm_has_it(tmp_path, fall):
    frames, onset_s = fall
    assert stages(detect(bag(tmp_path, frames[: round(100 * onset_s) + 35]))) == ["contact", "slip"]


def test_a_grip_that_is_opened_again_is_no_slip(tmp_path, fall):
    closing = fall[0][: round(100 * dropped().result.lift_off_s) - 30]
    found = detect(bag(tmp_path, closing + closing[::-1]))
    assert stages(found) == ["contact", "release"]


@pytest.mark.parametrize(
    ("shear_n", "kinds"),
    [((1, 0.7, 0.7, 0), ["contact", "slip", "release"]), ((1, 0, 0, 0), ["contact", "release"])],
)
def test_an_object_that_slides_off_the_pads_is_not_one_set_down(tmp_path, shear_n, kinds):
    time_s = np.arange(700) / 100
    normal = np.interp(time_s, [1, 1.3, 6.04, 6.07], [0, 3, 3, 0])
    shear = np.interp(time_s, [2, 2.5, 6, 6.02, 6.04, 6.07], [0, 1, *shear_n])
    pad = np.column_stack([shear, normal, np.zeros((700, 4))])
    forces = np.tile(pad, 2) + np.random.default_rng(0).normal(0, 1e-4, (700, 12))
    axes = ("fx", "fy", "fz", "tx", "ty", "tz")
    header = ["time_s", *(f"{name}_{axis}" for name in ("left", "right") for axis in axes)]
    path = write_rows(tmp_path / "a.csv", [header, *np.column_stack([time_s, forces]).tolist()])
    assert stages(detect(path)) == kinds


def test_the_shared_bag_in_text_json_and_report(real_data, cli, tmp_path):
    path = real_data.parent / "cases" / "driver_only.bag"
    found = json.loads(cli("detect", path, "--json")[1])
    assert [event["time_s"] for event in found["events"]] == [pytest.approx(10.6, abs=0.1)]
    assert [entry["kind"] for entry in found["contacts"]] == ["contact", "motion", "release"]
    text = cli("detect", path, "--report", "report.html")[1]
    for shown in (text, (tmp_path / "report.html").read_text()):
        assert all(word in shown for word in ("1 slip", "contact", "lift or other", "release"))
