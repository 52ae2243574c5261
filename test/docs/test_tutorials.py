"""The tutorials' commands run, and print what the pages say. test/ros runs the real robot's."""

import re

import pytest

from support.tutorials import TUTORIALS, Block, blocks, missing_lines, run_block, run_tutorial

PAGES = sorted(page.name for page in TUTORIALS.glob("*.md"))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in PAGES if name != "real_robot.md"])
def test_a_tutorial_runs_as_written(name, tmp_path):
    run_tutorial(name, tmp_path)


@pytest.mark.parametrize("name", PAGES)
def test_the_steps_are_numbered_and_show_their_output(name):
    numbers = re.findall(r"^## (\d+)\. ", (TUTORIALS / name).read_text(encoding="utf-8"), re.M)
    assert len(numbers) >= 3
    assert numbers == [str(count) for count in range(1, len(numbers) + 1)]
    assert sum(bool(block.expected) for block in blocks(TUTORIALS / name)) >= 3


def test_only_numbers_spaces_and_dots_may_differ_from_the_expected_output():
    expected = "Held   yes\nSlid 4.2 mm in ... s\nCrushed no"
    assert missing_lines(expected, "Held yes\nSlid -17 mm in about 3 s\nCrushed  no") == []
    assert missing_lines(expected, "Held no\nSlid 1 mm in 3 s\nCrushed no") == ["Held   yes"]


@pytest.mark.parametrize(("commands", "expected"), [("false\necho a", "a"), ("echo a", "b")])
def test_a_failed_command_or_other_output_fails_the_step(commands, expected, tmp_path):
    with pytest.raises(AssertionError, match="line 7"):
        run_block(Block("sh", commands, 7, expected=expected), tmp_path)
