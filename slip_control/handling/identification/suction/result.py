"""Runs the fits of a suction cup, and says what they found."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from slip_control.errors import InputError
from slip_control.handling.identification.suction import release_fit, stiffness_fit
from slip_control.handling.identification.suction.falls import Falls
from slip_control.handling.identification.suction.hand_file import changed_cup
from slip_control.handling.identification.suction.hangs import Hang
from slip_control.handling.identification.suction.release_fit import ReleaseFit
from slip_control.handling.identification.suction.release_parameters import fit_parameters
from slip_control.handling.identification.suction.stiffness_fit import StiffnessFit
from slip_control.robot.adhesion_spec import Suction
from slip_control.robot.hand_spec import HandSpec

_STIFFNESS_LABELS = {
    "lateral_n_m": "Lateral, N/m",
    "axial_n_m": "Axial, N/m",
    "bending_nm_rad": "Bending, N m/rad",
    "torsion_nm_rad": "Torsion, N m/rad",
    "coupling_n_rad": "Coupling, N/rad",
}
_RELEASE_LABELS = {
    "delay_s": ("Valve delay, ms", 1e3),
    "rise_s": ("Pressure rise, ms", 1e3),
    "blow_off_pa": ("Blow-off pressure, kPa", 1e-3),
    "extension_m": ("Bellows extension, mm", 1e3),
    "stiffness_n_m": ("Bellows stiffness, N/m", 1.0),
    "damping_n_s_m": ("Bellows damping, N s/m", 1.0),
    "vent_gap_m": ("Vent gap, mm", 1e3),
    "air_speed_m_s": ("Air speed, m/s", 1.0),
}
_POOR_SHARE = 0.15
"""Of the largest deflection. The model does not describe a pose that it misses by more."""
_POOR_MM = 1.0
_POOR_DEG = 1.0
_POOR_FALL_MM = 5.0


class CupFit(BaseModel):
    """A suction cup's fits. `written` has what went into the hand file's `adhesion`, by section."""

    stiffness: StiffnessFit | None = None
    release: ReleaseFit | None = None
    written: dict[str, dict[str, float]] = {}

    def stiffness_rows(self) -> list[tuple[str, str, str, str]]:
        found = self.stiffness.parameters if self.stiffness else {}
        return [one.row(_STIFFNESS_LABELS[name]) for name, one in found.items()]

    def release_rows(self) -> list[tuple[str, str, str, str]]:
        found = self.release.parameters if self.release else {}
        return [one.row(*_RELEASE_LABELS[name]) for name, one in found.items()]

    def stiffness_summary(self) -> str:
        assert self.stiffness
        poses = self.stiffness.poses
        return (
            f"The fit misses the rest poses ({len(poses)}, with the tool inclined by up to "
            f"{max(one.inclination_deg for one in poses):.0f}°) by at most "
            f"{max(one.error_mm for one in poses):.2f} mm and "
            f"{max(one.error_deg for one in poses):.2f}°."
        )

    def release_summary(self) -> str:
        assert self.release
        if not self.release.left_out:
            return f"Release {release_fit.LEAST_MASSES} masses or more to score a learned force."
        lightest, *inner, heaviest = (one.error_mm for one in self.release.left_out)
        learned, free, nearest = (max(one[model] for one in inner) for model in release_fit.MODELS)
        return (
            f"Fitted without a mass, the learned force misses its fall by at most {learned:.1f} mm "
            f"in the {1e3 * self.release.duration_s:.0f} ms after the command; a delayed free fall "
            f"by {free:.1f} mm, and the nearest mass's fall by {nearest:.1f} mm. The lightest and "
            f"the heaviest are extrapolated, and missed by {lightest[release_fit.LEARNED]:.1f} "
            f"and {heaviest[release_fit.LEARNED]:.1f} mm."
        )


def fit_cup(
    hangs: Sequence[Hang], falls: Falls | None, hand: HandSpec
) -> tuple[CupFit, Suction, list[str]]:
    """The fits that there are experiments for, the hand's cup with them, and what to warn of."""
    assert isinstance(hand.adhesion, Suction)
    cup = hand.adhesion
    found = CupFit()
    warnings = []

    def with_values(section: str, values: dict[str, float]) -> Suction:
        try:
            changed = changed_cup(cup, section, values)
        except InputError as error:
            warnings.append(f"{error}; the hand file keeps its own {section}")
            return cup
        found.written[section] = values
        return changed

    if hangs:
        found.stiffness = stiffness_fit.fit_stiffness(hangs)
        warnings += _poor_poses(found.stiffness)
        if min(pose.inclination_deg for pose in found.stiffness.poses) > 90:
            warnings.append(
                "the cup points upwards in every pose; if it did not, reverse tracker.cup_axis, "
                "which sets the coupling's sign"
            )
        known = {
            name: one.value
            for name, one in found.stiffness.parameters.items()
            if one.value is not None
        }
        if 0 < len(known.keys() & stiffness_fit.COUPLED) < len(stiffness_fit.COUPLED):
            known = {name: known[name] for name in known if name not in stiffness_fit.COUPLED}
            warnings.append(
                "the lateral, bending and coupling stiffness only hold together, and not all are "
                "determined, so the hand file keeps its own three"
            )
        cup = with_values("stiffness", known)
    if falls:
        physical = fit_parameters(falls, hand.model_copy(update={"adhesion": cup}))
        if physical.not_in_mujoco:
            warnings.append(f"the release was not refined in MuJoCo ({physical.not_in_mujoco})")
        found.release = release_fit.fit_release(falls, physical)
        cup = with_values("release", found.release.best)
        if (miss_mm := max(found.release.physical_error_mm)) > _POOR_FALL_MM:
            mass_kg = falls.masses_kg[np.argmax(found.release.physical_error_mm)]
            warnings.append(
                f"the simulator's release misses the fall of {mass_kg:.3g} kg by {miss_mm:.3g} mm; "
                "check mass_kg and command_s, and the cup's size and vacuum in the hand file"
            )
    return found, cup, warnings


def _poor_poses(fit: StiffnessFit) -> list[str]:
    sizes = np.linalg.norm(np.reshape([one.measured for one in fit.poses], (-1, 2, 3)), axis=2)
    most_mm = max(_POOR_SHARE * 1e3 * sizes[:, 0].max(), _POOR_MM)
    most_deg = max(_POOR_SHARE * np.degrees(sizes[:, 1].max()), _POOR_DEG)
    poor = [one for one in fit.poses if one.error_mm > most_mm or one.error_deg > most_deg]
    if not poor:
        return []
    worst = max(poor, key=lambda one: one.error_mm / most_mm + one.error_deg / most_deg)
    return [
        f"{worst.file}: the fitted stiffness misses a pose by {worst.error_mm:.2g} mm and "
        f"{worst.error_deg:.2g}°; check tracker.up, tracker.cup_axis, mass_kg, centre_m and "
        "lip_m, and that the payload did not slip"
    ]
