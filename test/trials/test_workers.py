"""The pool, with real processes."""

import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from slip_control.errors import InputError
from slip_control.stored import read_text
from slip_control.trials.worker import CallLostError
from slip_control.trials.workers import WorkerPool

SCRIPT = """
from typing import NamedTuple
from slip_control.trials.workers import WorkerPool

class Square(NamedTuple):
    area: int

def square(side):
    print("chatter")
    return Square(side**2)

if {guard}:
    with WorkerPool(1) as pool:
        print(list(pool.map(square, [2, 3])))
"""


def test_values_and_errors_come_back_and_a_death_costs_one_call(tmp_path):
    with WorkerPool(2) as pool:
        fatal = pool.submit(signal.raise_signal, signal.SIGKILL)
        assert list(pool.map(math.factorial, range(6))) == [1, 1, 2, 6, 24, 120]
        with pytest.raises(CallLostError, match="died 3 times, last by signal 9"):
            fatal.result()
        with pytest.raises(InputError, match=r"lost\.txt: cannot be read") as raised:
            pool.submit(read_text, tmp_path / "lost.txt").result()
        assert "in read_text" in raised.value.__notes__[0]
        assert len(pool.submit(bytes, 5_000_000).result()) == 5_000_000


def test_a_call_that_hangs_is_ended():
    with WorkerPool(1, timeout_s=0.05) as pool, pytest.raises(CallLostError, match="more than"):
        pool.submit(time.sleep, 1000).result()


def test_cancelling_ends_the_calls_in_flight_and_their_processes():
    pool = WorkerPool(1)
    pid = pool.submit(os.getpid).result()
    futures = [pool.submit(time.sleep, 1000) for _ in range(2)]
    pool.shutdown(cancel_futures=True)
    assert futures[1].cancelled()
    assert futures[0].cancelled() or futures[0].exception()
    assert not Path(f"/proc/{pid}").exists()


def run_script(tmp_path, guard):
    (tmp_path / "script.py").write_text(SCRIPT.format(guard=guard))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, tmp_path / "script.py"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def test_a_scripts_own_function_runs_and_its_prints_stay_out_of_the_output(tmp_path):
    done = run_script(tmp_path, '__name__ == "__main__"')
    assert done.stdout == "[Square(area=4), Square(area=9)]\n"


def test_a_script_that_would_start_itself_again_is_told_to_add_a_guard(tmp_path):
    done = run_script(tmp_path, "True")
    assert (done.returncode, "start the pool under `if __name__" in done.stderr) == (1, True)
