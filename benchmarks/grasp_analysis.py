"""Times the grasp measures and the force optimisation on random five-fingered grasps.

python benchmarks/grasp_analysis.py
"""

import os
import sys
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from slip_control.mechanics.grasp import (
    Contacts,
    ForceLimits,
    WrenchSpace,
    gentlest_forces,
    largest_load,
    shadow_hand,
    weight,
)
from slip_control.mechanics.grasp.shadow_split import closing_shares, estimated_contacts
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.joints import ARM, J2

GRASPS = 100
BUDGETS_MS = {
    "epsilon, 5 point contacts": 10,
    "epsilon, 5 soft fingers": 10,
    "gentlest forces": 2,
    "largest load": 2,
}


def jobs(rng):
    """The shipped grasp, closed by a random amount, with every hand joint a little off."""
    joints, touching, friction = GraspSettings().home(), np.ones(5, bool), rng.uniform(0.5, 1.0)
    joints[J2] += rng.uniform(0.2, 0.4)
    joints[ARM.stop :] += rng.normal(0, 0.03, 24)
    pads = estimated_contacts(joints, touching, friction)
    limits = ForceLimits(40, hand=shadow_hand(joints, pads, frame="world"))

    def epsilon(torsion_m):
        contacts = Contacts(pads.positions, pads.normals, friction, torsion_m, pads.centre)
        return WrenchSpace(contacts, 0.07).epsilon

    return {
        "epsilon, 5 point contacts": lambda: epsilon(0),
        "epsilon, 5 soft fingers": lambda: epsilon(0.002),
        "gentlest forces": lambda: gentlest_forces(pads, weight(0.5), limits).feasible,
        "largest load": lambda: largest_load(pads, [0, 0, -1], limits).load,
        "the hand's limits": lambda: shadow_hand(joints, pads, frame="world"),
        "closing shares": lambda: closing_shares(joints, touching, friction) is not None,
    }


def main():
    rng, taken_ms, answered = np.random.default_rng(0), {}, {}
    for _ in range(GRASPS + 1):
        for name, job in jobs(rng).items():
            began = time.process_time()
            answer = job()
            taken_ms.setdefault(name, []).append(1e3 * (time.process_time() - began))
            answered.setdefault(name, []).append(bool(answer))
    print(f"{'CPU time, ms':28}{'median':>8}{'p95':>8}{'budget':>8}  answers above 0")
    missed = False
    for name, times in taken_ms.items():
        median, p95 = np.percentile(times[1:], [50, 95])  # The first call imports.
        missed |= median > BUDGETS_MS.get(name, np.inf)
        count = f"{sum(answered[name][1:])} of {GRASPS}"
        print(f"{name:28}{median:8.2f}{p95:8.2f}{BUDGETS_MS.get(name, ''):>8}  {count}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
