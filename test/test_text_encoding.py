import pytest

from slip_control.errors import InputError
from slip_control.recordings.delimited import _SAMPLE_BYTES, find_table
from slip_control.stored import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["MZ: 1", "name: café", "# ±5 µs, 20 °C\nname: Würfel\n", "name: “São João”, 3 €\r\n"]
)
def test_text_reads_as_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "a.yaml").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.yaml") == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"\xef\xbb\xbf\n", "is empty"), (bytes(range(256)), "is not a text file")],
)
def test_what_is_not_text_is_named(tmp_path, content, cause):
    (tmp_path / "a.yaml").write_bytes(content)
    with pytest.raises(InputError, match=f"a.yaml: {cause}"):
        read_text(tmp_path / "a.yaml")


@pytest.mark.parametrize("first", ["plain", "é"])
def test_a_long_table_stays_utf_8_when_its_sample_ends_inside_a_letter(tmp_path, first):
    start = f"name\n{first}\n".encode() + (b"x" * 999 + b"\n") * 1100
    content = start[: _SAMPLE_BYTES - 2] + "\nü\nµ\n".encode()
    (tmp_path / "a.csv").write_bytes(content)
    table = find_table(tmp_path / "a.csv", lambda cells: cells == ["name"])
    names = [row.cells[0] for row in table.rows()]
    assert [names[0], *names[-2:]] == [first, "ü", "µ"]


def test_a_long_utf_16_table_is_read_to_its_end(tmp_path):
    (tmp_path / "a.csv").write_text("name\n" + ("é" * 999 + "\n") * 600 + "µ\n", "utf-16")
    rows = list(find_table(tmp_path / "a.csv", lambda cells: cells == ["name"]).rows())
    assert (len(rows), rows[-1].cells) == (601, ["µ"])
