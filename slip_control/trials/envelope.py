"""The range of objects and pours over which figures are quoted."""

import numpy as np

ENVELOPE = {
    "object.mass_kg": (0.02, 0.08),
    "object.diameter_m": (0.06, 0.085),
    "object.friction": (0.5, 1.0),
    "object.kinetic_ratio": (0.85, 1.0),
    "pour.rate_kg_s": (0.01, 0.1),
    "pour.total_kg": (0.4, 0.6),
}


def draw_envelope(seed: int) -> dict[str, float]:
    """Settings for `rigid_cup`, each drawn uniformly from its range."""
    rng = np.random.default_rng([seed, 2])
    return {key: round(float(rng.uniform(*span)), 5) for key, span in ENVELOPE.items()}
