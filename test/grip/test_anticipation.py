"""The anticipating grip on a springy object whose load and friction the test chooses."""

from collections import deque

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.detection.protocol import Evidence
from slip_control.estimation.load import Load
from slip_control.grip.controller import GripController
from slip_control.grip.settings import GripSettings
from slip_control.robot.hand_state import Phase
from support.springy import percept

STIFFNESS_N_RAD = np.array([7.0, 7, 7, 7, 28])
SETTINGS = GripSettings()


class Loaded:
    def __init__(self, container="rigid", **settings):
        self.controller, self._container = GripController(GripSettings(**settings)), container
        self._late, self._time_s = deque([np.zeros(5)] * 6, maxlen=6), 0.0
        self.controller.grasp(np.zeros(5))
        while self.controller.phase is Phase.CLOSING:
            self.hold(0.01)
        self.first_rad, self.peak_n = self.controller.target, 0.0

    @property
    def force_n(self):
        return STIFFNESS_N_RAD * np.maximum(self.controller.target - 0.05, 0)

    def hold(self, seconds, load_n=0.0, warning=False, working=(True,) * 5, **known):
        for _ in range(round(seconds * 100)):
            self._time_s += 0.01
            self._late.append(self.force_n)
            felt_n = self._late[0] * working
            load = Load(load_n, 0.0, felt_n.sum(), **{"measured": True} | known)
            evidence = Evidence(warning=warning)
            self.controller.step(
                percept(self._time_s, felt_n, working, evidence, self._container, load)
            )
            self.peak_n = max(getattr(self, "peak_n", 0.0), self.force_n.max())
        return self.force_n.sum()


def test_the_grip_follows_the_load_by_the_guess_and_then_by_the_friction_that_was_felt():
    held = Loaded()
    assert held.hold(3, 4.0) == pytest.approx(SETTINGS.margin * 4 / SETTINGS.friction_guess, 0.05)
    assert held.hold(3, 4.0, friction=0.5) == pytest.approx(SETTINGS.margin * 8, 0.05)


def test_it_eases_off_to_the_margin_and_never_past_the_first_grip():
    held = Loaded()
    held.hold(3, 8.0, friction=1.0)
    assert held.hold(12, 4.0, friction=1.0) == pytest.approx(SETTINGS.margin * 4, 0.07)
    held.hold(15, 0.0)
    np.testing.assert_allclose(held.controller.target, held.first_rad)


@pytest.mark.parametrize(
    "doubt",
    [{"measured": False}, {"steady": False}, {"working": (False, True, True, True, True)}],
    ids=["the load is only timed", "the arm moves", "a fingertip has failed"],
)
def test_it_does_not_ease_off_in_doubt(doubt):
    held = Loaded()
    tight_n = held.hold(3, 6.0)
    assert held.hold(3, 1.0, **doubt) >= tight_n


@pytest.mark.parametrize(
    "fault",
    [
        lambda held: setattr(held, "_time_s", held._time_s + 0.8),
        lambda held: held.hold(0.05, 6.0, working=(False, True, True, True, True)),
        lambda held: held.controller.restore(Phase.HOLDING, held.controller.gripping),
    ],
    ids=["a gap in the frames", "a fingertip that comes back", "a restart"],
)
def test_after_a_fault_it_stays_tight_for_some_seconds(fault):
    held = Loaded()
    tight_n = held.hold(3, 6.0)
    fault(held)
    assert held.hold(4.5, 1.0) >= tight_n
    assert held.hold(4, 1.0) < 0.8 * tight_n


@pytest.mark.parametrize("settings", [{"rule": "thesis"}, {"enabled": False}])
def test_without_the_rule_neither_load_nor_warning_moves_the_hand(settings):
    held = Loaded(**settings)
    held.hold(1, 6.0, warning=True)
    np.testing.assert_array_equal(held.controller.target, held.first_rad)


def test_the_reflex_waits_for_a_warning_and_then_tightens_by_the_margin():
    held = Loaded(rule="reflex")
    first_n = held.hold(1, 3.0, friction=0.9)
    np.testing.assert_array_equal(held.controller.target, held.first_rad)
    held.hold(0.05, 3.0, warning=True, friction=0.9)
    assert held.hold(1, 3.0, friction=0.9) == pytest.approx(SETTINGS.margin * 3 / 0.9, 0.1)
    assert held.force_n.sum() > first_n


spells = st.tuples(st.floats(0.01, 0.6), st.floats(0, 60), st.booleans(), st.floats(0.25, 2))


@given(st.floats(2, 8), st.lists(spells, min_size=2, max_size=6))
def test_no_load_makes_it_pass_the_cap_or_slacken_the_first_grip(cap_n, script):
    held = Loaded("soft", force_cap_n=cap_n)
    for seconds, load_n, warning, friction in script:
        held.hold(seconds, load_n, warning, friction=friction)
        assert (held.controller.target >= held.first_rad).all()
    assert held.peak_n <= cap_n
