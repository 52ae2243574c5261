"""The sensor protocol, with the health checks and the tare that sensors share, and each sensor."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    channel_sensor="ChannelSensor",
    contact_state="ContactState",
    registry="load_sensor",
    sensor="Sensor",
    sensor_spec="SensorSpec",
)
