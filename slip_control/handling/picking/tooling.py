"""What a cell needs of its robot, worked out once for all the scenes that share it."""

from functools import lru_cache

import numpy as np

from slip_control.errors import InputError
from slip_control.grip.policies.factory import ORACLE
from slip_control.handling.picking.arm import CellArm
from slip_control.handling.picking.candidates import Candidate, Offering
from slip_control.handling.picking.face import Face
from slip_control.handling.picking.fingers import Fingers
from slip_control.handling.picking.holder import Holder
from slip_control.handling.picking.pincer import Pincer
from slip_control.handling.picking.pinch_source import PinchSource
from slip_control.handling.picking.proposals import GraspSource
from slip_control.handling.picking.surface_source import SurfaceSource
from slip_control.handling.picking.world import World, driven_robot
from slip_control.handling.scenes import CellScenario
from slip_control.trials.adhesion.settings_check import check_settings
from slip_control.trials.loop import build_loop

_ROBOT = {"robot", "hand", "lab", "pick", "scene", "grip", "detector"}


class Tooling:
    """The hand's grasps, the arm's reach, and the kind of `Holder` that runs the reflex."""

    def __init__(self, scenario: CellScenario) -> None:
        if scenario.grip.rule == ORACLE:
            raise InputError("grip.rule", None, "the oracle knows one object, and cannot pick")
        robot = scenario.robot.load()
        model = driven_robot(scenario, robot).compile()
        self.source: GraspSource
        self._holder: type[Face | Fingers]
        if robot.hand.adhesion:
            check_settings(scenario)
            self.source = SurfaceSource(model, robot)
            self._holder = Face
        else:
            most_n = build_loop(scenario).controller.in_force.max_force_n
            pincer = Pincer(model, robot, scenario.hand.coupling)
            self.source = PinchSource(pincer, robot.hand.skin, most_n)
            self._holder = Fingers
        origin_m = np.array(scenario.pick.container_m)
        self.arm = CellArm(model, robot, self.source.tool(0), origin_m)
        half_size_m = np.divide(scenario.scene.size_m[:2], 2)
        self.offering = Offering(self.source, self.arm, scenario.pick, half_size_m)

    def holder(self, world: World, candidate: Candidate, seed: int) -> Holder:
        """The hand, shaped for that candidate and put where its descent begins."""
        return self._holder(world, candidate.part, candidate.start, candidate.posture, seed)


def tooling_of(scenario: CellScenario) -> Tooling:
    """Raises `InputError` for a robot that cannot pick from that container."""
    return _tooling(scenario.robot.load(), scenario.model_dump_json(include=_ROBOT))


@lru_cache(maxsize=4)
def _tooling(_robot: object, as_json: str) -> Tooling:
    return Tooling(CellScenario.model_validate_json(as_json))
