"""How `slip-control detect` copes with a long five-finger recording: speed, memory and growth.

python benchmarks/long_recording.py [--minutes 6 60] [--formats mcap csv bag] [--keep DIR]
python benchmarks/long_recording.py --minutes 6 --against ../older

One simulated trial is repeated, with its clock running on, until the recording is long enough.
The baselines are a process that only reads the same file and, on request, another checkout's
`detect`. Start-up counts in the times real time, but not in the time per frame, which is that
beyond what a one-second recording takes. The joins look like sensor faults, so those paths run too.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

RATE_HZ = 100
THIS_CHECKOUT = Path(__file__).resolve().parents[1]
READ_ONLY = (
    "import sys; from slip_control.recordings import open_recording; "
    "print(sum(1 for _ in open_recording(sys.argv[1])))"
)


def repeated(items, frames):
    """Each frame's time, and the item of the trial that it repeats."""
    return (((index + 1) / RATE_HZ, items[index % len(items)]) for index in range(frames))


def write_mcap(path, trial, frames):
    """As the recorder node writes it: frames, hand states with commands, and joint states."""
    from slip_control.recordings import RecordingWriter

    with RecordingWriter(path, trial.metadata) as writer:
        for time_s, (frame, hand) in repeated(list(trial), frames):
            writer.write(replace(frame, time_s=time_s), hand)


def write_csv(path, trial, frames):
    """A column for each of a frame's counts, with the trial's usual number of Pac samples."""
    import numpy as np

    from slip_control.tactile.biotac.frame import FINGERS

    source = [sample.frame for sample in trial]
    samples = int(np.median([frame.pac.shape[1] for frame in source]))
    channels = ["pdc", "tac", "tdc", *(f"e{n + 1}" for n in range(24))]
    channels += [f"pac{n}" for n in range(samples)]
    tables = (
        np.column_stack([f.pdc, f.tac, f.tdc, f.electrodes, f.pac])
        for f in source
        if f.pac.shape[1] == samples
    )
    rows = [",".join(map(str, table.ravel())) for table in tables]
    with path.open("w") as file:
        print("time_s", *(f"{f}_{c}" for f in FINGERS for c in channels), sep=",", file=file)
        file.writelines(f"{time_s:.2f},{row}\n" for time_s, row in repeated(rows, frames))


def write_bag(path, trial, frames):
    """The Shadow driver's `BiotacAll` in a ROS 1 bag."""
    from rosbags import rosbag1

    from slip_control.recordings import seconds_to_stamp
    from slip_control.recordings.topics import BIOTAC_TYPE

    def array(counts):
        return struct.pack("<I", len(counts)) + counts.tobytes()

    def tip(f, n):
        slow = struct.pack("<3h", f.pdc[n], f.tac[n], f.tdc[n])
        return bytes(4) + array(f.pac[n]) + slow + array(f.electrodes[n])

    bodies = [b"".join(tip(sample.frame, n) for n in range(5)) for sample in trial]
    with rosbag1.Writer(path) as bag:
        topic = bag.add_connection("/rh/tactile", BIOTAC_TYPE, msgdef="", md5sum="*")
        for time_s, body in repeated(bodies, frames):
            header = struct.pack("<4I", 0, *seconds_to_stamp(time_s), 0)
            bag.write(topic, round(time_s * 1e9), header + body)


WRITERS = {"mcap": write_mcap, "csv": write_csv, "bag": write_bag}


def build(path, frames):
    from slip_control.recordings import open_recording

    trial = open_recording(path.parent / "trial" / "recording.mcap")
    WRITERS[path.suffix[1:]](path, trial, frames)


def measure(*arguments, checkout=THIS_CHECKOUT):
    """Wall time, CPU time, peak MB and the output of a Python process."""
    began_s = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    where = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}}
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, **where) as process:
            output = process.stdout.read()
            _, status, used = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{errors.read()}failed: {' '.join(command)}")
    wall_s = time.perf_counter() - began_s
    return wall_s, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, output


def detect(folder, kind, frames, checkout=THIS_CHECKOUT):
    """Files are built in a process of their own: a child's peak memory starts at its parent's."""
    path = folder / f"{frames}.{kind}"
    if not path.exists():
        measure(Path(__file__).resolve(), "--build", path, frames)
    *costs, output = measure("-m", "slip_control", "detect", path, "--json", checkout=checkout)
    found = json.loads(output)
    assert found["frames"] == frames
    return path, found, *costs


def start_up(folder, kind, checkout=THIS_CHECKOUT):
    """The least CPU time of three runs on one second. The first may fill Numba's cache."""
    return min(detect(folder, kind, RATE_HZ, checkout)[3] for _ in range(3))


def compare(folder, kind, frames, ours, other):
    """`ours` is what this checkout found, and its microseconds a frame."""
    start_s = start_up(folder, kind, other)
    _, found, wall_s, cpu_s, _ = detect(folder, kind, frames, other)
    per_frame = (cpu_s - start_s) / (frames - RATE_HZ) * 1e6
    print(
        f"  {other}: {frames / RATE_HZ / wall_s:.0f} times real time, {per_frame:.0f} µs a frame, "
        f"which is {per_frame / ours[1]:.1f} times as long; "
        f"{'the same' if found['events'] == ours[0]['events'] else 'other'} events"
    )


def report(folder, kind, minutes, other):
    start_s = start_up(folder, kind)
    short = folder / f"{RATE_HZ}.{kind}"
    read_start_s = min(measure("-c", READ_ONLY, short)[1] for _ in range(3))
    per_frame = []
    for length in minutes:
        frames = round(length * 60 * RATE_HZ)
        path, found, wall_s, cpu_s, peak_mb = detect(folder, kind, frames)
        _, read_s, read_mb, _ = measure("-c", READ_ONLY, path)
        per_frame.append((cpu_s - start_s) / (frames - RATE_HZ) * 1e6)
        print(
            f"{kind}, {length:g} min ({path.stat().st_size / 1e6:.0f} MB, "
            f"{len(found['fingers'])} fingers, {len(found['events'])} events): "
            f"{length * 60 / wall_s:.0f} times real time ({wall_s:.1f} s; {cpu_s:.1f} s of CPU, "
            f"{start_s:.1f} s of it to start), "
            f"{per_frame[-1]:.0f} µs a frame, {peak_mb:.0f} MB at most; reading alone "
            f"{(read_s - read_start_s) / (frames - RATE_HZ) * 1e6:.0f} µs, {read_mb:.0f} MB"
        )
        if other:
            compare(folder, kind, frames, (found, per_frame[-1]), other.resolve())
    ratio = per_frame[-1] / per_frame[0]
    print(f"{kind}: time per frame, longest over shortest: {ratio:.2f} (1 is linear)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, nargs="+", default=[6, 60])
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=["mcap"])
    parser.add_argument(
        "--keep", type=Path, help="Build the files here, or use those already here."
    )
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="Time that one too.")
    parser.add_argument("--build", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.build:
        build(Path(options.build[0]), int(options.build[1]))
        sys.exit()
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        if not (folder / "trial").exists():
            measure("-m", "slip_control", "run", "--out", folder / "trial", "--json")
        for kind in options.formats:
            report(folder, kind, options.minutes, options.against)
