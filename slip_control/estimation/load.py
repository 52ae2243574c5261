"""What the object asks of the grip: its load, the friction, and the weight that was added."""

from dataclasses import dataclass

from slip_control.estimation.friction import OVERREAD, FrictionEstimator
from slip_control.estimation.shear_weight import GRAVITY, ShearScale, combine, timed_alone
from slip_control.tactile.biotac.shear import ShearEstimator

SETTLE_S = 0.25
"""From the arm's last move until the shear is the weight again."""
_SETTLED_FRAMES = 40


@dataclass(slots=True)
class Load:
    """Attributes:
    load_n, load_n_s: The friction force on all the pads, and how fast it rises.
    grip_n: The sum of the normal forces, as the same estimate has it.
    friction: The coefficient, once a slip or its warning has shown it.
    measured: The load is felt as shear. Otherwise it is only the weight of the timed pour.
    steady: The arm is at rest.
    added_kg, added_sd_kg: The weight that was added, and its standard deviation.
    followable: The grip may follow the load. That takes full-rate Pac, since the electrodes find
        no slip while the hand closes, and a force estimate that does not level off.
    """

    load_n: float = 0.0
    load_n_s: float = 0.0
    grip_n: float = 0.0
    friction: float | None = None
    measured: bool = False
    steady: bool = True
    added_kg: float = 0.0
    added_sd_kg: float = 0.0
    followable: bool = True

    def margin_n(self, friction_guess: float) -> float:
        """How much more load the present grip would hold."""
        return (self.friction or friction_guess) * self.grip_n - self.load_n


class LoadEstimator:
    """One for each object that is taken hold of."""

    def __init__(self) -> None:
        self.friction, self.scale = FrictionEstimator(), ShearScale()
        self._frames = self._pads = 0
        self._weighs = False

    def resume(self, friction: float | None, shear_kg: float) -> None:
        """Go on from an earlier estimate."""
        self.friction.friction, self.scale = friction, ShearScale(shear_kg)

    def feel(
        self,
        shear: ShearEstimator,
        timed_kg: float,
        since_arm_moved_s: float,
        *,
        pads: int,
        slipping: bool,
    ) -> Load:
        """One frame of a hold in which shear can be trusted.

        Args:
            pads: How many fingertips touch. When one drops out, its part of the weight goes unfelt.
        """
        if pads > self._pads:
            self.friction.settle()
        self._frames = self._frames + 1 if pads == self._pads else 0
        self._pads, self._weighs = pads, True
        steady = since_arm_moved_s > SETTLE_S
        moved = not steady or self._frames < _SETTLED_FRAMES
        self.scale.update(shear.shear_n, timed_kg, steady=not slipping and pads > 1, moved=moved)
        self.friction.feel(shear.ratio * shear.grip_n / OVERREAD, shear.grip_n)
        return self._load(shear.grip_n, timed_kg, measured=True, steady=steady)

    def reckon(self, grip_n: float, timed_kg: float, since_arm_moved_s: float) -> Load:
        """One frame without shear: the load is what has been heard to land."""
        self.friction.feel(GRAVITY * timed_kg, grip_n)
        return self._load(grip_n, timed_kg, measured=False, steady=since_arm_moved_s > SETTLE_S)

    def _load(self, grip_n: float, timed_kg: float, *, measured: bool, steady: bool) -> Load:
        felt = self.friction
        weight = combine(timed_kg, self.scale.added_kg) if self._weighs else timed_alone(timed_kg)
        return Load(felt.load_n, felt.load_n_s, grip_n, felt.friction, measured, steady, *weight)
