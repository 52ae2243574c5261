"""Compiled methods that read and write the slots of Python objects."""

import copy
import math
import pickle
import sys
from dataclasses import dataclass
from enum import Enum
from types import SimpleNamespace

import numpy as np
import pytest

from slip_control.arrays import Floats, Singles2D, StridedFloats
from slip_control.kernels import copied, helper, hypot, kernel, slotted
from slip_control.kernels.products import add_products


@dataclass(slots=True)
class Reading:
    values: Floats
    gain: float = 1.0
    offsets: Floats | None = None


@slotted
class Summer:
    sums: Floats
    count: int
    latest: float | None
    full: bool
    notes: list[str]

    def __init__(self):
        self.sums, self.count, self.latest, self.full, self.notes = np.zeros(2), 0, None, False, []

    @kernel
    def add(self, reading: Reading, weights: Floats, times: int = 1) -> float:
        offsets = reading.offsets
        for at in range(len(self.sums)):
            self.sums[at] += times * reading.gain * weights[at] * reading.values[at]
            if offsets is not None:
                self.sums[at] += offsets[at]
        self._count(times)
        self.latest = None if self.full else self.sums[0]
        return self.sums[1]

    @helper
    def _count(self, times: int) -> None:
        self.count += times
        if self.count >= 1000 and not self.full:
            self.full = True
            self._note()

    def _note(self) -> None:
        self.notes.append(f"full at {self.count}")


ONES = np.ones(2)


def test_a_kernel_changes_the_object_as_python_would():
    summer = Summer()
    assert summer.add(Reading(np.array([1.0, 2.0]), 0.5), ONES) == 1
    assert (summer.count, summer.latest, summer.full) == (1, 0.5, False)
    assert summer.add(Reading(ONES, 0.0, np.array([0.0, 3.0])), times=1000, weights=ONES) == 4
    assert (summer.latest, summer.full, summer.notes) == (None, True, ["full at 1001"])


@pytest.mark.parametrize(
    "values",
    [[1, 2], np.array([1, 2]), np.array([1, 2], ">f8"), np.array([1.0, 9, 2])[::2]],
    ids=["list", "integers", "byte order", "strided"],
)
def test_values_of_another_type_or_layout_are_converted(values):
    assert Summer().add(Reading(values, np.float32(3)), values) == 12
    assert Summer().add(SimpleNamespace(values=values, gain=3, offsets=None), ONES) == 6


@pytest.mark.parametrize(
    "arguments",
    [
        (Reading(np.ones((2, 2))), ONES),
        (Reading(None), ONES),
        (Reading(ONES, None), ONES),
        (Reading(ONES), 1.0),
        (None, ONES),
        (Reading(ONES),),
    ],
)
def test_what_cannot_be_converted_raises(arguments):
    with pytest.raises(TypeError):
        Summer().add(*arguments)


def test_an_error_in_a_python_method_reaches_the_caller():
    summer = Summer()
    summer.notes = None
    with pytest.raises(AttributeError, match="append"):
        summer.add(Reading(ONES), ONES, 1000)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_goes_on_by_itself(duplicate):
    summer = Summer()
    summer.add(Reading(ONES), ONES)
    other = duplicate(summer)
    assert [other.add(Reading(ONES), ONES) for _ in range(2)] == [2, 3]
    assert (summer.sums[1], summer.count, other.count) == (1, 1, 3)


def test_calls_leak_nothing():
    summer, reading, integers = Summer(), Reading(np.ones(2)), np.ones(2, int)
    summer.add(reading, integers)
    watched = summer, reading, reading.values, integers, ONES
    before = list(map(sys.getrefcount, watched)), sys.getallocatedblocks()
    for _ in range(3000):
        summer.add(reading, ONES)
        summer.add(reading, integers)
    assert list(map(sys.getrefcount, watched)) == before[0]
    assert sys.getallocatedblocks() < before[1] + 1000


