"""Plans, splits and folders, with a stand-in for the simulator."""

import csv
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import slip_control as sc
from slip_control.learning.dataset.splits import make_split
from slip_control.studies.datasets.plan import plan_dataset
from slip_control.studies.datasets.running import run_dataset
from support.cheap_trials import starts

OUTPUTS = ("dataset.json", "data_card.md", "trials.csv")


def cheap(log=None, orders=None, scenario=None, **vary):
    name = {"name": json.dumps({"log": str(log), **(orders or {})})} if log else {}
    plan = plan_dataset(scenario, name, vary, {})
    return plan.model_copy(update={"function": "support.cheap_trials:arrays"})


def test_every_pass_covers_the_grid_and_a_part_of_one_is_mixed():
    plan = cheap(**{"robot.sensor": "uskin,biotac,force_torque"})
    points = [tuple(plan.grid_point(trial).values()) for trial in range(48)]
    assert set(Counter(points).values()) == {2}
    assert len(set(points[:24])) == 24
    assert [len(set(levels)) for levels in zip(*points[:4], strict=True)] == [4, 2, 3]


def test_an_object_is_its_settings_and_not_its_scenarios_name():
    vary = {"scenario": "rigid_cup,no_slip,bottle", "object.mass_kg": "0.05,0.08"}
    plan = plan_dataset(None, {}, vary, {"object.friction": "0.5:1"})
    names = plan.objects(range(12))
    assert len(set(names.values())) == 4
    for trial, name in names.items():
        values = plan.values(trial)
        assert ("bottle" in name) == (values["scenario"] == "bottle")
        assert name.endswith(f"object.mass_kg={values['object.mass_kg']}")


def test_a_named_scenario_is_run_as_it_is():
    assert plan_dataset("bottle", {}, {}, {}).axes == []
    assert len(plan_dataset(None, {"grip.enabled": False}, {}, {}).grid) == 1


@given(st.lists(st.text("abcdef", max_size=2), min_size=1, max_size=60))
def test_a_split_has_every_trial_once_and_never_cuts_a_group(names):
    groups = dict(enumerate(names))
    split = make_split("object", groups, {trial: {"frames": 1} for trial in groups})
    parts = list(split.parts().values())
    assert sorted(trial for part in parts for trial in part.trials) == list(groups)
    assert sum(len({groups[trial] for trial in part.trials}) for part in parts) == len(set(names))
    assert len(split.train.groups) >= max(len(split.test.groups), 1)
    assert bool(split.note) == (len(set(names)) < 3) == (not split.validation.trials)


@pytest.mark.slow
def test_an_interrupted_set_is_readable_and_ends_as_an_undisturbed_one(tmp_path):
    plan = cheap(tmp_path, {3: "raise"})

    def interrupt(done, _):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_dataset(plan, 6, tmp_path / "a", 1, progress=interrupt)
    assert "Only 2 of 6" in sc.read_dataset(tmp_path / "a").description.notes[0]
    (tmp_path / "a/trials/00001.npz").write_bytes(b"cut short")
    made = run_dataset(plan, 8, tmp_path / "a", 1)
    assert [seed for seed, _, _ in starts(tmp_path)] == [0, 1, 1, 2, 3, 4, 5, 6, 7]
    run_dataset(plan, 8, tmp_path / "b", 2)
    for name in (*OUTPUTS, "trials/00001.npz"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()

    assert (made.description.failed, made.numbers()) == ([3], [0, 1, 2, 4, 5, 6, 7])
    with (tmp_path / "a/trials.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [bool(row["file"]) for row in rows] == [trial != 3 for trial in range(8)]
    tested = [int(row["trial"]) for row in rows if row["split_by_object"] == "test"]
    assert tested == made.numbers("test") == made.description.objects[rows[tested[0]]["object"]]
    with pytest.raises(sc.InputError, match="the set has 1 sensor and needs 3"):
        made.numbers("test", by="sensor")
    with pytest.raises(sc.InputError, match="holds another data set"):
        run_dataset(cheap(), 8, tmp_path / "a")


def test_a_set_without_slips_says_so_and_a_name_stays_text(tmp_path):
    scenario = sc.load_scenario(settings={"name": "a|b`<i>\n# c"})
    made = run_dataset(cheap(scenario=scenario), 1, tmp_path, 1)
    assert "No object slips" in made.description.notes[0]
    assert r"| `a\|b'<i> # c` |" in (tmp_path / "data_card.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--trials", 100_001], "the limit for a data set"),
        (["--vary", "robot.sensor=uskin,nothing"], "nothing"),
        (["--study", "paired.yaml"], "different splits"),
        (["envelope"], "use --study envelope"),
        (["--out", "."], "trials.csv: already exists"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, tmp_path, arguments, message):
    (tmp_path / "paired.yaml").write_text("paired: true")
    (tmp_path / "trials.csv").write_text("mine")
    status, _, err = cli("dataset", "--out", "set", *arguments)
    assert (status, message in err) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["paired.yaml", "trials.csv"]
