"""Tables of one fingertip whose electrodes ramp one way or the other when it slips."""

import numpy as np

RAMPS = {"up": np.repeat([1.0, -1.0, 0.0], 8), "down": np.repeat([-1.0, 1.0, 0.0], 8)}
HEADER = ",".join(f"mf_e{number + 1}" for number in range(24))


def write_clips(folder, groups=("cup", "jar"), seed=0, *, onsets=False):
    """For each group a slip each way and two stable clips. Gives the LABELS file."""
    rng, lines = np.random.default_rng(seed), ["file,label,onset_s,direction,group"]
    folder.mkdir(exist_ok=True)
    frames, onset = (200, 160) if onsets else (80, 0)
    for group in groups:
        for direction in ("up", "down", "", ""):
            counts, name = rng.normal(3000, 4, (frames, 24)), f"{len(lines)}.csv"
            if direction:
                counts[onset:] += np.outer(3 * np.arange(frames - onset), RAMPS[direction])
            np.savetxt(folder / name, counts, "%d", ",", header=HEADER, comments="")
            onset_s = onset / 100 if onsets and direction else ""
            lines.append(
                f"{name},{'slip' if direction else 'stable'},{onset_s},{direction},{group}"
            )
    (folder / "labels.csv").write_text("\n".join(lines) + "\n")
    return folder / "labels.csv"
