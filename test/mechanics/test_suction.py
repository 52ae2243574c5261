from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import block_diag, null_space
from scipy.spatial.transform import Rotation

from slip_control.mechanics.suction.release import GRAVITY_M_S2, CupRelease, HeldCup
from slip_control.mechanics.suction.stiffness import CupStiffness

CUP = CupStiffness(3000, 8000, 2.6, 1.2, 45)
HELD = HeldCup(area_m2=1.26e-3, vacuum_pa=6e4, stiffness_n_m=8000, damping_n_s_m=30)


def deflections(size=1.0):
    """Up to about 100 degrees."""
    rng = np.random.default_rng(0)
    return size * rng.uniform(-0.02, 0.02, (20, 3)), size * rng.uniform(-1, 1, (20, 3))


def test_symmetry_leaves_exactly_the_five_parameters():
    turn = Rotation.from_rotvec([0, 0, 1]).as_matrix()
    mirror = np.diag([1.0, -1, 1])
    moves = [block_diag(turn, turn), block_diag(mirror, -mirror)]
    transposed = np.eye(36).reshape(6, 6, 36).transpose(1, 0, 2).reshape(36, 36)
    rules = [transposed - np.eye(36), *(np.kron(move, move) - np.eye(36) for move in moves)]
    counts = [null_space(np.vstack(rules[:count])).shape[1] for count in (1, 2, 3)]
    assert counts == [21, 7, 5]
    assert np.vstack(rules) @ CUP.matrix().ravel() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("angle", [0.3, 2.0, -np.pi / 2])
def test_the_stiffness_is_unchanged_by_turning_about_the_axis(angle):
    turn = Rotation.from_rotvec([0, 0, angle]).as_matrix()
    both = block_diag(turn, turn)
    position, rotation = deflections()
    assert both @ CUP.matrix() @ both.T == pytest.approx(CUP.matrix(), abs=1e-9)
    turned = CUP.wrench(position @ turn.T, rotation @ turn.T)
    assert turned == pytest.approx(CUP.wrench(position, rotation) @ both.T)


@pytest.mark.parametrize("size", [1, 0.03])
def test_the_wrench_is_the_gradient_of_the_energy(size):
    position, rotation = deflections(size)

    def energy(move):
        turned = Rotation.from_rotvec(move[3:]) * Rotation.from_rotvec(rotation)
        return CUP.energy(position + move[:3], turned.as_rotvec())

    gradient = np.array([energy(move) - energy(-move) for move in 1e-6 * np.eye(6)]).T / 2e-6
    assert CUP.wrench(position, rotation) == pytest.approx(-gradient, abs=1e-7)
    assert (CUP.energy(position, rotation) > 0).all()


def test_a_small_deflection_meets_the_matrix():
    position, rotation = deflections(1e-6)
    linear = -np.hstack([position, rotation]) @ CUP.matrix()
    assert CUP.wrench(position, rotation) == pytest.approx(linear, abs=1e-9)


def test_a_large_tilt_about_the_centre_of_compliance_takes_a_pure_moment():
    rotation = np.array([0, 1.2, 0])
    centre = np.array([0, 0, -CUP.centre_m])
    wrench = CUP.wrench(centre - Rotation.from_rotvec(rotation).apply(centre), rotation)
    assert wrench == pytest.approx([0, 0, 0, *(-CUP.free_bending_nm_rad * rotation)], abs=1e-9)


@pytest.mark.parametrize(
    "change", [{"coupling_n_rad": -89}, {"axial_n_m": 0}, {"torsion_nm_rad": np.nan}]
)
def test_a_stiffness_that_is_not_positive_definite_is_refused(change):
    with pytest.raises(ValueError, match="must be"):
        replace(CUP, **change)


def test_rest_poses_match_closed_forms():
    position, rotation = CUP.rest_pose([0, 0, 16.0], [0, 0, 0.08])
    assert [*position, *rotation] == pytest.approx([0, 0, 16 / 8000, 0, 0, 0], abs=1e-9)

    # A cup that can only bend is a pendulum on a torsion spring.
    hinge = CupStiffness(1e8, 1e8, 2.0, 1.0, 0)
    inclination = np.radians([20, 45, 70])
    weight = 17.1 * np.column_stack([np.sin(inclination), np.zeros(3), np.cos(inclination)])
    tilt = hinge.rest_pose(weight, [0, 0, 0.08])[1][:, 1]
    assert 2.0 * tilt == pytest.approx(17.1 * 0.08 * np.sin(inclination - tilt), rel=1e-4)


def test_the_release_starts_from_the_held_spring():
    release = CupRelease()
    for time_s in (0, release.delay_s + 1e-9):
        assert release.force_n(time_s, 1e-3, 0.01, HELD) == pytest.approx(-8.3, rel=1e-4)
    assert release.force_n(0, 5e-3, 10, HELD) == pytest.approx(-6e4 * 1.26e-3)
    assert release.fall_m(np.array([0, release.delay_s]), 0.5, HELD) == pytest.approx(0)


@pytest.mark.parametrize("mass_kg", [0.01, 0.16, 2.2])
def test_a_part_falls_freely_within_150_ms(mass_kg):
    release = CupRelease()
    drop_m = release.fall_m(np.array([0.15, 0.16, 0.17]), mass_kg, HELD)
    assert release.gap_m(0.15, drop_m[0], HELD) > 5 * release.vent_gap_m
    assert np.diff(drop_m, 2)[0] / 0.01**2 == pytest.approx(GRAVITY_M_S2, rel=0.01)


def test_without_air_or_bellows_the_release_is_a_delayed_free_fall():
    sudden = CupRelease(rise_s=1e-6, blow_off_pa=0, extension_m=0)
    drop_m = sudden.fall_m(np.array([sudden.delay_s + 0.2]), 1.0, HELD, 1e-5)
    assert drop_m == pytest.approx(GRAVITY_M_S2 * 0.2**2 / 2, rel=1e-3)


def test_blown_air_sends_a_light_part_off_sooner():
    weak, strong = (
        CupRelease(blow_off_pa=pressure).fall_m(np.array([0.15]), 0.05, HELD)[0]
        for pressure in (500, 10000)
    )
    assert strong > weak + 0.01
