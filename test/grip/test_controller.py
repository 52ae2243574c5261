"""The controller against any sequence of alarms and sensor failures, on a springy object."""

from collections import deque

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slip_control.detection.protocol import Evidence
from slip_control.grip.controller import GripController
from slip_control.grip.settings import GripSettings
from slip_control.grip.status import State
from slip_control.robot.hand_state import Phase
from support.springy import percept

OPEN_RAD = np.array([0.4, 0.4, 0.4, 0.4, -0.3])
STIFFNESS_N_RAD = np.array([8.0, 8, 8, 8, 32])


class SpringyObject:
    """Touches each digit 0.05 rad from open. Its force is felt 60 ms late."""

    def __init__(self, settings, container):
        self.controller, self._container = GripController(settings), container
        self._late = deque([(0.0, np.zeros(5))])
        self._time_s, self.touch_rad = 0.0, OPEN_RAD + 0.05
        self.controller.grasp(OPEN_RAD)
        while self.controller.phase is Phase.CLOSING:
            self.step()

    @property
    def force_n(self):
        return STIFFNESS_N_RAD * np.maximum(self.controller.target - self.touch_rad, 0)

    def step(self, slipping=False, working=(True,) * 5, dt_s=0.01):
        self._time_s += dt_s
        self._late.append((self._time_s - dt_s, self.force_n))
        while len(self._late) > 1 and self._late[1][0] <= self._time_s - 0.06:
            self._late.popleft()
        felt_n = self._late[0][1] * working
        self.controller.step(
            percept(self._time_s, felt_n, working, Evidence(slipping), self._container)
        )


spells = st.tuples(
    st.integers(1, 60),
    st.booleans(),
    st.just((True,) * 5) | st.tuples(*[st.booleans()] * 5),
    st.sampled_from([0.01, 0.01, 0.005, 0.5]),
)


@given(
    st.floats(0.05, 2),
    st.floats(2, 15),
    st.sampled_from(["rigid", "soft"]),
    st.lists(spells, min_size=3, max_size=10),
)
def test_it_never_opens_unasked_nor_passes_its_speed_or_force(speed, cap_n, container, script):
    held = SpringyObject(GripSettings(j2_speed_rad_s=speed, force_cap_n=cap_n), container)
    assert held.controller.phase is Phase.HOLDING
    for frames, slipping, working, dt_s in script:
        for _ in range(frames):
            before = held.controller.target.copy()
            held.step(slipping, working, dt_s)
            step = held.controller.target - before
            assert step.min() >= 0
            assert step.max() <= slipping * speed * min(dt_s, 0.02) + 1e-9
            assert held.force_n.max() <= (cap_n if container == "soft" else 15)


def test_all_five_digits_close_while_it_slips_and_stop_when_it_stops():
    held = SpringyObject(GripSettings(), "rigid")
    before = held.controller.target.copy()
    for frame in range(30):
        held.step(slipping=frame < 10)
    np.testing.assert_allclose(held.controller.target - before, 0.5 * 0.1)


def test_the_cap_is_reported_although_a_sliding_object_keeps_giving_a_little_room():
    held = SpringyObject(GripSettings(), "soft")
    for _ in range(35):
        held.touch_rad += 0.0005
        held.step(slipping=True)
    assert held.controller.status.state is State.FORCE_CAP


def test_raising_the_cap_lets_correction_go_on():
    held = SpringyObject(GripSettings(), "soft")
    for _ in range(100):
        held.step(slipping=True)
    assert held.controller.status.state is State.FORCE_CAP
    held.controller.settings = GripSettings(force_cap_n=6)
    held.step(slipping=True)
    assert held.controller.status.state is State.CORRECTING


def test_a_release_opens_to_where_the_grasp_began():
    held = SpringyObject(GripSettings(), "rigid")
    held.controller.release()
    for _ in range(50):
        held.step()
    np.testing.assert_allclose(held.controller.target, OPEN_RAD)
    assert held.controller.phase is Phase.OPEN
