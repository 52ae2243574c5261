"""Every link of the manual, and every page that the code names, leads somewhere."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from support.tutorials import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE = ("slip_control", "config", "launch", "benchmarks", "docker", "scripts", "docs/examples")


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [url for one in inline if (url := one.attrGet("href") or one.attrGet("src"))]


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    headings = (found[at + 1].content for at, one in enumerate(found) if one.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def leads_somewhere(url, page):
    parts = urlsplit(url)
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    return target.exists() and (not parts.fragment or unquote(parts.fragment) in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_has_no_broken_link(page):
    local = (url for url in links(page) if not urlsplit(url).scheme)
    assert [url for url in local if not leads_somewhere(url, page)] == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`: c\n\n| x |\n|---|\n| [1](#a-b-c) [2](#d) ![3](e.png) |\n")
    assert [leads_somewhere(url, page) for url in links(page)] == [True, False, False]


def test_every_page_and_picture_is_linked_to():
    linked = {(page.parent / urlsplit(url).path).resolve() for page in PAGES for url in links(page)}
    files = [*PAGES[1:], *(ROOT / "docs" / "images").iterdir()]
    assert [str(path.relative_to(ROOT)) for path in files if path not in linked] == []


def test_the_code_names_only_pages_that_exist():
    files = (path for folder in CODE for path in (ROOT / folder).rglob("*"))
    texts = (path.read_text() for path in files if path.suffix in (".py", ".yaml", ".html", ".sh"))
    named = {url for text in texts for url in re.findall(r"docs/[\w/]+\.md(?:#[\w-]+)?", text)}
    assert named
    assert [url for url in named if not leads_somewhere(url, ROOT / "README.md")] == []
