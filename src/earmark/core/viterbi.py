"""Labelling a sequence whose labels seldom change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def steadiest_path(fits: NDArray[Any], costs: NDArray[Any]) -> NDArray[np.intp]:
    """The best column of `fits` for each row, by Viterbi's algorithm.

    A change of column before a row costs that row's entry in `costs`.
    """
    totals, stays = np.zeros(fits.shape[1]), np.zeros(fits.shape, bool)
    leaders, path = np.zeros((2, len(fits)), np.intp)
    for at, (fit, cost) in enumerate(zip(fits, costs, strict=True)):
        leaders[at], changed = totals.argmax(), totals.max() - cost
        stays[at], totals = totals >= changed, np.maximum(totals, changed) + fit
    own = totals.argmax()
    for at in reversed(range(len(fits))):
        path[at], own = own, own if stays[at, own] else leaders[at]
    return np.asarray(path)
