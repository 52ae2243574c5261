"""The Gymnasium environment: a simulated trial in which an agent takes the policy's place."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from pydantic import ValidationError

from slip_control.errors import InputError
from slip_control.grip.policies.agent import DEFAULT_OBSERVATION, AgentSettings
from slip_control.grip.policies.observation import BOUND, value_names
from slip_control.grip.policies.policy_file import PolicyFile, describe_rig
from slip_control.learning.envs.episode import Episode
from slip_control.learning.envs.reward import GripReward
from slip_control.learning.envs.starts import Starts
from slip_control.limits import STARTS
from slip_control.network import Network
from slip_control.recordings.provenance import dotted
from slip_control.settings import plain_value
from slip_control.sim import truth
from slip_control.stored import save_json
from slip_control.trials.envelope import ENVELOPE
from slip_control.trials.loop import build_loop
from slip_control.trials.scenario import DEFAULT, Scenario, load_scenario
from slip_control.trials.trial import Trial
from slip_control.yaml_file import first_error

_NAME = "GripEnv"
Info = dict[str, Any]


class GripEnv(gymnasium.Env[np.ndarray, np.ndarray], EzPickle):
    """Grip control from the end of the lift to the end of a task; see docs/environments.md.

    Args:
        scenario: A shipped name, a file or a `Scenario`. The agent replaces its `grip.rule`.
        task, hand, arm, sensor, mismatch: Short for `task.name`, `robot.hand`, `robot.arm`,
            `robot.sensor` and `mismatch.level`. None keeps the scenario's.
        settings: Any others, by their dotted keys.
        envelope: Each start draws its object and its pour, except for what `settings` fixes.
        starts: How many lifted states the episodes start from.
        first_seed: Those are the trials with the seeds from this one on.
        observation, per_actuator, frames_per_action: See `AgentSettings`.
        reward: A function of a step's `info`; by default a `GripReward`.
        render_size, cameras: The picture's width and height, and its views, as in a film.

    Attributes:
        observation_names: Of each value of an observation.
        truth_names: Of each value of `info["truth"]`.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 100}  # noqa: RUF012

    def __init__(
        self,
        scenario: str | Path | Scenario = DEFAULT,
        *,
        task: str | Path | None = None,
        hand: str | Path | None = None,
        arm: str | Path | None = None,
        sensor: str | Path | None = None,
        mismatch: str | None = None,
        settings: Mapping[str, Any] | None = None,
        envelope: bool = False,
        starts: int = 16,
        first_seed: int = 0,
        observation: Sequence[str] = DEFAULT_OBSERVATION,
        per_actuator: bool = False,
        frames_per_action: int = 1,
        reward: Callable[[Info], float] | None = None,
        render_mode: str | None = None,
        render_size: tuple[int, int] = (480, 360),
        cameras: Sequence[str] = ("hand",),
    ) -> None:
        arguments = {key: one for key, one in locals().items() if key not in ("self", "__class__")}
        EzPickle.__init__(self, **arguments)
        named = {"task.name": task, "robot.hand": hand, "robot.arm": arm, "robot.sensor": sensor}
        named["mismatch.level"] = mismatch
        changes = {key: one for key, one in named.items() if one is not None} | dict(settings or {})
        self.scenario = _scenario(scenario, changes)
        self._agent = agent = AgentSettings.checked(
            _NAME,
            observation=observation,
            per_actuator=per_actuator,
            frames_per_action=frames_per_action,
        )
        STARTS.check(_whole("starts", starts, least=1), _NAME, "starts")
        seeds = range(_whole("first_seed", first_seed), first_seed + starts)
        drawn = ENVELOPE.keys() - dotted(changes) if envelope else ()
        self._starts = Starts(self.scenario, agent, seeds, drawn)
        self._reward = GripReward() if reward is None else reward
        if not callable(self._reward):
            raise InputError(_NAME, "reward", f"must be a function of `info`, not {reward!r}")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(_NAME, "render_mode", f"must be rgb_array, not {render_mode!r}")
        self.render_mode = render_mode
        self._renderer = None
        if render_mode:
            from slip_control.learning.envs.rendering import Renderer  # Training does without.

            self._renderer = Renderer(render_size, cameras)

        self._setup = setup = build_loop(self.scenario.as_simulated()[0]).perception.setup
        self.observation_names = tuple(value_names(agent.observation, setup))
        self.truth_names = truth.columns(setup.pads)
        self.observation_space = _box(BOUND, len(self.observation_names))
        self.action_space = _box(1.0, agent.action_size(setup.hand))
        self.metadata = self.metadata | {"render_fps": setup.spec.rate_hz / agent.frames_per_action}
        self._episode: Episode | None = None

    @property
    def trial(self) -> Trial:
        """The present episode's, whose `sim` holds MuJoCo's model and data."""
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("there is no episode yet; call reset() first")
        return self._episode.trial

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        """Start from a lifted state, with fresh noise, pellets and timing.

        With `options={"trial": N}`, run the very trial of `slip-control run --seed N` instead.
        """
        super().reset(seed=seed)
        options = options or {}
        for unknown in options.keys() - {"trial"}:
            raise InputError("reset", "options", f"{unknown!r} is not known; choose from trial")
        self._episode = None
        if "trial" in options:
            episode = self._starts.trial(_whole("trial", options["trial"]))
        else:
            episode = self._starts.draw(self.np_random)
        self._episode = episode
        return episode.observation(), episode.info() | {"trial": episode.trial.seed}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, Info]:
        """An episode terminates when the object is lost, and is truncated when the task ends."""
        episode = self._episode
        if episode is None or not episode.running:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset() first")
        episode.advance(action)
        info = episode.info()
        lost = info["dropped"] or info["crushed"]
        ended = not (episode.running or lost)
        return episode.observation(), float(self._reward(info)), lost, ended, info

    def render(self) -> np.ndarray | None:
        """With `render_mode="rgb_array"`, a picture of shape (height, width, 3), uint8."""
        return self._renderer.picture(self.trial) if self._renderer else None

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
        self._starts.clear()
        self._episode = None

    def save_policy(self, path: str | Path, network: Network, source: str = "") -> None:
        """Write a network from observations to actions as a new file for `grip.rule`.

        Args:
            source: How it was trained.
        """
        if Path(path).suffix.lower() != ".json":
            raise InputError(path, None, "must end in .json, by which grip.rule knows a file")
        content = {"source": source, "agent": self._agent, "inputs": self.observation_names}
        try:
            stored = PolicyFile.model_validate(
                describe_rig(self._setup) | content | {"network": network}
            )
        except ValidationError as error:
            raise first_error(error, path) from error
        save_json(Path(path), stored)


def _scenario(base: str | Path | Scenario, changes: Mapping[str, Any]) -> Scenario:
    base = base if isinstance(base, Scenario) else load_scenario(base)
    plain = {key: plain_value(value) for key, value in changes.items()}
    scenario = base.with_settings(plain | {"grip.rule": "anticipate"}, _NAME)
    if not scenario.grip.enabled:
        raise InputError(_NAME, "grip.enabled", "is false, so no action would move the hand")
    return scenario.with_absolute_paths()  # Later starts may be lifted from another folder.


def _whole(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(_NAME, name, f"must be a whole number from {least}, not {value!r}")
    return int(value)


def _box(bound: float, size: int) -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(-bound, bound, (size,), np.float32)
