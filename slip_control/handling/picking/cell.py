"""The policy tester: one container of parts, which offers grasps and tries the chosen one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slip_control.handling.picking.attempt import Attempt, Picker, Watcher
from slip_control.handling.picking.candidates import Candidate, Offer
from slip_control.handling.picking.tooling import tooling_of
from slip_control.handling.picking.view import look
from slip_control.handling.picking.world import LONGEST_SETTLING_S, World
from slip_control.handling.scenes import CellScenario, Part, lay_out, scene_camera
from slip_control.handling.scenes.bodies import TABLE_MARGIN_M

_SHIFTED_M = 0.005
"""Once a part has moved this far, a grasp that failed on it may be offered again."""
_FALLING_S = 0.4


class Cell:
    """A robot over a container of parts.

    The seed fixes how the parts lie, the errors of their poses, and the robot's sensors.

    Args:
        poses: The parts' poses in the container's frame, shape (parts, 7), in place of a layout.
        visuals: Build the scene for drawing too.

    Attributes:
        world: The simulator's truth, which no policy is given.
        remaining: The indices of the parts that are in the container, and whole.
        log: The attempts so far.
    """

    def __init__(
        self,
        scenario: CellScenario,
        parts: Sequence[Part],
        seed: int = 0,
        *,
        poses: np.ndarray | None = None,
        visuals: bool = False,
    ) -> None:
        self.scenario = scenario
        self.parts = tuple(parts)
        self.seed = seed
        self._tooling = tooling_of(scenario)
        self._camera = scene_camera(scenario.camera, scenario.scene)
        layout, self._errors, noise = np.random.default_rng([seed, 20]).spawn(3)
        self.world = World(scenario, parts, noise, visuals=visuals)
        self.world.bodies.place_all(
            lay_out(parts, scenario.scene, layout) if poses is None else poses
        )
        self.world.settle(self._tooling.arm.parked)
        self.remaining = list(range(len(parts)))
        self.log: list[Attempt] = []
        self._failed: defaultdict[int, list[np.ndarray]] = defaultdict(list)
        self._offer: Offer | None = None

    @property
    def features(self) -> tuple[str, ...]:
        """The names of what a policy is told of each candidate."""
        return self._tooling.offering.features

    def offer(self) -> Offer:
        """The candidates as the parts lie now. It has none once the work is over."""
        if self._offer is None:
            scenario, poses = self.scenario, self.world.bodies.poses()
            lying = {part: poses[part] for part in self.remaining}
            view = look(
                self.parts, lying, scenario.scene, self._camera, scenario.pick, self._errors
            )
            self._offer = self._tooling.offering.offer(view, self._failed)
        return self._offer

    def attempt(self, candidate: Candidate, watch: Watcher | None = None) -> Attempt:
        """Try one candidate of the current offer, and let the parts settle.

        A part that was picked, crushed or spilled is taken out of the scene.
        """
        world, before_m = self.world, self.world.centres_m()
        holder = self._tooling.holder(world, candidate, self.seed)
        attempt = Picker(world, self._tooling.arm, candidate, holder, watch).run()
        peak_n = holder.peak_n
        holder.let_go()
        others = [part for part in self.remaining if part != candidate.part]
        crushed = [part for part in others if peak_n[part] > world.felt[part].crush_force_n]
        taken = [candidate.part] if attempt.outcome in ("picked", "crushed") else []
        self._remove(taken + crushed)
        spilled = self._settle()
        world.check_stable()

        moved_m = np.linalg.norm(world.centres_m() - before_m, axis=1)
        if not taken:
            self._failed[candidate.part].append(candidate.tool)
        for part in np.flatnonzero(moved_m > _SHIFTED_M).tolist():
            self._failed[part] = [np.full((4, 4), np.nan)] * len(self._failed[part])
        attempt = replace(
            attempt,
            moved_m=float(sum(moved_m[part] for part in others if part in self.remaining)),
            spilled=tuple(spilled),
            also_crushed=tuple(crushed),
        )
        self.log.append(attempt)
        self._offer = None
        return attempt

    def why_left(self) -> dict[int, str]:
        """For each remaining part that has no candidate, the cause."""
        offer, causes = self.offer(), {}
        offered = {candidate.part for candidate in offer.candidates}
        for part in (part for part in self.remaining if part not in offered):
            tried = [attempt for attempt in self.log if attempt.part == part]
            cause = offer.refused.get(part, "the camera sees too little of it")
            if len(tried) >= self.scenario.pick.attempts_per_part:
                cause = "given up"
            if tried:
                last = f"{tried[-1].outcome}, as {tried[-1].cause}"
                cause += f" (attempt {len(tried)}: {last})"
            causes[part] = cause
        return causes

    def _remove(self, parts: Sequence[int]) -> None:
        for part in parts:
            self.world.bodies.park(part)
            self.remaining.remove(part)

    def _settle(self) -> list[int]:
        """Gives the parts that ended outside the container, which are taken away."""
        world, spilled = self.world, []
        half_m = np.divide(self.scenario.scene.size_m[:2], 2) + self.scenario.scene.wall_m
        if self.scenario.scene.container == "table":
            half_m += TABLE_MARGIN_M
        for duration_s in (0.0, _FALLING_S, LONGEST_SETTLING_S):
            world.settle(self._tooling.arm.parked, duration_s)
            outside = (np.abs(world.centres_m()[:, :2]) > half_m).any(axis=1)
            self._remove(gone := [part for part in self.remaining if outside[part]])
            spilled += gone
        return spilled
