"""The ROS 1 topics that only the stand-in has."""

from slip_control.ros.shadow.ros1.codec import Codec, join_definitions
from slip_control.ros.shadow.ros1.standard import HEADER

ARM_COMMAND = "/stand_in/arm_command"
"""A JointState of targets for the simulated arm."""
ACTION = "/stand_in/action"
"""A String: `pour` or `tap`."""
FAULT = "/stand_in/fault"
"""A String; see `stand_in.faults`."""
TRUTH = "/stand_in/truth"

TRUTH_ROWS = Codec("slip_control/Truth", join_definitions("Header header\nfloat64[] rows", HEADER))
"""Rows of `sim.truth.COLUMNS`, end to end. Their times count from the header's stamp."""
