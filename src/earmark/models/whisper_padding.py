"""Sparing Whisper's encoder most of the silence that pads a short window to thirty seconds.

Whisper loops and invents if that silence is left out. So a few of its frames are encoded, and each
stands in for its neighbours in attention.
"""

import numpy as np
from numpy.typing import NDArray

THINNING = "kept", "stand_ins"
# In pairs of frames, which last 40 ms: the silence that is encoded whole, and the step after it.
MARGIN, STEP = 20, 4


def thinning(pairs: int, spoken: int) -> dict[str, NDArray[np.int64]]:
    """The pairs that are encoded, and for every pair the number of the one that stands for it."""
    every, whole = np.arange(pairs, dtype=np.int64), spoken + MARGIN
    is_kept = (every < whole) | (every % STEP == 0)
    return dict(zip(THINNING, (every[is_kept], is_kept.cumsum(dtype=np.int64) - 1), strict=True))
