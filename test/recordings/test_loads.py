import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.errors import InputError
from slip_control.recordings.biotac.loads import read_loads
from slip_control.tactile.biotac.frame import FINGERS

HEADER = "finger,start_s,end_s,force_n\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("loads") / "loads.csv"

    def from_text(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return [(one.finger, one.start_s, one.end_s, one.force_n) for one in read_loads(path)]

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "th,1.5,3,1.962\nth,4,5,0\n",
        "Presses, Monday\n\nFinger;Start (s);End (s);Mass (g);Note\r\nThumb;1,5;3;200;flat\r\n",
        "kg\tend\tstart\tfinger\n0.2\t3\t1.5\tTH",
        "finger,start_s,end_s,force_n,grams\nth,1.5 s,3 s,,200 g\n",
        "finger,start_s,end_s,force_n,grams\nth,1.5,3,1.962,200\n",
    ],
)
def test_spellings_of_one_load(read, text):
    assert read(text) == [("th", 1.5, 3.0, pytest.approx(1.962))]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("finger,start_s,end_s,weight\nff,1,2,3\n", "line 1, column weight: has no unit"),
        ("finger,start_s,force_n\nff,1,3\n", "line 1, column end_s: is missing"),
        ("finger,start,start_s,end_s,g\nff,1,1,2,30\n", "column start_s: is given more than once"),
        (HEADER, "no loads"),
        (HEADER + "toe,1,2,3\n", "line 2, column finger: is 'toe'"),
        (HEADER + "ff,1,2,heavy\n", "line 2, column force_n: 'heavy' is not a number"),
        (HEADER + "ff,1,2,3 kg\n", "line 2, column force_n: '3 kg' is not a number"),
        (HEADER + "ff,1,2\n", "line 2, column force_n: has no value"),
        (HEADER + "ff,1,2,3,5\n", "line 2: has 5 values"),
        (HEADER + "ff,1,2,500\n", "line 2, column force_n: is 500 N"),
        (HEADER + "ff,1,2,-3\n", "line 2, column force_n: is -3 N"),
        (HEADER + "ff,2,1,3\n", "line 2, column end_s"),
        (HEADER + "ff,1700000000,1700000002,3\n", "line 2, column start_s"),
        (HEADER + "ff,1,3,1\nff,2,4,2\n", "line 3, column start_s: .* line 2"),
        ("finger;start_s;end_s;mass_g\nff;1;2;1.200\n", "column mass_g: '1.200' is unclear"),
        ("finger,start_s,end_s,force_n,g\nff,1,2,5,200\n", "disagrees with mass_g"),
    ],
)
def test_errors_name_line_and_column(read, text, said):
    with pytest.raises(InputError, match=f"loads.csv: .*{said}"):
        read(text)


@given(
    st.lists(st.tuples(st.sampled_from(FINGERS), st.integers(5, 6000)), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.permutations(range(4)),
)
def test_any_dialect_reads_back(read, presses, marks, encoding, order):
    loads = [(name, 2 * at + 0.5, 2 * at + 1.75, cn / 100) for at, (name, cn) in enumerate(presses)]
    rows = [HEADER.strip().split(","), *loads]
    lines = [marks[0].join(str(row[at]).replace(".", marks[1]) for at in order) for row in rows]
    assert read("\r\n".join(lines), encoding) == loads


@given(st.lists(st.text('0123456789.,-e ;"fthnaN\n', max_size=5), min_size=3, max_size=3))
def test_any_cells_give_a_sound_load_or_a_plain_error(read, cells):
    try:
        loads = read(HEADER + ",".join(["ff", *cells]))
    except InputError as error:
        loads, damaged = [], "damaged" in error.cause
    else:
        damaged = False
    assert not damaged
    assert all(0 <= start < end and 0.05 <= n <= 60 for _, start, end, n in loads)
