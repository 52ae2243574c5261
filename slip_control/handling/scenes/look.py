"""How a part or a container looks in pictures."""

from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, field_validator

from slip_control.errors import shown
from slip_control.handling.scenes.colours import colour_name
from slip_control.settings import Settings

Finish = Literal[
    "plastic", "painted", "rubber", "steel", "aluminium", "brass", "rusty", "wood", "cardboard"
]
Pattern = Literal[
    "plain",
    "speckled",
    "mottled",
    "brushed",
    "scratched",
    "rust",
    "grain",
    "ribbed",
    "checked",
]
PATTERNS: tuple[str, ...] = get_args(Pattern)
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tga", ".tif", ".tiff", ".webp")


def texture_name(value: object) -> str:
    """A pattern in lower case, or a picture file as it was given. Raises `ValueError`."""
    text = str(value).strip()
    if text.lower() in PATTERNS:
        return text.lower()
    if not text.lower().endswith(PICTURE_SUFFIXES):
        choices = ", ".join(PATTERNS)
        raise ValueError(f"{shown(value)} is no texture; name a picture file, or one of {choices}")
    return text


class Look(Settings):
    """A surface's appearance. What is left unset is drawn from the `images` settings."""

    finish: Finish | None = None
    """The kind of surface, which sets the ranges of the other fields."""
    colour: str | None = None
    """A RAL Classic number, or `#rrggbb`."""
    texture: str | None = None
    """The name of a pattern, or a picture file."""
    roughness: float | None = Field(None, ge=0, le=1)
    """0 gives small, bright highlights, and 1 none."""
    metallic: float | None = Field(None, ge=0, le=1)
    """1 reflects most light as highlights, and 0 scatters it."""

    @field_validator("finish", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("colour", mode="before")
    @classmethod
    def _known_colour(cls, value: Any) -> str | None:
        return None if value is None else colour_name(value)

    @field_validator("texture", mode="before")
    @classmethod
    def _known_texture(cls, value: Any) -> str | None:
        return None if value is None else texture_name(value)

    @property
    def picture(self) -> Path | None:
        """The texture's file, if it names one."""
        return Path(self.texture) if self.texture and self.texture not in PATTERNS else None

    def from_folder(self, folder: Path) -> "Look":
        """With the path of its picture starting from that folder."""
        if self.picture is None:
            return self
        return self.model_copy(update={"texture": str(folder / self.picture.expanduser())})
