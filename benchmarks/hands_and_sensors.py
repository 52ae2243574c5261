"""Every hand with every three-axis sensor: the table of docs/results.md.

Results are kept in the folder as they come, so a run that is stopped goes on from there.
"""

import argparse
import json
from concurrent.futures import as_completed
from itertools import product
from pathlib import Path

import numpy as np

import slip_control as sc
from slip_control.trials.workers import local_pool

HANDS = ("parallel_jaw", "three_finger", "robotiq_2f85", "franka", "barrett", "allegro", "leap")
SENSORS = ("uskin", "papillarray", "force_torque")
AS_OVER_ROS = {"robot.sensor_rate_hz": 100}
FIELD = {"mismatch.level": "field"}
FIRST_SEED = 40000
CASES = {
    "nominal": ("rigid_cup", AS_OVER_ROS, 20),
    "field": ("rigid_cup", AS_OVER_ROS | FIELD, 20),
    "uncorrected": ("rigid_cup", AS_OVER_ROS | {"grip.enabled": False}, 5),
    "soft": ("soft_cup", AS_OVER_ROS, 2),
    "paper": ("paper_cup", AS_OVER_ROS, 2),
    "paper_field": ("paper_cup", AS_OVER_ROS | FIELD, 3),
    "500_hz": ("rigid_cup", {}, 1),
    "500_hz_field": ("rigid_cup", FIELD, 2),
}
SOFT = ("soft", "paper", "paper_field")
WITHIN_M = 0.015
KEPT = (
    *("held", "crushed", "displacement_m", "grip_ratio", "peak_force_n", "false_alarms"),
    *("added_mass_kg", "estimated_added_mass_kg", "detection_latency_s", "slip_onset_s"),
    "warnings",
)


def jobs(hands, sensors, cases):
    """Each pair has seeds of its own, so that no drawn robot counts twice."""
    for case, hand, sensor in product(cases, hands, sensors):
        pair = HANDS.index(hand) * len(SENSORS) + SENSORS.index(sensor)
        first = FIRST_SEED + 1000 * list(CASES).index(case) + 40 * pair
        if sensor == "papillarray" or not case.startswith("500_hz"):
            yield from ((case, hand, sensor, first + n) for n in range(CASES[case][2]))


def trial(job, models):
    case, hand, sensor, seed = job
    scenario, changes, _ = CASES[case]
    robot = {"robot.hand": hand, "robot.sensor": sensor, "robot.model_path": models}
    result = sc.run_trial(scenario, robot | changes, seed=seed)
    return {"job": job, **{name: getattr(result, name) for name in KEPT}}


def count(rows, passes):
    return f"{sum(map(passes, rows))}/{len(rows)}"


def median(rows, value):
    values = [value(row) for row in rows if row["held"] and row["grip_ratio"]]
    return float(np.median(values)) if values else np.nan


def weight_error(row):
    return abs(row["estimated_added_mass_kg"] / row["added_mass_kg"] - 1)


def cells(rows):
    def of(*cases):
        return [row for row in rows if row["job"][0] in cases]

    nominal, field = of("nominal"), of("field")
    return (
        count(nominal, lambda row: row["held"] and row["displacement_m"] <= WITHIN_M),
        count(field, lambda row: row["held"]),
        count(of("uncorrected"), lambda row: row["held"]),
        count(of(*SOFT), lambda row: row["crushed"]),
        count(of(*SOFT), lambda row: row["held"]),
        f"{1e3 * median(nominal, lambda row: row['displacement_m']):.1f}",
        ", ".join(f"{median(one, lambda row: row['grip_ratio']):.1f}" for one in (nominal, field)),
        ", ".join(f"{100 * median(one, weight_error):.0f}" for one in (nominal, field)),
        ", ".join(str(sum(row["false_alarms"] > 0 for row in one)) for one in (nominal, field)),
    )


def report(rows):
    for pair in product(HANDS, SENSORS):
        if own := [row for row in rows if tuple(row["job"][1:3]) == pair]:
            print("|", " | ".join((*(f"`{name}`" for name in pair), *cells(own))), "|")
    print("| All | |", " | ".join(cells(rows)), "|")
    for case in ("500_hz", "500_hz_field"):
        print(
            case,
            "held",
            count([row for row in rows if row["job"][0] == case], lambda row: row["held"]),
        )
    for sensor in SENSORS:
        slips = [row for row in rows if row["job"][0:3:2] == ["uncorrected", sensor]]
        in_time = count(slips, lambda row: (row["detection_latency_s"] or np.inf) <= 0.2)
        print(sensor, "slips found within 0.2 s, correction off:", in_time)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", help="the folder of the vendors' descriptions")
    parser.add_argument("--out", type=Path, default=Path("build/hands_and_sensors"))
    parser.add_argument("--hands", nargs="*", choices=HANDS, default=HANDS)
    parser.add_argument("--sensors", nargs="*", choices=SENSORS, default=SENSORS)
    parser.add_argument("--cases", nargs="*", choices=CASES, default=CASES)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    with (args.out / "trials.jsonl").open("a+") as kept, local_pool(args.workers) as pool:
        kept.seek(0)
        rows = [json.loads(line) for line in kept]
        done = {tuple(row["job"]) for row in rows}
        left = [job for job in jobs(args.hands, args.sensors, args.cases) if job not in done]
        for future in as_completed([pool.submit(trial, list(job), args.models) for job in left]):
            rows.append(future.result())
            print(json.dumps(rows[-1]), file=kept, flush=True)
    report(rows)


if __name__ == "__main__":
    main()
