"""The full soft-fingertip model: the paper's findings, and answers worked out without it."""

import numpy as np
import pytest
from scipy.integrate import quad

from slip_control.mechanics.fingertip import BIOTAC, PAPER, Fingertip, mindlin_stuck_share
from slip_control.mechanics.motion import Motion
from slip_control.mechanics.patch_mesh import mesh_patch
from slip_control.mechanics.stick_slip import simulate

CYLINDER = Fingertip(shape="cylinder")


def run(tip=PAPER, nodes=300, steps=100, **motion):
    return simulate(tip, *Motion(**motion).path(tip, steps), nodes)


def pressure_at(tip, x_m):
    return float(tip.pressure_pa(np.array([x_m, 0.0])))


@pytest.fixture(scope="module")
def slide():
    return run(nodes=600, steps=200)


def test_the_defaults_are_the_papers():
    table = PAPER.radius_m, PAPER.depth_m, PAPER.young_pa, PAPER.poisson, PAPER.viscosity_pa_s
    assert (*table, PAPER.friction) == (0.010, 0.002, 0.623e6, 0.48, 100, 0.9)


def test_the_rim_slips_first_and_the_centre_last(slide):
    radius = np.linalg.norm(slide.mesh.points_m, axis=1) / PAPER.half_width_m
    onset = slide.slipping.argmax(axis=0)
    assert np.corrcoef(radius, onset)[0, 1] < -0.97
    assert radius[onset == onset.min()].min() > 0.99
    assert radius[onset == onset.max()].max() < 0.15
    assert (np.diff(slide.stuck_share) <= 0).all()


def test_force_rises_smoothly_and_levels_at_the_limit(slide):
    force = slide.force_n[:, 0]
    assert (np.diff(force) > -1e-6).all()
    assert np.abs(np.diff(force[1:], 2)).max() < 0.1 * force[1]
    assert force[-40:] == pytest.approx(0.9 * np.pi * 0.623e6 * 0.002**2, rel=1e-3)


@pytest.mark.parametrize("tip", [PAPER, CYLINDER])
def test_reversal_before_sliding_gives_hysteresis(tip):
    loop = run(tip, kind="reversal")
    assert loop.gross_slip_s is None
    x, force = loop.path[:, 0], loop.force_n[:, 0]
    assert x[[40, 80]] == pytest.approx(0, abs=1e-12)
    assert force[80] > 0.01 * tip.limit_n
    assert force[40] == pytest.approx(-force[80], rel=0.02)
    assert force[100] == pytest.approx(force[20], rel=0.01)
    assert loop.stuck_share[20] < 0.5 < 0.95 < loop.stuck_share[21]


def test_the_loops_area_is_the_work_lost_in_slip():
    loop = run(Fingertip(viscosity_pa_s=0), steps=400, kind="reversal")
    force, friction = loop.force_n[80:, 0], loop.friction_n[81:]
    enclosed = np.diff(loop.path[80:, 0]) @ (force[1:] + force[:-1]) / 2
    assert enclosed == pytest.approx(-(friction * np.diff(loop.slip_m[80:], axis=0)).sum(), 0.03)


def test_faster_sliding_breaks_loose_sooner():
    speeds = np.array([0.002, 0.005, 0.02, 0.5])
    times = np.array([run(steps=400, nodes=150, speed_m_s=speed).gross_slip_s for speed in speeds])
    assert (np.diff(times) < 0).all()
    # Viscosity adds τ v to each deflection, so it is sooner in distance too.
    sooner_m = times[0] * speeds[0] - times[-1] * speeds[-1]
    assert sooner_m == pytest.approx(0.5 * 100 / 0.623e6, rel=0.3)


