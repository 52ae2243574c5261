"""Every type that a user's sensor, detector, policy or load source needs.

Import them from `slip_control`; docs/architecture.md has an example of each.
"""

from slip_control.detection.factory import DetectorSettings
from slip_control.detection.protocol import Detector, Evidence, Observation
from slip_control.estimation.load import Load
from slip_control.estimation.load_sources import LoadCues, LoadReading, LoadSource
from slip_control.grip.policies.learned import LearnedPolicy, as_grip_policy
from slip_control.grip.policies.protocol import GripPolicy, GripState
from slip_control.grip.settings import GripSettings
from slip_control.network import Network
from slip_control.robot.arm_spec import ArmSpec, load_arm
from slip_control.robot.hand_spec import HandSpec, load_hand
from slip_control.tactile.channel_sensor import ChannelSensor, PadForces
from slip_control.tactile.contact_state import ContactState, Shear
from slip_control.tactile.pad_contacts import PadContacts
from slip_control.tactile.registry import load_sensor
from slip_control.tactile.sensor import Sensor, SensorSetup
from slip_control.tactile.sensor_frame import SensorFrame
from slip_control.tactile.sensor_spec import SensorSpec
from slip_control.tactile.vibration import VibrationMode

__all__ = [
    "ArmSpec",
    "ChannelSensor",
    "ContactState",
    "Detector",
    "DetectorSettings",
    "Evidence",
    "GripPolicy",
    "GripSettings",
    "GripState",
    "HandSpec",
    "LearnedPolicy",
    "Load",
    "LoadCues",
    "LoadReading",
    "LoadSource",
    "Network",
    "Observation",
    "PadContacts",
    "PadForces",
    "Sensor",
    "SensorFrame",
    "SensorSetup",
    "SensorSpec",
    "Shear",
    "VibrationMode",
    "as_grip_policy",
    "load_arm",
    "load_hand",
    "load_sensor",
]
