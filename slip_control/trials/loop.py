"""The one place where the loop is built: for a simulated trial, a replay or a node."""

import math
from typing import Any

from slip_control.detection.learned.channel_model import shipped_channel_model
from slip_control.detection.learned.model import shipped_learned_model
from slip_control.detection.template import Template
from slip_control.grip.gripper import Gripper
from slip_control.grip.loop import GripLoop
from slip_control.grip.perception import Perception
from slip_control.grip.policies.factory import ORACLE, TIMED
from slip_control.grip.settings import GripSettings
from slip_control.recordings.rig import RigSpec, require_pads
from slip_control.robot.hand_spec import HandSpec
from slip_control.tactile.calibration import Calibration, load_calibration
from slip_control.trials.adhesion.settings_check import check_settings
from slip_control.trials.scenario import Scenario


def build_loop(
    scenario: Scenario,
    *,
    rig: RigSpec | None = None,
    template: Template | None = None,
    calibration: Calibration | None = None,
) -> GripLoop:
    """The loop that a scenario describes. It reads no `object.*`, and loads no simulator.

    Args:
        rig, template, calibration: Stand in for those that the scenario names.
    """
    rig = rig or scenario.rig()
    robot = rig.robot
    require_pads(robot.hand, "robot.hand")
    open_pose = scenario.grasp.home(robot)[robot.commanded]
    grip = _within_the_hand(scenario.grip, robot.hand)
    return GripLoop(
        scenario.detector,
        grip.model_copy(update={"load_source": "pour"}) if grip.rule == TIMED else grip,
        scenario.pour.rate_kg_s,
        template,
        Gripper(scenario.gripper, open_pose, robot=robot),
        sensor=rig.sensor,
        calibration=calibration,
    )


def _within_the_hand(grip: GripSettings, hand: HandSpec) -> GripSettings:
    """The grip counts on the pads' friction, and on no more force than the motors have."""
    most_n = min(grip.max_force_n, hand.design.closing_force_n if hand.design else math.inf)
    friction = grip.friction_guess * hand.skin.friction_share
    return grip.model_copy(update={"max_force_n": most_n, "friction_guess": friction})


def check_simulated_loop(scenario: Scenario) -> None:
    """Raise the `InputError` that a simulated trial would, in which the oracle may run too."""
    if scenario.robot.load().hand.adhesion:
        check_settings(scenario)
        return
    (build_perception if scenario.grip.rule == ORACLE else build_loop)(scenario)


def build_perception(scenario: Scenario, **stand_ins: Any) -> Perception:
    """The sensing half of `build_loop`'s loop, for a caller that commands nothing."""
    rule = TIMED if scenario.grip.rule == TIMED else "thesis"  # It brings its own load source.
    idle = scenario.grip.model_copy(update={"rule": rule, "split": "equal"})
    return build_loop(scenario.model_copy(update={"grip": idle}), **stand_ins).perception


def trial_metadata(
    scenario: Scenario, seed: int | None, template: Template, calibration: Calibration | None = None
) -> dict[str, Any]:
    """What a recording must keep for a replay to give the same events, on any machine."""
    rig = scenario.rig()
    stored = {"scenario": scenario.as_dict(), "seed": seed, **rig.as_metadata()}
    calibration = calibration or load_calibration(scenario.grip.calibration, rig.pads)
    if rig.channels:
        if template.channels is None and scenario.detector.name == "learned":
            template = template.model_copy(update={"channels": shipped_channel_model()})
    elif template.learned is None and scenario.detector.name in ("learned", "fused"):
        template = template.model_copy(update={"learned": shipped_learned_model()})
    return stored | {"template": template.model_dump(), "calibration": calibration.model_dump()}
