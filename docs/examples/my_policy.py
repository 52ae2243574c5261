"""A new control law: keep the grip at a multiple of the load, and close fast in a slip.

PYTHONPATH=docs/examples slip-control run --set grip.rule=my_policy:FixedRatio \\
    --set grip.options.ratio=2
"""

import slip_control as sc


class FixedRatio:
    def __init__(self, settings: sc.GripSettings, hand: sc.HandSpec):
        self.ratio = float(settings.options.get("ratio", 2))

    def update(self, state: sc.GripState) -> float:
        if state.evidence.slipping:
            return state.correction_speed
        missing_n = self.ratio * state.load.load_n - state.load.grip_n
        speed = 5 * missing_n / state.stiffness  # The same law suits a hand in any unit.
        return min(max(speed, -state.max_opening_speed), state.correction_speed)
