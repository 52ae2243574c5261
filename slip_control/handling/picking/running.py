"""Empties one container with a policy."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from slip_control.handling.picking.attempt import Watcher
from slip_control.handling.picking.cell import Cell
from slip_control.handling.picking.policies import load_policy
from slip_control.handling.picking.result import SceneResult
from slip_control.handling.scenes import CellScenario, Part, draw_parts


def scene_parts(kinds: Sequence[Part], counts: tuple[int, int], seed: int) -> list[Part]:
    """The parts of that seed's scene: from `counts[0]` to `counts[1]`, drawn from `kinds`."""
    rng = np.random.default_rng([seed, 21])
    return draw_parts(kinds, int(rng.integers(counts[0], counts[1] + 1)), rng)


def empty_scene(
    scenario: CellScenario,
    parts: Sequence[Part],
    policy: str = "learned",
    seed: int = 0,
    *,
    watch: Watcher | None = None,
    observe: Callable[[Cell], None] | None = None,
) -> SceneResult:
    """Pick until the container is empty or no candidate is left.

    Args:
        watch: Is called after every simulated frame.
        observe: Is called before every attempt, and after the last.
    """
    began_s, chooser = time.perf_counter(), load_policy(policy)
    cell = Cell(scenario, parts, seed)
    rng = np.random.default_rng([seed, 22])
    while True:
        if observe:
            observe(cell)
        offer = cell.offer()
        if not offer.candidates:
            break
        cell.attempt(offer.candidates[chooser.choose(offer, rng)], watch)
    return SceneResult(
        seed=seed,
        hand=cell.world.robot.hand.name,
        policy=policy,
        names=tuple(part.name for part in parts),
        log=tuple(cell.log),
        left=cell.why_left(),
        wall_s=time.perf_counter() - began_s,
    )
