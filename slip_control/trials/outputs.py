"""The files that a trial leaves."""

import itertools
import re
import time
from contextlib import suppress
from pathlib import Path

from slip_control.scratch import clear_leftovers

RECORDING, RESULT, REPORT, VIDEO = "recording.mcap", "result.json", "report.html", "video.mp4"
TRIAL_FILES = [RECORDING, RESULT, REPORT]


def fresh_folder(scenario_name: str, seed: int) -> Path:
    """A folder under `results/` that does not exist yet, named by the trial and the time.

    The folders that killed trials left there, with nothing but scratch in them, are removed.
    """
    for folder in {scratch.parent for scratch in Path("results").glob("*/.*.partial")}:
        if clear_leftovers(folder):
            with suppress(OSError):  # Unless it holds anything else.
                folder.rmdir()
    name = re.sub(r"[^\w-]+", "_", scenario_name)[:60]
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-seed{seed}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(folder for name in names if not (folder := Path("results", name)).exists())
