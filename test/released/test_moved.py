"""The import hook that keeps old module paths and class names alive."""

import importlib
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest
from released import surface

import slip_control as sc
from slip_control.moved_names import MODULES, NAMES


@pytest.mark.parametrize("old", MODULES)
def test_an_old_path_gives_the_present_module(old):
    assert MODULES[old] not in MODULES
    assert not (surface.PACKAGE / f"{old.replace('.', '/')}.py").exists()
    assert surface.missing_classes(f"slip_control.{old}", []) == []
    if present := sys.modules.get(f"slip_control.{MODULES[old]}"):
        assert importlib.import_module(f"slip_control.{old}") is present
        assert present.__name__ == present.__spec__.name == f"slip_control.{MODULES[old]}"


@pytest.mark.parametrize(("module", "name"), [(one, name) for one in NAMES for name in NAMES[one]])
def test_a_lost_name_gives_the_present_object(module, name):
    home, _, now = NAMES[module][name].partition(":")
    try:
        old, new = (importlib.import_module(f"slip_control.{one}") for one in (module, home))
    except ImportError:
        assert surface.missing_classes(f"slip_control.{module}", [name]) == []
    else:
        assert getattr(old, name) is getattr(new, now)


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement",
    [
        "from slip_control.experiments import evaluate as found",
        "import slip_control.experiments.evaluate as found",
        "import slip_control.experiments.evaluate; found = slip_control.experiments.evaluate",
    ],
)
def test_an_old_path_works_as_a_program_s_first_import(statement):
    present = f"slip_control.{MODULES['experiments.evaluate']}"
    code = f"{statement}; import sys; sys.exit(found is not sys.modules[{present!r}])"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_what_never_existed_is_still_an_error():
    with pytest.raises(ModuleNotFoundError, match=r"experiments\.nothing"):
        importlib.import_module("slip_control.experiments.nothing")
    with pytest.raises(AttributeError, match="no attribute 'Nothing'"):
        _ = importlib.import_module("slip_control.detection.learned").Nothing


@pytest.mark.slow
def test_a_pickle_that_names_an_old_path_loads_in_a_new_process():
    from slip_control.experiments.scenario import Scenario

    old_pickle = b"cslip_control.experiments.scenario\nScenario\n."
    scenario = sc.load_scenario("bottle")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(pickle.loads, old_pickle).result() is Scenario
        assert pool.submit(pickle.loads, pickle.dumps(scenario)).result() == scenario