@kernel
def double(values: StridedFloats) -> None:
    for at in range(len(values)):
        values[at] *= 2


def test_a_strided_view_is_written_through():
    table = np.ones((2, 3))
    double(table[:, 1])
    double(table[0])
    assert table.tolist() == [[2, 4, 2], [1, 2, 1]]


class Mode(Enum):
    KEEP = "keep"
    SKIP = "skip"


KEEP = Mode.KEEP


@slotted
class Keeper:
    summer: Summer
    blank: Reading
    readings: list[Reading]
    sizes: list[float]
    label: str | None

    def __init__(self):
        self.summer, self.blank, self.label = Summer(), Reading(np.zeros(0), 7.0), None
        self.readings, self.sizes = [], []

    @kernel
    def keep(self, reading: Reading, mode: Mode, label: str) -> list[Reading]:
        """Calls another kernel and Python, and makes new lists, objects and arrays."""
        if mode is KEEP and self._has_room(len(self.readings)):
            self.summer.add(reading, reading.values, 1)
            self.readings = copied(self.readings)
            self.readings.append(copied(self.blank))
            newest = self.readings[len(self.readings) - 1]
            newest.values = copied(self.summer.sums[:2])
            newest.offsets = reading.values
            self.sizes.append(hypot(newest.values[0], newest.values[1]))
            self.label = label
        return self.readings

    def _has_room(self, count: int) -> bool:
        return count < 2


def test_a_kernel_hands_out_copies_that_later_calls_leave_alone():
    keeper, reading = Keeper(), Reading(np.array([1.0, 2.0]))
    assert keeper.keep(reading, Mode.SKIP, "no") == []
    first, second, third = (keeper.keep(reading, KEEP, label) for label in "abc")
    assert (len(first), len(second), keeper.label) == (1, 2, "b")
    assert third is second
    assert [(one.values.tolist(), one.gain) for one in second] == [([1, 4], 7), ([2, 8], 7)]
    assert second[0].offsets is reading.values
    assert keeper.sizes == [math.hypot(1, 4), math.hypot(2, 8)]
    assert keeper.blank.offsets is None


def test_the_copies_are_freed_with_their_holder():
    reading = Reading(np.ones(2))
    Keeper().keep(reading, KEEP, "first")
    before = sys.getrefcount(reading.values), sys.getallocatedblocks()
    for _ in range(3000):
        Keeper().keep(reading, KEEP, "again")
    after = sys.getrefcount(reading.values), sys.getallocatedblocks()
    assert after[0] == before[0]
    assert after[1] < before[1] + 1000


def test_an_error_in_an_inner_kernel_reaches_the_caller():
    with pytest.raises(TypeError):
        Keeper().keep(Reading(ONES, None), KEEP, "")


@slotted
class Camera:
    picture: Singles2D

    @kernel
    def take(self, scene: Singles2D) -> None:
        self.picture = copied(scene[1:])


def test_a_copy_keeps_its_rows_and_its_dtype():
    camera, scene = Camera(), np.arange(12, dtype="f4").reshape(4, 3)
    camera.take(scene)
    np.testing.assert_array_equal(camera.picture, scene[1:], strict=True)
    assert camera.picture.flags.c_contiguous
    assert not np.shares_memory(camera.picture, scene)


@kernel
def product(left: Singles2D, right: Singles2D, sums: Singles2D) -> None:
    add_products(left, right, sums)


@pytest.mark.parametrize("rows", [0, 1, 5, 12])
@pytest.mark.parametrize("columns", [1, 8, 75])
def test_a_product_adds_its_terms_in_order_whatever_its_shape(rows, columns):
    rng = np.random.default_rng(rows)
    shapes = (rows, 17), (17, columns), (rows, columns)
    left, right, sums = (rng.normal(size=shape).astype("f4") for shape in shapes)
    expected = sum(map(np.outer, left.T, right), sums)
    product(left, right, sums)
    np.testing.assert_array_equal(sums, expected)
