"""Hangs and releases blocks under the simulated cup, in MuJoCo."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slip_control.errors import InputError
from slip_control.handling.identification import rotations
from slip_control.handling.identification.track import Track
from slip_control.robot.hand_spec import HandSpec
from slip_control.sim.adhesion.bench import Bench
from slip_control.sim.container import ObjectSettings
from slip_control.sim.pour import GRAVITY

_HOLDING_STEP_S = 0.002
_RELEASE_STEP_S = 0.001
_SAMPLE_S = 0.04
_TURN_S = 1.6
_STILL_S = 1.2
_POINTING_DOWN = np.array([0.0, 1.0, 0.0, 0.0])
_LIP_M = np.array([0.0, 0.0, 1.0])
"""Where the unloaded lip is in the room."""


class Block(NamedTuple):
    """A payload, with the cup on its top. `offset_m` is its centre's from the cup's axis."""

    mass_kg: float
    height_m: float
    width_m: float
    offset_m: float = 0.0

    @property
    def centre_m(self) -> np.ndarray:
        """From the middle of the lip, in its own axes."""
        return np.array([self.offset_m, 0, -self.height_m / 2])


def hang(
    hand: HandSpec, block: Block, tilts_rad: np.ndarray, rate_hz: float
) -> tuple[Track, Track]:
    """The flange's poses, and the block's about the middle of the lip, as the tool stops at tilts.

    The bench's tool is fixed and gravity turns, which leaves out the small forces of turning.

    Args:
        tilts_rad: About the tool's x and y axes, shape (n, 2). The first is 0.
    """
    assert hand.adhesion
    bench = _hanging(hand, block, _TURN_S)
    time_s = np.arange(0, len(tilts_rad) * (_TURN_S + _STILL_S) - _TURN_S, _SAMPLE_S)
    stop, since_s = np.divmod(time_s, _TURN_S + _STILL_S)
    along = stop + _eased((since_s - _STILL_S) / _TURN_S)
    tilts = [np.interp(along, range(len(tilts_rad)), one) for one in tilts_rad.T]
    tool = rotations.product(_POINTING_DOWN, rotations.exp(np.column_stack([*tilts, 0 * along])))
    states = []
    for gravity in rotations.rotate(rotations.inverse(tool), np.array([0, 0, -GRAVITY])):
        bench.model.opt.gravity[:] = gravity
        bench.run(_SAMPLE_S)
        states.append(bench.data.qpos.copy())
    _require_held(bench, hand, block)
    held = _in_room(bench, time_s, states, tool)
    lip = held.position - rotations.rotate(held.rotation, block.centre_m)
    flange = _LIP_M - rotations.rotate(tool, np.array(hand.adhesion.face_m))
    frames_s = np.arange(0, time_s[-1], 1 / rate_hz)
    return (
        resampled(Track(time_s, flange, tool), frames_s),
        resampled(Track(time_s, lip, held.rotation), frames_s),
    )


def release(hand: HandSpec, mass_kg: float, duration_s: float) -> Track:
    """A block's poses from the command to release it. Raises `InputError` if it is too heavy."""
    assert hand.adhesion
    block = Block(mass_kg, hand.adhesion.diameter_m, 2 * hand.adhesion.diameter_m)
    period_s = 2 * math.pi * math.sqrt(mass_kg / hand.adhesion.stiffness.axial_n_m)
    bench = _hanging(hand, block, max(5 * period_s, 0.3))
    bench.model.opt.timestep = _RELEASE_STEP_S
    bench.gripper.release()
    states = [bench.data.qpos.copy()]
    for _ in range(math.ceil(duration_s / _RELEASE_STEP_S)):
        bench.gripper.step()
        states.append(bench.data.qpos.copy())
    return _in_room(bench, _RELEASE_STEP_S * np.arange(len(states)), states, _POINTING_DOWN)


def drops_m(hand: HandSpec, masses_kg: Sequence[float], times_s: np.ndarray) -> np.ndarray:
    """How far each mass has fallen at those times since the command, shape (masses, times)."""
    falls = [release(hand, mass_kg, times_s.max()) for mass_kg in masses_kg]
    heights_m = [fall.position[:, 2] for fall in falls]
    return np.array([np.interp(times_s, falls[0].time_s, one[0] - one) for one in heights_m])


def resampled(track: Track, time_s: np.ndarray) -> Track:
    """Between samples that are close together."""
    columns = np.hstack([track.position, track.rotation]).T
    poses = np.column_stack([np.interp(time_s, track.time_s, column) for column in columns])
    return Track(time_s, poses[:, :3], poses[:, 3:] / np.linalg.norm(poses[:, 3:], axis=1)[:, None])


def _hanging(hand: HandSpec, block: Block, loading_s: float) -> Bench:
    """With the block at rest straight under the tool, after its weight came on gently."""
    sizes = {"height_m": block.height_m, "diameter_m": block.width_m, "depth_m": block.width_m}
    part = ObjectSettings().model_copy(update={"shape": "box", "mass_kg": block.mass_kg, **sizes})
    bench = Bench(hand, [part], (block.offset_m, 0.0), step_s=_HOLDING_STEP_S)
    bench.grip()
    for share in _eased(np.linspace(0, 1.2, 120)):
        bench.model.opt.gravity[:] = 0, 0, share * GRAVITY
        bench.run(loading_s / 100)
    _require_held(bench, hand, block)
    return bench


def _require_held(bench: Bench, hand: HandSpec, block: Block) -> None:
    if cause := bench.gripper.why_not(bench.bodies[0]):
        raise InputError(hand.name, None, f"cannot hold {block.mass_kg:g} kg in MuJoCo: {cause}")


def _in_room(bench: Bench, time_s: np.ndarray, states: list[np.ndarray], tool: np.ndarray) -> Track:
    """The block's centre of mass and its rotation, under a tool that is turned so."""
    body = bench.model.body(bench.bodies[0])
    poses = np.array(states)[:, bench.model.jnt_qposadr[body.jntadr[0]] :]
    centre = poses[:, :3] + rotations.rotate(poses[:, 3:7], body.ipos)
    position = _LIP_M + rotations.rotate(tool, centre)
    return Track(time_s, position, rotations.product(tool, poses[:, 3:7]))


def _eased(share: np.ndarray) -> np.ndarray:
    """From 0 to 1 with the least jerk."""
    share = np.clip(share, 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)
