import pytest

from slip_control.studies.sweeps.running import run_plan
from support import cheap_trials


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The table of the default cheap sweep, from one worker."""
    folder = tmp_path_factory.mktemp("undisturbed")
    run_plan(cheap_trials.plan(), folder, workers=1)
    rows = cheap_trials.table(folder)
    assert len({row["displacement_m"] for row in rows}) == 6
    return rows
