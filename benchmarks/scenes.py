"""How long a bin of parts takes to lay out, and how still it lies under a trial's solver.

    python benchmarks/scenes.py generated:0-19 --scenes 20

The baseline lets the same parts fall from a stack for 3 s under that solver.
"""

import argparse
import time
from collections.abc import Sequence

import mujoco
import numpy as np

from slip_control.handling import scenes
from slip_control.handling.scenes.bodies import contact_pieces
from slip_control.handling.scenes.pile import turned

_STEP_S = 0.002
_FALLING_S, _WATCHED_S = 3.0, 0.5


def simulated(parts: Sequence[scenes.Part], poses: np.ndarray | None, span_s: float) -> np.ndarray:
    """The poses after that time, with no drag and no sleeping."""
    spec = mujoco.MjSpec()
    spec.option.timestep = _STEP_S
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 1e5
    spec.option.tolerance = 1e-12
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    names = scenes.add_scene(spec, parts, scenes.SceneSettings())
    model = spec.compile()
    data = mujoco.MjData(model)
    bodies = scenes.PartBodies(model, data, names)
    if poses is not None:
        bodies.place_all(poses)
    mujoco.mj_step(model, data, round(span_s / _STEP_S))
    return bodies.poses()


def moved_mm(parts: Sequence[scenes.Part], poses: np.ndarray) -> float:
    """The farthest that any point of any part moves."""
    farthest_m = 0.0
    for part, before, after in zip(parts, poses, simulated(parts, poses, _WATCHED_S), strict=True):
        corners = part.shape.hull.vertices
        shifts = turned(corners, after) - turned(corners, before)
        farthest_m = max(farthest_m, float(np.linalg.norm(shifts, axis=1).max()))
    return 1e3 * farthest_m


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="+", metavar="MESH")
    parser.add_argument("--scenes", type=int, default=20)
    parser.add_argument("--parts", type=int, default=8)
    parser.add_argument("--seed", type=int, default=40000)
    given = parser.parse_args()
    kinds = scenes.load_parts(given.meshes, scenes.CellScenario())
    for kind in kinds:
        contact_pieces(kind.shape)
    ways = {
        "thrown": lambda parts, rng: scenes.lay_out(parts, scenes.SceneSettings(), rng),
        "baseline": lambda parts, rng: simulated(parts, None, _FALLING_S),
    }
    for name, way in ways.items():
        rows = []
        for seed in range(given.seed, given.seed + given.scenes):
            rng = np.random.default_rng(seed)
            parts = scenes.draw_parts(kinds, given.parts, rng)
            began_s = time.process_time()
            poses = way(parts, rng)
            took_s = time.process_time() - began_s
            inside = poses[:, 2] > -0.1
            kept = [part for part, stayed in zip(parts, inside, strict=True) if stayed]
            rows.append((took_s, moved_mm(kept, poses[inside]), np.sum(~inside)))
        times_s, moves_mm, spilled = np.array(rows).T
        moves = f"{np.median(moves_mm):.2f} mm in the median scene and {moves_mm.max():.1f} at most"
        took = f"median {np.median(times_s):.2f} s of CPU"
        print(f"{name}: {took}; {spilled.sum():.0f} parts spilled; the others then move {moves}")


if __name__ == "__main__":
    main()
