import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from slip_control.mechanics.grasp import FORCES, TORQUES, Contacts, WrenchSpace, project
from slip_control.reports.wrench_plots import wrench_figure

seeds = st.integers(0, 2**32)
few = settings(max_examples=15)


def pinwheel(lever):
    """Two frictionless contacts on each face of a cube: forces ±x with torques ±lever y, etc.

    The space is the free sum of three rectangles of 2 by 2 lever, each in a plane of its own.
    """
    x, y, z = np.eye(3)
    places = [
        (-side * push + turn * lever * arm, side * push)
        for push, arm in ((x, z), (y, x), (z, y))
        for side in (1, -1)
        for turn in (1, -1)
    ]
    return Contacts(*zip(*places, strict=True), friction=0)


def pinch(friction, torsion_m, reach=1.0):
    return Contacts([[reach, 0, 0], [-reach, 0, 0]], [[-1, 0, 0], [1, 0, 0]], friction, torsion_m)


def scattered(seed, count):
    rng = np.random.default_rng(seed)
    outward = rng.normal(size=(count, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    return 0.04 * outward, 0.2 * rng.normal(size=(count, 3)) - outward, rng.uniform(0.3, 1.0)


def epsilon(*contacts, **more):
    return WrenchSpace(Contacts(*contacts, **more), 0.04).epsilon


@pytest.mark.parametrize("lever", [1, 0.5])
def test_a_frictionless_cube_by_hand(lever):
    quality = WrenchSpace(pinwheel(lever), 1).quality()
    assert quality.force_closure
    assert quality.epsilon == pytest.approx(lever / math.sqrt(3), rel=1e-6)
    assert quality.volume == pytest.approx((4 * lever) ** 3 * 2**3 / math.factorial(6), rel=1e-6)


def test_a_soft_pinch_by_hand():
    """With four edges each finger gives an octahedron: two tangents and the twist they share.

    The nearest facet takes both tangents of both fingers, each of length mu sqrt(2), and the twist.
    """
    friction, torsion = 0.5, 0.2
    space = WrenchSpace(pinch(friction, torsion), 1, edges=4)
    assert space.epsilon == pytest.approx((2 / friction**2 + 1 / torsion**2) ** -0.5, rel=1e-6)
    assert not WrenchSpace(pinch(friction, 0), 1).quality().force_closure


def test_a_point_pinch_is_weakest_about_its_axis():
    worst = WrenchSpace(pinch(0.5, 0, 0.03), 0.03).quality().worst_wrench
    assert np.abs(worst) == pytest.approx([0, 0, 0, 0.03, 0, 0], abs=1e-9)


@few
@given(seeds, st.integers(2, 5), st.sampled_from([0, 0.002]))
def test_another_contact_or_more_friction_never_lowers_epsilon(seed, count, torsion):
    places, normals, friction = scattered(seed, count + 1)
    before = epsilon(places[:-1], normals[:-1], friction, torsion)
    assert epsilon(places, normals, friction, torsion) >= before - 1e-7
    assert epsilon(places[:-1], normals[:-1], 1.2 * friction, torsion) >= before - 1e-7


@few
@given(seeds)
def test_a_rigid_motion_changes_nothing(seed):
    places, normals, friction = scattered(seed, 5)
    turn, shift = Rotation.random(random_state=seed % 2**32), np.array([0.3, -1, 2])
    moved = Contacts(turn.apply(places) + shift, turn.apply(normals), friction, centre=shift)
    one = WrenchSpace(Contacts(places, normals, friction), 0.04).quality()
    other = WrenchSpace(moved, 0.04).quality()
    assert other[:3] == pytest.approx(one[:3], abs=1e-6)


@few
@given(seeds, st.integers(1, 5))
def test_the_worst_wrench_is_resisted_by_just_epsilon(seed, count):
    space = WrenchSpace(Contacts(*scattered(seed, count)), 0.04)
    quality = space.quality()
    worst = quality.worst_wrench / np.repeat([1, 0.04], 3)
    ones = np.append(np.ones(len(space.points)), 0)
    most = linprog(ones - 1, [ones], [1], np.column_stack([space.points.T, worst]), np.zeros(6))
    assert np.linalg.norm(worst) == pytest.approx(1)
    assert -most.fun == pytest.approx(quality.epsilon, abs=1e-6)


@pytest.mark.parametrize(
    "contacts",
    [
        Contacts([], [], 0.5),
        Contacts([0, 0, 0], [0, 0, 1], 0.5, 0.01),
        pinch(0, 0),
        Contacts(np.ones((5, 3)), np.ones((5, 3)), 0.5),
        Contacts([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]], [[0, 0, 1]] * 4, 0.9),
        Contacts([*np.eye(3), *-np.eye(3)], [*-np.eye(3), *np.eye(3)], 0),
    ],
    ids=["none", "one", "frictionless", "coincident", "one face", "smooth ball"],
)
def test_degenerate_contacts_get_an_answer(contacts):
    space = WrenchSpace(contacts, 1)
    quality = space.quality()
    assert (quality.force_closure, quality.epsilon) == (False, 0)
    assert np.linalg.norm(quality.worst_wrench) == pytest.approx(1)
    assert project(space, TORQUES).volume == 0


def test_projections_by_hand():
    space = WrenchSpace(pinwheel(0.5), 1)
    assert project(space, FORCES).volume == pytest.approx(4 / 3, rel=1e-4)
    assert project(space, TORQUES).volume == pytest.approx(4 / 3 / 8, rel=1e-4)
    # A point pinch is flat in six dimensions, yet its forces are a double pyramid.
    flat = WrenchSpace(pinch(0.5, 0), 1, edges=4)
    assert project(flat).volume == pytest.approx(2 * 0.5 / 3, rel=1e-4)
    assert project(flat, free=True).volume == pytest.approx(2 * 0.5, rel=1e-4)


def test_the_picture_gives_the_verdict():
    figure = wrench_figure(WrenchSpace(pinch(0.5, 0), 1))
    assert figure.texts[0].get_text().startswith("No force closure")
    assert [len(axes.collections) for axes in figure.axes] == [2, 1, 0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[0, 0, 0]], [[0, 0, 0]], 1), "no length"),
        (([[0, 0, np.nan]], [[0, 0, 1]], 1), "positions must be finite"),
        (([[0, 0, 0]], [[0, 0, 1]], -1), "friction"),
        (([[0, 0, 0]], [[0, 0, 1]] * 2, 1), "2 normals"),
    ],
)
def test_bad_contacts_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Contacts(*arguments)
