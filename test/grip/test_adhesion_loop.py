"""The reflex of a gripper without fingers, on a first-order stand-in for the gripper."""

import math

import numpy as np
import pytest

import slip_control as sc
from slip_control.grip.status import GRIPPING_STATES, State
from support.seeds import seeds

HANDS = ("suction", "magnetic", "electroadhesive")
DT_S = 0.01


class Gripper:
    """Its level lags the drive. `kept` is the share of it that a leak leaves."""

    def __init__(self, hand="suction", seed=0, **grip):
        settings = {"robot.hand": hand} | {f"grip.{key}": value for key, value in grip.items()}
        self.loop = sc.make_adhesion_loop(settings=settings)
        self.spec = sc.load_hand(hand).adhesion
        self.rng = np.random.default_rng(seed)
        self.time_s = self.level = 0.0
        self.kept, self.has_part = 1.0, True
        self.wrench = np.zeros(6)
        self.events = []

    def reading(self):
        command, spec = self.loop.command, self.spec
        goal = command.level * (self.kept * self.has_part if spec.kind == "suction" else 1)
        lag_s = spec.rise_s if goal > self.level else 0.02 if command.release else 0.1
        self.level = goal + (self.level - goal) * math.exp(-DT_S / lag_s)
        self.time_s += DT_S
        noise = self.rng.standard_normal(7) * np.repeat([0.005, 0.1, 0.003], (1, 3, 3))
        wrench = self.wrench * self.has_part + noise[1:]
        attached = self.has_part and self.level > spec.present_above
        return sc.AdhesionReading(
            self.time_s, self.level + noise[0], attached, *wrench.reshape(2, 3)
        )

    def run(self, duration_s, to=None, arm_rests=False):
        """The wrench goes evenly to `to`."""
        steps = round(duration_s / DT_S)
        for wrench in np.linspace(self.wrench, self.wrench if to is None else to, steps):
            self.wrench = wrench
            self.loop.step(self.reading(), arm_rests=arm_rests)
            self.events += filter(None, [self.loop.event])
        return self

    def grasp(self):
        self.loop.grasp()
        return self.run(2.5)

    @property
    def state(self):
        return self.loop.status.state

    @property
    def force_n(self):
        return self.spec.rated_force_n * self.spec.force_share(self.level)


@pytest.mark.parametrize("hand", HANDS)
def test_it_confirms_a_hold_and_lets_go(hand):
    gripper = Gripper(hand).grasp()
    assert gripper.state is State.HOLDING
    assert gripper.level >= 0.99 * gripper.loop.first_level
    assert gripper.force_n * gripper.spec.fingertip_share < 5
    gripper.loop.release()
    assert gripper.loop.command.release
    assert gripper.run(0.5).state is State.OPEN
    assert gripper.loop.command == (0.0, False, 1.0)


@pytest.mark.parametrize(
    ("hand", "has_part", "kept", "grip", "cause"),
    [
        ("suction", False, 1, {}, "does not seal"),
        ("suction", True, 0.12, {}, "leaks"),
        ("suction", True, 1, {"max_force_n": 1.5}, "force limit of 1.5 N"),
        ("magnetic", False, 1, {}, "not attracted"),
    ],
)
def test_it_says_why_it_has_no_hold(hand, has_part, kept, grip, cause):
    gripper = Gripper(hand, **grip)
    gripper.has_part, gripper.kept = has_part, kept
    assert gripper.grasp().state is State.EMPTY_HAND
    assert cause in gripper.loop.status.reason
    assert gripper.loop.command.level == 0


def test_it_makes_up_for_a_porous_part():
    gripper = Gripper()
    gripper.kept = 0.5
    assert gripper.grasp().state is State.HOLDING
    assert gripper.level == pytest.approx(gripper.loop.first_level, rel=0.1)
    assert not gripper.events


@pytest.mark.parametrize(
    ("wrench", "needed_n"),
    [
        ([0, 0, 12, 0, 0, 0], 12),
        ([0, 0, 2, 0, 0.15, 0], 2 + 0.15 / 0.015),
        ([6, 0, 0, 0, 0, 0], 6 / (0.75 * 0.83 * 0.8)),
    ],
)
def test_the_drive_follows_pull_peel_and_shear_up_and_down(wrench, needed_n):
    gripper = Gripper().grasp().run(1, wrench).run(3)
    assert gripper.force_n == pytest.approx(1.6 * 1.23 * needed_n, rel=0.08)
    assert gripper.loop.command.speed_scale == 1
    assert gripper.run(1, np.zeros(6)).run(9).level < 1.1 * gripper.loop.first_level


def test_without_correction_the_drive_is_fixed():
    gripper = Gripper(enabled=False, first_grip_n=5).grasp().run(0.3, [0, 0, 30, 0, 0, 0])
    assert gripper.force_n == pytest.approx(20, rel=0.01)
    assert gripper.events == ["margin"]
    assert gripper.loop.command.speed_scale == 1


