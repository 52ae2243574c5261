from dataclasses import replace

import pytest

from slip_control.sim.scene import robot_spec
from slip_control.studies.requirements import simulator_demonstrations
from slip_control.studies.requirements.bench import Bench
from slip_control.studies.requirements.demonstrations import DEMONSTRATIONS, demonstrate
from support.seeds import SEED

pytestmark = [pytest.mark.seeded, pytest.mark.slow]


@pytest.fixture(scope="module")
def bench():
    return Bench(SEED)


def copy_of(bench, **changed):
    other = Bench(bench.seed)
    vars(other).update(vars(bench) | changed)
    return other


def test_every_demonstration_passes_and_fails_on_doctored_evidence(bench):
    """One test, so that parallel runs do not repeat the trials. `live` has tests of its own."""
    for name in DEMONSTRATIONS.keys() - {"ros"}:
        outcome = demonstrate(name, bench)
        assert outcome.passed or outcome.missing == "Octave", f"{name}: {outcome.evidence}"

    wrong = {"position_m": [1, 0, 0], "orientation_deg": [9, 0, 0], "force_n": [1] * 5, "held": 0}
    misled = copy_of(bench, reply=bench.reply | wrong | {"seed": SEED + 1})
    for name in ("position_out", "orientation_out", "force_out", "held_out", "outside_control"):
        assert not demonstrate(name, misled).passed
    assert not demonstrate("matlab", misled).passed

    other_friction = replace(bench.low_friction, snapshots=bench.high_friction.snapshots)
    assert not demonstrate("friction", copy_of(bench, low_friction=other_friction)).passed
    assert "fell" in demonstrate("autonomy", copy_of(bench, poured=bench.low_friction)).evidence
    assert demonstrate("matlab", copy_of(bench, octave=None)).missing == "Octave"


def test_a_wrong_link_fails_the_kinematics_and_a_breakdown_is_a_failure(bench, monkeypatch):
    spec = robot_spec()
    spec.body("rh_palm").pos[0] += 1e-4
    monkeypatch.setattr(simulator_demonstrations, "robot_spec", lambda: spec)
    assert not demonstrate("kinematics", bench).passed
    monkeypatch.setattr(simulator_demonstrations, "robot_spec", lambda: 1 / 0)
    assert demonstrate("urdf", bench)[:2] == (
        False,
        "It broke off with ZeroDivisionError: division by zero",
    )
