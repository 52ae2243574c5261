"""Makes noisy experiments with the simulated suction cup, whose true parameters are hidden."""

from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from slip_control.errors import InputError
from slip_control.files import new_files
from slip_control.handling.identification import rotations
from slip_control.handling.identification.description import FILE_NAME, VERSION
from slip_control.handling.identification.example import TRUTH_FILE, Camera
from slip_control.handling.identification.pose_file import write_poses
from slip_control.handling.identification.suction.hand_file import changed_cup, cup_of, hand_of
from slip_control.handling.identification.track import Track
from slip_control.mechanics.suction.stiffness import CupStiffness
from slip_control.robot.adhesion_spec import BlowOff, FaceStiffness, Suction
from slip_control.robot.hand_spec import HandSpec
from slip_control.settings import Settings
from slip_control.sim.adhesion.bench import Bench
from slip_control.sim.container import ObjectSettings
from slip_control.sim.pour import GRAVITY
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
_TURN_S = 1.2
_STILL_S = 1.2
_SAMPLE_S = 0.04
_HANG_SLOWER = 4
"""Still poses are recorded at this fraction of the tracker's rate."""
_POINTING_DOWN = np.array([0.0, 1.0, 0.0, 0.0])
_LIP_M = np.array([0.0, 0.0, 1.0])
"""Where the lip is in the room."""


class _Payload(NamedTuple):
    """A block, with the cup on its top."""

    mass_kg: float
    height_m: float
    offset_m: float = 0.0
    width_m: float = 0.06

    def scaled(self, cup: Suction) -> "_Payload":
        lengths = (round(length * cup.diameter_m / _DIAMETER_M, 3) for length in self[1:])
        return _Payload(round(self.mass_kg * cup.rated_force_n / _RATED_N, 3), *lengths)