def test_a_sagging_vacuum_gets_full_drive_and_a_slow_arm():
    gripper = Gripper().grasp().run(0.5, [0, 0, 2, 0, 0, 0])
    gripper.kept = 0.3
    assert gripper.run(0.25).events == ["sag"]
    assert gripper.loop.command.level == 1
    assert gripper.loop.command.speed_scale < 0.5


def test_a_load_at_the_force_limit_is_reported():
    gripper = Gripper(softness="soft").grasp().run(1, [0, 0, 13.5, 0, 0, 0]).run(0.5)
    assert gripper.force_n == pytest.approx(4 * 3.5, rel=0.01)
    assert gripper.state is State.FORCE_CAP
    assert gripper.loop.command.speed_scale == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("share", "rests", "slips"), [(0.9, True, 1), (0.9, False, 0), (0.5, True, 0)]
)
def test_a_slide_is_told_from_the_end_of_a_tug_and_from_a_move(share, rests, slips):
    load = np.array([4, 0, 0, 0, 0.1, 0])
    gripper = Gripper().grasp().run(1, load).run(2, arm_rests=rests)
    gripper.run(0.03, share * load, rests).run(0.3, arm_rests=rests)
    assert gripper.loop.alarms == slips
    assert (gripper.loop.command.level == 1) == bool(slips)


@pytest.mark.parametrize("hand", HANDS)
def test_a_drop_is_reported_but_the_drive_stays_on(hand):
    gripper = Gripper(hand).grasp().run(0.5, [0, 0, 1.5, 0, 0, 0])
    gripper.has_part = False
    assert gripper.run(0.1).state is State.DROPPED
    assert gripper.events == ["drop"]
    assert gripper.loop.command.level > 0


def test_it_lets_go_on_a_table_but_not_on_a_knock():
    weight = [0, 0, 3, 0, 0, 0]
    gripper = Gripper().grasp()
    with pytest.raises(sc.RefusedError, match="too little weight"):
        gripper.loop.release_on("place")
    gripper.run(0.5, weight).run(0.5).loop.release_on("handover")
    assert gripper.run(0.04, np.zeros(6)).run(0.04, weight).run(0.5).state is State.HOLDING
    assert gripper.run(0.2, np.zeros(6)).run(0.5).state is State.OPEN


FAULTS = {
    "no reading": lambda reading, last: None,
    "no valid stamp": lambda reading, last: reading._replace(time_s=math.nan),
    "do not advance": lambda reading, last: last,
    "drive level": lambda reading, last: reading._replace(level=math.inf),
    "not valid numbers": lambda reading, last: reading._replace(force_n=np.full(3, np.nan)),
    "frozen": lambda reading, last: last._replace(time_s=reading.time_s),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_reading_keeps_the_drive_and_is_named(cause):
    gripper = Gripper().grasp().run(1, [0, 0, 10, 0, 0, 0]).run(0.5)
    loop, last = gripper.loop, gripper.reading()
    level = loop.step(last).level
    for _ in range(100):
        command = loop.step(FAULTS[cause](gripper.reading(), last))
        assert command.level == pytest.approx(level, abs=0.02)
    assert gripper.state is State.FAULT
    assert cause in loop.status.reason
    assert command.speed_scale < 0.5
    assert gripper.run(0.1).state in GRIPPING_STATES


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("hand", HANDS)
def test_whatever_it_reads_it_neither_lets_go_nor_passes_the_limit(hand, seed):
    rng = np.random.default_rng(seed)
    limit_n = rng.uniform(3, 12)
    gripper = Gripper(hand, seed, max_force_n=limit_n).grasp()
    loop, spec, last = gripper.loop, gripper.spec, gripper.reading()
    for _ in range(40):
        gripper.wrench = rng.standard_normal(6) * 10.0 ** rng.integers(-3, 4)
        gripper.kept, gripper.has_part = rng.uniform(), rng.uniform() < 0.8
        fault = rng.choice([*FAULTS.values(), *[lambda reading, _: reading] * 6])
        gripper.time_s += rng.choice([0, 0, 0, -5, 1e6])
        for _ in range(rng.integers(1, 30)):
            was = loop.command
            command = loop.step(fault(gripper.reading(), last))
            force_n = spec.rated_force_n * spec.force_share(command.level)
            assert not command.release
            assert command.level >= loop.first_level - 1e-9
            assert force_n * spec.fingertip_share <= limit_n + 1e-9
            assert 0.2 <= command.speed_scale <= 1
            assert abs(command.speed_scale - was.speed_scale) <= 0.2 + 1e-9


def test_each_kind_of_hand_is_sent_to_its_own_loop():
    with pytest.raises(sc.InputError, match="make_adhesion_loop"):
        sc.make_loop(settings={"robot.hand": "suction"})
    with pytest.raises(sc.InputError, match="has fingers"):
        sc.make_adhesion_loop()
