"""The names and version of our recording format."""

FORMAT_VERSION = 1

FRAME_TOPIC = "/biotac/frame"
SENSOR_FRAME_TOPIC = "/tactile/frame"
"""For every sensor but the BioTac."""
HAND_TOPIC = "/grip/hand_state"
JOINTS_TOPIC = "/joint_states"
TRUTH_TOPIC = "/sim/truth"
EVENTS_TOPIC = "/grip/slip_events"
INFO_TOPIC = "/recording/info"

CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
JOINTS_TYPE = "sensor_msgs/msg/JointState"
STRING_TYPE = "std_msgs/msg/String"
BIOTAC_TYPE = "sr_robot_msgs/msg/BiotacAll"

TOPIC_TYPES = {
    FRAME_TOPIC: CLOUD_TYPE,
    SENSOR_FRAME_TOPIC: CLOUD_TYPE,
    HAND_TOPIC: CLOUD_TYPE,
    JOINTS_TOPIC: JOINTS_TYPE,
    TRUTH_TOPIC: CLOUD_TYPE,
    EVENTS_TOPIC: STRING_TYPE,
    INFO_TOPIC: STRING_TYPE,
}
