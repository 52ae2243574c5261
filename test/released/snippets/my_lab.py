from slip_control.detection.protocol import Evidence


class PressureDrop:
    def __init__(self, settings):
        self.counts = float(settings.options.get("counts", 20))
        self.last = None

    def update(self, seen):
        pressure = seen.touch.pressure
        drop = (pressure if self.last is None else self.last) - pressure
        self.last, score = pressure, drop * seen.watched / self.counts
        return Evidence(bool(score.max() >= 1), float(score.max()), score >= 1, ("pressure",))
