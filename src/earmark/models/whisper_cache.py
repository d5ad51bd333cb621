"""How cached keys and values are handed to Whisper's decoder graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.models.devices import Held

# Each is shaped (heads, positions, size).
Cache = Sequence[NDArray[Any] | Held]


def empty_past(heard: Cache) -> Cache:
    return [np.empty((array.shape[0], 0, array.shape[2]), array.dtype) for array in heard]


def decoder_inputs(heard: Cache, past: Cache) -> dict[str, Any]:
    return {
        f"{name}{number}": array
        for name, arrays in (("heard", heard), ("past", past))
        for number, array in enumerate(arrays)
    }
