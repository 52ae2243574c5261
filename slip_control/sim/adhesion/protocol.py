"""What a trial or a cell needs of a simulated gripper without fingers."""

from typing import Literal, Protocol

from slip_control.tactile.adhesion_reading import AdhesionReading

Loss = Literal["seal", "pull-off", "peel", "shear"]
LOSSES: dict[str, str] = {
    "seal": "its seal broke",
    "pull-off": "it was pulled off",
    "peel": "it peeled off",
    "shear": "it slid off",
}


class SimulatedGripper(Protocol):
    """A gripper in a compiled scene.

    `drive`, `release` and `read` are all that a real one offers. The rest is truth, for scoring.
    Parts are known by the ids of their bodies.
    """

    def drive(self, level: float) -> None:
        """Ask for a share of the rated vacuum, coil or voltage, from 0 to 1."""

    def release(self) -> None:
        """Switch off and let go at once, by blown air or by reversing the polarity."""

    def step(self, count: int = 1) -> None:
        """Advance the whole scene by that many physics steps."""

    def read(self) -> AdhesionReading:
        """The gripper's signals and the wrist's, with noise."""

    def reset(self) -> None:
        """Switch off, let go and forget the truth so far, as after the scene was set anew."""

    @property
    def held(self) -> tuple[int, ...]:
        """The parts that it holds."""

    @property
    def hold_force_n(self) -> float:
        """The force with which it attracts them: the straight pull that would take them off."""

    @property
    def load_share(self) -> float:
        """How near a held part is to coming off or sliding, which it does at 1."""

    @property
    def slide_m(self) -> float:
        """How far parts have slid on the face. A turn counts by the path of the rim."""

    @property
    def press_n(self) -> float:
        """How hard the tool now presses on the part that it presses hardest."""

    @property
    def peak_load_n(self) -> dict[int, float]:
        """For each part that it has touched, the most that it has loaded the part's wall.

        That is the press, plus the share of the attraction that acts on a fingertip's area. A part
        is crushed if it is over its `crush_force_n`.
        """

    @property
    def lost_by(self) -> Loss | None:
        """How it last lost a part that it was not told to release; None once it holds again."""

    def why_not(self, body: int) -> str | None:
        """Why it does not hold that part, or last failed to since it was switched on; else None."""
