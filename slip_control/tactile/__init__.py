"""The tactile frame, the sensor's layout and units, and signal conditioning."""
