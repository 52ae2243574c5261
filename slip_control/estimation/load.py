"""What the object asks of the grip: its load, the friction, and the weight that was added."""

from dataclasses import dataclass

from slip_control.estimation.friction import FrictionEstimator
from slip_control.estimation.load_sources import LoadCues, LoadSource, ShearLoad

SETTLE_S = 0.25
"""From the arm's last move until the shear is the weight again."""


@dataclass(slots=True)
class Load:
    """The estimate of the load at one frame.

    Attributes:
        load_n, load_n_s: The friction force on all the pads, and how fast it rises.
        grip_n: The sum of the normal forces, as the same estimate has it.
        friction: The coefficient, once a slip or its warning has shown it.
        measured: A sensor feels the whole load. Otherwise it is at most the timed pour's weight.
        steady: The arm is at rest.
        added_kg, added_sd_kg: The weight that was added, and its standard deviation.
        followable: The grip may follow the load; see `ContactState.followable`.
        problem: Why the load source gave no reading.
        guess_share: The share of a guessed friction that this sensor lets the grip count on.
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
    problem: str | None = None
    guess_share: float = 1.0

    def friction_or(self, guess: float) -> float:
        """The coefficient to count on: the one that was felt or, until then, the guess."""
        return self.friction or self.guess_share * guess

    def margin_n(self, friction_guess: float) -> float:
        """How much more load the present grip would hold."""
        return self.friction_or(friction_guess) * self.grip_n - self.load_n


class LoadEstimator:
    """A load source's readings, filtered, with the friction that they show. One for each object."""

    def __init__(self, source: LoadSource, guess_share: float = 1.0) -> None:
        self._guess_share = guess_share
        self._source = source
        self.friction = FrictionEstimator()

    @property
    def shear_kg(self) -> float:
        """The added weight by shear alone, which `restore` takes."""
        return self._source.scale.added_kg if isinstance(self._source, ShearLoad) else 0.0

    def restore(self, friction: float | None, shear_kg: float) -> None:
        """Go on from an earlier estimate."""
        self.friction.friction = friction
        if isinstance(self._source, ShearLoad):
            self._source.scale.added_kg = shear_kg

    def update(self, cues: LoadCues) -> Load:
        reading = self._source.update(cues)
        friction = self.friction
        if reading.jumped:
            friction.settle()
        friction.update(reading.load_n, reading.grip_n, cues.touch.dt_s)
        return Load(
            load_n=friction.load.level,
            load_n_s=friction.load.rate,
            grip_n=reading.grip_n,
            friction=friction.friction,
            measured=reading.measured,
            steady=cues.arm_at_rest,
            added_kg=reading.added_kg,
            added_sd_kg=reading.added_sd_kg,
            followable=cues.touch.followable,
            problem=reading.problem,
            guess_share=self._guess_share,
        )
