"""A new detector: an alarm whenever shear passes a share of the normal force.

PYTHONPATH=docs/examples slip-control run --set detector.name=my_detector:ShearRatio \\
    --set detector.options.limit=0.6
"""

import slip_control as sc


class ShearRatio:
    needs = frozenset({"shear"})  # A sensor without it is refused at the start.

    def __init__(self, settings: sc.DetectorSettings):
        self.limit = float(settings.options.get("limit", 0.6))

    def update(self, seen: sc.Observation) -> sc.Evidence:
        score = seen.touch.shear.ratio / self.limit if seen.watched.any() else 0.0
        return sc.Evidence(score >= 1, score, seen.watched, ("shear_ratio",))
