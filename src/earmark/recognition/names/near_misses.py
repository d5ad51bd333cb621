"""Doubtful words that sound like a listed name, whose spelling no recogniser would think of."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.formats.name_lists import Name
from earmark.recognition.decoding.name_bias import log_size, parts
from earmark.text.everyday import is_everyday
from earmark.text.matcher import Sounds
from earmark.text.phonemes import listed
from earmark.text.stems import may_be_inflected
from earmark.text.terms import terms

MOST_WORDS, SURE = 4, 0.99
# Runs of words compete for a name by their phonemes, less this many times those that differ.
PER_DIFFERENCE = 2.2
# In log-odds: for the share that differs, each phoneme over the usual, the recogniser's doubt, a
# capital, a word that is not in the dictionary, and the logarithm of the list's size.
APART, PER_PHONEME, DOUBT, CAPITAL, UNKNOWN, PER_LOG_SIZE = -13.5, 0.15, 2.5, 1.2, 4.3, -1.2
USUAL_PHONEMES, MOST_PHONEMES = 7, 10
SHORT_LIST, FOR_A_SHORT_LIST = 10, 2.5


class Token(NamedTuple):
    """A word without its punctuation, and whether any follows."""

    text: str
    confidence: float
    pauses: bool


class NearMisses:
    def __init__(self, names: Sequence[Name]) -> None:
        written = {part: part for name in names for part in parts(name)}
        written |= {said: name.written for name in names for said in name if said}
        self._written, self._sounds = list(written.values()), Sounds(list(written))
        self._prior = PER_LOG_SIZE * log_size(names)
        self._unknown = UNKNOWN + FOR_A_SHORT_LIST * (len(names) <= SHORT_LIST)

    def __call__(self, tokens: Sequence[Token], language: str | None) -> dict[int, tuple[int, str]]:
        """For the first word of each, the number after its last, and the name."""
        suspects = {
            n
            for n, token in enumerate(tokens)
            if token.confidence < SURE and not is_everyday(token.text)
        }
        runs = list(_runs(tokens, suspects))
        if not runs:
            return {}
        texts = [" ".join(token.text for token in tokens[first:last]) for first, last in runs]
        heard = Sounds(texts)
        apart, sizes = heard.apart(self._sounds), np.maximum.outer(heard.sizes, self._sounds.sizes)
        fits = sizes * (1 - PER_DIFFERENCE * apart)
        taken: set[int] = set()
        found = {}
        for at in np.argsort(-fits.max(1), kind="stable"):
            (first, last), best = runs[at], fits[at].argmax()
            if not taken.isdisjoint(range(first, last)):
                continue
            taken.update(range(first, last))
            odds = self._prior + APART * apart[at, best] + _suspicion(tokens, first, last)
            said = terms(texts[at])
            odds += self._unknown * (language == "en" and not all(map(listed, said)))
            odds += PER_PHONEME * (min(sizes[at, best], MOST_PHONEMES) - USUAL_PHONEMES)
            is_likely = odds > 0 and not suspects.isdisjoint(range(first, last))
            name = self._written[best]
            if is_likely and not may_be_inflected(" ".join(said), " ".join(terms(name)), language):
                found[first] = last, name
        return found


def _runs(tokens: Sequence[Token], suspects: set[int]) -> Iterator[tuple[int, int]]:
    """Those with a suspect, and their neighbours, which may be names as they stand."""
    for first in range(len(tokens)):
        for last in range(first + 1, min(first + MOST_WORDS, len(tokens)) + 1):
            reach = MOST_WORDS - (last - first)
            if not suspects.isdisjoint(range(first - reach, last + reach)):
                yield first, last
            if tokens[last - 1].pauses:
                break


def _suspicion(tokens: Sequence[Token], first: int, last: int) -> float:
    said = [term for token in tokens[first:last] for term in terms(token.text)]
    if not all(map(str.isalpha, said)):
        return -math.inf
    doubt = 1 - min(token.confidence for token in tokens[first:last])
    is_capital = any(token.text[:1].isupper() for token in tokens[max(first, 1) : last])
    return DOUBT * doubt + CAPITAL * is_capital
