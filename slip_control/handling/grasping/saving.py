"""Writes a ranking's folder, which can be moved or shared as it is."""

import shutil
from pathlib import Path
from typing import Any

import yaml

from slip_control.handling.grasping.report import write_report
from slip_control.handling.grasping.search import Ranking
from slip_control.stored import save_json
from slip_control.trials.outputs import REPORT
from slip_control.trials.scenario import VERSION, Scenario

SCENARIO_FILE = "scenario.yaml"
RANKING_FILE = "grasps.json"
_MEASURED = ("diameter_m", "height_m", "depth_m")
_ALWAYS = {
    "object": ("shape", "mass_kg", "friction", "kinetic_ratio", "crush_force_n"),
    "pour": ("rate_kg_s", "total_kg"),
    "grip": ("split",),
}


def file_names(scenario: Scenario) -> list[str]:
    """What `save_grasps` will write."""
    return [SCENARIO_FILE, RANKING_FILE, REPORT, *filter(None, [_mesh_name(scenario)])]


def save_grasps(folder: Path, scenario: Scenario, ranking: Ranking) -> None:
    chosen = ranking.scenario(scenario).with_absolute_paths().as_dict()
    defaults = Scenario().as_dict()
    if name := _mesh_name(scenario):
        shutil.copyfile(scenario.object.mesh, folder / name)
        chosen["object"]["mesh"] = name
        chosen["object"] |= {size: defaults["object"][size] for size in _MEASURED}
    sized = () if name else ("diameter_m", "height_m")
    content = {"version": VERSION, "name": scenario.name}
    for section, settings in chosen.items():
        if isinstance(settings, dict):
            always = _ALWAYS.get(section, ()) + sized
            kept = {k: v for k, v in settings.items() if k in always or v != defaults[section][k]}
            content |= {section: kept} if kept else {}
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    heading = "# Written by `slip-control grasp`.\n"
    (folder / SCENARIO_FILE).write_text(heading + text, encoding="utf-8")
    save_json(folder / RANKING_FILE, ranking)
    write_report(folder / REPORT, scenario, ranking, warnings(scenario, ranking))


def warnings(scenario: Scenario, ranking: Ranking) -> list[str]:
    """What a user should know before trusting the saved grasp."""
    best = ranking.grasps[0]
    messages = []
    if not ranking.proven:
        messages.append(
            "no finalist held the whole pour uncrushed; the one that held most is saved"
        )
    if ranking.margin != scenario.grip.margin:
        messages.append(
            f"no finalist always held the pour with a grip margin of {scenario.grip.margin:g}, so "
            f"the scenario sets grip.margin to {ranking.margin:g}"
        )
    if not best.force_closure:
        messages.append(
            "the saved grasp has no force closure: it carries weight, but not every push"
        )
    return messages


def _mesh_name(scenario: Scenario) -> str:
    return scenario.object.mesh and f"object{Path(scenario.object.mesh).suffix.lower()}"


class _Dumper(yaml.SafeDumper):
    """Writes a vector on one line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)
