"""A data set's labels against its trials' results, and against Coulomb's law.

python benchmarks/dataset_labels.py DIR...
"""

import sys

import numpy as np

import slip_control as sc

FIRM_N = 0.1


def onset_error_frames(trial, label, field, since_s):
    """From the result's onset to the first labelled frame; NaN if neither has one."""
    labelled = trial[label].reshape(len(trial["time_s"]), -1).any(axis=1) & trial["label_in_hand"]
    times_s = trial["time_s"][labelled & (trial["time_s"] >= since_s)]
    onset_s = trial["result"][field]
    if onset_s is None or not times_s.size:
        return np.nan if onset_s is None and not times_s.size else np.inf
    return (times_s[0] - onset_s) * trial["rate_hz"]


def main():
    errors = {"first_pad_onset_s": [], "slip_onset_s": []}
    used = {"sliding": [], "stuck": []}
    shares = {"sliding": [], "stuck": []}
    for trial in (one for folder in sys.argv[1:] for one in sc.read_dataset(folder).trials()):
        result = trial["result"]
        lifted_s = trial["stages_s"].get("lifted", 0.0)
        since_s = 0.0 if (result["slip_onset_s"] or np.inf) < lifted_s else lifted_s
        for label, field, first_s in (
            ("label_slip", "first_pad_onset_s", since_s),
            ("label_object_slip", "slip_onset_s", 0.0),
        ):
            errors[field].append(onset_error_frames(trial, label, field, first_s))
        firm = trial["label_in_hand"][:, None] & (trial["true_normal_n"] > FIRM_N)
        limit_n = result["settings"]["object"]["friction"] * trial["true_normal_n"]
        shear_n = np.linalg.norm(trial["true_shear_n"], axis=2)
        for name, chosen in (("sliding", trial["label_slide"]), ("stuck", ~trial["label_slip"])):
            used[name].append(shear_n[firm & chosen] / limit_n[firm & chosen])
            shares[name].append(trial["true_stuck_share"][firm & chosen])
    for field, found in errors.items():
        frames = np.array(found)
        within = np.sum((frames > -1e-3) & (frames < 1))
        print(f"{field}: in its frame in {within} trials, and none in either in", end=" ")
        print(f"{np.isnan(frames).sum()}, of {frames.size}")
    for name in used:
        friction = np.percentile(np.concatenate(used[name]), (5, 50, 95)).round(2)
        stuck = np.percentile(np.concatenate(shares[name]), (5, 50, 95)).round(2)
        print(f"{name}, {sum(map(len, used[name]))} pad frames, 5th, 50th and 95th percentiles:")
        print(f"  shear over the static limit {friction}, stuck share {stuck}")


if __name__ == "__main__":
    main()
