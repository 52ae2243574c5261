"""The program of a worker process: a job a line on standard input, two lines back for each.

The first line says that the job was taken, so that a death after it is the trial's doing.
"""

import importlib
import json
import os
import queue
import sys
import threading
import traceback
from typing import Any

from slip_control.software import file_digest, software, software_differences

IDLE_S = 120.0
"""A worker without a job ends after this long, so a killed sweep leaves none on a cluster."""


def objection(wanted: dict[str, str], files: dict[str, str]) -> str | None:
    """Why this machine's results would not be those of the plan, or None."""
    if differences := software_differences(wanted, software()):
        return f"has {'; '.join(differences)}. Every worker needs the same software as the sweep"
    for path, digest in files.items():
        if (found := file_digest(path)) != digest:
            state = "cannot read" if found is None else "has other contents in"
            return f"{state} {path}. Every worker needs that file, unchanged, at that path"
    return None


def answer(job: dict[str, Any]) -> dict[str, Any]:
    """`result`; or `error` if the trial failed; or `refusal` if the fault is not the trial's."""
    if refusal := objection(job["software"], job["files"]):
        return {"refusal": refusal}
    try:
        module, _, name = job["function"].partition(":")
        function = getattr(importlib.import_module(module), name)
    except Exception as error:
        return {"refusal": f"cannot load {job['function']}: {error}"}
    try:
        return {"result": function(job["settings"], job["seed"], job["folder"])}
    except Exception as error:
        if job["folder"] and isinstance(error.__cause__, OSError):
            return {"refusal": f"cannot keep a trial's files: {error}"}
        return {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints must not pass for a reply.
    jobs: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            jobs.put(line)
        os._exit(0)  # The sweep has gone, however it ended: stop, even in the middle of a trial.

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            job = json.loads(jobs.get(timeout=IDLE_S))
            print("taken", file=replies, flush=True)
            print(json.dumps(answer(job)), file=replies, flush=True)
    except (queue.Empty, BrokenPipeError, json.JSONDecodeError):
        os._exit(0)


if __name__ == "__main__":
    main()
