"""A new sensor: a magnet in a rubber pad, over a three-axis Hall sensor.

PYTHONPATH=docs/examples slip-control run --set robot.hand=parallel_jaw \\
    --set robot.sensor=my_sensor:HallPad
"""

import numpy as np

import slip_control as sc

MICROTESLA_PER_N = np.array([90.0, 40.0, 90.0])


class HallPad(sc.ChannelSensor):
    channels = ("bx_ut", "by_ut", "bz_ut")
    provides = frozenset({"shear"})
    rate_hz = 200
    limits = (-5000, 5000)  # A pad that sends anything else is left out, and named.

    def forces(self, values):
        """From the tared channels, shape (pads, 3). The pad's y axis is its normal."""
        force_n = values / MICROTESLA_PER_N
        return sc.PadForces(normal_n=force_n[:, 1], shear_n=force_n * (1, 0, 1))

    def simulate(self, contacts, rng):
        """The magnet's own field, the force, and noise."""
        return (
            800 + contacts.force_n * MICROTESLA_PER_N + rng.normal(0, 0.8, contacts.force_n.shape)
        )
