"""The reference says what the code says."""

import runpy

import pytest

import slip_control as sc
from support.tutorials import ROOT

DOCS = ROOT / "docs"


@pytest.mark.slow
def test_the_generated_parts_are_up_to_date():
    filled = runpy.run_path(str(DOCS / "make_reference.py"))["filled"]
    pages = {page.name: page.read_text(encoding="utf-8") for page in DOCS.glob("*.md")}
    assert sum("<!-- generated: " in text for text in pages.values()) >= 4
    assert [name for name, text in pages.items() if filled(text) != text] == [], "run `make docs`"


def test_every_public_name_is_in_the_reference():
    page = (DOCS / "api_reference.md").read_text(encoding="utf-8")
    assert [name for name in sc.__all__ if f"### `{name}`" not in page] == []
