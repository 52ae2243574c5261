import json
from pathlib import Path

import pytest

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def files(tmp_path):
    contents = {
        "empty.csv": b"",
        "shopping.csv": b"item,price\nmilk,2\n",
        "cut.mcap": (STORED / "recording_v1.mcap").read_bytes()[:3000],
        "cut.json": (STORED / "template_v1.json").read_bytes()[:300],
        "taken.txt": b"mine",
        "no_onsets.csv": b"file,label\ncut.mcap,slip\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    return contents


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run teapot", "teapot: no such file; the shipped scenarios are bottle"),
        ("run empty.csv", "empty.csv: is empty"),
        ("run .", ".: is a folder"),
        ("run --set grip.enable=false", "grip.enable: unknown setting; did you mean grip.enabled"),
        ("run --set object.friction=-1", "object.friction: must be greater than or equal to 0.1"),
        ("run --set object.friction", "must be KEY=VALUE"),
        ("run --set detector.name=guess", "choose from correlation, vibration, friction_cone"),
        ("run --model cut.json", "cut.json: is not JSON, or is cut short"),
        ("run --model nothing.json", "nothing.json: no such model file"),
        ("run --out taken.txt", "taken.txt: cannot be written"),
        ("run --view", "--view: there is no display"),
        ("detect empty.csv", "empty.csv: is empty"),
        ("detect shopping.csv", "shopping.csv: "),
        ("detect cut.mcap --report page.html", "cut.mcap: "),
        ("detect nothing.bag", "nothing.bag: does not exist"),
        ("detect cut.mcap --report taken.txt", "taken.txt: already exists"),
        ("detect cut.mcap --detector guess", "--detector: detector.name: 'guess' is not"),
        ("run --set detector.samples_after=99", "this template holds 10"),
        ("train no_onsets.csv --out new.json", "no_onsets.csv: onset_s: no slip has one"),
        ("train no_onsets.csv --out taken.txt", "taken.txt: already exists"),
        ("train no_onsets.csv --out new.json --detector vibration", "cannot be trained"),
        ("evaluate shopping.csv", "shopping.csv: has no header with the columns file and label"),
    ],
)
def test_exit_2_with_one_message_and_no_file_changed(
    cli, files, tmp_path, monkeypatch, arguments, message
):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    status, out, err = cli(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


@pytest.mark.usefixtures("files")
def test_one_bad_recording_does_not_stop_the_others(cli):
    good = STORED / "recording_v1.mcap"
    status, out, err = cli("detect", "cut.mcap", good, "empty.csv", "--json")
    assert (status, err.count("error:")) == (2, 2)
    assert json.loads(out)["file"] == str(good)
