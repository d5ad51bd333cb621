"""Where a text has a query's words by their sound, though not by their spelling."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein, Prefix
from rapidfuzz.process import cdist

from earmark.core.words import split
from earmark.text.numbers import NUMBER_WORDS, spoken, with_amounts_joined
from earmark.text.phonemes import BROAD, listed, phonemes
from earmark.text.terms import FUNCTION_WORDS, terms

MOST_ASKED, MOST_HEARD = 3, 5
# The share of a long phrase that may differ. A short one has to be closer by one phoneme.
TOLERANCE, MORE_FOR_NAMES = 0.5, 0.05
_CORE = re.compile(r"[$£€]?\w(?:.*[\w%])?")


class Soundalike(NamedTuple):
    """Characters of the text, and the words of the query that they sound like."""

    start: int
    end: int
    asked: str


class _Run(NamedTuple):
    start: int
    end: int
    written: tuple[str, ...]
    said: tuple[str, ...]
    sound: str
    letters: str


@lru_cache(maxsize=50_000)
def _word(text: str) -> tuple[tuple[str, ...], tuple[str, ...], str, str]:
    said = tuple(terms(spoken(text)))
    return tuple(terms(text)), said, "".join(map(phonemes, said)), anyascii("".join(said)).lower()


class _Runs:
    """Every few words in a row, with no punctuation between them. Few are ever looked at."""

    def __init__(self, text: str, longest: int) -> None:
        words = split(with_amounts_joined(text))
        self._cores = [core for word in words if (core := _CORE.search(text, *word.span()))]
        self._words = [_word(core[0]) for core in self._cores]
        self.spans: list[tuple[int, int]] = []
        opening = 0
        for at, core in enumerate(self._cores):
            if at and text[self._cores[at - 1].end() : core.start()].strip():
                opening = at
            self.spans += [
                (first, at + 1) for first in range(max(opening, at + 1 - longest), at + 1)
            ]

    def __getitem__(self, number: int) -> _Run:
        first, last = self.spans[number]
        written, said, sounds, letters = zip(*self._words[first:last], strict=True)
        edges = self._cores[first].start(), self._cores[last - 1].end()
        return _Run(*edges, sum(written, ()), sum(said, ()), "".join(sounds), "".join(letters))

    def _joined(self, parts: list[str]) -> list[str]:
        whole, edges = "".join(parts), [0, *accumulate(map(len, parts))]
        return [whole[edges[first] : edges[last]] for first, last in self.spans]

    def views(self) -> Iterator[list[str]]:
        return map(self._joined, _views([word[2:] for word in self._words]))


@lru_cache(64)
def _asked_runs(query: str) -> list[_Run]:
    runs = _Runs(query, MOST_ASKED)
    every = (runs[number] for number in range(len(runs.spans)))
    return [run for run in every if FUNCTION_WORDS.isdisjoint(run.written[:1] + run.written[-1:])]


def _views(pairs: Sequence[tuple[str, str]]) -> tuple[list[str], list[str], list[str]]:
    sounds, letters = [sound for sound, _ in pairs], [spelling for _, spelling in pairs]
    return sounds, [sound.translate(BROAD) for sound in sounds], letters


class Sounds:
    """Texts by their phonemes, those phonemes' broad classes, and their letters."""

    def __init__(self, texts: Sequence[str | _Run] | _Runs) -> None:
        if isinstance(texts, _Runs):
            self._views = tuple(texts.views())
        else:
            self._views = _views([_word(t)[2:] if isinstance(t, str) else t[-2:] for t in texts])

    @cached_property
    def sizes(self) -> NDArray[np.float32]:
        return np.array(list(map(len, self._views[0])), np.float32)

    def apart(self, others: "Sounds") -> NDArray[np.float32]:
        """From 0 to 1, for each of these and each of the others."""
        pairs = zip(self._views, others._views, strict=True)
        total = sum(cdist(*pair, scorer=Levenshtein.normalized_distance) for pair in pairs)
        return np.divide(total, len(self._views), dtype=np.float32)


def _share_a_stem(one: str, other: str) -> bool:
    shared = Prefix.similarity(one, other)
    return one == other or shared >= max(4, len(one) - 3, len(other) - 3)


def soundalikes(query: str, text: str) -> list[Soundalike]:
    """In the order of the text. Words that the text has as they are spelled are not looked for."""
    present, everything = set(terms(text)), set(terms(query))
    missing = {
        term
        for term in everything - present - FUNCTION_WORDS
        if not term.isalpha() or not any(_share_a_stem(term, t) for t in present if t[0] == term[0])
    }
    asked = [run for run in _asked_runs(query) if missing.intersection(run.written)]
    heard = _Runs(text if asked else "", MOST_HEARD)
    if not heard.spans:
        return []
    apart = Sounds(asked).apart(Sounds(heard))
    scored = []
    for run, row in zip(asked, apart, strict=True):
        size = max(len(run.sound), 1)
        is_name = run.start > 0 and query[run.start].isupper()
        # The words that are there as they are spelled must not excuse the others.
        sought = sum(len(_word(term)[2]) for term in run.written if term in missing)
        room = (
            TOLERANCE + MORE_FOR_NAMES * is_name - 1 / size - row * (size / max(sought, 1)) ** 0.5
        )
        for at in np.flatnonzero(room > 0).tolist():
            other = heard[at]
            if not everything.issuperset(other.written) and _may_be_misheard(run, other):
                found = Soundalike(other.start, other.end, query[run.start : run.end])
                scored.append((-room[at] * size, found))
    chosen: list[Soundalike] = []
    for _, found in sorted(scored):
        if all(found.end <= other.start or other.end <= found.start for other in chosen):
            chosen.append(found)
    return sorted(chosen)


def sounds_like(query: str, text: str) -> tuple[tuple[str, str], ...]:
    """Each way in which the text spells something of the query's, with the query's spelling."""
    return tuple(dict.fromkeys((text[s.start : s.end], s.asked) for s in soundalikes(query, text)))


def _may_be_misheard(asked: _Run, heard: _Run) -> bool:
    """Fifteen is not fifty, and Austria is not Australia, however close they sound."""
    numbers = [[term for term in run.said if term in NUMBER_WORDS] for run in (asked, heard)]
    if any(not term.isalpha() for term in asked.written + heard.written) or all(numbers):
        return numbers[0] == numbers[1]
    if len(asked.said) != len(heard.said):
        return True
    return all(
        phonemes(one).translate(BROAD) == phonemes(other).translate(BROAD)
        for one, other in zip(asked.said, heard.said, strict=True)
        if listed(one) and listed(other)
    )
