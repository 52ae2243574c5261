"""Users' own classes, as tests name them by `module:Class`."""

import numpy as np

import slip_control as sc


class Scripted:
    """A policy that does what the test has put in `answer`."""

    answer = None

    def __init__(self, settings, hand):
        pass

    def update(self, state):
        return Scripted.answer(state)


class Fussy(Scripted):
    def __init__(self, settings, hand):
        self.gain = settings.options["gain"]


class Wrist:
    """A load source that reads a fixed 3 N, until its cable comes out after 4 s."""

    def __init__(self, sensor):
        pass

    def update(self, cues):
        if cues.touch.time_s > 4:
            raise OSError("no wrench")
        return sc.LoadReading(3.0, cues.touch.normal_n.sum(), measured=True)


class Button(sc.ChannelSensor):
    """A sensor of normal force alone, which cannot be simulated."""

    channels = ("force_n",)

    def forces(self, values):
        return sc.PadForces(values[:, 0])


class Broken(sc.ChannelSensor):
    channels = ("force_n",)
    provides = frozenset({"shear"})

    def forces(self, values):
        return values[:, 0]

    def simulate(self, contacts, rng):
        return contacts.normal_n[:, None] + rng.normal(0, 0.01, (len(contacts.normal_n), 1))


class Meddler:
    """A detector that scales the forces in place and raises the alarm, or else returns nothing."""

    def __init__(self, settings):
        self.answers = settings.options["answers"]

    def update(self, seen):
        seen.force_n /= 100
        return sc.Evidence(True) if self.answers else None


class Backwards(Button):
    provides = frozenset({"shear"})
    channels = ("fx", "fy", "fz", "tx", "ty", "tz")

    def forces(self, values):
        return sc.PadForces(-values[:, 1], values[:, :3] * (1, 0, 1))


class Signed(Wrist):
    def update(self, cues):
        load_n = 5.0 if cues.touch.time_s < 4 else -5.0
        return sc.LoadReading(load_n, 100.0 * (load_n < 0) + cues.touch.normal_n.sum(), True)


def random_network(inputs, units=4):
    """It closes gently, by an amount that depends on every input."""
    rng = np.random.default_rng(0)
    shapes = {"hidden": (inputs, units), "hidden_bias": units, "output": (units, 1)}
    parts = {name: rng.normal(0, 0.05, shape).tolist() for name, shape in shapes.items()}
    return sc.Network(**parts, direct=rng.normal(0, 0.005, (inputs, 1)).tolist(), bias=[0.2])
