"""test_envs.py holds that a whole trial is restored; these are the kinds of state in it."""

import logging
from collections import deque
from dataclasses import dataclass

import numpy as np
import pytest

pytest.importorskip("gymnasium", reason="needs the gym extra")

from slip_control.errors import InputError
from slip_control.learning.envs.snapshot import Snapshot


@dataclass(slots=True)
class Slotted:
    value: object


class Filter:
    def __init__(self):
        self.view = np.zeros((2, 4))[:, ::2]
        self.alias = self.view[1]
        self.history = deque([Slotted(1)], maxlen=2)
        self.seen = set()
        self.noise = np.random.default_rng(0).random
        self.log = logging.getLogger(__name__)
        calls = 0

        def count():
            nonlocal calls
            calls += 1
            return calls

        self.count = count

    def step(self):
        self.view += self.noise()
        self.history[-1].value += 1
        self.history.append(Slotted(self.history[0].value))
        self.seen.add(len(self.seen))
        self.later = getattr(self, "later", 0) + 1
        values = [one.value for one in self.history]
        return self.alias.tolist(), values, len(self.seen), self.later, self.count()


def test_views_slots_closures_and_noise_go_back_any_number_of_times():
    kept = Filter()
    snapshot = Snapshot(kept)
    first = [kept.step() for _ in range(3)]
    assert first[0][0][0] > 0
    kept.log.marked = True
    for _ in range(2):
        snapshot.restore()
        assert [kept.step() for _ in range(3)] == first
    assert kept.log.marked, "what the whole process shares must be left alone"


@pytest.mark.parametrize("iterator", [iter([1, 2]), (step for step in range(2))])
def test_an_iterator_is_refused_and_its_owner_named(iterator):
    with pytest.raises(InputError, match=r"Slotted: keeps a \w+, whose state cannot be saved"):
        Snapshot([Slotted([iterator])])
