"""How hard each kind of gripper attracts a part of a given material."""

from slip_control.robot.adhesion_spec import AdhesionSpec, Magnet, Suction
from slip_control.sim.container import ObjectSettings


def level_share(adhesion: AdhesionSpec, part: ObjectSettings) -> float:
    """The share of the asked level that is reached: where a pump draws what leaks in."""
    if not isinstance(adhesion, Suction):
        return 1.0
    leak_m3_s = 1e-6 * part.made_of().permeance_um_pa_s * adhesion.area_m2 * adhesion.vacuum_pa
    return adhesion.flow_m3_s / (adhesion.flow_m3_s + leak_m3_s)


def material_share(adhesion: AdhesionSpec, part: ObjectSettings) -> float:
    """The share of the force at a level that the part's material and roughness leave."""
    material = part.made_of()
    if isinstance(adhesion, Suction):
        return 1.0
    if isinstance(adhesion, Magnet):
        return float(material.ferrous)
    image_charge = 1 - 2 / (material.permittivity + 1)
    return image_charge * adhesion.pressure_pa(material.roughness_m) / adhesion.pressure_pa(0.0)


def full_force_n(adhesion: AdhesionSpec, part: ObjectSettings) -> float:
    """At full drive, with the whole face on the part."""
    at_level = adhesion.force_share(level_share(adhesion, part))
    return adhesion.rated_force_n * at_level * material_share(adhesion, part)


def cannot_take(adhesion: AdhesionSpec, part: ObjectSettings) -> str | None:
    """Why the part's material rules this gripper out, whatever its shape; None if it does not."""
    if not material_share(adhesion, part):
        return f"{part.material} is not ferrous, so a magnet does not attract it"
    if (share := level_share(adhesion, part)) < adhesion.present_above:
        return f"it is too porous: the pump keeps only {100 * share:.0f} % of its vacuum"
    return None