_HUNG = {
    "plate": _Payload(0.8, 0.02),
    "column": _Payload(0.3, 0.14),
    "off_centre": _Payload(0.4, 0.03, 0.03, 0.11),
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
    hung = {f"hang_{name}": payload.scaled(cup) for name, payload in _HUNG.items()}
    released = {
        f"release_{index}": _Payload(mass_kg, 0.04).scaled(cup)
        for index, mass_kg in enumerate(_RELEASED_KG.tolist(), 1)
    }
    names = [f"{name}{part}.csv" for name in hung for part in ("", "_tool")]
    names += [f"{name}_{repeat + 1}.csv" for name in released for repeat in range(_REPEATS)]
    lines = ["  # Each payload stays on the cup while the tool stops at several inclinations."]
    with new_files(folder, [FILE_NAME, SCENARIO_FILE, TRUTH_FILE, *names]) as scratch:
        for name, payload in hung.items():
            tool, held, centre_m = _hang(hand, payload, camera.rate_hz / _HANG_SLOWER)
            write_poses(scratch / f"{name}_tool.csv", camera.columns(tool, rng))
            write_poses(scratch / f"{name}.csv", camera.columns(held, rng))
            lines.append(
                f"  - {{kind: hang, file: {name}.csv, tool: {name}_tool.csv, "
                f"mass_kg: {payload.mass_kg}, centre_m: {centre_m}}}"
            )
        lines.append("  # Each is released straight down, at command_s from the file's first row.")
        for name, payload in released.items():
            fall = _release(hand, payload.mass_kg)
            for repeat in range(_REPEATS):
                file = f"{name}_{repeat + 1}.csv"
                command_s = round(_COMMAND_S + rng.uniform(0, 1 / camera.rate_hz), 4)
                time_s = np.arange(0, command_s + _FALL_S, 1 / camera.rate_hz)
                seen = _resampled(fall, time_s - command_s)
                seen = Track(time_s, seen.position, seen.rotation)
                write_poses(scratch / file, camera.columns(seen, rng))
                lines.append(
                    f"  - {{kind: release, file: {file}, mass_kg: {payload.mass_kg}, "
                    f"command_s: {command_s}}}"
                )
        (scratch / FILE_NAME).write_text(_description(lines), encoding="utf-8")
        robot = {"hand": scenario.with_absolute_paths().robot.hand}
        base = yaml.safe_dump({"version": SCENARIO_VERSION, "robot": robot}, sort_keys=False)
        (scratch / SCENARIO_FILE).write_text(base, encoding="utf-8")
        truth = CupTruth(stiffness=cup.stiffness, release=cup.release)
        save_json(scratch / TRUTH_FILE, truth)
    return truth


def simulated_drop_m(hand: HandSpec, mass_kg: float, times_s: np.ndarray) -> np.ndarray:
    """How far a released block has fallen in MuJoCo, at those times since the command."""
    fall = _release(hand, mass_kg)
    return np.interp(times_s, fall.time_s, fall.position[0, 2] - fall.position[:, 2])


def _release(hand: HandSpec, mass_kg: float) -> Track:
    """A block's poses in the room, from the command to release it, in MuJoCo."""
    assert isinstance(hand.adhesion, Suction)
    payload = _Payload(1.0, 0.04).scaled(hand.adhesion)._replace(mass_kg=mass_kg)
    bench = _hanging(hand, payload, step_s=0.001)
    bench.gripper.release()
    poses = [_pose(bench)]
    for _ in range(round(_FALL_S / bench.model.opt.timestep)):
        bench.gripper.step()
        poses.append(_pose(bench))
    time_s = bench.model.opt.timestep * np.arange(len(poses))
    return _in_room(time_s, np.array(poses), np.tile(_POINTING_DOWN, (len(poses), 1)))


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


def _hanging(hand: HandSpec, payload: _Payload, step_s: float) -> Bench:
    """With the payload at rest straight under the tool, after its weight came on gently."""
    part = ObjectSettings().model_copy(
        update={
            "shape": "box",
            "mass_kg": payload.mass_kg,
            "height_m": payload.height_m,
            "diameter_m": payload.width_m,
            "depth_m": payload.width_m,
        }
    )
    bench = Bench(hand, [part], (payload.offset_m, 0.0), step_s=step_s)
    bench.grip()
    for share in _eased(np.arange(0, _TURN_S + _STILL_S / 2, _SAMPLE_S) / _TURN_S):
        bench.model.opt.gravity[:] = 0, 0, share * GRAVITY
        bench.run(_SAMPLE_S)
    _require_held(bench, hand, payload)
    return bench


def _hang(hand: HandSpec, payload: _Payload, rate_hz: float) -> tuple[Track, Track, list[float]]:
    """The tool's poses, the payload's about the middle of the lip, and its centre of mass.

    The bench's tool is fixed and gravity turns, which leaves out the small forces of turning.
    """
    assert hand.adhesion
    bench = _hanging(hand, payload, step_s=0.002)
    time_s = np.arange(0, len(_TILTS_DEG) * (_TURN_S + _STILL_S) - _TURN_S, _SAMPLE_S)
    stop, since_s = np.divmod(time_s, _TURN_S + _STILL_S)
    along = stop + _eased((since_s - _STILL_S) / _TURN_S)
    tilts = [np.interp(along, range(len(_TILTS_DEG)), one) for one in np.radians(_TILTS_DEG).T]
    tool = rotations.product(_POINTING_DOWN, rotations.exp(np.column_stack([*tilts, 0 * along])))
    poses = []
    for gravity in rotations.rotate(rotations.inverse(tool), np.array([0, 0, -GRAVITY])):
        bench.model.opt.gravity[:] = gravity
        bench.run(_SAMPLE_S)
        poses.append(_pose(bench))
    _require_held(bench, hand, payload)
    centre_m = np.array([payload.offset_m, 0, -payload.height_m / 2])
    held = _in_room(time_s, np.array(poses), tool)
    held = Track(time_s, held.position - rotations.rotate(held.rotation, centre_m), held.rotation)
    flange = _LIP_M - rotations.rotate(tool, np.array(hand.adhesion.face_m))
    frames_s = np.arange(0, time_s[-1], 1 / rate_hz)
    carrier = Track(time_s, flange, tool)
    return _resampled(carrier, frames_s), _resampled(held, frames_s), centre_m.tolist()


def _require_held(bench: Bench, hand: HandSpec, payload: _Payload) -> None:
    if cause := bench.gripper.why_not(bench.bodies[0]):
        lost = f"cannot hold the example's payload of {payload.mass_kg:g} kg: {cause}"
        raise InputError("--set", "robot.hand", f"{hand.name} {lost}")


def _pose(bench: Bench) -> np.ndarray:
    """The payload's centre of mass and its quaternion, in the cup's frame."""
    body = bench.model.body(bench.bodies[0])
    position, rotation = np.split(bench.data.joint(body.jntadr[0]).qpos, [3])
    return np.r_[position + rotations.rotate(rotation, body.ipos), rotation]


def _in_room(time_s: np.ndarray, poses: np.ndarray, tool: np.ndarray) -> Track:
    position = _LIP_M + rotations.rotate(tool, poses[:, :3])
    return Track(time_s, position, rotations.product(tool, poses[:, 3:]))


def _resampled(track: Track, time_s: np.ndarray) -> Track:
    columns = np.hstack([track.position, track.rotation]).T
    poses = np.column_stack([np.interp(time_s, track.time_s, column) for column in columns])
    return Track(time_s, poses[:, :3], poses[:, 3:] / np.linalg.norm(poses[:, 3:], axis=1)[:, None])


def _eased(share: np.ndarray) -> np.ndarray:
    """From 0 to 1 with the least jerk."""
    share = np.clip(share, 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)
