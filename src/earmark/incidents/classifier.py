"""What one text says: how likely each type is, and which places it names."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from earmark.core.arrays import Floats
from earmark.entities import tagger
from earmark.entities.tagger import Mention
from earmark.models.catalogue import INCIDENTS

# The model's scores: that an emergency is spoken of, that any type applies, and then each type.
EMERGENCY, RELEVANT, GIVEN_RELEVANT = 0, 1, slice(2, None)
# Those that the encoder was trained on, and those of Earmark's own training that measure well.
READ_LANGUAGES = frozenset(
    """am ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn
    mr ms my nl no pl pt ro ru sk sl sq sr sv th tr ug uk ur uz vi yue zh""".split()
)


class Reading(NamedTuple):
    """Probabilities. An earthquake is an `emergency` even where no need is stated."""

    emergency: float
    relevance: float
    types: Floats
    places: list[Mention]

    def merged(self, other: "Reading", merge: Callable[[Any, Any], Any]) -> "Reading":
        emergency, relevance, types = map(merge, self[:3], other[:3])
        return Reading(emergency, relevance, types, self.places)


def as_reading(scores: Floats, places: list[Mention]) -> Reading:
    """From the log-odds of each part of a text. The product is the paper's equation 1."""
    chances = 1 / (1 + np.exp(-scores))
    emergency, relevance = chances[:, [EMERGENCY, RELEVANT]].max(0).tolist()
    types = (chances[:, [RELEVANT]] * chances[:, GIVEN_RELEVANT]).max(0)
    return Reading(emergency, relevance, types, places)


class Classifier:
    def __init__(self) -> None:
        self._tagger = tagger.load(INCIDENTS)

    def __call__(self, text: str) -> Reading:
        places, parts = self._tagger.read(text)
        return as_reading(np.array([scores for (scores,) in parts]), places)
