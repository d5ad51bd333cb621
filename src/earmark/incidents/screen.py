"""Which sentences of a long transcript are worth the model's time.

Every word has a weight for how much it hints at an incident. None is negative, so no amount of
chat can hide a word that alarms. scripts/fit_alarms.py fits them.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from earmark.incidents import cues, linking
from earmark.incidents.classifier import Reading
from earmark.incidents.stories import Sentence
from earmark.incidents.taxonomy import TYPES
from earmark.models.catalogue import ALARMS, INCIDENTS
from earmark.models.runtime import setting
from earmark.models.store import shipped
from earmark.text.terms import terms

STEM_LETTERS = 6
# It stands for any word that has no weight of its own.
UNKNOWN = "?"
# With this chance of a type, a sentence has those around it read too.
SUSPECT = 0.15

_no_cues = np.full(cues.CUES, -10, np.float32)
_no_cues[cues.OWN] = _no_cues[cues.SUBJECT] = 0
_no_types = np.zeros(len(TYPES), np.float32)
# What is taken for a sentence that is not read: it reports nothing, and is in no story.
IDLE = Reading(0, 0, _no_types, np.zeros((len(TYPES), cues.KINDS), np.float32), _no_cues, (), ())


def stems(text: str) -> set[str]:
    return {"0" if term.isdecimal() else term[:STEM_LETTERS] for term in terms(text)}


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(shipped(ALARMS).read_bytes())["weights"]
    return weights


def is_alarming(text: str) -> bool:
    weights = _weights()
    return sum(weights.get(stem, weights[UNKNOWN]) for stem in stems(text)) >= 1


def alarming(said: Sequence[Sentence]) -> list[int]:
    """The weights know only English, and nothing of what a user's own model may look for."""
    is_own = setting(INCIDENTS.adapter_variable)
    return [
        at for at, own in enumerate(said) if is_own or own.language != "en" or is_alarming(own.text)
    ]


def around(readings: Mapping[int, Reading], count: int) -> list[int]:
    """The unread sentences that may give a suspect one its place, its status or its numbers."""
    suspects = (at for at, own in readings.items() if own.marks or own.types.max() >= SUSPECT)
    reach = range(-linking.FORWARDS, linking.FORWARDS + 1)
    near = {at + step for at in suspects for step in reach}
    return [at for at in range(count) if at in near and at not in readings]
