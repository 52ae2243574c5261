"""Runs a tutorial of docs/tutorials as its reader would, and checks what the commands print.

A `sh` block is run, unless the line before it is `<!-- not run: the reason -->`. A `text` block
after it is the output to expect. A block with `title="name"` is saved under that name.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
TUTORIALS = ROOT / "docs" / "tutorials"
_NUMBER = r"[-+−]?\d+(?:\.\d+)?(?:e[-+]?\d+)?"


@dataclass
class Block:
    language: str
    text: str
    line: int
    file_name: str | None = None
    not_run: str | None = None
    expected: str = ""


def blocks(page):
    """The page's commands and files, in order."""
    source = page.read_text(encoding="utf-8")
    lines, found = source.splitlines(), []
    for token in MarkdownIt().parse(source):
        if token.type != "fence":
            continue
        language, first = token.info.partition(" ")[0], token.map[0]
        title = re.search(r'title="(.+)"', token.info)
        reason = re.fullmatch(r"\s*<!-- not run: (.+) -->", lines[first - 1])
        if title or language == "sh":
            name, why = title and title[1], reason and reason[1]
            found.append(Block(language, token.content, first + 1, name, why))
        elif language == "text" and found:
            found[-1].expected += token.content
    return found


def missing_lines(expected, output):
    """Any number stands for any number, `...` for anything, and a run of spaces for any other."""

    def plain(text):
        return re.sub(_NUMBER, "0", re.sub(r"[ \t]+", " ", text))

    def pattern(line):
        return ".*".join(re.escape(part.strip()) for part in plain(line).split("..."))

    return [line for line in expected.splitlines() if not re.search(pattern(line), plain(output))]


def run_block(block, folder, environment=None, timeout_s=600):
    """Gives what it printed, on both streams."""
    if block.file_name:
        (folder / block.file_name).write_text(block.text, encoding="utf-8")
        return ""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-c", block.text],
        cwd=folder,
        env=os.environ | {"PATH": path, "COLUMNS": "100"} | (environment or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout_s,
        check=False,
    )
    where = f"the commands at line {block.line} printed:\n{done.stdout}"
    # A step may show a refusal, if its expected output says so.
    assert done.returncode == 0 or "error" in block.expected.lower(), where
    assert "Traceback" not in done.stdout, where
    assert missing_lines(block.expected, done.stdout) == [], where
    return done.stdout


def run_tutorial(name, folder, environment=None):
    """Gives what each block printed."""
    runnable = [block for block in blocks(TUTORIALS / name) if not block.not_run]
    assert runnable
    return [run_block(block, folder, environment) for block in runnable]
