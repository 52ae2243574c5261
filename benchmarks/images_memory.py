"""Peak memory of `slip-control images` for two counts of pictures, with the labels' writing.

python benchmarks/images_memory.py FOLDER

The larger set is left in FOLDER/1000, for images_detector.py.
"""

import resource
import subprocess
import sys
from pathlib import Path

COUNTS = (100, 1000)
PARTS = ["generated:0-9"]
SETTINGS = ["camera.model=photoneo", "images.depth_noise_m=[0.001,0.004]"]


def measure(folder: Path, count: int) -> None:
    from slip_control.handling.images import make_images

    make_images(PARTS, count, folder / str(count), SETTINGS, workers=1)
    own, worker = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu_s = sum(one.ru_utime + one.ru_stime for one in (own, worker))
    labels_mib = (folder / str(count) / "annotations.json").stat().st_size / 2**20
    peaks = " | ".join(f"{one.ru_maxrss / 1024:.0f}" for one in (own, worker))
    print(f"| {count} | {peaks} | {labels_mib:.1f} | {cpu_s:.0f} |")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        print("| Pictures | Main process, MiB | Worker, MiB | annotations.json, MiB | CPU, s |")
        print("|---|---|---|---|---|", flush=True)
        for count in COUNTS:
            subprocess.run([sys.executable, __file__, sys.argv[1], str(count)], check=True)
