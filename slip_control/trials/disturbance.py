"""What happens during the hold after the pour."""

from typing import Literal

from pydantic import Field

from slip_control.settings import Settings

HOLD_S = 2.0
DISTURBED_HOLD_S = 5.0


class DisturbanceSettings(Settings):
    """The `disturbance.*` settings."""

    kind: Literal["none", "arm_motion", "tap", "squeeze"] = "none"
    """What happens during the hold after the pour."""
    hold_s: float | None = Field(None, ge=HOLD_S, le=3600)
    """How long the hold lasts: by default 2 s, or 5 s with a disturbance."""
