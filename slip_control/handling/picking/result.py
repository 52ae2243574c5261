"""What became of one scene's parts."""

from dataclasses import asdict, dataclass
from typing import Any

from slip_control.handling.picking.attempt import Attempt

FORMAT = "slip_control.pick"
VERSION = 1


@dataclass(frozen=True, kw_only=True)
class SceneResult:
    """One container, from full until it is empty or no grasp is left.

    Attributes:
        names: Of the parts, by their indices.
        left: Why each part that is still in the container is there, by its index.
    """

    seed: int
    hand: str
    policy: str
    names: tuple[str, ...]
    log: tuple[Attempt, ...]
    left: dict[int, str]
    wall_s: float

    @property
    def cause(self) -> str:
        """Why the container is not empty, naming each kind of part once; empty if it is."""
        causes = dict.fromkeys(f"{self.names[part]}: {why}" for part, why in self.left.items())
        return "; ".join(causes)

    def counts(self) -> dict[str, int]:
        """Of parts, but for `attempts` and `missed`.

        A part that was dropped once is `dropped` and `lost`, even if it was picked afterwards.
        """
        chosen = {
            outcome: {one.part for one in self.log if one.outcome == outcome}
            for outcome in ("picked", "dropped", "crushed")
        }
        crushed = chosen["crushed"].union(*(one.also_crushed for one in self.log))
        return {
            "parts": len(self.names),
            "picked": len(chosen["picked"]),
            "attempts": len(self.log),
            "missed": sum(one.outcome == "missed" for one in self.log),
            "dropped": len(chosen["dropped"]),
            "crushed": len(crushed),
            "lost": len(chosen["dropped"] | crushed),
            "spilled": sum(len(one.spilled) for one in self.log),
            "left": len(self.left),
        }

    def as_dict(self) -> dict[str, Any]:
        """As `slip-control pick --json` prints it."""
        return {
            "format": FORMAT,
            "version": VERSION,
            "seed": self.seed,
            "hand": self.hand,
            "policy": self.policy,
            **self.counts(),
            "cause": self.cause or None,
            "names": list(self.names),
            "log": [asdict(one) for one in self.log],
            "wall_s": round(self.wall_s, 3),
        }
