"""Writes a ranking's folder, which can be moved or shared as it is."""

from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml

from slip_control.handling.grasping import face_report, report
from slip_control.handling.grasping.face_search import FaceRanking
from slip_control.handling.grasping.search import Ranking
from slip_control.sim import urdf_object
from slip_control.sim.textures import texture_files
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
    return [SCENARIO_FILE, RANKING_FILE, REPORT, *_object_files(scenario)]


def save_grasps(
    folder: Path, scenario: Scenario, ranking: Ranking | FaceRanking, notes: Sequence[str] = ()
) -> None:
    chosen = ranking.scenario(scenario).with_absolute_paths().as_dict()
    defaults = Scenario().as_dict()
    defaults["grasp"] = dict.fromkeys(defaults["grasp"])
    files = _object_files(scenario)
    for name, source in files.items():
        (folder / name).write_bytes(source.read_bytes() if isinstance(source, Path) else source)
    if name := next(iter(files), ""):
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
    heading += "" if ranking.proven else "# This grasp failed its trials; see report.html.\n"
    (folder / SCENARIO_FILE).write_text(heading + text, encoding="utf-8")
    save_json(folder / RANKING_FILE, ranking)
    pages(ranking).write_report(
        folder / REPORT, scenario, ranking, [*notes, *warnings(scenario, ranking)]
    )


def pages(ranking: Ranking | FaceRanking) -> ModuleType:
    """The module with that ranking's `COLUMNS`, `table_row`, `summary` and `write_report`."""
    return face_report if isinstance(ranking, FaceRanking) else report


def warnings(scenario: Scenario, ranking: Ranking | FaceRanking) -> list[str]:
    """What a user should know before trusting the saved grasp."""
    best = ranking.grasps[0]
    messages = []
    if ranking.margin != scenario.grip.margin:
        messages.append(
            f"no finalist always held with a grip margin of {scenario.grip.margin:g}, so the "
            f"scenario sets grip.margin to {ranking.margin:g}"
        )
    if x_m := best.settings.get("lab.stand_x_m"):
        messages.append(
            f"the arm cannot make this grasp and carry it from {scenario.lab.stand_x_m:g} m away, "
            f"so the scenario sets lab.stand_x_m to {x_m:g}"
        )
    if isinstance(ranking, Ranking) and not ranking.grasps[0].force_closure:
        messages.append(
            "the saved grasp has no force closure: it carries weight, but not every push"
        )
    return messages


def _object_files(scenario: Scenario) -> dict[str, Path | bytes]:
    """The copies of the object's files, by their new names. The scenario names the first."""
    if "object.mesh" not in scenario.files():
        return {}
    path = Path(scenario.object.mesh)
    name = f"object{path.suffix.lower()}"
    if path.suffix.lower() != urdf_object.SUFFIX:
        return {name: path, **{one.name: one for one in texture_files(path).values()}}
    text, meshes = urdf_object.portable(path, "object")
    return {name: text.encode(), **meshes}


class _Dumper(yaml.SafeDumper):
    """Writes a vector on one line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)
