"""Quality of service. A mismatch delivers nothing, silently, so the choices are made once, here.

Outputs are reliable, which suits every subscriber. Inputs are best-effort, which suits every
publisher.
"""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

INPUT = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
DEEP_INPUT = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)
NEWEST_INPUT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
OUTPUT = QoSProfile(depth=50)
NEWEST_OUTPUT = QoSProfile(depth=1)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LOG = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""Between our own nodes: whoever starts late or falls behind still gets the last 1000 messages."""