def test_any_direction_gives_the_same_force(slide):
    turned = run(nodes=600, steps=200, direction_deg=127)
    along = (turned.force_n @ (1, 1j)) * np.exp(-1j * np.radians(127))
    assert np.abs(along - slide.force_n[:, 0]).max() < 1e-3 * PAPER.limit_n
    assert turned.stuck_share == pytest.approx(slide.stuck_share, abs=0.03)
    assert np.abs(turned.torque_n_m).max() < 1e-3 * turned.torque_limit_n_m


def test_twist_levels_at_the_torque_of_a_spinning_disc():
    twist = run(kind="twist")
    limit = 0.9 * quad(lambda r: 2 * np.pi * r**2 * pressure_at(PAPER, r), 0, 0.006)[0]
    assert twist.torque_n_m[-1] == pytest.approx(limit, rel=0.01)
    assert np.abs(twist.force_n).max() < 1e-3 * PAPER.limit_n
    stuck = twist.mesh.points_m[~twist.slipping[30]]
    assert 0.001 < np.linalg.norm(stuck, axis=1).max() < 0.0045


def test_twist_eases_sliding_and_leaves_the_centre_of_rotation_stuck():
    both = run(kind="slide_twist", twist_ratio=2.0)
    assert both.force_n[-1, 0] < 0.7 * PAPER.limit_n
    last = np.flatnonzero(both.stuck_share > 0)[-1]
    centre = both.mesh.points_m[~both.slipping[last]].mean(axis=0)
    assert centre == pytest.approx((0, PAPER.half_width_m / 2), abs=6e-4)


@pytest.mark.slow
def test_results_converge_as_the_mesh_shrinks():
    *coarse, fine = (run(nodes=nodes, steps=24, kind="corner") for nodes in (100, 400, 2400))
    force = [np.abs(each.force_n - fine.force_n).max() / PAPER.limit_n for each in coarse]
    stuck = [np.abs(each.stuck_share - fine.stuck_share).mean() for each in coarse]
    assert force[1] < min(force[0] / 2, 0.003)
    assert stuck[1] < min(stuck[0] / 2, 0.015)


def test_results_converge_as_the_step_shrinks():
    *coarse, fine = (run(nodes=150, steps=steps, kind="corner") for steps in (24, 96, 1536))
    errors = [
        np.abs(each.force_n - fine.force_n[::n]).max()
        for each, n in zip(coarse, (64, 16), strict=True)
    ]
    assert errors[1] < min(errors[0] / 3, 0.01 * PAPER.limit_n)


@pytest.mark.parametrize("seed", range(1000, 1004))
def test_coulombs_law_holds_at_every_node_of_a_random_walk(seed):
    rng = np.random.default_rng(seed)
    tip = (PAPER, CYLINDER)[seed % 2]
    moves = rng.normal(size=(30, 3)) * (3e-4, 3e-4, 0.05)
    walk = simulate(
        tip, np.vstack([np.zeros(3), moves.cumsum(axis=0)]), 10 ** rng.uniform(-4, 0), 100
    )
    limit = tip.friction * walk.mesh.normal_forces_n(tip)
    friction, slid = walk.friction_n[1:], np.diff(walk.slip_m, axis=0)
    distance = np.linalg.norm(slid, axis=2)
    assert (np.linalg.norm(friction, axis=2) <= limit * (1 + 1e-9)).all()
    assert distance[~walk.slipping[1:]].max() < 1e-7
    moved = distance > 1e-5
    assert moved.any()
    assert (friction / limit[:, None])[moved] == pytest.approx(
        -(slid[moved] / distance[moved, None]), abs=0.01
    )


def test_without_skin_each_cantilever_slips_alone():
    tip = Fingertip(skin_m=0, viscosity_pa_s=0)
    bare = run(tip, nodes=600, steps=10)
    for x_m, force_n in zip(bare.path[:, 0], bare.force_n[:, 0], strict=True):

        def ring(r, x_m=x_m):
            return 2 * np.pi * r * min(tip.bending_pa_m * x_m, 0.9 * pressure_at(tip, r))

        assert force_n == pytest.approx(quad(ring, 0, 0.006, epsrel=1e-4)[0], abs=0.03)


