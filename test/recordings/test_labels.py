import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.errors import InputError
from slip_control.recordings import Label, read_labels, write_labels


@given(st.from_regex(r'a[ ,;"éß#]{0,5}z', fullmatch=True), st.none() | st.floats(0, 3600))
def test_labels_come_back_after_their_folder_moves(tmp_path_factory, name, onset_s):
    def labels(folder):
        return [Label(folder / name, True, onset_s, "cw", name), Label(folder / "in/b", False)]

    root = tmp_path_factory.mktemp("labels")
    write_labels(root / "old/labels.csv", labels(root / "old"))
    moved = (root / "old").rename(root / "new")
    assert read_labels(moved / "labels.csv") == labels(moved)


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    text = "Run 3\r\n\r\n;Group;Onset (s);LABEL;File\r\n0;Cup;1,25;Slip ;in\\a.csv\r\n;;;;\r\n"
    (tmp_path / "labels.csv").write_bytes((text + "1;cup;NaN;stable;b.csv").encode("utf-16"))
    assert read_labels(tmp_path / "labels.csv") == [
        Label(tmp_path / "in/a.csv", True, 1.25, None, "Cup"),
        Label(tmp_path / "b.csv", False, None, None, "Cup"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("file,label\n", "no rows"),
        ("file,group\na,cup\n", "line 1, column label: is missing"),
        ("file,label,onset_ms\na,slip,5\n", "column onset_ms: .*seconds"),
        ("file,label\n\na,maybe\n", "line 3, column label: is 'maybe'"),
        ("file,label\na,slip\na,stable\n", "line 3.*both slip and stable"),
        ("file,label,group\na,slip,cup\na,slip,jar\n", "line 3.*in two groups"),
        ("file,label,onset_s\na,slip,-1\n", "line 2, column onset_s: is -1"),
        ("file,label,onset_s\na,slip,1,5\n", "line 2: has 4 values"),
        ('file,label,onset_s\na,slip,"1,500"\n', "unclear"),
        ("file,label,onset_s\na,stable,1\n", "stable recording"),
        ("file,label,group\na,slip,cup\nb,slip", "line 3: is cut short"),
    ],
)
def test_bad_labels_name_the_place(tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "labels.csv")
