"""The tables of docs/ros_reference.md."""

from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "ros_reference.md").read_text()


def table(title):
    """The other cells of each row of that section, by the row's first."""
    section = PAGE.partition(f"## {title}\n")[2].partition("\n## ")[0]
    rows = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("| `")]
    return {row[0].strip(" `"): [cell.strip(" `") for cell in row[1:]] for row in rows}
