"""How likely it is that a listed name was said. scripts/fit_names.py fits the weights."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal

import numpy as np

from earmark.core.arrays import Floats
from earmark.models.catalogue import NAME_ODDS
from earmark.models.store import shipped
from earmark.recognition.names.near_misses import Candidate

# One model goes by sound and spelling alone. The other also has the recogniser's scores.
Model = Literal["sound", "scored"]
# In log-odds by sound. Below this, the recogniser's scores are not worth their time.
WORTH_A_LOOK = -4.0
# In log-odds. A name that nobody said does more harm than one that is misspelled.
BELIEVED = 0.25


@cache
def _network(model: Model) -> tuple[list[str], list[Floats]]:
    """The names of its evidence, and the weights and biases of its two layers."""
    fitted = json.loads(shipped(NAME_ODDS).read_bytes())[model]
    return fitted["evidence"], [np.array(part, np.float32) for part in fitted["layers"]]


def log_odds(candidates: Sequence[Candidate], model: Model) -> list[float]:
    keys, (inlet, inlet_bias, outlet, outlet_bias) = _network(model)
    rows = np.array([[own.evidence[key] for key in keys] for own in candidates], np.float32)
    hidden = (rows.reshape(-1, len(keys)) @ inlet + inlet_bias).clip(0)
    odds: list[float] = (hidden @ outlet + outlet_bias).tolist()
    return odds


def worth_a_look(candidates: Iterable[Candidate]) -> list[Candidate]:
    every = list(candidates)
    judged = zip(every, log_odds(every, "sound"), strict=True)
    return [own for own, odds in judged if odds > WORTH_A_LOOK]


def believed(candidates: Iterable[Candidate], model: Model) -> list[tuple[Candidate, float]]:
    """Those that were probably said, with their probabilities, and the last one first.

    Of any that overlap, the likeliest stays.
    """
    every, found = list(candidates), list[tuple[Candidate, float]]()
    judged = zip(every, log_odds(every, model), strict=True)
    for own, odds in sorted(judged, key=lambda pair: -pair[1]):
        is_free = all(own.last <= other.first or other.last <= own.first for other, _ in found)
        if odds > BELIEVED and is_free:
            found.append((own, float(1 / (1 + np.exp(-odds)))))
    return sorted(found, key=lambda pair: -pair[0].first)
