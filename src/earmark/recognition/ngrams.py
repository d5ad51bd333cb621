"""N-gram models of a recogniser's tokens, and their fusion into decoding."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earmark.recognition.beam import END, Scored
from earmark.recognition.guide import Tokens

ORDER = 4
# An n-gram is packed into one number, with this many bits to a token. The last stands for a start.
BITS = 16
START = 2**BITS - 1
# In nats: how much the model counts, what each token gets back so that silence does not win, the
# worst that a token can score, and how far a path may trail.
WEIGHT, PER_TOKEN, FLOOR, SLACK = 0.6, 5.0, -11.0, 3.0


class Ngrams:
    """With Witten-Bell smoothing. `tables` has each order's sorted n-grams and their counts."""

    def __init__(self, tables: Sequence[tuple[NDArray[np.uint64], NDArray[np.uint32]]]) -> None:
        self.tables = tables
        self._followers = lru_cache(maxsize=20_000)(self._look_up)

    @classmethod
    def of(cls, sentences: Iterable[Sequence[int]]) -> Self:
        opening = [START] * (ORDER - 1)
        tokens = np.array([token for s in sentences for token in (*opening, *s)], np.uint64)
        packed, tables = np.zeros_like(tokens), []
        for order in range(ORDER):
            packed |= np.roll(tokens, order) << np.uint64(BITS * order)
            keys, counts = np.unique(packed[tokens != START], return_counts=True)
            tables.append((keys, counts.astype(np.uint32)))
        return cls(tables)

    def _look_up(self, context: tuple[int, ...]) -> tuple[dict[int, int], int]:
        keys, counts = self.tables[len(context)]
        base = sum(token << BITS * (len(context) - n) for n, token in enumerate(context))
        found = slice(*keys.searchsorted(np.array([base, base + START], np.uint64)))
        tokens = (keys[found] & np.uint64(START)).tolist()
        return dict(zip(tokens, counts[found].tolist(), strict=True)), int(counts[found].sum())

    def probability(self, history: tuple[int, ...], token: int) -> float:
        chance: float = 1 / START
        for length in range(ORDER):
            followers, total = self._followers(history[len(history) - length :])
            if not total:
                break
            chance = (followers.get(token, 0) + len(followers) * chance) / (total + len(followers))
        return chance


class Fusion:
    """Models that are interpolated by their shares, as a scorer."""

    start = (START,) * (ORDER - 1)
    reach = WEIGHT * -FLOOR + SLACK

    def __init__(self, shares: Sequence[tuple[Ngrams, float]], tokens: Tokens) -> None:
        total = sum(share for _, share in shares)
        self._shares = [(model, share / total) for model, share in shares]
        self.spellings = tokens.spellings

    def advance(self, state: tuple[int, ...], token: int) -> Scored:
        if token == END or not self.spellings[token]:
            return Scored(state, 0, SLACK)
        chance = sum(share * model.probability(state, token) for model, share in self._shares)
        gain = WEIGHT * (max(math.log(chance), FLOOR) + PER_TOKEN)
        return Scored((*state[1:], token), gain, SLACK)
