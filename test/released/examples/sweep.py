"""Compare two closing speeds on cups of random friction. Run it again, and it resumes."""

import slip_control as sc

sweep = sc.run_sweep(
    "rigid_cup",
    {"pour.rate_kg_s": 0.2, "pour.total_kg": 0.3},
    vary={"grip.j2_speed_rad_s": [0.2, 0.8]},
    draw={"object.friction": (0.6, 0.9)},
    repeats=1,  # A real study needs ten or more.
    out="results/two_speeds",
    workers=1,  # Leave it out to use every core.
    report=False,  # Leave it out for report.html and its figures.
)
for row in sweep.rows:  # pandas.DataFrame(sweep.rows) makes a table of them.
    print(row["grip.j2_speed_rad_s"], row["object.friction"], row["held"], row["displacement_m"])
print(sc.analyse(sweep).verdict())
