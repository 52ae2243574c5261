"""One trial for another program: a request file in, a reply file out."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from scipy.spatial.transform import Rotation

from slip_control.sim import truth
from slip_control.trials.measure_table import as_row
from slip_control.trials.scenario import DEFAULT, load_scenario


class Request(BaseModel):
    """Another program's request for one trial.

    `settings` are pairs of a dotted key and a value, since MATLAB's field names take no dots.
    """

    model_config = ConfigDict(extra="forbid")

    format: str = "slip_control.request"
    version: int = 1
    scenario: str = DEFAULT
    seed: int = Field(0, ge=0)
    settings: list[tuple[str, Any]] = []


class Reply(BaseModel):
    """The answer to a `Request`: the plain result fields, and the state at the trial's end.

    Attributes:
        position_m: The object's centre in the world, whose origin is the robot's base.
        orientation_deg: Its turns about the world's x, y and z axes, in that order.
        force_n: The normal force of ff, mf, rf, lf and th.
    """

    model_config = ConfigDict(extra="allow")

    format: str = "slip_control.reply"
    version: int = 1
    position_m: tuple[float, float, float]
    orientation_deg: tuple[float, float, float]
    force_n: list[float]
    held: bool


def answer(request: Request, source: str) -> Reply:
    """Run the trial. Errors in the settings name `source`."""
    scenario = load_scenario(request.scenario).with_settings(dict(request.settings), source)

    from slip_control.trials.trial import Trial  # Slow to import, so after the checks.

    trial = Trial(scenario, request.seed)
    last = np.empty(len(trial.sim.columns))
    result = trial.run([lambda _, step, __: np.copyto(last, step.truth[-1])])
    at = truth.layout_of(last)
    x, y, z, w, *axis = last[at.object_pose]
    return Reply(
        position_m=(x, y, z),
        orientation_deg=Rotation.from_quat([*axis, w]).as_euler("xyz", degrees=True).tolist(),
        force_n=last[at.normal].tolist(),
        **as_row(result),
    )
