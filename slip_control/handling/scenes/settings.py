"""The `scene.*` and `camera.*` settings, and the `object.*` settings of a part."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from slip_control.settings import Settings
from slip_control.sim.container import ObjectSettings
from slip_control.sim.generated import is_generated
from slip_control.sim.mesh_file import LONGEST_M, SizeLimits, load_mesh
from slip_control.sim.shape import Shape

PART_SIZES = SizeLimits(shortest_m=0.008, thinnest_m=0.001, widest_m=LONGEST_M, taker="a scene")
"""A part need not fit between fingers, and may be as small as an M5 nut or as thin as a sheet."""
_THINNEST_M = PART_SIZES.thinnest_m
_Side = Annotated[float, Field(ge=0.05, le=3)]
_Height = Annotated[float, Field(ge=0.01, le=1.5)]
_Angle = Annotated[float, Field(ge=-360, le=360)]
_Tolerance = Annotated[float, Field(ge=0, le=180)]
_SensorSide = Annotated[float, Field(ge=0.5, le=100)]
_Pixels = Annotated[int, Field(ge=16, le=16384)]


class PartSettings(ObjectSettings):
    """The `object.*` settings, with room for parts that are smaller and thinner than a cup."""

    mass_kg: float = Field(0.05, ge=0.001, le=20.0)
    """Mass of a part that states none of its own."""
    diameter_m: float = Field(0.07, ge=_THINNEST_M, le=LONGEST_M)
    """Outer diameter, or width from left to right."""
    height_m: float = Field(0.12, ge=_THINNEST_M, le=LONGEST_M)
    """Height as it stands."""
    depth_m: float | None = Field(None, ge=_THINNEST_M, le=LONGEST_M)
    """A box's or an ellipsoid's length; by default its width."""

    def geometry(self) -> Shape:
        if self.mesh and not is_generated(self.mesh):
            path = Path(self.mesh)
            return load_mesh(path, self.mesh_units, self.mesh_scale, self.mesh_up, PART_SIZES)
        return super().geometry()


class SceneSettings(Settings):
    """The container, and how the parts come to lie in it."""

    container: Literal["bin", "table"] = "bin"
    """An open bin, or a flat table."""
    size_m: tuple[_Side, _Side, _Height] = (0.4, 0.3, 0.12)
    """The bin's inner length (x), width (y) and height. On a table, the area that parts lie in."""
    wall_m: float = Field(0.008, ge=0.003, le=0.05)
    """Thickness of the bin's walls."""
    layout: Literal["thrown", "regular", "quincunx"] = "thrown"
    """Thrown in one by one, or a mosaic. A quincunx shifts every other row by half a column."""
    spread: float = Field(0.7, ge=0, le=1)
    """The share of the length and the width over which parts are thrown. 0 makes one heap."""
    rows: int | None = Field(None, ge=1, le=100)
    """A mosaic's rows, one after another along y. By default, as many as the parts need."""
    columns: int | None = Field(None, ge=1, le=100)
    """A mosaic's columns, one after another along x. By default, as many as the parts need."""
    row_spacing_m: float | None = Field(None, gt=0, le=3)
    """From the middle of one row to the next. By default, the rows fill the width evenly."""
    column_spacing_m: float | None = Field(None, gt=0, le=3)
    """From the middle of one column to the next. By default, the columns fill the length evenly."""
    orientation_deg: tuple[_Angle, _Angle, _Angle] = (0.0, 0.0, 0.0)
    """How a part in a mosaic is turned from standing: about the fixed x, y and z axes, in turn."""
    place_tolerance_m: float = Field(0.0, ge=0, le=0.5)
    """A part in a mosaic is off its place by up to this, along x and along y."""
    angle_tolerance_deg: tuple[_Tolerance, _Tolerance, _Tolerance] = (0.0, 0.0, 0.0)
    """Each angle of `orientation_deg` is off by up to this. A tilted part falls back to rest."""


class CameraSettings(Settings):
    """The camera over the container."""

    model: str = "realsense_d435"
    """`realsense_d435`, `photoneo`, `zed2i_4mm`, `zed2i_2.1mm`, `custom`, or a ROS camera file."""
    focal_length_mm: float = Field(8.0, ge=0.5, le=500)
    """Of the `custom` camera, as are the next two."""
    sensor_size_mm: tuple[_SensorSide, _SensorSide] = (7.2, 5.4)
    """The sensor's width and height."""
    resolution: tuple[_Pixels, _Pixels] = (1600, 1200)
    """The sensor's columns and rows."""
    width_px: int | None = Field(640, ge=16, le=16384)
    """Wider pictures are scaled down to this, with the same view. `null` keeps the full size."""
    height_m: float | None = Field(None, ge=0.05, le=10)
    """Over the container's floor. By default, just high enough to see all of it, in range."""
    tilt_deg: float = Field(0.0, ge=-75, le=75)
    """From straight down, about the x axis. The camera moves towards -y, and aims at the middle."""
