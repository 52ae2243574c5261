"""A user's class that states or returns the wrong type is named, and raises nothing else."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import slip_control as sc
from slip_control.detection.factory import make_detector
from slip_control.detection.guard import GuardedDetector
from slip_control.tactile.registry import set_up_sensor


class Pad(sc.ChannelSensor):
    channels = ("x", "y")

    def forces(self, values):
        return sc.PadForces(values[:, 0])


@pytest.fixture
def offered(monkeypatch):
    def offer(base, **attributes):
        module = SimpleNamespace(Mine=type("Mine", (base,), attributes))
        monkeypatch.setitem(sys.modules, "wrong_types", module)
        return "wrong_types:Mine"

    return offer


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("channels", 3),
        ("channels", "xy"),
        ("channels", (1, 2)),
        ("channels", ()),
        ("provides", None),
        ("provides", "shear"),
        ("rate_hz", "fast"),
        ("limits", 4095),
        ("limits", ("low", "high")),
        ("noise", None),
        ("__init__", lambda self, setup: None),
        ("digitise", lambda self, values: None),
        ("update", lambda self, frame, untouched, with_shear=True: {}),
    ],
)
def test_a_sensor_is_refused_at_the_start(offered, name, value):
    with pytest.raises(sc.InputError, match=f"wrong_types:Mine: {name}: "):
        set_up_sensor(sc.load_sensor(offered(Pad, **{name: value})))


def test_a_detectors_needs_must_be_names(offered):
    name = offered(object, __init__=lambda self, settings: None, update=print, needs=True)
    with pytest.raises(sc.InputError, match="needs: must be a set of names"):
        make_detector(sc.DetectorSettings(name=name))


def test_evidence_reaches_the_loop_in_its_own_types():
    answer = sc.Evidence(True, fingers=[0, 1], limitation=3, direction=np.int64(90))
    detector = GuardedDetector("mine", SimpleNamespace(update=lambda seen: answer))
    found = detector.update(SimpleNamespace(watched=np.ones(2, bool)))
    assert (found.fingers.dtype, found.limitation, found.direction) == (bool, "3", "90")
