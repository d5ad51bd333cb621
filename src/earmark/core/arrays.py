"""The types of arrays."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
# Sound, from -1 to 1.
Samples = Floats
