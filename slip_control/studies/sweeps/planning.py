"""Turns what a user asked for into a plan, and refuses bad settings before any trial runs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import numpy as np

from slip_control.errors import InputError
from slip_control.limits import SWEEP_TRIALS
from slip_control.recordings.provenance import dotted, named_files
from slip_control.settings import plain_value
from slip_control.software import file_digest, software
from slip_control.studies.sweeps.axes import (
    Axis,
    check_count,
    parse_span,
    parse_steps,
    show,
    split_list,
)
from slip_control.studies.sweeps.plan import SCENARIO, SIMULATE, Plan, scenario_of
from slip_control.trials.loop import check_simulated_loop
from slip_control.trials.scenario import (
    DEFAULT,
    Scenario,
    load_scenario,
    parse_override,
    setting_fields,
)

_MOST_POINTS_CHECKED = 200


@dataclass
class Request:
    """A sweep as it was asked for.

    Attributes:
        settings: Fixed changes to the scenario, by dotted key.
        vary: For each key, its values or the text START:STOP:STEP or `a,b,c`.
        draw: For each key, a tuple (low, high), a list of choices, or the text LOW:HIGH[:log].
        sources: For errors, the file that gave a key; by default an option is named.
    """

    scenario: str | Path | Scenario = DEFAULT
    settings: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, Any] = field(default_factory=dict)
    draw: dict[str, Any] = field(default_factory=dict)
    repeats: int = 1
    seed: int = 0
    paired: bool = False
    record: bool = False
    sources: dict[str, str] = field(default_factory=dict)
    function: str = SIMULATE

    def change(
        self,
        scenario: str | Path | Scenario | None,
        settings: Mapping[str, Any],
        vary: Mapping[str, Any],
        draw: Mapping[str, Any],
        repeats: int | None,
        seed: int | None,
        paired: bool | None = None,
    ) -> None:
        """What is given here takes the place of what a study said of the same key."""
        parts = self.settings, self.vary, self.draw
        for key in (*settings, *vary, *draw, *([SCENARIO] if scenario else [])):
            self.sources.pop(key, None)
            for part in parts:
                part.pop(key, None)
        for part, given in zip(parts, (settings, vary, draw), strict=True):
            part.update(given)
        if scenario and SCENARIO in self.vary | self.draw:
            raise InputError("sweep", SCENARIO, "it is varied, so name it only in that list")
        self.scenario = scenario or self.scenario
        self.repeats = self.repeats if repeats is None else repeats
        self.paired = self.paired if paired is None else bool(paired)
        self.seed = self.seed if seed is None else seed


def make_plan(request: Request) -> Plan:
    """Raises `InputError` for a setting that is unknown or out of range, or a missing file."""
    for name, least in (("repeats", 1), ("seed", 0)):
        value = getattr(request, name)
        if not isinstance(value, int | np.integer) or not least <= value < 2**62:
            raise InputError(name, None, f"must be a whole number from {least}, not {value!r}")
    if request.paired and not request.vary:
        raise InputError("--paired", None, "needs a grid whose points it can pair; add --vary")
    for key, times in Counter([*request.settings, *request.vary, *request.draw]).items():
        if times > 1:
            cause = "give it to only one of set, vary and draw"
            raise InputError(request.sources.get(key, "sweep"), key, cause)
    check_count(request.vary, int(request.repeats), request.sources)
    names = request.vary.get(SCENARIO, request.draw.get(SCENARIO, [request.scenario]))
    bases: dict[str, Scenario] = {}
    for name in split_list(names) if isinstance(names, str) else names:
        base = name if isinstance(name, Scenario) else load_scenario(name)
        if base.name in bases:
            raise InputError("--vary", SCENARIO, f"two of them have the name {base.name}")
        sources = dict.fromkeys(request.sources.get(key, "--set") for key in request.settings)
        changed = base.with_settings(request.settings, " or ".join(sources))
        bases[base.name] = changed.with_absolute_paths()
    if not bases:
        raise InputError("--vary", SCENARIO, "has no values")
    builder = AxisBuilder(bases, request.sources)
    axes = [builder.axis(key, given, False) for key, given in request.vary.items()]
    axes += [builder.axis(key, given, True) for key, given in request.draw.items()]
    plan = Plan(
        axes=axes,
        repeats=request.repeats,
        seed=request.seed,
        version=2 if request.paired else 1,
        paired=request.paired,
        record=request.record,
        function=request.function,
        files=builder.files,
        software=software(),
        scenarios={name: base.as_dict() for name, base in bases.items()},
    )
    SWEEP_TRIALS.check(plan.count, "sweep")
    _check_points(plan)
    return plan


def _check_points(plan: Plan) -> None:
    """Check the grid's points, and build the loop of each named choice, which reads its files."""
    points = plan.count // plan.repeats
    built = set()
    for point in range(0, points, max(points // _MOST_POINTS_CHECKED, 1)):
        values = plan.values(point * plan.repeats)
        chosen = scenario_of(plan.settings(values))
        if (names := tuple(one for one in values.values() if isinstance(one, str))) not in built:
            built.add(names)
            check_simulated_loop(chosen)


class AxisBuilder:
    """Passes every value through a scenario, and notes the files that they name."""

    def __init__(self, bases: Mapping[str, Scenario], sources: Mapping[str, str]) -> None:
        self._bases = bases
        self._kind = type(next(iter(bases.values())))
        self._sources = sources
        self.files: dict[str, str] = {}
        for base in bases.values():
            self._note_files(dotted(base.as_dict()))

    def axis(self, key: str, given: Any, drawn: bool) -> Axis:
        if key == SCENARIO:
            return Axis(key=key, drawn=drawn, values=list(self._bases))
        source = self._sources.get(key, "--draw" if drawn else "--vary")
        known = setting_fields(self._kind).get(key)
        kinds = (known.annotation, *get_args(known.annotation)) if known else ()
        if drawn and isinstance(given, tuple):
            given = ":".join(map(str, given))
        if isinstance(given, str) and ":" in given and "{" not in given and str not in kinds:
            if bool in kinds:
                raise InputError(source, key, "is a switch, so give it a list: true,false")
            if drawn:
                span = parse_span(given, source, key)
                for end in (span.low, span.high):
                    self._value(key, end, source)
                return span.model_copy(update={"whole": int in kinds})
            given = parse_steps(given, source, key)
            self._value(key, given[-1], source)  # If it is out of range, say so without the wait.
        elif isinstance(given, str):
            given = [_typed(key, item, source, self._kind) for item in split_list(given)]
        if not np.iterable(given) or not (values := [self._value(key, v, source) for v in given]):
            raise InputError(source, key, f"must be a list of values, not {given!r}")
        value, times = Counter(map(show, values)).most_common(1)[0]
        if times > 1:
            raise InputError(source, key, f"{value} is given twice; use --repeats to repeat it")
        return Axis(key=key, drawn=drawn, values=values)

    def _value(self, key: str, value: Any, source: str) -> Any:
        """The value as a scenario holds it: of the setting's type, and a path made absolute."""
        value = plain_value(value)
        changed = next(iter(self._bases.values())).with_settings({key: value}, source)
        held: Any = (changed.with_absolute_paths() if isinstance(value, str) else changed).as_dict()
        for part in key.split(".", 2):
            held = held[part]
        self._note_files({key: held})
        return held

    def _note_files(self, flat: Mapping[str, Any]) -> None:
        for _, path in named_files(flat):
            if digest := file_digest(path):
                self.files[str(Path(path).resolve())] = digest


def _typed(key: str, text: str, source: str, kind: type[Scenario]) -> Any:
    if not text:
        raise InputError(source, key, "has an empty value; write a list as a,b,c")
    try:
        return text if key == "name" else parse_override(f"{key}={text}", kind)[1]
    except InputError as error:
        raise InputError(source, key, error.cause) from error
