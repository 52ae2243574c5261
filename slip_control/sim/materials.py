"""What a part is made of, as far as suction, magnets and electroadhesion care."""

import math
from typing import Literal, NamedTuple

MaterialName = Literal[
    "plastic", "steel", "aluminium", "glass", "rubber", "wood", "cardboard", "fabric", "foam"
]


class Material(NamedTuple):
    """Typical values, of the right order of magnitude. A conductor's permittivity is infinite."""

    ferrous: bool
    permittivity: float
    roughness_m: float
    permeance_um_pa_s: float


MATERIALS: dict[MaterialName, Material] = {
    "plastic": Material(False, 3.0, 2e-6, 0.0),
    "steel": Material(True, math.inf, 3e-6, 0.0),
    "aluminium": Material(False, math.inf, 3e-6, 0.0),
    "glass": Material(False, 7.0, 0.0, 0.0),
    "rubber": Material(False, 3.0, 1e-5, 0.0),
    "wood": Material(False, 4.0, 3e-5, 1.0),
    "cardboard": Material(False, 3.0, 2e-5, 4.0),
    "fabric": Material(False, 2.0, 1e-4, 1000.0),
    "foam": Material(False, 1.2, 2e-4, 300.0),
}
