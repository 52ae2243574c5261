"""The learned detector's features against NumPy, its memory, and its model files."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from slip_control.detection.learned.detector import LearnedDetector
from slip_control.detection.learned.features import Features, slip_outputs, slip_scratch
from slip_control.detection.learned.model import shipped_learned_model
from slip_control.detection.protocol import Observation
from slip_control.detection.template import load_template
from slip_control.errors import InputError
from slip_control.learning import rub_recording
from slip_control.network import outputs
from slip_control.tactile.biotac.electrode_patterns import MIRROR
from slip_control.tactile.biotac.layout import ELECTRODE_POSITIONS_M
from slip_control.tactile.registry import set_up_sensor
from slip_control.tactile.vibration import VibrationMode
from slip_control.trials.replay import perceive, recorded_perception
from support.springy import percept

ALL = np.ones(5, dtype=bool)


def seen(counts, index=0, steps=1, watched=ALL, power=None):
    touch = replace(
        percept(index / 100, np.zeros(5)).touch,
        steps=steps,
        taxels=counts,
        despiked=counts,
        strain=0 * counts,
        vibration=[] if power is None else [power],
        vibration_mode=VibrationMode.NONE if power is None else VibrationMode.FULL,
    )
    return Observation(touch, np.zeros(5), watched, math.inf, math.inf, 0.0, math.inf)


@pytest.mark.parametrize("span", [3, 23])
def test_the_running_trend_is_the_least_squares_line_whatever_frames_are_lost(span):
    rng, features, history = (
        np.random.default_rng(span),
        Features((5, 24), (11, 43, 18, 25), span),
        [],
    )
    for steps in [1] * 30 + rng.choice([0, 1, 1, 2, 9], 200).tolist():
        counts = rng.integers(0, 4096, (5, 24)).astype(float)
        features.update(seen(counts, steps=steps))
        history += [counts] * steps
        if len(history) >= span:
            slope = np.polyfit(range(span), np.reshape(history[-span:], (span, -1)), 1)[0]
            np.testing.assert_allclose(features.change.ravel(), span * slope, atol=1e-6)


def test_the_compiled_network_is_the_matrix_product():
    rng, watched = np.random.default_rng(0), np.array([1, 0, 1, 0, 1], dtype=bool)
    own, context = rng.normal(size=(5, 34)).astype("f4"), np.array([1 / 3, 0.5, 0, 1], "f4")
    packed, found = shipped_learned_model().pac.network.packed(), np.zeros(5)
    highest = slip_outputs(*packed, own, context, watched, slip_scratch(5, packed[0]), found)
    rows = [np.r_[row, own[watched].mean(axis=0), context] for row in own[watched]]
    np.testing.assert_allclose(found[watched], outputs(packed, np.array(rows))[:, 0], atol=1e-3)
    assert highest == found.max()
    assert np.isneginf(found[~watched]).all()


@pytest.mark.parametrize("pac", [False, True])
def test_it_forgets_everything_older_than_its_span(pac):
    rng, scores = np.random.default_rng(0), []
    recent = rng.integers(2990, 3010, (23, 5, 24)), rng.uniform(10, 60, (23, 5, 4))
    for _ in range(2):
        detector = LearnedDetector(shipped_learned_model(), set_up_sensor())
        older = rng.integers(0, 4000, (40, 5, 24)), rng.uniform(0, 1e4, (40, 5, 4))
        counts, powers = (
            np.vstack(parts).astype(float) for parts in zip(older, recent, strict=True)
        )
        for index, power in enumerate(powers):
            evidence = detector.update(seen(counts[index], index, power=power if pac else None))
        scores.append(evidence.score)
    assert scores[0] == scores[1] > 0


@pytest.mark.parametrize("electrodes", [19, 24])
def test_fingers_that_are_not_watched_raise_nothing(electrodes):
    rng, detector = (
        np.random.default_rng(0),
        LearnedDetector(shipped_learned_model(), set_up_sensor()),
    )
    for index in range(40):
        counts = rng.integers(0, 4000, (5, electrodes)).astype(float)
        evidence = detector.update(seen(counts, index, watched=~ALL, power=np.full((5, 4), 1e4)))
        assert (evidence.slipping, evidence.score, evidence.direction) == (False, 0, None)


def test_a_recording_without_our_commands_has_its_own_threshold():
    def score(model, target):
        detector = LearnedDetector(model, set_up_sensor())
        for index, counts in enumerate(np.random.default_rng(0).normal(3000, 4, (30, 5, 24))):
            evidence = detector.update(replace(seen(counts.round(), index), target=target))
        return evidence.score

    shipped = shipped_learned_model()
    without = shipped.model_copy(update={"uncommanded_threshold": None})
    assert score(shipped, None) > score(shipped, np.zeros(5)) == score(without, None)


def test_the_mirror_is_the_layouts():
    np.testing.assert_allclose(ELECTRODE_POSITIONS_M[MIRROR] * (1, 1, -1), ELECTRODE_POSITIONS_M)


@pytest.mark.parametrize("direction", ["distal", "proximal", "ulnar", "radial"])
def test_the_shipped_model_names_the_way_that_new_sensors_are_rubbed(direction):
    rub = rub_recording.RubRecording(direction, 1000 + len(direction))
    perception, _ = recorded_perception(rub, {"detector.name": "learned"})
    alarms = [(t, p.evidence) for t, _, p in perceive(rub, perception) if p.evidence.slipping]
    named = {evidence.direction for time_s, evidence in alarms if time_s >= rub_recording.ONSET_S}
    assert named == {direction}
    assert not any(
        rub_recording.PRESSED_S < time_s < rub_recording.DRAGGED_S for time_s, _ in alarms
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(version=3), "upgrade slip_control"),
        (lambda model: model.update(span=40), "span"),
        (lambda model: model.update(skin=None), "need skin"),
        (lambda model: model.update(pac=model["electrodes"]), "pac.network must have 72 inputs"),
        (lambda model: model["pac"]["network"]["hidden"].pop(), "hidden must hold 72 rows"),
        (lambda model: model["pac"]["network"].update(bias=[math.nan]), "finite"),
        (lambda model: model["pac"]["network"].update(bias=[1e300]), "too large"),
        (lambda model: model["direction"]["classes"].pop(), "direction.network"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(tmp_path, damage, message):
    content = shipped_learned_model().model_dump()
    damage(content)
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        load_template(tmp_path / "m.json")


def test_a_model_as_a_windows_editor_saves_it_reads_the_same(tmp_path):
    text = json.dumps(shipped_learned_model().model_dump(), indent=1).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "m.json").write_bytes(text.encode(encoding))
        assert load_template(tmp_path / "m.json").learned == shipped_learned_model()
