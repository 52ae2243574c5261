"""Times `slip-control grasp` on 100 candidates, from start to exit, with no cached parts."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from objects import UNSEEN, as_arguments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objects", nargs="*", default=["box", "mug"], metavar="NAME")
    parser.add_argument("--candidates", type=int, default=100)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        chosen = as_arguments({name: UNSEEN[name] for name in options.objects}, Path(folder))
        for name, argument in chosen.items():
            command = [sys.executable, "-m", "slip_control", "grasp", argument, "--json"]
            command += ["--out", f"{folder}/{name}", f"--candidates={options.candidates}"]
            began, cpu_s = time.perf_counter(), _cpu_s()
            done = subprocess.run(
                [*command, f"--workers={options.workers}"],
                env=os.environ | {"XDG_CACHE_HOME": folder},
                stdout=subprocess.PIPE,
                check=True,
            )
            found = json.loads(done.stdout)
            print(
                f"{name}: {found['tested']} candidates ranked in {found['ranking_wall_s']:.1f} s; "
                f"with the trials and the report {time.perf_counter() - began:.1f} s, "
                f"and {_cpu_s() - cpu_s:.0f} s of CPU"
            )


def _cpu_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    main()
