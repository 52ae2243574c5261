"""Demonstrations of the whole system, with the user's settings: alone, and from other programs."""

import importlib.util
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from slip_control.sim import truth
from slip_control.studies.requirements.bench import Bench, run_program
from slip_control.studies.requirements.demonstrations import Outcome

_SAME = 1e-6
"""A trial is deterministic, so another program must get what this one sees in the simulator."""


def autonomy(bench: Bench) -> Outcome:
    """The hand tightens by itself, and holds a load that its first grip could not."""
    run = bench.poured
    if not run.during("lifted"):
        return Outcome(
            passed=False, evidence=f"The cup was never lifted: {'; '.join(run.result.warnings)}"
        )
    first_n, last_n = (
        snapshot.truth[truth.NORMAL].sum()
        for snapshot in (run.during("lifted")[0], run.snapshots[-1])
    )
    poured = f"{1e3 * run.result.added_mass_kg:.0f} g"
    if not run.result.held:
        return Outcome(
            passed=False, evidence=f"The cup fell from a grip of {first_n:.1f} N after {poured}."
        )
    needed_n = run.snapshots[-1].truth[truth.LOAD] / run.trial.scenario.object.friction
    return Outcome(
        passed=needed_n > first_n,
        evidence=f"With no command after the grasp, the grip went from {first_n:.1f} to "
        f"{last_n:.1f} N and held the cup as {poured} poured in, which takes {needed_n:.1f} N.",
    )


def outside_control(bench: Bench) -> Outcome:
    """Another program, Octave wherever it is installed, starts the trial of `autonomy`."""
    reply = bench.reply
    result = bench.poured.result
    return Outcome(
        passed=reply["seed"] == bench.seed
        and abs(reply["added_mass_kg"] - result.added_mass_kg) < _SAME,
        evidence=f"{_caller(bench)} chose the seed and the pour, and ran a trial in which "
        f"{1e3 * reply['added_mass_kg']:.1f} g poured; the same trial run directly gave "
        f"{1e3 * result.added_mass_kg:.1f} g.",
    )


def position_out(bench: Bench) -> Outcome:
    """That program receives the simulator's position of the object."""
    got = bench.reply["position_m"]
    error = np.abs(bench.poured.snapshots[-1].truth[truth.OBJECT_POSE][:3] - got).max()
    return _received(bench, f"{np.round(got, 4).tolist()} m", error)


def orientation_out(bench: Bench) -> Outcome:
    """That program receives the simulator's orientation of the object."""
    got = bench.reply["orientation_deg"]
    w, *axis = bench.poured.snapshots[-1].truth[truth.OBJECT_POSE][3:]
    turn = Rotation.from_euler("xyz", got, degrees=True) * Rotation.from_quat([*axis, w]).inv()
    return _received(bench, f"{np.round(got, 2).tolist()}°", turn.magnitude())


def force_out(bench: Bench) -> Outcome:
    """That program receives the simulator's fingertip forces."""
    got = bench.reply["force_n"]
    error = np.abs(bench.poured.snapshots[-1].truth[truth.NORMAL] - got).max()
    return _received(bench, f"{np.round(got, 2).tolist()} N", error)


def held_out(bench: Bench) -> Outcome:
    """That program is told whether the object was held."""
    got = int(bench.reply["held"])
    return _received(bench, str(got), abs(got - bench.poured.result.held))


def matlab(bench: Bench) -> Outcome:
    """Octave starts that trial through the MATLAB function, and receives its values."""
    if not bench.octave:
        return Outcome(
            passed=False, evidence="Not run: no Octave 7 or later is installed.", missing="Octave"
        )
    outputs = (position_out, orientation_out, force_out, held_out)
    right = sum(output(bench).passed for output in outputs)
    return Outcome(
        passed=right == len(outputs),
        evidence=f"In GNU Octave, {right} of the {len(outputs)} outputs of slip_control_trial "
        "equalled the simulator's. MATLAB itself was not run.",
    )


def ros(bench: Bench) -> Outcome:
    """`slip-control live` holds the cup in that trial."""
    if importlib.util.find_spec("rclpy") is None:
        return Outcome(passed=False, evidence="Not run: rclpy is not installed.", missing="ROS 2")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trial.yaml").write_text(yaml.safe_dump(bench.settings), encoding="utf-8")
        live = ["live", "trial.yaml", "--seed", str(bench.seed), "--out", "out", "--json"]
        result = json.loads(run_program([sys.executable, "-m", "slip_control", *live], folder))
    outcome = "crushed" if result["crushed"] else "held" if result["held"] else "dropped"
    return Outcome(
        passed=outcome == "held",
        evidence=f"In one trial through the nodes and DDS, the cup was {outcome} as "
        f"{1e3 * result['added_mass_kg']:.0f} g poured in.",
    )


def _caller(bench: Bench) -> str:
    return "GNU Octave" if bench.octave else "A separate process"


def _received(bench: Bench, figure: str, error: float) -> Outcome:
    same = bool(error < _SAME)
    verb = "equals" if same else "differs from"
    return Outcome(
        passed=same, evidence=f"{_caller(bench)} received {figure}, which {verb} the simulator's."
    )
