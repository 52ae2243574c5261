from pathlib import Path

from slip_control.trials.scenario import load_scenario, setting_fields, setting_meaning


def test_the_manual_lists_the_settings_as_they_are(cli):
    page = Path(__file__).parents[2] / "docs" / "settings.md"
    assert cli("settings", "--markdown")[1] == page.read_text(encoding="utf-8"), "run `make docs`"


def test_every_setting_is_explained():
    assert [key for key in setting_fields() if not setting_meaning(key)] == []


def test_the_printed_settings_are_a_scenario_file(cli, tmp_path):
    (tmp_path / "paper_cup.yaml").write_text(cli("settings", "paper_cup")[1], encoding="utf-8")
    assert load_scenario(tmp_path / "paper_cup.yaml") == load_scenario("paper_cup")
