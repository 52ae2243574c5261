import csv

import numpy as np
import pytest

from slip_control.reports.spreadsheet import as_text, write_csv


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (-0.25, "-0.25"),
        ("-1e-3", "-1e-3"),
        (np.float64(0.1), "0.1"),
        (np.True_, "true"),
        (None, ""),
        (float("nan"), ""),
        ("cup, 5 %", "cup, 5 %"),
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2+3", "'-2+3"),
    ],
)
def test_as_text(cell, text):
    assert as_text(cell) == text


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_on(tmp_path, separator):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list('=+@a,;\t\r\n" '), 6)) for _ in range(2000)]
    write_csv(tmp_path / "t.csv", ["=name", "again"], [[text, text] for text in texts])
    with (tmp_path / "t.csv").open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert len(cells) > len(texts)
    assert not [cell for cell in cells if cell.lstrip(" ").startswith(("=", "+", "@"))]
