"""The figures of docs/results.md that come from real recordings.

python benchmarks/real_recordings.py FOLDER_OF_DATA_SETS
"""

import sys
from pathlib import Path

from slip_control.experiments.evaluate import evaluate
from slip_control.experiments.replay import detect

TUNED_ON = {"bottle", "case", "plate", "sponge"}
UNLABELLED = {
    "biotacsp-rest": "*.bag",
    "biotac-phac2-hold": "data/*.mat",
    "biotac-slide": "raw_data/*/*_bio.csv",
}


def main(data):
    for name in ("fused", "correlation"):
        _, *groups = evaluate(data / "biotacsp-dos" / "labels.csv", {"detector.name": name}, print)
        for tuned in (False, True):
            part = [score for score in groups if (score.group in TUNED_ON) == tuned]
            print(
                f"biotacsp-dos, {name}, {' '.join(score.group for score in part)}:",
                f"{sum(s.detected for s in part)} of {sum(s.slips for s in part)} slips,",
                f"{sum(s.stable_with_alarm for s in part)} of {sum(s.stable for s in part)} stable",
            )
    for folder, pattern in UNLABELLED.items():
        found = [detect(path) for path in sorted((data / folder).glob(pattern))]
        firsts_s = [one.events[0]["time_s"] for one in found if one.events]
        later = sum(any(event["time_s"] > 1 for event in one.events) for one in found)
        print(f"{folder}: alarms in {len(firsts_s)} of {len(found)}; after 1 s, {later}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
