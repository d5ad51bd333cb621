"""N-gram models of a recogniser's tokens, and their fusion into decoding."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earmark.recognition.decoding.beam import END, Scored
from earmark.recognition.decoding.biasing import Tokens

ORDER = 4
# In nats: how much the model counts, what each token gets back so that silence does not win, the
# worst that a token can score, and how far a path may trail.
WEIGHT, PER_TOKEN, FLOOR, SLACK = 0.6, 5.0, -11.0, 3.0


def start_token(order: int) -> int:
    """An n-gram is packed into 64 bits. The highest token that fits stands for a start."""
    return (1 << 64 // order) - 1


class Ngrams:
    """With Witten-Bell smoothing. `tables` has each order's sorted n-grams and their counts."""

    def __init__(self, tables: Sequence[tuple[NDArray[np.uint64], NDArray[np.uint32]]]) -> None:
        self.tables = tables
        self._bits, self._start = 64 // len(tables), start_token(len(tables))
        self._followers = lru_cache(maxsize=20_000)(self._look_up)

    @classmethod
    def of(cls, sentences: Iterable[Sequence[int]], order: int = ORDER) -> Self:
        start = start_token(order)
        opening = [start] * (order - 1)
        tokens = np.fromiter((token for s in sentences for token in (*opening, *s)), np.uint64)
        packed, tables = np.zeros_like(tokens), []
        for back in range(order):
            packed |= np.roll(tokens, back) << np.uint64(64 // order * back)
            keys, counts = np.unique(packed[tokens != start], return_counts=True)
            tables.append((keys, counts.astype(np.uint32)))
        return cls(tables)

    def _look_up(self, context: tuple[int, ...]) -> tuple[dict[int, int], int]:
        keys, counts = self.tables[len(context)]
        base = sum(token << self._bits * (len(context) - n) for n, token in enumerate(context))
        found = slice(*keys.searchsorted(np.array([base, base + self._start], np.uint64)))
        tokens = (keys[found] & np.uint64(self._start)).tolist()
        return dict(zip(tokens, counts[found].tolist(), strict=True)), int(counts[found].sum())

    def probability(self, history: tuple[int, ...], token: int) -> float:
        chance: float = 1 / self._start
        for length in range(len(self.tables)):
            followers, total = self._followers(history[len(history) - length :])
            if not total:
                break
            chance = (followers.get(token, 0) + len(followers) * chance) / (total + len(followers))
        return chance


class Fusion:
    """Models of one order that are interpolated by their shares, as a scorer."""

    def __init__(
        self,
        shares: Sequence[tuple[Ngrams, float]],
        tokens: Tokens,
        weight: float = WEIGHT,
        per_token: float = PER_TOKEN,
    ) -> None:
        total, order = sum(share for _, share in shares), len(shares[0][0].tables)
        self._shares = [(model, share / total) for model, share in shares]
        self._weight, self._per_token = weight, per_token
        self.spellings = tokens.spellings
        self.start = (start_token(order),) * (order - 1)
        self.reach = weight * -FLOOR + SLACK
        self.advance = lru_cache(maxsize=50_000)(self._advance)

    def _advance(self, state: tuple[int, ...], token: int) -> Scored:
        if token == END or not self.spellings[token]:
            return Scored(state, 0, SLACK)
        chance = sum(share * model.probability(state, token) for model, share in self._shares)
        gain = self._weight * (max(math.log(chance), FLOOR) + self._per_token)
        return Scored((*state[1:], token), gain, SLACK)
