"""`slip-control train-pick`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from slip_control.cli import many_trials as shared
from slip_control.cli.common import err, out
from slip_control.errors import InputError
from slip_control.extras import require_extra
from slip_control.files import require_new_file
from slip_control.limits import PICK_SCENES, WORKERS


def train_pick(
    path: Annotated[Path, shared.option("--out", "FILE", "The policy to write, a .json file.")],
    meshes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MESH...]",
            help="The kinds of part, as for pick. By default, the 200 generated ones that the "
            "jaw's shipped policy was trained on.",
        ),
    ] = None,
    scenes: Annotated[int, typer.Option(metavar="N", min=1, help="Scenes to learn from.")] = 100,
    parts: Annotated[
        str, typer.Option(metavar="N", help="Parts in a scene, or a range to draw from.")
    ] = "6:10",
    overrides: Annotated[
        list[str] | None,
        shared.option("--set", "KEY=VALUE", "Change a setting, as for pick. Repeatable."),
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=10**6, help="Chooses the scenes.")
    ] = 0,
    workers: Annotated[
        int | None,
        shared.option(
            "--workers", "N", "Scenes at once; by default one a core.", min=1, max=WORKERS.most
        ),
    ] = None,
) -> None:
    """Train a picking policy by reinforcement learning.

    It empties bins in the environment slip_control/Pick-v0, at first at random and then more and
    more by what it has learned. With --out alone, it trains the shipped policy for fingers again,
    which takes about 15 minutes on one core. It needs the extras gym and train.

        slip-control train-pick --set robot.hand=suction --out suction.json
        slip-control pick mug.stl --set robot.hand=suction --policy suction.json
    """
    PICK_SCENES.check(scenes, "--scenes")
    if path.suffix.lower() != ".json":
        raise InputError("--out", None, f"{path} must end in .json, by which --policy knows a file")
    require_new_file(path)
    require_extra("train-pick", "gym", "gymnasium")
    require_extra("train-pick", "train", "sklearn")

    from slip_control.handling.picking.training import TRAINING_PARTS, Episodes, train_policy
    from slip_control.handling.scenes import part_counts
    from slip_control.stored import save_json

    kinds = tuple(meshes or TRAINING_PARTS)
    episodes = Episodes(kinds, part_counts(parts, "--parts"), tuple(overrides or ()))
    episodes.env()  # It refuses bad parts and settings.
    attempts, picked = Counter[float](), Counter[float]()
    with shared.show_progress(scenes, "scenes", resumes=False) as progress:
        progress(0, None)

        def count(played: int, exploration: float, successes: list[bool]) -> None:
            attempts[exploration] += len(successes)
            picked[exploration] += sum(successes)
            progress(played, {"error": None})

        policy = train_policy(episodes, scenes, seed, workers, count)
    save_json(path, policy)
    for exploration, tried in attempts.items():
        out.print(f"{exploration:4.0%} at random: {picked[exploration]} of {tried} attempts picked")
    err.print(f"Wrote {path}. Score it on other parts with `slip-control pick --policy {path}`.")


COMMANDS = {"train-pick": train_pick}
