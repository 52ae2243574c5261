from collections import Counter
from shutil import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from slip_control.errors import InputError
from slip_control.resources import resource
from slip_control.stored import load_json, save_json
from slip_control.studies.sweeps.axes import Axis, parse_steps
from slip_control.studies.sweeps.plan import Plan, scenario_of
from slip_control.studies.sweeps.planning import Request, make_plan
from slip_control.studies.sweeps.study import load_study
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.scenario import load_scenario


@given(st.integers(-999, 999), st.integers(-99, 99).filter(bool), st.integers(0, 40))
def test_steps_reach_their_stop_exactly(start, step, count):
    text = f"{start / 100}:{(start + count * step) / 100}:{step / 100}"
    assert parse_steps(text, "", "") == [(start + i * step) / 100 for i in range(count + 1)]


def test_the_thesis_study_has_ten_seeds_at_each_of_18_speeds():
    plan = make_plan(load_study("j2_speed"))
    speeds = Counter(plan.values(trial)["grip.j2_speed_rad_s"] for trial in range(plan.count))
    assert speeds == {hundredths / 100: 10 for hundredths in range(10, 96, 5)}


def test_the_envelope_study_draws_the_envelope():
    plan = make_plan(load_study("envelope")).model_copy(update={"seed": 1000})
    assert [plan.values(trial) for trial in range(50)] == [*map(draw_envelope, range(1000, 1050))]


def test_every_kind_of_setting_can_be_varied(tmp_path):
    vary = {
        "scenario": "bottle, soft_cup",
        "grip.enabled": "yes,false",
        "detector.samples_after": "5:10:5",
        "pour.load_share": "null,6e-1",
        "grasp.object_position_m": "[0, -0.05, 0.13],[0, -0.06, 0.13]",
        "object.mass_kg": np.array([0.02, 0.03]),
    }
    plan = make_plan(Request(vary=vary, settings={"pour.total_kg": 0.1}))
    assert len({repr(plan.values(trial)) for trial in range(plan.count)}) == 64
    last = ["soft_cup", False, 10, 0.6, [0, -0.06, 0.13], 0.03]
    assert list(plan.values(63).values()) == last
    changes = dict(zip(list(vary)[1:], last[1:], strict=True)) | {"pour.total_kg": 0.1}
    expected = load_scenario("soft_cup").with_settings(changes)
    assert scenario_of(plan.settings(plan.values(63))) == expected
    save_json(tmp_path / "sweep.json", plan)
    assert not plan.differences(load_json(tmp_path / "sweep.json", Plan))


def test_draws_have_their_distributions():
    def sample(**axis):
        rng = np.random.default_rng(0)
        return [Axis(key="", drawn=True, **axis).draw(rng) for _ in range(600)]

    assert stats.kstest(sample(low=1e-6, high=3e-6), stats.uniform(1e-6, 2e-6).cdf).pvalue > 0.01
    logs = sample(low=1e-5, high=10, log=True)
    assert stats.kstest(logs, stats.loguniform(1e-5, 10).cdf).pvalue > 0.01
    assert set(sample(low=1, high=3, whole=True)) == {1, 2, 3}
    assert set(sample(values=["a", "b"])) == {"a", "b"}


def test_a_study_as_people_type_it(tmp_path):
    (tmp_path / "cup.yaml").write_text("object: {mass_kg: 0.07}")
    model = copy(resource("config", "models", "control.json"), tmp_path)
    text = """Scenario: cup.yaml
set: {grip: {enabled: no}, detector.model: control.json}
vary:
\tdetector.samples_after: 1:10:3  # YAML would read this in base 60.
\tdetector.name: [vibration, correlation]
draw:
repeats: 2
"""
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    plan = make_plan(load_study(tmp_path / "study.yaml"))
    assert [axis.values for axis in plan.axes] == [[1, 4, 7, 10], ["vibration", "correlation"]]
    assert list(plan.files) == [model]
    settings = plan.scenarios["cup"]
    assert (plan.count, settings["object"]["mass_kg"], settings["grip"]["enabled"]) == (16, 0.07, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2", "upgrade"),
        ("repeat: 3", "repeat: is not known"),
        ("repeats: 0", "whole number"),
        ("vary: 3", "must hold settings"),
        ("seed: 1\nseed: 2", "given twice"),
        ("draw: {object.friction: [0.5, 1]}", "a range or two choices"),
        ("vary: {object.friction: 1:3:1}", r"study\.yaml: object\.friction: must be less"),
        ("vary: [", "not valid YAML"),
    ],
)
def test_a_bad_study_is_refused(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        make_plan(load_study(tmp_path / "study.yaml"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary object.frction=0.5:1:0.1", "did you mean object.friction"),
        ("--vary object.friction=1:3:1", "--vary: object.friction: must be less"),
        ("--vary object.friction=0.5:1", "use --draw"),
        ("--vary object.friction=0.5:1:0", "never lead"),
        ("--vary object.friction=1:0.5:0.1", "never lead"),
        ("--vary object.friction=0,5:1:0,1", "use a decimal point"),
        ("--vary object.friction=0.5:1:1e-9", "the limit for a sweep"),
        ("--vary object.friction=0.5,,1", "empty value"),
        ("--vary object.friction=0.5,0.50", "given twice"),
        ("--vary object.friction", "KEY=VALUES"),
        ("--vary object.friction=1 --set object.friction=1", "only one of"),
        ("--vary detector.model=control,missing.json", "missing.json"),
        ("--draw object.friction=1:0.5", "LOW must be less"),
        ("--draw pour.total_kg=0:1:log", "above 0"),
        ("--draw grip.enabled=0:1", "a list"),
        ("--repeats 1000000", "the limit for a sweep"),
        ("--goal speed", "choose from held"),
        ("--timeout 0", "above 0"),
        ("--study envelop", "shipped studies are envelope"),
        ("envelope", "use --study envelope"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(cli, tmp_path, options, message):
    status, printed, errors = cli("sweep", "--out", "out", *options.split())
    assert (status, printed) == (2, "")
    assert message in errors
    assert not list(tmp_path.iterdir())
