"""One run of the soft fingertip: its settings, and its result as it is stored."""

import difflib
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from slip_control.errors import InputError
from slip_control.mechanics.fingertip import BIOTAC, TIPS, Fingertip
from slip_control.mechanics.motion import STEPS, Motion
from slip_control.settings import Settings

FORCE_KEY = "tip.normal_n"


class Solver(Settings):
    """The resolution of the full model, in mesh nodes and time steps."""

    nodes: int = Field(600, ge=50, le=5000)
    steps: int = Field(STEPS, ge=10, le=1000)


class Slide(Settings):
    """The settings of one run: the fingertip, the object's motion and the solver."""

    tip: Fingertip = Field(default_factory=Fingertip)
    motion: Motion = Field(default_factory=Motion)
    solver: Solver = Field(default_factory=Solver)

    def path(self) -> tuple[np.ndarray, float]:
        return self.motion.path(self.tip, self.solver.steps)

    @property
    def is_biotac(self) -> bool:
        """Whether the simulator's real-time form stands for this tip."""
        load = {"depth_m": BIOTAC.depth_m, "friction": BIOTAC.friction}
        return self.tip.model_copy(update=load) == BIOTAC

    def warnings(self) -> list[str]:
        path, _ = self.path()
        step_m = np.abs(np.diff(path, axis=0) * (1, 1, self.tip.half_width_m)).max()
        messages = []
        if step_m > self.tip.breakaway_m / 20:
            messages.append("the steps are too long to resolve partial slip; raise solver.steps")
        if self.tip.breakaway_m > self.tip.half_width_m:
            messages.append(
                "the skin shifts by over half the patch's width, but the model is linear"
            )
        return messages


class SlideResult(BaseModel):
    """The stored result of one run. Forces are on the tip; a time is null if it never comes."""

    format: str = "slip_control fingertip"
    version: int = 1
    settings: Slide
    normal_n: float
    friction_limit_n: float
    torque_limit_n_m: float
    half_width_m: float
    peak_force_n: float
    peak_torque_n_m: float
    half_slipping_s: float | None
    gross_slip_s: float | None
    warnings: list[str]
    series: dict[str, list[float]]


def slide_with(tip_name: str, changes: Mapping[str, Any]) -> Slide:
    """A named tip with some settings changed by their dotted keys, such as `motion.kind`.

    `tip.normal_n` sets the depth that takes that force.
    """
    if tip_name not in TIPS:
        raise InputError("--tip", None, f"must be {' or '.join(TIPS)}, not {tip_name!r}")
    content = Slide(tip=TIPS[tip_name]).model_dump()
    keys = [FORCE_KEY, *(f"{group}.{name}" for group in content for name in content[group])]
    for key, value in changes.items():
        if key not in keys:
            close = difflib.get_close_matches(key.lower(), keys, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(keys)}"
            raise InputError("--set", key, f"unknown setting; {hint}")
        group, name = key.split(".")
        content[group][name] = value
    if FORCE_KEY in changes:
        if "tip.depth_m" in changes:
            raise InputError("--set", FORCE_KEY, "sets the depth; give it or tip.depth_m, not both")
        del content["tip"]["normal_n"]
        content["tip"]["depth_m"] = 1e-5
    try:
        slide = Slide.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
        given = "" if first["type"] == "value_error" else f", not {first['input']!r}"
        raise InputError("--set", ".".join(map(str, first["loc"])), cause + given) from error
    if FORCE_KEY not in changes:
        return slide
    return slide.model_copy(update={"tip": _pressed(slide.tip, changes[FORCE_KEY])})


def _pressed(tip: Fingertip, given: Any) -> Fingertip:
    try:
        normal_n = float(given)
    except (TypeError, ValueError) as error:
        raise InputError("--set", FORCE_KEY, f"must be a number, not {given!r}") from error
    try:
        return tip.pressed_by(normal_n)
    except ValueError as error:
        raise InputError("--set", FORCE_KEY, f"{error}, not {given}") from error
