"""Bin picking as a Gymnasium environment: an episode is one container, and a step one attempt."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from slip_control.errors import InputError
from slip_control.handling.picking.candidates import Offer
from slip_control.handling.picking.cell import Cell
from slip_control.handling.picking.pictures import CellCamera
from slip_control.handling.picking.reward import reward_of
from slip_control.handling.picking.running import scene_parts
from slip_control.handling.picking.tooling import tooling_of
from slip_control.handling.scenes import CellScenario, Part, load_parts, part_counts, random_part
from slip_control.settings import plain_value

Observation = dict[str, np.ndarray]

MAP_CELLS = (64, 48)
INVALID_REWARD = -1.0
_LARGEST = 1e4
_HIGHEST_M = 3.0
_SCENES_TRIED = 20
_DRAWN_SEEDS = (2**32, 2**62)
"""Far from the seeds that people give to `pick`, so that no training has seen those scenes."""


class PickEnv(gymnasium.Env[Observation, np.int64]):
    """Choose one of the cell's candidate grasps, until no candidate is left.

    The observation has `features`, a row for each candidate and zeros after them; `action_mask`,
    which is 1 for the rows that are candidates; and `heights`, a coarse height map in metres. An
    action that is masked out moves nothing, and costs as much as a failed attempt.

    Args:
        parts: MESH arguments as for `slip-control pick`, or `Part`s. By default each episode has
            new generated ones.
        count: The parts in a scene: a number, the least and the most, or a text such as `6:10`.
        settings: Changes to the cell's settings, by their dotted keys.

    Attributes:
        features: The name of each column of `features`.
        cell: The current episode's. Its `world` is the simulator's truth.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012 (Gymnasium's own)
    cell: Cell

    def __init__(
        self,
        parts: str | Path | Sequence[str | Path | Part] | None = None,
        count: int | tuple[int, int] | str = (6, 10),
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError("render_mode", None, f"must be rgb_array or None, not {render_mode!r}")
        self.render_mode = render_mode
        changes = {key: plain_value(value) for key, value in (settings or {}).items()}
        self.scenario = CellScenario().with_settings(changes, "settings")
        self._counts = part_counts(count, "count")
        self._kinds = None if parts is None else self._loaded(parts)
        self.features = tooling_of(self.scenario).offering.features
        most = self.scenario.pick.candidates
        self.action_space = spaces.Discrete(most)
        self.observation_space = spaces.Dict(  # type: ignore[assignment]
            {
                "features": spaces.Box(-_LARGEST, _LARGEST, (most, len(self.features))),
                "action_mask": spaces.MultiBinary(most),
                "heights": spaces.Box(0, _HIGHEST_M, MAP_CELLS),
            }
        )
        self._steps_left = 0
        self._camera: CellCamera | None = None

    @property
    def offer(self) -> Offer:
        """The candidates that the last observation describes."""
        return self.cell.offer()

    def action_masks(self) -> np.ndarray:
        """Whether each action is a candidate, under the name that sb3-contrib looks for."""
        return np.arange(self.scenario.pick.candidates) < len(self.offer.candidates)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """A seed gives the scene that `pick` has for it. A scene with no candidate is skipped."""
        super().reset(seed=seed)
        self._camera = None
        for _ in range(_SCENES_TRIED):
            seed = int(self.np_random.integers(*_DRAWN_SEEDS)) if seed is None else seed
            self.cell = Cell(self.scenario, self._parts(seed), seed)
            if self.offer.candidates:
                self._steps_left = 2 * len(self.cell.parts) * self.scenario.pick.attempts_per_part
                return self._observation(), {"seed": seed, "remaining": len(self.cell.parts)}
            seed = None
        part, why = next(iter(self.cell.why_left().items()))
        cause = f"none of {_SCENES_TRIED} scenes had a grasp; {self.cell.parts[part].name}: {why}"
        raise InputError("parts", None, cause)

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Its info has the `attempt`, which is None for an action that was masked out."""
        if not self._steps_left:
            raise gymnasium.error.ResetNeeded("the episode is over or has not begun; call reset")
        if not self.action_space.contains(action):
            last = self.scenario.pick.candidates - 1
            raise InputError("action", None, f"must be a whole number from 0 to {last}")
        valid = self.action_masks()[action]
        attempt = self.cell.attempt(self.offer.candidates[int(action)]) if valid else None
        over = not self.offer.candidates
        self._steps_left = 0 if over else self._steps_left - 1
        info: dict[str, Any] = {"attempt": attempt, "remaining": len(self.cell.remaining)}
        if over:
            info["left"] = self.cell.why_left()
        reward = reward_of(attempt) if attempt else INVALID_REWARD
        return self._observation(), reward, over, not (over or self._steps_left), info

    def render(self) -> Any:
        """The cell as it is between attempts, shape (height, width, 3), uint8."""
        if self.render_mode is None:
            return None
        self._camera = self._camera or CellCamera(self.scenario, self.cell.parts)
        return np.array(self._camera.picture(self.cell.world.data.qpos))

    def _loaded(self, parts: str | Path | Sequence[str | Path | Part]) -> list[Part]:
        given = [parts] if isinstance(parts, str | Path) else parts
        ready = [one for one in given if isinstance(one, Part)]
        texts = [str(one) for one in given if not isinstance(one, Part)]
        return ready + (load_parts(texts, self.scenario) if texts or not ready else [])

    def _parts(self, seed: int) -> list[Part]:
        if self._kinds:
            return scene_parts(self._kinds, self._counts, seed)
        rng = np.random.default_rng([seed, 21])
        count = rng.integers(self._counts[0], self._counts[1] + 1)
        return load_parts([random_part(rng).object.mesh for _ in range(count)], self.scenario)

    def _observation(self) -> Observation:
        mask = self.action_masks()
        features = np.zeros((len(mask), len(self.features)), np.float32)
        if mask.any():
            features[mask] = np.clip(self.offer.table(), -_LARGEST, _LARGEST)
        heights_m = self.offer.heights.heights_m
        for axis, cells in enumerate(MAP_CELLS):
            starts = np.arange(cells) * heights_m.shape[axis] // cells
            heights_m = np.maximum.reduceat(heights_m, starts, axis)
        heights_m = np.clip(heights_m, 0, _HIGHEST_M).astype(np.float32)
        return {"features": features, "action_mask": mask.astype(np.int8), "heights": heights_m}
