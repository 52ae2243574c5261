"""A soft fingertip pressed on a plane, as Ho and Hirai's bed of virtual cantilevers.

Each cantilever runs from the tip's flat base to its surface. Those that touch are compressed, which
gives the pressure, and bend when the object drags their ends. Everything is given per unit of area,
so that no result depends on how many cantilevers a mesh has.

This module and `stick_slip` depart from the paper as follows:

- The bending stiffness is a quarter of equation 4's 3 E π r⁴ / l³: a round beam has I = π r⁴ / 4.
- Mindlin's shift, in equation 3, is over the contact radius a, as in his result, and not over the
  tip's radius.
- Equation 3 does not set the bending from the force, since the nodes already compute partial slip.
  Travel is imposed, and it gives only the first stiffness, 8 G a / (2 - nu).
- There is not one cantilever a node, or a finer mesh would be softer. The cantilevers' radius
  belongs to the tip, and by default gives Mindlin's stiffness.
- The cantilevers are viscous too, with τ = C / E, since they and the mesh are one material.
- A cylinder is triangles and not a chain of links, so that it can slide any way, and twist.
- Backward Euler replaces Runge-Kutta at 1 µs. It is stable at any step, and stuck nodes do not
  creep.
- In torsion no centre is assumed. The object turns under the same friction law, and the centre
  comes out of the solution.
"""

import math
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.settings import Settings
from slip_control.tactile.biotac.layout import PAD_RADIUS_M


class Fingertip(Settings):
    """A soft fingertip's shape, material and indentation.

    The defaults are those of Ho and Hirai's table I, where it gives one.
    """

    shape: Literal["hemisphere", "cylinder"] = "hemisphere"
    """A cylinder lies with its axis along y."""
    radius_m: float = Field(0.010, ge=1e-3, le=0.1)
    length_m: float = Field(0.020, ge=1e-3, le=0.2)
    """Of a cylinder."""
    depth_m: float = Field(0.002, ge=1e-5)
    """How far the tip is pressed in; at most half its radius."""
    young_pa: float = Field(0.623e6, ge=1e3, le=1e8)
    poisson: float = Field(0.48, ge=0, le=0.5)
    viscosity_pa_s: float = Field(100.0, ge=0, le=1e6)
    """The Voigt modulus C."""
    friction: float = Field(0.9, ge=0.01, le=3)
    skin_m: float = Field(0.001, ge=0, le=0.005)
    """Thickness of the meshed surface that joins the cantilevers' ends."""
    density_kg_m3: float = Field(1100.0, ge=0, le=1e4)
    cantilever_radius_m: float | None = Field(None, ge=1e-4, le=0.1)
    """By default, the radius at which the stuck patch is as stiff as Mindlin's."""

    @model_validator(mode="after")
    def _not_too_deep(self) -> Self:
        if self.depth_m > self.radius_m / 2:
            raise ValueError(
                f"depth_m is {self.depth_m:g}, over half of radius_m ({self.radius_m:g})"
            )
        return self

    @property
    def half_width_m(self) -> float:
        """The radius of a hemisphere's patch; half the width of a cylinder's."""
        return math.sqrt(self.depth_m * (2 * self.radius_m - self.depth_m))

    @property
    def area_m2(self) -> float:
        if self.shape == "cylinder":
            return 2 * self.half_width_m * self.length_m
        return math.pi * self.half_width_m**2

    @property
    def normal_n(self) -> float:
        """The integral of `pressure_pa` over the patch: π E d² for a hemisphere at depth d."""
        if self.shape == "cylinder":
            half = self.half_width_m
            height = self.radius_m - self.depth_m
            width = 2 * (half - height * math.asin(half / self.radius_m))
            return self.young_pa * self.length_m * width
        return math.pi * self.young_pa * self.depth_m**2

    @property
    def limit_n(self) -> float:
        """The friction force in gross sliding."""
        return self.friction * self.normal_n

    @property
    def shear_modulus_pa(self) -> float:
        return self.young_pa / (2 * (1 + self.poisson))

    @property
    def bending_pa_m(self) -> float:
        """Shear stress per metre of deflection: 3 E I / l³ over π r², with I = π r⁴ / 4.

        Without a cantilever radius r it is Mindlin's stiffness, 8 G a / (2 - nu), over the area.
        """
        if self.cantilever_radius_m is not None:
            length = self.radius_m - self.depth_m
            return 3 * self.young_pa * self.cantilever_radius_m**2 / (4 * length**3)
        radius = math.sqrt(self.area_m2 / math.pi)
        return 8 * self.shear_modulus_pa * radius / (2 - self.poisson) / self.area_m2

    @property
    def stiffness_n_m(self) -> float:
        """In shear, while the whole patch sticks."""
        return self.bending_pa_m * self.area_m2

    @property
    def breakaway_m(self) -> float:
        """The slow slide after which even the most pressed cantilever has let go."""
        return self.friction * self.young_pa * self.depth_m / self.radius_m / self.bending_pa_m

    def pressure_pa(self, points_m: np.ndarray) -> np.ndarray:
        """E times each cantilever's strain: p = E max(1 - (R - d) / sqrt(R² - r²), 0).

        R is the radius, d the depth and r the distance from the patch's centre, or from a
        cylinder's axis. Points have shape (..., 2), m, and the result (...), Pa.
        """
        across = points_m[..., :1] if self.shape == "cylinder" else points_m
        length = np.sqrt(self.radius_m**2 - np.square(across).sum(axis=-1))
        return self.young_pa * np.maximum(1 - (self.radius_m - self.depth_m) / length, 0)

    def pressed_by(self, normal_n: float) -> "Fingertip":
        """The same tip at the depth that takes this force."""
        from scipy.optimize import brentq

        def force_n(depth_m: float) -> float:
            return self.model_copy(update={"depth_m": depth_m}).normal_n

        depths = 1e-5, self.radius_m / 2
        lightest, heaviest = map(force_n, depths)
        if not lightest <= normal_n <= heaviest:
            raise ValueError(f"must be from {lightest:.2g} to {heaviest:.3g} N for this tip")
        depth_m = brentq(lambda depth: force_n(depth) - normal_n, *depths, xtol=1e-15)
        return self.model_copy(update={"depth_m": depth_m})


PAPER = Fingertip()
BIOTAC = Fingertip(radius_m=PAD_RADIUS_M, depth_m=0.5743e-3, young_pa=0.965e6, friction=0.8)
"""A BioTac SP at 1 N, as a solid of its skin's hardness: Shore A 26, by Gent's relation."""

TIPS = {"paper": PAPER, "biotac": BIOTAC}


def mindlin_stuck_share(load: np.ndarray) -> np.ndarray:
    """Mindlin's stuck share of a Hertz contact, (1 - load)^(2/3), under a shear of load μ Fn."""
    return np.maximum(1 - load, 0) ** (2 / 3)
