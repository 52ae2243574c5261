"""Whether the top grasp of each of ten objects lifts it and holds it through the pour."""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

from objects import TUNING, UNSEEN, as_arguments

from slip_control.errors import InputError
from slip_control.handling.grasping.search import find_grasps
from slip_control.handling.grasping.target import object_scenario
from slip_control.trials.trial import run_trial
from slip_control.trials.workers import local_pool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", choices=("unseen", "tuning"), default="unseen")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--candidates", type=int, default=100)
    parser.add_argument("--trials", type=int, default=3, help="of each saved grasp, on new seeds")
    parser.add_argument("--first-seed", type=int, default=20000)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    chosen = UNSEEN if options.objects == "unseen" else TUNING
    chosen = {name: chosen[name] for name in options.only or chosen}
    seeds = range(options.first_seed, options.first_seed + options.trials)

    held = unaided = 0
    with tempfile.TemporaryDirectory() as folder, local_pool(options.workers) as pool:
        each = map if options.workers == 1 else pool.map
        for name, argument in as_arguments(chosen, Path(folder)).items():
            base = object_scenario(argument)
            try:
                ranking = find_grasps(base, options.candidates, workers=options.workers)
            except InputError as error:
                print(json.dumps({"object": name, "error": str(error)}))
                continue
            results = list(each(partial(run_trial, ranking.scenario(base)), seeds))
            kept = [result for result in results if result.held and not result.crushed]
            held += len(kept) == len(results)
            unaided += len(kept) == len(results) and ranking.margin == base.grip.margin
            row = {
                "object": name,
                "held": f"{len(kept)}/{len(results)}",
                "digits": len(ranking.grasps[0].digits),
                "margin": ranking.margin,
                "displacement_mm": [round(1e3 * result.displacement_m, 1) for result in kept],
                "peak_force_n": [round(result.peak_force_n, 1) for result in kept],
                "passed_hold_test": f"{len(ranking.grasps)}/{ranking.tested}",
                "finalists": ["".join("-+"[t.held] for t in g.trials) for g in ranking.grasps[:3]],
                "wall_s": ranking.wall_s,
            }
            print(json.dumps(row), flush=True)
    print(f"Held in every trial: {held} of {len(chosen)}; with the usual grip margin: {unaided}")


if __name__ == "__main__":
    main()
