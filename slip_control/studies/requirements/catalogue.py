"""The requirements file: needs, measures, simulation requirements, targets, and their traces."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from slip_control.errors import InputError
from slip_control.limits import YAML_BYTES
from slip_control.resources import resource
from slip_control.stored import check_version, read_text
from slip_control.studies.requirements.campaigns import CAMPAIGNS
from slip_control.studies.requirements.demonstrations import DEMONSTRATIONS
from slip_control.studies.requirements.measures import QUANTITIES, Aggregate
from slip_control.trials.limits import Limit, parse_limit
from slip_control.trials.measure_table import Measure, Row
from slip_control.trials.statistics import LEVELS
from slip_control.yaml_text import compose_yaml, invalid_yaml

VERSION = 1
Section = Literal["needs", "measures", "requirements", "targets", "field"]
SECTIONS = {
    "needs": "Stakeholder needs",
    "measures": "Measures of effectiveness",
    "requirements": "Simulation requirements",
    "targets": "Project targets",
    "field": "Targets for a robot that we did not model",
}
_CHOICES: dict[str, Collection[str]] = {
    "quantity": QUANTITIES,
    "also": [name for name, measure in QUANTITIES.items() if not isinstance(measure, Aggregate)],
    "statistic": LEVELS,
    "campaigns": CAMPAIGNS,
    "demonstration": DEMONSTRATIONS,
}
_OF_A_TEST = ("campaigns", "threshold", "statistic", "objective", "min_trials", "cases", "also")
NOT_IN_XML = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


class Requirement(BaseModel):
    """One entry of the requirements file. docs/verification.md explains the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    section: Section
    id: str = Field(min_length=1)
    title: str = Field(min_length=1)
    text: str = ""
    traces: tuple[str, ...] = ()
    quantity: str | None = None
    statistic: str | None = None
    campaigns: tuple[str, ...] = ()
    threshold: str | None = None
    objective: str | None = None
    min_trials: int | None = Field(None, ge=1)
    demonstration: str | None = None
    requires: str | None = None
    cases: tuple[str, ...] = ()
    also: tuple[str, ...] = ()

    @field_validator("*", mode="before")
    @classmethod
    def _tidy(cls, value: Any, info: Any) -> Any:
        name = info.field_name
        if name in ("traces", "campaigns", "cases", "also"):
            items = value.split(",") if isinstance(value, str) else value
            if isinstance(items, list) and all(isinstance(item, str) for item in items):
                return tuple(dict.fromkeys(_chosen(name, item) for item in items if item.strip()))
            raise ValueError("must be a list of names, such as [first, second]")
        return _chosen(name, value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_way_to_verify(self) -> Self:
        if self.section == "needs" and self.traces:
            raise ValueError("traces: a need has none; the other sections trace to it")
        if self.quantity is None:
            if given := [name for name in _OF_A_TEST if getattr(self, name)]:
                raise ValueError(f"{given[0]}: needs a quantity, from {', '.join(QUANTITIES)}")
            return self
        if self.demonstration:
            raise ValueError("has both a quantity and a demonstration; make it two entries")
        number = not (self.measure.is_share or isinstance(self.measure, Aggregate))
        for name in _OF_A_TEST[: 2 + number]:
            if not getattr(self, name):
                hint = f"; choose from {', '.join(_CHOICES[name])}" if name in _CHOICES else ""
                raise ValueError(f"{name}: is missing{hint}")
        if self.statistic and not number:
            how = "is counted as a share" if self.measure.is_share else "has its own"
            raise ValueError(f"statistic: {self.quantity} {how}, so leave it out")
        cases = dict.fromkeys(
            case.name for name in self.campaigns for case in CAMPAIGNS[name].cases
        )
        if strangers := [case for case in self.cases if case not in cases]:
            raise ValueError(f"cases: {strangers[0]!r} is unknown; choose from {', '.join(cases)}")
        threshold, objective = self.limits()
        aim = (objective or threshold).value
        if aim != threshold.value and not threshold.holds(aim):
            raise ValueError("objective: is easier than the threshold")
        return self

    @property
    def measure(self) -> Measure:
        """That of an entry that has a quantity."""
        return QUANTITIES[str(self.quantity)]

    def counts(self, row: Row) -> bool:
        """Whether that trial is among those that it speaks of."""
        return row["campaign"] in self.campaigns and (not self.cases or row["case"] in self.cases)

    def limits(self) -> tuple[Limit, Limit | None]:
        """The threshold and the objective of an entry that has a quantity."""
        return self._limit("threshold"), self._limit("objective") if self.objective else None

    def _limit(self, name: str) -> Limit:
        try:
            return parse_limit(getattr(self, name), self.measure)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error


def shipped_file() -> Path:
    return resource("config", "requirements.yaml")


@cache
def shipped_requirements() -> tuple[Requirement, ...]:
    return load_requirements(shipped_file())


def load_requirements(path: Path) -> tuple[Requirement, ...]:
    """By section. With `extends: shipped`, its entries join ours, or change those of their id."""
    content = _read(path)
    check_version(path, content.pop("version", VERSION), VERSION)
    base = content.pop("extends", None)
    if base is not None and str(base).strip().lower() != "shipped":
        raise InputError(path, "extends", f"can only be `shipped`, not {base!r}")
    known = {entry.id: entry for entry in shipped_requirements()} if base else {}
    seen = set()
    for section, entries in content.items():
        if section not in SECTIONS:
            choices = ", ".join(("version", "extends", *SECTIONS))
            raise InputError(path, section, f"is unknown; choose from {choices}")
        if not isinstance(entries or [], list):
            raise InputError(path, section, "must be a list; start each entry with `- id:`")
        for number, fields in enumerate(entries or [], start=1):
            entry = _entry(path, section, number, fields, known)
            if entry.id in seen:
                raise InputError(path, entry.id, "is the id of two entries")
            seen.add(entry.id)
            known[entry.id] = entry
    if not known:
        raise InputError(path, None, f"has no entry under {', '.join(SECTIONS)}")
    needs = [entry.id for entry in known.values() if entry.section == "needs"]
    for entry in known.values():
        if strangers := [need for need in entry.traces if need not in needs]:
            hint = f"choose from {', '.join(needs)}" if needs else "add it, or `extends: shipped`"
            raise InputError(path, entry.id, f"traces: {strangers[0]} is not a need; {hint}")
    return tuple(sorted(known.values(), key=lambda entry: list(SECTIONS).index(entry.section)))


def _entry(
    path: Path, section: str, number: int, fields: Any, known: dict[str, Requirement]
) -> Requirement:
    where = f"{section}, entry {number}"
    if not isinstance(fields, dict):
        raise InputError(path, where, "must have fields, such as `id:` and `title:`")
    name = _chosen("id", fields["id"]) if isinstance(fields.get("id"), str) else ""
    before = known[name].model_dump(mode="json") if name in known else {}
    # A field that is left empty takes its default, which is how a shipped one is cleared.
    given = {key: value for key, value in (before | fields).items() if value not in ("", None)}
    try:
        return Requirement.model_validate(given | {"section": section})
    except ValidationError as error:
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        choices = ", ".join(list(Requirement.model_fields)[1:])
        cause = {
            "extra_forbidden": f"is unknown; choose from {choices}",
            "missing": "is missing",
            "string_type": "must be text; put it in quotes",
        }.get(first["type"], first["msg"].removeprefix("Value error, "))
        field = ": ".join([name or where, *map(str, first["loc"])])
        raise InputError(path, field, cause) from error


def _chosen(field: str, text: str) -> str:
    """One line of text; for a field with fixed choices, one of them."""
    text = " ".join(NOT_IN_XML.sub(" ", text).split())
    if field in _CHOICES and text.lower() not in _CHOICES[field]:
        raise ValueError(f"{text!r} is unknown; choose from {', '.join(_CHOICES[field])}")
    return text.lower() if field in _CHOICES else text


class _TextLoader(yaml.BaseLoader):
    """Every value is text, so that the id `1.10` is not the number 1.1. Keys may not repeat."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        fields = {}
        for key, value in node.value:
            if (name := str(key.value).strip().lower()) in fields:
                raise yaml.MarkedYAMLError(None, None, f"{name} is given twice", key.start_mark)
            fields[name] = self.construct_object(value, deep=True)
        return fields


def _read(path: Path) -> dict[str, Any]:
    hint = "; quote text that holds `: ` or starts with a sign such as >"
    root = compose_yaml(read_text(path, YAML_BYTES), path, hint=hint)
    try:
        content = root and _TextLoader("").construct_document(root)
    except yaml.YAMLError as error:
        raise invalid_yaml(error, path) from error
    if not isinstance(content, dict):
        raise InputError(path, None, f"must hold lists under {', '.join(SECTIONS)}")
    return content
