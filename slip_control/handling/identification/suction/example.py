"""Makes noisy experiments with the simulated suction cup, whose true parameters are hidden."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import yaml

from slip_control.files import new_files
from slip_control.handling.identification.description import FILE_NAME, VERSION
from slip_control.handling.identification.example import TRUTH_FILE, Camera
from slip_control.handling.identification.pose_file import write_poses
from slip_control.handling.identification.suction import bench
from slip_control.handling.identification.suction.hand_file import changed_cup, cup_of, hand_of
from slip_control.handling.identification.track import Track
from slip_control.mechanics.suction.stiffness import CupStiffness
from slip_control.robot.adhesion_spec import BlowOff, FaceStiffness, Suction
from slip_control.settings import Settings
from slip_control.stored import save_json
from slip_control.trials.scenario import VERSION as SCENARIO_VERSION
from slip_control.trials.scenario import Scenario

SCENARIO_FILE = "cup.yaml"
_SPREAD = 0.4
"""The hidden values are within this of the hand's own, in their logarithms."""
_RATED_N = 42.4
_DIAMETER_M = 0.03
"""The payloads suit such a cup, and are scaled to another."""
_RELEASED_KG = np.geomspace(0.16, 2.2, 9)
_REPEATS = 3
_COMMAND_S = 0.1
_FALL_S = 0.32
_TILTS_DEG = [(0, 0), (20, 0), (45, 0), (70, 0), (0, 60), (-45, 0), (0, -60), (0, -30), (0, 0)]
"""The tool's, about its x and y axes."""
_HANG_SLOWER = 4
"""Still poses are recorded at this fraction of the tracker's rate."""
_HUNG = {
    "plate": bench.Block(0.8, 0.02, 0.06),
    "column": bench.Block(0.3, 0.14, 0.06),
    "off_centre": bench.Block(0.4, 0.03, 0.11, 0.03),
}


class CupTruth(Settings):
    """The true parameters behind a cup's example. `identify` never reads their file."""

    format: str = "slip_control.cup_truth"
    version: int = 1
    stiffness: FaceStiffness
    release: BlowOff


def hidden_cup(own: Suction, rng: np.random.Generator) -> Suction:
    """A cup of the same size and vacuum, whose stiffness and release all differ."""

    def varied(*values: float) -> list[float]:
        return list(values * np.exp(rng.uniform(-_SPREAD, _SPREAD, len(values))))

    was = CupStiffness(**own.stiffness.model_dump())
    lateral, axial, bending, torsion, depth_m = varied(
        was.lateral_n_m, was.axial_n_m, was.free_bending_nm_rad, was.torsion_nm_rad, was.centre_m
    )
    spring = CupStiffness(
        lateral, axial, bending + lateral * depth_m**2, torsion, lateral * depth_m
    )
    release = own.release.model_dump()
    cup = changed_cup(own, "stiffness", asdict(spring))
    return changed_cup(cup, "release", dict(zip(release, varied(*release.values()), strict=True)))


def write_cup_example(
    folder: Path, scenario: Scenario, seed: int = 0, camera: Camera | None = None
) -> CupTruth:
    """Write the experiments file, its pose files and the hidden parameters."""
    rng = np.random.default_rng(seed)
    camera = camera or Camera()
    cup = hidden_cup(cup_of(scenario), rng)
    hand = hand_of(scenario).model_copy(update={"adhesion": cup})
    heavier = cup.rated_force_n / _RATED_N
    hung = {
        f"hang_{name}": bench.Block(
            round(heavier * block.mass_kg, 3),
            *(round(length * cup.diameter_m / _DIAMETER_M, 3) for length in block[1:]),
        )
        for name, block in _HUNG.items()
    }
    masses_kg = (heavier * _RELEASED_KG).round(3).tolist()
    released = {f"release_{index}": mass_kg for index, mass_kg in enumerate(masses_kg, 1)}
    names = [f"{name}{part}.csv" for name in hung for part in ("", "_tool")]
    names += [f"{name}_{repeat + 1}.csv" for name in released for repeat in range(_REPEATS)]
    lines = ["  # Each payload stays on the cup while the tool stops at several inclinations."]
    with new_files(folder, [FILE_NAME, SCENARIO_FILE, TRUTH_FILE, *names]) as scratch:
        for name, payload in hung.items():
            tool, held = bench.hang(
                hand, payload, np.radians(_TILTS_DEG), camera.rate_hz / _HANG_SLOWER
            )
            write_poses(scratch / f"{name}_tool.csv", camera.columns(tool, rng))
            write_poses(scratch / f"{name}.csv", camera.columns(held, rng))
            lines.append(
                f"  - {{kind: hang, file: {name}.csv, tool: {name}_tool.csv, "
                f"mass_kg: {payload.mass_kg}, centre_m: {payload.centre_m.tolist()}}}"
            )
        lines.append("  # Each is released straight down, at command_s from the file's first row.")
        for name, mass_kg in released.items():
            fall = bench.release(hand, mass_kg, _FALL_S)
            for repeat in range(_REPEATS):
                file = f"{name}_{repeat + 1}.csv"
                command_s = round(_COMMAND_S + rng.uniform(0, 1 / camera.rate_hz), 4)
                time_s = np.arange(0, command_s + _FALL_S, 1 / camera.rate_hz)
                seen = bench.resampled(fall, time_s - command_s)
                seen = Track(time_s, seen.position, seen.rotation)
                write_poses(scratch / file, camera.columns(seen, rng))
                lines.append(
                    f"  - {{kind: release, file: {file}, mass_kg: {mass_kg}, "
                    f"command_s: {command_s}}}"
                )
        (scratch / FILE_NAME).write_text(_description(lines), encoding="utf-8")
        robot = {"hand": scenario.with_absolute_paths().robot.hand}
        base = yaml.safe_dump({"version": SCENARIO_VERSION, "robot": robot}, sort_keys=False)
        (scratch / SCENARIO_FILE).write_text(base, encoding="utf-8")
        truth = CupTruth(stiffness=cup.stiffness, release=cup.release)
        save_json(scratch / TRUTH_FILE, truth)
    return truth


def _description(lines: list[str]) -> str:
    return "\n".join(
        [
            "# Simulated experiments. Put your tracker's files in their place; any subset will do.",
            f"version: {VERSION}",
            f"scenario: {SCENARIO_FILE}  # Its hand gives the cup's size and vacuum.",
            "tracker: {length_unit: m, up: z, cup_axis: z}",
            "experiments:",
            *lines,
            "",
        ]
    )
