"""Doubtful words that sound like a listed name, whose spelling no recogniser would think of."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.names.boost import MOST_ENDING, parts, stem
from earmark.names.lists import Name
from earmark.text.phonemes import listed
from earmark.text.soundalikes import Sounds
from earmark.text.terms import terms

MOST_WORDS = 4
SURE = 0.95
# The evidence for a name, in nats: for each of its phonemes, for each that differs, for the
# recogniser's doubt, and for words that look like a guess at a name. The list's size counts against.
PER_PHONEME, PER_DIFFERENCE, MOST_PHONEMES = 1.0, 3.0, 14
DOUBT, CAPITAL, UNKNOWN, NEEDED = 3.0, 1.0, 3.0, 1.0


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
        self._needed = NEEDED + math.log(max(len(names), 30))

    def __call__(self, tokens: Sequence[Token], language: str | None) -> dict[int, tuple[int, str]]:
        """For the first word of each, the number after its last, and the name."""
        runs = list(_runs(tokens))
        if not runs:
            return {}
        texts = [" ".join(token.text for token in tokens[first:last]) for first, last in runs]
        heard = Sounds(texts)
        sizes = np.minimum(np.maximum.outer(heard.sizes, self._sounds.sizes), MOST_PHONEMES)
        fits = sizes * (PER_PHONEME - PER_DIFFERENCE * heard.apart(self._sounds))
        taken: set[int] = set()
        found = {}
        for at in np.argsort(-fits.max(1), kind="stable"):
            (first, last), name = runs[at], self._written[fits[at].argmax()]
            if fits[at].max() > 0 and taken.isdisjoint(range(first, last)):
                taken.update(range(first, last))
                evidence = fits[at].max() + _suspicion(tokens, first, last, language)
                if evidence > self._needed and not _is_inflected(texts[at], name, language):
                    found[first] = last, name
        return found


def _runs(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Those near a doubtful word, so that one which is right as it stands can claim its words."""
    doubtful = [n for n, token in enumerate(tokens) if token.confidence < SURE]
    near = {n + step for n in doubtful for step in range(1 - MOST_WORDS, MOST_WORDS)}
    for first in sorted(near.intersection(range(len(tokens)))):
        for last in range(first + 1, min(first + MOST_WORDS, len(tokens)) + 1):
            yield first, last
            if tokens[last - 1].pauses:
                break


def _suspicion(tokens: Sequence[Token], first: int, last: int, language: str | None) -> float:
    run = tokens[first:last]
    doubt = 1 - min(token.confidence for token in run)
    said = [term for token in run for term in terms(token.text)]
    if doubt < 1 - SURE or not all(map(str.isalpha, said)):
        return -math.inf
    is_capital = any(token.text.istitle() for token in tokens[max(first, 1) : last])
    is_unknown = language == "en" and not all(map(listed, said))
    return DOUBT * doubt + CAPITAL * is_capital + UNKNOWN * is_unknown


def _is_inflected(heard: str, name: str, language: str | None) -> bool:
    heard, name = (" ".join(terms(text)) for text in (heard, name))
    if language in ("en", "ja", "zh"):
        return heard in (name, f"{name}s") or name == f"{heard}s"
    return heard.startswith(stem(name)) and len(heard) - len(stem(name)) <= MOST_ENDING