@pytest.mark.parametrize(("direction_deg", "modulus_pa"), [(0, 0.623e6), (90, 0.623e6 / 2)])
def test_a_long_cylinder_matches_the_one_dimensional_solution(direction_deg, modulus_pa):
    """Where it slips, modulus × skin × s'' = k (s + travel) - μ p, with s = s' = 0 at its edge."""
    tip = Fingertip(shape="cylinder", poisson=0, length_m=0.2, viscosity_pa_s=0)
    strip = run(tip, nodes=1200, steps=20, direction_deg=direction_deg)
    half, spread = tip.half_width_m, np.sqrt(modulus_pa * tip.skin_m / tip.bending_pa_m)
    for share in (0.3, 0.5, 0.7):
        x = np.linspace(share * half, half, 2000)
        pressure = tip.pressure_pa(np.column_stack([x, 0 * x]))
        travel = 0.9 * np.average(pressure, weights=np.cosh((half - x) / spread)) / tip.bending_pa_m
        stuck = np.interp(travel, np.linalg.norm(strip.path, axis=1), strip.stuck_share)
        assert stuck == pytest.approx(share, abs=0.025)


def test_the_first_stiffness_is_mindlins(slide):
    mindlin_n_m = 8 * (0.623e6 / 2.96) * 0.006 / (2 - 0.48)
    assert np.diff(slide.force_n[1:3, 0]) / slide.path[1, 0] == pytest.approx(mindlin_n_m, 5e-3)


def test_a_given_cantilever_bends_as_a_round_beam():
    tip = Fingertip(cantilever_radius_m=0.003)
    beam_n_m = 3 * tip.young_pa * (np.pi * 0.003**4 / 4) / 0.008**3
    assert tip.bending_pa_m * np.pi * 0.003**2 == pytest.approx(beam_n_m)


def test_mindlins_stuck_area_lies_between_no_skin_and_ours(slide):
    loads = np.array([0.4, 0.6, 0.8])
    bare = run(Fingertip(skin_m=0), nodes=600)
    without, ours = (
        np.interp(loads, each.force_n[:, 0] / PAPER.limit_n, each.stuck_share)
        for each in (bare, slide)
    )
    mindlin = mindlin_stuck_share(loads)
    assert (without > mindlin).all()
    assert (mindlin > ours).all()
    assert (ours > np.maximum(1 - loads, mindlin - 0.12)).all()


@pytest.mark.parametrize("tip", [PAPER, BIOTAC, CYLINDER])
@pytest.mark.parametrize("nodes", [50, 333, 2000])
def test_the_mesh_covers_the_patch_and_stores_the_energy_of_uniform_strain(tip, nodes):
    mesh = mesh_patch(tip, nodes)
    assert mesh.areas_m2.min() > 0.2 * mesh.areas_m2.mean()
    assert mesh.areas_m2.sum() == pytest.approx(tip.area_m2, rel=1 / nodes)
    assert mesh.normal_forces_n(tip).sum() == pytest.approx(tip.normal_n, rel=0.3 / nodes)
    gradient = np.array([[0.3, -0.7], [0.2, 0.5]])
    moved, strain = (mesh.points_m @ gradient.T).ravel(), (gradient + gradient.T) / 2
    energies = [
        moved @ matrix @ moved / mesh.areas_m2.sum() for matrix in mesh.connection_matrices()
    ]
    assert energies == pytest.approx([np.trace(strain) ** 2, 2 * (strain**2).sum()])


@pytest.mark.parametrize("path", [np.ones((3, 3)), np.zeros((3, 2)), np.full((3, 3), np.nan)])
def test_a_bad_path_is_refused(path):
    with pytest.raises(ValueError, match="the path must"):
        simulate(PAPER, path, 0.01)
