"""A stand-in for the simulator, with known answers and faults to order, for testing sweeps.

Workers import it, so it must stay quick to import. A scenario's name holds its orders, as JSON:
`log` is a folder that gets a line for each start, and a seed maps to what goes wrong in it.
"""

import json
import os
import random
import signal
import time
from pathlib import Path

FUNCTION = "support.cheap_trials:trial"


def trial(settings, seed, folder):
    orders = json.loads(settings["name"]) if settings["name"].startswith("{") else {}
    if "log" in orders:
        with Path(orders["log"], "starts").open("a") as file:
            file.write(f"{seed} {os.getpid()} {os.getppid()}\n")
    order = orders.get(str(seed))
    if order == "raise":
        raise ValueError("=1+1 <b>went wrong</b>")
    if order == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    while order == "hang" or (order == "wait" and not Path(orders["log"], "go").exists()):
        time.sleep(0.01)
    return outcome(settings, seed)


def outcome(settings, seed):
    """Best at 0.6 rad/s. Friction matters less than the speed, and the mass not at all."""
    rng = random.Random(seed)
    speed = settings.get("grip.j2_speed_rad_s", settings["grip"]["j2_speed_rad_s"])
    friction = settings.get("object.friction", settings["object"]["friction"])
    moved = 0.2 * (speed - 0.6) ** 2 + 0.01 * (1.2 - friction) + rng.uniform(0, 0.001)
    return {
        "scenario": settings["name"],
        "held": moved < 0.04,
        "crushed": False,
        "displacement_m": moved,
        "wall_s": time.time() % 1,
    }


def starts(folder):
    """The seed, process and parent process of each start so far."""
    path = Path(folder, "starts")
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def plan(log=None, orders=None, **request):
    """By default, three speeds with a drawn friction, twice each, from seed 10."""
    from slip_control.studies.sweeps.planning import Request, make_plan

    name = {"name": json.dumps({"log": str(log), **(orders or {})})} if log else {}
    default = {
        "vary": {"grip.j2_speed_rad_s": "0.2:1:0.4"},
        "draw": {"object.friction": "0.5:1"},
        "settings": name,
        "repeats": 2,
        "seed": 10,
    }
    return make_plan(Request(function=FUNCTION, **default | request))


def table(folder):
    """`trials.csv` without its timings, and without the name, which holds the orders."""
    import csv

    with Path(folder, "trials.csv").open(newline="", encoding="utf-8") as file:
        return [row | {"wall_s": "", "scenario": ""} for row in csv.DictReader(file)]


def until(condition, seconds=120):
    """Wait for it, and give its value."""
    end_s = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end_s, "it never happened"
        time.sleep(0.01)
    return value


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def arrays(settings, seed, folder):
    """In place of a data set's trial: the stored sample's file, under the settings' names."""
    content = (Path(__file__).parents[1] / "stored/dataset_v1/trials/00000.npz").read_bytes()
    slipping = 5 * (settings.get("grip.enabled") is False)
    counts = ("label_slip", "label_slide", "label_twist", "label_object_slip")
    return trial(settings, seed, folder) | {
        "hand": "parallel_jaw",
        "sensor": settings.get("robot.sensor", "force_torque"),
        "content": content,
        "bytes": len(content),
        "rig": "one",
        "balance": {"frames": 40, "label_in_hand": 30} | dict.fromkeys(counts, slipping),
    }
