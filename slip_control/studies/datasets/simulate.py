"""The trial that a data set's workers run."""

import hashlib
import io
from typing import Any

import numpy as np

from slip_control.learning.dataset.collector import ArrayCollector
from slip_control.learning.dataset.description import Rig, balance_of
from slip_control.studies.datasets.plan import CONTENT
from slip_control.studies.sweeps.plan import scenario_of
from slip_control.trials.trial import Trial


def simulate(settings: dict[str, Any], seed: int, folder: str | None) -> dict[str, Any]:
    """The result's fields and the trial's file. It travels back, so no folder need be shared."""
    trial = Trial(scenario_of(settings), seed)
    collector = ArrayCollector(trial)
    result = trial.run([collector])
    arrays: dict[str, Any] = collector.arrays(result)
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    content = file.getvalue()
    rig = Rig.of(result.hand, result.sensor, arrays).model_dump_json()
    left_out = {"format", "version", "settings", "provenance", "wall_s"}
    return result.model_dump(mode="json", exclude=left_out) | {
        CONTENT: content,
        "bytes": len(content),
        "sha256": hashlib.sha256(content).hexdigest(),
        "rig": hashlib.sha256(rig.encode()).hexdigest()[:12],
        "balance": balance_of(arrays),
    }
