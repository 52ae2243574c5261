from pathlib import Path

import pytest
from hypothesis import settings

from support.seeds import SEED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_report_header():
    return f"simulated trials: SEED={SEED}"


@pytest.fixture(scope="session")
def real_data():
    """The folder of public BioTac recordings, which is kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public BioTac recordings in ../shared/data")
    return folder


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `slip-control` in an empty folder, and gives its status, output and errors."""
    from slip_control.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(main, "tidy_up_on_terminate", lambda: None)

    def invoke(*arguments):
        monkeypatch.setattr("sys.argv", ["slip-control", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main.main()
        return stop.value.code, *capsys.readouterr()

    return invoke
