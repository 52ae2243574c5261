"""The slip template: what the electrodes do, on average, around the onset of a slip."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from slip_control.detection.course_match import AT_REST
from slip_control.detection.learned import channel_model
from slip_control.detection.learned.channel_model import ChannelModel
from slip_control.detection.learned.model import FORMAT, LearnedModel
from slip_control.errors import InputError
from slip_control.resources import resource
from slip_control.settings import Settings
from slip_control.stored import load_json, read_json

SHIPPED = {"control": (25, 10), "thesis": (75, 75)}
"""The shipped templates, with their samples before and after onset."""
_LEARNED: dict[str, tuple[str, type[Settings]]] = {
    FORMAT: ("learned", LearnedModel),
    channel_model.FORMAT: ("channels", ChannelModel),
}
"""By its format, a learned model's field in a `Template`, and its class."""


class Course(Settings):
    """How the taxels move in time at a slip, whichever of them move and whichever way."""

    samples: list[float] = Field(min_length=2)
    """They end where the template does."""
    noise: float = Field(gt=0)
    """The least standard deviation that a taxel is taken to have, in its own units."""
    threshold: float = Field(gt=AT_REST)
    """Of `CourseMatch`."""

    @field_validator("samples")
    @classmethod
    def _is_not_flat(cls, samples: list[float]) -> list[float]:
        if np.ptp(samples) < 1e-9:
            raise ValueError("must not all be equal")
        return samples


class Template(Settings):
    """The mean course of each taxel around the onset of a slip, and its threshold."""

    format: str = "slip_control.template"
    version: int = 2
    samples_before: int = Field(ge=1)
    samples_after: int = Field(ge=1)
    threshold: float = Field(gt=0)
    """How many standard deviations above its recent level the summed correlation must peak."""
    trained_on: dict[str, Any]
    counts: list[list[list[float]]]
    """Indexed by finger, electrode and sample. An electrode that shows nothing is all zero."""
    course: Course | None = None
    """Without it, correlation sits out while the hand or the arm moves."""
    learned: LearnedModel | None = None
    """The learned model that goes with it; by default, the shipped one."""
    channels: ChannelModel | None = None
    """The same for any sensor but a BioTac."""

    @model_serializer(mode="wrap")
    def _without_empty_channels(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """So a BioTac's template stays readable by the releases that knew no other sensor."""
        return {key: value for key, value in handler(self).items() if value or key != "channels"}

    @property
    def trained_ons(self) -> list[dict[str, Any]]:
        """What it and each model in it were trained on."""
        return [one.trained_on for one in (self, self.learned, self.channels) if one is not None]

    @property
    def is_users(self) -> bool:
        """`train` lists the recordings that it learned from; the shipped models have none."""
        return any("recordings" in trained_on for trained_on in self.trained_ons)

    @model_validator(mode="after")
    def _has_the_stated_shape(self) -> Self:
        length = self.samples_before + self.samples_after + 1
        if len({len(finger) for finger in self.counts}) != 1 or not self.counts[0]:
            raise ValueError("counts must hold fingers with equally many electrodes")
        if any(len(electrode) != length for finger in self.counts for electrode in finger):
            raise ValueError(f"each electrode in counts must hold {length} samples")
        if self.course and len(self.course.samples) > length:
            raise ValueError(f"course.samples must hold {length} samples at most")
        return self

    def window(self, before: int | None = None, after: int | None = None) -> np.ndarray:
        """Shape (before + 1 + after, pads, electrodes); by default, all that is stored."""
        start = 0 if before is None else self.samples_before - before
        stop = None if after is None else self.samples_before + 1 + after
        return np.moveaxis(np.array(self.counts), 2, 0)[start:stop]

    def course_within(self, before: int | None = None, after: int | None = None) -> Course | None:
        """The part of the course that lies in that `window`; None if it is flat there."""
        if self.course is None:
            return None
        cut = 0 if after is None else self.samples_after - after
        length = (before or self.samples_before) + 1 + self.samples_after - cut
        samples = self.course.samples[: max(len(self.course.samples) - cut, 0)][-length:]
        return (
            self.course.model_copy(update={"samples": samples}) if len(set(samples)) > 1 else None
        )


def load_template(name: str | Path) -> Template:
    """A shipped template by its name, or a file made by `slip-control train`.

    A file that holds only a learned model gives the `control` template with that model in it.
    """
    if name in SHIPPED:
        return load_json(resource("config", "models", f"{name}.json"), Template)
    if not Path(name).exists():
        raise InputError(
            name, None, f"no such model file; the shipped ones are {', '.join(SHIPPED)}"
        )
    if (kind := _format_of(Path(name))) in _LEARNED:
        field, model = _LEARNED[kind]
        return load_template("control").model_copy(update={field: load_json(Path(name), model)})
    return load_json(Path(name), Template)


def holds_a_learned_model(path: Path) -> bool:
    """Whether it is a learned model's file, and not a template's."""
    return _format_of(path) in _LEARNED


def _format_of(path: Path) -> str:
    content = read_json(path)
    return str(content.get("format")) if isinstance(content, dict) else ""
