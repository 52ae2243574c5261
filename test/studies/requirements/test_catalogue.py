import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.errors import InputError
from slip_control.studies.requirements.catalogue import (
    load_requirements,
    shipped_file,
    shipped_requirements,
)
from slip_control.studies.requirements.demonstrations import DEMONSTRATIONS
from slip_control.studies.requirements.verification import demonstrations_called_for, untraced
from slip_control.trials.limits import parse_limit
from slip_control.trials.measure_table import MEASURES
from support.made_up_trials import entries

HELD = "targets:\n- {id: A, title: a, quantity: held, campaigns: corrected, %s}"
TURN = "targets:\n- {id: A, title: a, quantity: rotation, campaigns: corrected, %s}"


def test_the_shipped_requirements_have_the_thesiss_identifiers_and_are_all_traced():
    shipped = shipped_requirements()
    ids = {entry.id for entry in shipped}
    for stem, count in (("SHR.1.1", 11), ("S.1.1.1", 12), ("S.1.1.2", 5), ("S.1.2", 8)):
        assert {f"{stem}.{number + 1}" for number in range(count)} <= ids
    limits = {e.id: [one.value for one in e.limits()] for e in shipped if e.section == "measures"}
    assert limits == {
        **{"PDS": [0.97, 0.99], "PFS": [0.03, 0.01], "TOS": [5, 2], "TOC": [0.2, 0.1]},
        **{"OD": [0.1, 0.05], "OR": [45, 20], "MGF": [1, 0.9], "OH": [0.97, 0.99]},
    }
    assert untraced(shipped) == []
    assert set(demonstrations_called_for(shipped)) == set(DEMONSTRATIONS)


def test_a_users_file_adds_entries_and_changes_shipped_ones(tmp_path):
    text = "extends: shipped\nmeasures:\n- {id: TOC, threshold: under 0.3 s, objective: }\n"
    mine = {e.id: e for e in entries(tmp_path, text + "needs:\n- {id: 1.10, title: no}")}
    assert len(mine) == len(shipped_requirements()) + 1
    assert mine["1.10"].title == "no"
    assert (mine["TOC"].limits()[0].value, mine["TOC"].objective) == (0.3, None)
    assert mine["TOC"].traces == ("SHR.1.1.7",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = shipped_file().read_text(encoding="utf-8").replace("\n", " \r\n")
    text = text.replace("quantity: held", "Quantity:\tHeld").replace("0 ms", "0\u00a0ms")
    (tmp_path / "saved.yaml").write_bytes(text.encode(encoding))
    assert load_requirements(tmp_path / "saved.yaml") == shipped_requirements()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("version: 2\nneeds: []", "upgrade slip_control"),
        ("need:\n- {id: A, title: a}", "need: is unknown; choose from"),
        ("needs: []", "has no entry"),
        ("needs: {id: A}", "must be a list"),
        ("needs:\n- {id: A, titel: a}", "A: titel: is unknown"),
        ("needs:\n- {title: a}", "needs, entry 1: id: is missing"),
        ("needs:\n- {id: A, title: a, title: b}", "line 2: title is given twice"),
        ("needs:\n- {id: A, title: a}\n- {id: A, title: b}", "A: is the id of two"),
        ("targets:\n- {id: A, title: a, traces: [B]}", "B is not a need"),
        ("targets:\n- {id: A, title: a, demonstration: os.system}", "choose from equipment"),
        ("targets:\n- {id: A, title: a, threshold: under 1 s}", "threshold: needs a quantity"),
        ("targets:\n- id: A\n  threshold: > 97 %", "line 3: .*quote"),
        (HELD % "threshold: above 0.97", "a number and %"),
        (HELD % "threshold: under 97 %", "must be `above` or `at least`"),
        (HELD % "threshold: above 100 %", "no share"),
        (HELD % "threshold: above 97 %, objective: above 90 %", "easier than"),
        (TURN % "threshold: under 5 deg", "statistic: is missing; choose from median"),
        (TURN % "threshold: under 5 mm, statistic: p95", "a number and °"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, said):
    with pytest.raises(InputError, match=f"mine.yaml: .*{said}"):
        entries(tmp_path, text)


@given(st.integers(1, 9999), st.sampled_from(["at most {} ms", "<={}ms", "≤ {}  MS"]))
def test_a_limit_means_the_same_in_any_spelling(number, form):
    quantity = MEASURES["correction_time"]
    for text in (form.format(number), f"At most {number / 1000} s"):
        limit = parse_limit(text, quantity)
        assert limit.holds(number * 1e-3)
        assert not limit.holds(number * 1e-3 + 1e-6)
