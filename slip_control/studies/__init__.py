"""Many trials: sweeps, requirements, the comparison and the fidelity report."""
