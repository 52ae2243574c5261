"""Studies of many trials, and what they share.

`sweeps` varies settings, `requirements` checks figures against limits, `comparison` ranks detectors
and grips, and `fidelity` sets the simulated sensor beside real ones. A sweep and a verification
both keep a plan and a `journal` in a `run_folder`, and run its `jobs` on a pool.
"""
