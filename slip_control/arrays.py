"""Annotations for the arrays that a kernel reads: NumPy arrays with a dtype and a dimension."""

from typing import Annotated

import numpy as np

Floats = Annotated[np.ndarray, np.float64, 1]
Floats2D = Annotated[np.ndarray, np.float64, 2]
Floats3D = Annotated[np.ndarray, np.float64, 3]
Floats4D = Annotated[np.ndarray, np.float64, 4]
Singles = Annotated[np.ndarray, np.float32, 1]
Singles2D = Annotated[np.ndarray, np.float32, 2]
Singles3D = Annotated[np.ndarray, np.float32, 3]
Ints = Annotated[np.ndarray, np.int64, 1]
Bools = Annotated[np.ndarray, np.bool_, 1]
Bools2D = Annotated[np.ndarray, np.bool_, 2]
StridedFloats = Annotated[np.ndarray, np.float64, 1, "A"]
"""With the layout "A", a view that is not contiguous is used as it is, and not copied."""
