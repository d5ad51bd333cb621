"""Where a text has a query's words by their sound, though not by their spelling."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from earmark.core.words import split
from earmark.text.matcher import Sounds, pronounced
from earmark.text.numbers import NUMBER_WORDS, spoken, with_amounts_joined
from earmark.text.phonemes import BROAD, listed, phonemes
from earmark.text.stems import share_a_stem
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


@lru_cache(maxsize=50_000)
def _terms(word: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(terms(word)), tuple(terms(spoken(word)))


class _Runs:
    """Every few words in a row, with no punctuation between them. Few are ever looked at."""

    def __init__(self, text: str, longest: int) -> None:
        words = split(with_amounts_joined(text))
        self._cores = [core for word in words if (core := _CORE.search(text, *word.span()))]
        self.words = [core[0] for core in self._cores]
        self.spans: list[tuple[int, int]] = []
        opening = 0
        for at, core in enumerate(self._cores):
            if at and text[self._cores[at - 1].end() : core.start()].strip():
                opening = at
            self.spans += [
                (first, at + 1) for first in range(max(opening, at + 1 - longest), at + 1)
            ]

    def run(self, first: int, last: int) -> _Run:
        written, said = zip(*map(_terms, self.words[first:last]), strict=True)
        edges = self._cores[first].start(), self._cores[last - 1].end()
        return _Run(*edges, sum(written, ()), sum(said, ()))


@lru_cache(64)
def _asked_runs(query: str) -> list[_Run]:
    runs = _Runs(query, MOST_ASKED)
    every = (runs.run(*span) for span in runs.spans)
    return [run for run in every if FUNCTION_WORDS.isdisjoint(run.written[:1] + run.written[-1:])]


def soundalikes(query: str, text: str) -> list[Soundalike]:
    """In the order of the text. Words that the text has as they are spelled are not looked for."""
    present, everything = set(terms(text)), set(terms(query))
    missing = {
        term
        for term in everything - present - FUNCTION_WORDS
        if not term.isalpha() or not any(share_a_stem(term, t) for t in present if t[0] == term[0])
    }
    asked = [run for run in _asked_runs(query) if missing.intersection(run.written)]
    heard = _Runs(text if asked else "", MOST_HEARD)
    if not heard.spans:
        return []
    sounds = Sounds([query[run.start : run.end] for run in asked])
    apart = sounds.apart(Sounds(heard.words, heard.spans))
    scored = []
    for run, size, row in zip(asked, sounds.sizes.clip(1).tolist(), apart, strict=True):
        is_name = run.start > 0 and query[run.start].isupper()
        # The words that are there as they are spelled must not excuse the others.
        sought = sum(len(pronounced(term)) for term in run.written if term in missing)
        room = (
            TOLERANCE + MORE_FOR_NAMES * is_name - 1 / size - row * (size / max(sought, 1)) ** 0.5
        )
        for at in np.flatnonzero(room > 0).tolist():
            other = heard.run(*heard.spans[at])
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
