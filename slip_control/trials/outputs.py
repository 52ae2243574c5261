"""The files that a trial leaves."""

import itertools
import re
import time
from pathlib import Path

RECORDING, RESULT, REPORT, VIDEO = "recording.mcap", "result.json", "report.html", "video.mp4"
TRIAL_FILES = [RECORDING, RESULT, REPORT]


def fresh_folder(scenario_name: str, seed: int) -> Path:
    """A folder under `results/` that does not exist yet, named by the trial and the time."""
    name = re.sub(r"[^\w-]+", "_", scenario_name)[:60]
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-seed{seed}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(folder for name in names if not (folder := Path("results", name)).exists())
