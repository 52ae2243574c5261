"""Puts the fitted values into a scenario."""

import yaml

from slip_control.handling.identification.parameters import RESTITUTION, SLIDING, STATIC, WALL
from slip_control.handling.identification.result import Identification
from slip_control.trials.scenario import Scenario, setting_fields


def fitted_settings(base: Scenario, found: Identification) -> tuple[dict[str, float], list[str]]:
    """The settings that the data determine, by dotted key, and what was assumed or limited."""
    known = {name: one.value for name, one in found.parameters.items() if one.value is not None}
    wanted = {name: known[name] for name in (STATIC, RESTITUTION, WALL) if name in known}
    notes = []
    if SLIDING in known and STATIC in known:
        wanted["kinetic_ratio"] = min(known[SLIDING] / known[STATIC], 1.0)
    elif SLIDING in known:
        wanted[STATIC] = known[SLIDING] / base.object.kinetic_ratio
        notes.append(
            "object.friction is the fitted sliding friction over the scenario's kinetic ratio, "
            f"{base.object.kinetic_ratio:g}, which was not measured"
        )
    settings = {}
    for name, value in wanted.items():
        key = f"object.{name}"
        allowed = value
        for limit in setting_fields()[key].metadata:
            allowed = min(
                max(allowed, getattr(limit, "ge", allowed)), getattr(limit, "le", allowed)
            )
        if allowed != value:
            notes.append(f"{key} is {allowed:g}, the nearest to {value:.3g} that is simulated")
        settings[key] = float(f"{allowed:.4g}")
    return settings, notes


def scenario_text(base: Scenario, settings: dict[str, float], hand: str = "") -> str:
    """A scenario file with the whole object, and whatever else differs from the defaults.

    `hand` names a fitted hand file that will lie beside it.
    """
    fitted = base.with_absolute_paths().with_settings({"name": f"{base.name}_fitted", **settings})
    content = fitted.as_dict()
    defaults = Scenario().as_dict()
    for section, group in list(content.items()):
        if isinstance(group, dict) and section != "object":
            content[section] = {k: v for k, v in group.items() if v != defaults[section][k]}
    if hand:
        content["robot"]["hand"] = hand
    names = [*settings, "robot.hand"] if hand else list(settings)
    kept = {"version": None, "name": None} | {
        section: group for section, group in content.items() if group != {}
    }
    heading = f"# Fitted by slip-control identify: {', '.join(names) or 'nothing'}.\n"
    return heading + yaml.safe_dump(kept, sort_keys=False, allow_unicode=True)
