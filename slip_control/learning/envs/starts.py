"""The lifted states from which an environment's episodes start."""

from collections.abc import Collection

import numpy as np

from slip_control.errors import InputError
from slip_control.grip.policies.agent import AgentSettings
from slip_control.learning.envs.episode import Episode, NoStartError
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.scenario import Scenario

_ATTEMPTS = 40


class Starts:
    """A bounded cache of lifted trials. Each depends only on its seed, and is lifted when drawn.

    Args:
        seeds: Of the trials to draw from.
        drawn: The keys of the envelope's settings that each trial draws.
    """

    def __init__(
        self, scenario: Scenario, agent: AgentSettings, seeds: range, drawn: Collection[str]
    ) -> None:
        self._scenario = scenario
        self._agent = agent
        self._seeds = seeds
        self._drawn = drawn
        self._cache: dict[int, Episode | str] = {}

    def draw(self, rng: np.random.Generator) -> Episode:
        """Any one, with fresh noise. A trial that fails before the agent can act is passed over."""
        for _ in range(_ATTEMPTS):
            seed = self._seeds[rng.integers(len(self._seeds))]
            found = self._start(seed, int(rng.integers(2**63)))
            if isinstance(found, Episode):
                return found
        cause = f"{_ATTEMPTS} starts in a row ended before the agent could act, the last"
        raise InputError(self._scenario.name, None, f"{cause} with seed {seed}: {found}")

    def trial(self, seed: int) -> Episode:
        """The very trial that `slip-control run` makes of that seed, which may be any."""
        found = self._start(seed, None)
        if isinstance(found, Episode):
            return found
        cause = f"the trial with seed {seed} ended before the agent could act: {found}"
        raise InputError(self._scenario.name, None, cause)

    def clear(self) -> None:
        self._cache = {}

    def _start(self, seed: int, noise_seed: int | None) -> Episode | str:
        """The running episode, or why there is none."""
        if seed not in self._cache:
            if seed not in self._seeds:  # Only one such trial is kept.
                self._cache = {at: one for at, one in self._cache.items() if at in self._seeds}
            self._cache[seed] = self._lift(seed)
        found = self._cache[seed]
        try:
            if isinstance(found, Episode):
                found.restart(noise_seed)
        except NoStartError as error:
            return str(error)
        return found

    def _lift(self, seed: int) -> Episode | str:
        drawn = {key: value for key, value in draw_envelope(seed).items() if key in self._drawn}
        try:
            scenario = self._scenario.with_settings(drawn, "envelope")
        except InputError as error:  # The hand cannot take the drawn object.
            return str(error)
        try:
            return Episode(scenario, seed, self._agent)
        except NoStartError as error:
            return str(error)
