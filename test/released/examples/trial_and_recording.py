"""Run one trial, read its recording, and find it again."""

import numpy as np

import slip_control as sc

settings = {"pour.rate_kg_s": 0.15, "pour.total_kg": 0.35, "grip.enabled": False}
result = sc.run_trial("rigid_cup", settings, seed=3, out="results/uncorrected")
print(f"held: {result.held}; the slip began at {result.slip_onset_s} s")

recording = sc.read_recording("results/uncorrected/recording.mcap")
pressure = np.array([frame.pdc for frame, hand in recording])  # Counts, shape (frames, 5).
print("rise of Pdc:", dict(zip(sc.FINGERS, np.ptp(pressure, axis=0).tolist(), strict=True)))
print("the simulator's truth has:", ", ".join(recording.truth()))

for record in sc.find_results("results", "held=false", "pour.rate_kg_s>0.1"):
    print(record.path, record.provenance.object, record.provenance.software)
