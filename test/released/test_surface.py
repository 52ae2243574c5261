"""Everything that version 0.1.0 offered to a program is still there. Additions are allowed."""

from pkgutil import resolve_name

import pytest
from released import surface

import slip_control as sc

RELEASED = surface.released()
DELETED = {"slip_control.ros1.definition": ["Field"]}
"""Undocumented classes that nothing replaces. docs/compatibility.md must name each."""


def call_problems(then, now):
    """Why a call that fitted the parameters `then` might fail, or differ, with those of `now`."""

    def positional(texts):
        stop = next((at for at, text in enumerate(texts) if text[0] == "*"), len(texts))
        return [text.partition("=")[0] for text in texts[:stop]]

    def defaults(texts):
        return dict(text.partition("=")[::2] for text in texts if text != "*")

    problems = []
    if positional(now)[: len(positional(then))] != positional(then):
        problems.append(f"took {positional(then)} in order, and takes {positional(now)}")
    old, new = defaults(then), defaults(now)
    for name, default in old.items():
        if name not in new:
            problems.append(f"has lost {name}")
        elif default and new[name] != default and not (default == "..." and new[name]):
            problems.append(f"has changed the default of {name} from {default}")
    added = {name: default for name, default in new.items() if name not in old and name[0] != "*"}
    return problems + [f"now needs {name}" for name, default in added.items() if not default]


@pytest.mark.parametrize(
    ("now", "problems"),
    [
        (["a", "b=1", "new=0", "*", "c=...", "newer=0"], 0),
        (["a=0", "b=1", "c=None"], 0),
        (["a", "new=0", "b=1", "*", "c=..."], 1),
        (["a", "*", "b=1", "c=..."], 1),
        (["a", "b=2", "*", "c=..."], 1),
        (["a", "b=1", "*", "c"], 1),
        (["a", "b=1", "*", "renamed"], 2),
    ],
)
def test_a_broken_call_is_told_from_an_addition(now, problems):
    assert len(call_problems(["a", "b=1", "*", "c=..."], now)) == problems


@pytest.mark.parametrize("module", RELEASED["modules"])
def test_a_module_gives_its_classes(module):
    assert surface.missing_classes(module, RELEASED["modules"][module]) == DELETED.get(module, [])


def test_the_manual_names_each_deleted_class():
    page = (surface.PACKAGE.parent / "docs" / "compatibility.md").read_text()
    deleted = [f"{module}.{name}" for module, names in DELETED.items() for name in names]
    assert [name for name in deleted if f"`{name}`" not in page] == []


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_promised_name_is_used_as_it_was(name):
    then, value = RELEASED["names"][name], resolve_name(name)
    module, _, short = name.partition(":")
    if module in surface.EXPORTING:
        assert short in resolve_name(module).__all__
    if "value" in then:
        assert repr(value) == then["value"]
    if "members" in then:
        assert {key: value[key].value for key in then["members"]} == then["members"]
    if "attributes" in then:
        assert set(then["attributes"]) - set(surface.attributes(value)) == set()
    if "parameters" in then:
        assert call_problems(then["parameters"], surface.parameters(value)) == []
    for method, parameters in then.get("methods", {}).items():
        assert call_problems(parameters, surface.parameters(getattr(value, method))) == [], method


def test_the_attributes_that_only_instances_have():
    from slip_control.experiments.trial import Trial

    trial = Trial(sc.load_scenario("bottle"), 3)
    assert (trial.scenario.name, trial.seed, trial.sim.time_s) == ("bottle", 3, 0)
    assert trial.task.began_s == {}
    assert isinstance(trial.loop, sc.GripLoop)
    assert trial.loop.perception.alarms == 0
    assert trial.loop.controller.status.state == "taring"
    assert not trial.loop.supervisor.stopped
    error = sc.InputError("cup.yaml", "mass_kg", "is negative")
    assert isinstance(error, ValueError)
    assert (error.source, error.field, error.cause) == ("cup.yaml", "mass_kg", "is negative")


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_takes_what_it_took(command):
    then, now = RELEASED["commands"][command], surface.commands()[command]
    old, new = (dict(enumerate(one["arguments"])) | one["options"] for one in (then, now))
    assert set(old) - set(new) == set()
    for key, facts in new.items():
        before = old.get(key, facts | {"required": False})
        assert before["required"] or not facts["required"], key
        assert facts["many"] or not before["many"], key
        assert facts["flag"] == before["flag"], key
        assert before["required"] or facts["default"] == before["default"], key


def test_every_setting_keeps_its_default():
    now = surface.settings()
    assert {key: now.get(key, "missing") for key in RELEASED["settings"]} == RELEASED["settings"]


def test_every_setting_can_still_be_set():
    assert sc.load_scenario("rigid_cup", RELEASED["settings"]) == sc.load_scenario()


@pytest.mark.parametrize("name", ["rigid_cup", "soft_cup", "paper_cup", "bottle", "no_slip"])
def test_a_shipped_scenario_keeps_its_name(name):
    assert sc.load_scenario(name).name == name


@pytest.mark.parametrize("part", RELEASED["ros"])
def test_the_ros_interface(part):
    assert set(RELEASED["ros"][part]) - set(surface.ros()[part]) == set()
