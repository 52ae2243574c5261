"""Where the BioTac SP's electrodes sit.

Axes: x runs along the finger towards its tip, -y points out through the pad, z runs across. The
positions are those measured by the 3D Perception Lab (University of Alicante) for TactileGCN.
"""

import numpy as np

PAD_RADIUS_M = 0.010

_ONE_SIDE_MM = np.array(
    [
        (9.82, -2.77, 3.98),
        (8.10, -5.21, 3.07),
        (2.22, -3.27, 7.16),
        (2.13, -5.99, 5.12),
        (-0.47, -7.62, 2.41),
        (-2.33, -3.06, 7.24),
        (-3.47, -6.03, 4.75),
        (-5.68, -6.88, 1.82),
        (-8.15, -5.07, 3.25),
        (-10.08, -2.54, 3.85),
    ]
)
_FACET_MM = np.array(
    [(6.57, -6.41, 0), (4.32, -6.97, 1.85), (4.32, -6.97, -1.85), (1.91, -7.57, 0)]
)

ELECTRODE_POSITIONS_M = np.vstack([_ONE_SIDE_MM, _ONE_SIDE_MM * (1, 1, -1), _FACET_MM]) / 1000
"""On the core, shape (24, 3). E11 to E20 mirror E1 to E10; E21 to E24 are on the flat facet."""

ELECTRODE_DIRECTIONS = ELECTRODE_POSITIONS_M / np.linalg.norm(
    ELECTRODE_POSITIONS_M, axis=1, keepdims=True
)
"""Unit vectors from the pad's centre to the skin over each electrode, shape (24, 3)."""
