"""Names for the kinds of array that the lab passes about."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Indices = NDArray[np.uint32]  # unsigned, so that compiled code need not test for a negative index
Mask = NDArray[np.bool_]

# An action for each state, and NONE where there is nothing to choose.
Policy = Ints
NONE = -1
