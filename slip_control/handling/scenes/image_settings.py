"""The `images.*` settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from slip_control.handling.scenes.colours import colour_name
from slip_control.handling.scenes.look import PATTERNS, Finish, texture_name
from slip_control.handling.scenes.settings import SceneSettings
from slip_control.limits import SCENE_PARTS
from slip_control.settings import Settings

_USUAL_PARTS = (3, 8)
_USUAL_MOSAIC = 6


def _as_span(value: Any) -> Any:
    span = value if isinstance(value, list | tuple) else (value, value)
    if len(span) != 2 or any(isinstance(end, bool) for end in span):
        raise ValueError("must be one number, or a range such as [0.5, 1]")
    return span


def _within(least: float, most: float) -> AfterValidator:
    def check(span: tuple[float, float]) -> tuple[float, float]:
        if not least <= span[0] <= span[1] <= most:
            raise ValueError(f"must be from {least:g} to {most:g}, with the lower end first")
        return span

    return AfterValidator(check)


def _each(name: Callable[[Any], str]) -> BeforeValidator:
    """A list may be one value without brackets."""

    def names(value: Any) -> list[str]:
        if value is None:
            raise ValueError("is empty; a colour that starts with # needs quotes")
        return list(map(name, value if isinstance(value, list | tuple) else [value]))

    return BeforeValidator(names)


_Span = Annotated[tuple[float, float], BeforeValidator(_as_span)]
_Finishes = Annotated[
    tuple[Finish, ...], _each(lambda name: str(name).strip().lower()), Field(min_length=1)
]
_Colours = Annotated[tuple[str, ...], _each(colour_name)]
_Textures = Annotated[tuple[str, ...], _each(texture_name)]


class ImageSettings(Settings):
    """What varies between pictures. A range is `[low, high]`, or one number to fix it."""

    min_parts: int | None = Field(None, ge=1, le=SCENE_PARTS.most)
    """A round's first picture has this many parts. By default 3, or the whole of a mosaic."""
    max_parts: int | None = Field(None, ge=1, le=SCENE_PARTS.most)
    """Its last has this many. By default 8; a mosaic has its rows times its columns, or else 6."""
    finishes: _Finishes = (
        *("plastic", "painted") * 2,
        "rubber",
        "steel",
        "aluminium",
        "brass",
        "rusty",
    )
    """The parts' kinds of surface; one that is named twice is twice as likely."""
    colours: _Colours = ()
    """The parts' colours, as RAL numbers or `#rrggbb`. Empty leaves them to each finish."""
    textures: _Textures = ()
    """The parts' patterns or picture files. Empty leaves them to each finish."""
    texture_size_m: float = Field(0.12, ge=0.001, le=10)
    """The length of a part that one copy of a texture covers."""
    own_look: float = Field(1.0, ge=0, le=1)
    """The chance that a mesh with textures or several materials keeps them."""
    same_look: float = Field(0.5, ge=0, le=1)
    """The chance that all parts of one kind look alike in a round."""
    bin_finishes: _Finishes = ("plastic", "plastic", "painted", "steel", "cardboard")
    """The bin's kinds of surface."""
    bin_colours: _Colours = ()
    """As `colours`, for the bin."""
    bin_textures: _Textures = ()
    """As `textures`, for the bin."""
    table_finishes: _Finishes = ("wood", "steel", "aluminium", "rubber")
    """The kinds of surface of the table under the parts or the bin."""
    table_colours: _Colours = ()
    """As `colours`, for the table."""
    table_textures: _Textures = ()
    """As `textures`, for the table."""
    light_intensity: Annotated[_Span, _within(0, 8)] = (0.8, 1.35)
    """From 0, darkness, to 8. At 1, a level matt surface has about its own colour."""
    light_temperature_k: Annotated[_Span, _within(1500, 20000)] = (4500.0, 8000.0)
    """The light's colour temperature, from 1500 to 20000. 6500 is white."""
    light_colour: Annotated[str, BeforeValidator(colour_name)] = "#ffffff"
    """A filter over the light."""
    light_elevation_deg: Annotated[_Span, _within(5, 90)] = (45.0, 85.0)
    """The main light's angle over the floor, from 5 to 90."""
    light_azimuth_deg: Annotated[_Span, _within(-360, 360)] = (0.0, 360.0)
    """Where it stands, from the container's +x towards its +y."""
    shadow: Annotated[_Span, _within(0, 1)] = (0.2, 0.5)
    """The main light's share of all light, which its shadows lack. 0 casts none, and is faster."""
    ambient_occlusion: float = Field(0.8, ge=0, le=1)
    """How much darker corners and gaps are."""
    camera_shift_m: float = Field(0.015, ge=0, le=1)
    """The camera is off its place by up to this, along each of its axes."""
    camera_tilt_deg: float = Field(4.0, ge=0, le=60)
    """It swings about the middle of the floor by up to this, about its x and its y axis."""
    camera_turn_deg: float = Field(3.0, ge=0, le=180)
    """It turns about its optical axis by up to this."""
    antialiasing: bool = False
    """Smooth the edges in the colour picture by multisampling, which is slow without a GPU."""
    blur_px: Annotated[_Span, _within(0, 10)] = (0.5, 0.7)
    """The standard deviation of the lens's blur, up to 10."""
    vignetting: float = Field(0.2, ge=0, le=1)
    """The share of the light that the picture's farthest corner lacks."""
    noise: Annotated[_Span, _within(0, 0.5)] = (0.003, 0.015)
    """The standard deviation of each colour value, as a share of full scale, up to 0.5."""
    depth_noise_m: Annotated[_Span, _within(0, 0.1)] = (0.0, 0.0)
    """The standard deviation of depth at 1 m, up to 0.1. It grows with the square of depth."""
    depth_unit_m: float = Field(0.0001, ge=1e-5, le=0.01)
    """One count of the 16-bit depth picture. What is farther than 65,535 counts is stored as 0."""
    min_visible: float = Field(0.0, ge=0, le=1)
    """A part gets no label if a smaller share of it is visible, or none."""
    file_type: Literal["jpg", "png"] = "jpg"
    """Of the colour pictures."""

    @model_validator(mode="after")
    def _has_a_picture(self) -> Self:
        if self.min_parts and self.max_parts and self.min_parts > self.max_parts:
            raise ValueError("min_parts must not be more than max_parts")
        return self

    def part_counts(self, scene: SceneSettings) -> range:
        """How many parts each picture of a round has."""
        if scene.layout == "thrown":
            most = self.max_parts or max(_USUAL_PARTS[1], self.min_parts or 0)
            return range(self.min_parts or min(_USUAL_PARTS[0], most), most + 1)
        places = scene.rows * scene.columns if scene.rows and scene.columns else _USUAL_MOSAIC
        most = self.max_parts or max(places, self.min_parts or 0)
        return range(self.min_parts or most, most + 1)

    def pictures(self) -> list[Path]:
        """The texture files that it names."""
        names = (*self.textures, *self.bin_textures, *self.table_textures)
        return [Path(name) for name in names if name not in PATTERNS]

    def from_folder(self, folder: Path) -> Self:
        """With the paths of those files starting from that folder."""
        moved = {
            key: tuple(
                name if name in PATTERNS else str(folder / Path(name).expanduser())
                for name in getattr(self, key)
            )
            for key in ("textures", "bin_textures", "table_textures")
        }
        return self.model_copy(update=moved)
