"""How sure each sentence is of each type, given what else it and its neighbours say."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earmark.incidents.classifier import Reading

Chances = NDArray[np.float64]

# With lower odds, idle talk would hide a plain emergency.
PRIOR_SENTENCES, LEAST_ODDS = 4, 0.11
# The odds are so many times higher with an affected place, for relief, and where another sentence
# is sure of the same type.
PLACED, RELIEVED, BORNE_OUT = 1.5, 0.3, 3.0
AFFECTED = 0.6


def in_context(readings: Sequence[Reading]) -> Chances:
    types = np.array([reading.types for reading in readings], np.float64)
    second, best = np.sort([*types, np.zeros_like(types[0])], 0)[-2:]
    odds = 1 + (BORNE_OUT - 1) * types * np.where(types == best, second, best)
    odds *= (_amid_talk(readings) * list(map(_by_details, readings)))[:, None]
    adjusted: Chances = odds * types / (odds * types + 1 - types)
    return adjusted


def _by_details(reading: Reading) -> float:
    is_placed = any(place.affected >= AFFECTED for place in reading.places)
    relieved = 1 - (1 - RELIEVED) * reading.relief
    return relieved * (PLACED if is_placed else 1)


def _amid_talk(readings: Sequence[Reading]) -> Chances:
    """ "We need power" is seldom an incident amid everyday talk, unless it names a place.

    The model expects half of all sentences to be relevant. The rest of the stretch says how
    many are here, and the odds follow.
    """
    relevance = np.array([reading.relevance for reading in readings])
    share = (relevance.sum() - relevance + PRIOR_SENTENCES / 2) / (
        len(readings) - 1 + PRIOR_SENTENCES
    )
    is_placed = [bool(reading.places) for reading in readings]
    return np.where(is_placed, 1, (share / (1 - share)).clip(LEAST_ODDS, 1))
