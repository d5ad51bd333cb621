"""Words that sound like a listed name, and the evidence that the name was said instead."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.formats.name_lists import Name
from earmark.recognition.decoding.name_bias import parts
from earmark.text.everyday import is_everyday, sounds_everyday
from earmark.text.matcher import Sounds, pronounced
from earmark.text.phonemes import listed
from earmark.text.stems import may_be_inflected
from earmark.text.terms import terms

# Punctuation, the word, and then punctuation or a possessive ending.
_WORD = re.compile(r"(\W*(?:(?:[ld]|qu)['’])?)(.*?)((?:['’]s)?[^\w\u0300-\u0dff]*)\Z", re.S)
_POSSESSIVE = ("'s", "’s")
MOST_WORDS, SURE = 4, 0.995
# A run of words is compared with so many names, if they sound no further from it than this.
NEAREST, MOST_APART, MOST_PHONEMES = 2, 0.5, 16

Evidence = dict[str, float]


class Token(NamedTuple):
    """A word, apart from the punctuation around it."""

    opening: str
    text: str
    closing: str
    confidence: float

    @classmethod
    def of(cls, word: str, confidence: float) -> "Token":
        opening, text, closing = _WORD.findall(word)[0]
        return cls(opening, text, closing, confidence)

    @property
    def is_possessive(self) -> bool:
        return self.closing.startswith(_POSSESSIVE)


class Candidate(NamedTuple):
    """The words from `first` up to `last` may be a name, which the list writes or sounds so."""

    first: int
    last: int
    name: str
    evidence: Evidence


class NearMisses:
    def __init__(self, names: Sequence[Name]) -> None:
        whole = dict.fromkeys(said for name in names for said in name if said)
        self._names = list(whole | {part: None for name in names for part in parts(name)})
        self._sounds, self._size = Sounds(self._names), len(names)
        self._listed = {tuple(terms(name)): name in whole for name in reversed(self._names)}

    def candidates(
        self, tokens: Sequence[Token], language: str | None, searched: Sequence[Candidate] = ()
    ) -> Iterator[Candidate]:
        """Those that sound alike, and those that a search with the list has found."""
        words, runs = [tuple(terms(token.text)) for token in tokens], list(_runs(tokens))
        settled = {
            n
            for a, b in runs
            for ending in {(), ("s",) * tokens[b - 1].is_possessive}
            if sum(words[a:b], ()) + ending in self._listed
            for n in range(a, b)
        }
        rare = {n for n, token in enumerate(tokens) if not is_everyday(token.text)}
        named = {n for n in rare if _has_capital(tokens, n)}
        suspects = {n for n in rare if tokens[n].confidence < SURE} - settled
        runs = [
            (a, b)
            for a, b in runs
            if not suspects.isdisjoint(range(a, b)) and all(map(str.isalpha, sum(words[a:b], ())))
        ]
        found = {(c.first, c.last, tuple(terms(c.name))): (c.name, True) for c in searched}
        for first, last, name in self._nearest(tokens, runs):
            wanted, said = tuple(terms(name)), sum(words[first:last], ())
            kept = {term for n in settled.intersection(range(first, last)) for term in words[n]}
            is_form = may_be_inflected(" ".join(said), " ".join(wanted), language)
            if kept < set(wanted) and not is_form:
                found.setdefault((first, last, wanted), (name, False))
        for (first, last, wanted), (name, is_searched) in found.items():
            run = range(first, last)
            heard = " ".join(tokens[n].text for n in run)
            evidence = _surroundings(tokens, run, language) | _likeness(heard, name, language)
            evidence |= {
                "log size": math.log(self._size),
                "searched": is_searched,
                "part or form": not self._listed.get(wanted),
                "heard listed": settled.issuperset(run),
                "others listed": math.log1p(len({words[n] for n in (settled & rare) - {*run}})),
                "others unlisted": math.log1p(len({words[n] for n in named - settled - {*run}})),
            }
            yield Candidate(first, last, name, evidence)

    def _nearest(
        self, tokens: Sequence[Token], runs: list[tuple[int, int]]
    ) -> Iterator[tuple[int, int, str]]:
        if not runs:
            return
        apart = Sounds([token.text for token in tokens], runs).apart(self._sounds)
        by_run = dict(zip(runs, apart, strict=True))
        for (first, last), own in by_run.items():
            # A name must not swallow a neighbouring word that adds nothing to its sound.
            shorter = (by_run.get(run, 1) for run in ((first + 1, last), (first, last - 1)))
            near = np.flatnonzero((own <= MOST_APART) & (own < np.minimum(*shorter)))
            for number in near[np.argsort(own[near], kind="stable")[:NEAREST]]:
                name = self._names[number]
                is_doubled = tokens[last - 1].is_possessive and name.endswith(_POSSESSIVE)
                yield first, last, name[:-2] if is_doubled else name


def _runs(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    for first in range(len(tokens)):
        for last in range(first + 1, min(first + MOST_WORDS, len(tokens)) + 1):
            yield first, last
            if tokens[last - 1].closing:
                break


def _has_capital(tokens: Sequence[Token], at: int) -> bool:
    opens = not at or re.search("[.!?]", tokens[at - 1].closing)
    return tokens[at].text[:1].isupper() and not opens


def _surroundings(tokens: Sequence[Token], run: range, language: str | None) -> Evidence:
    said, english = [term for n in run for term in terms(tokens[n].text)], language == "en"
    doubts = [1.001 - tokens[n].confidence for n in run]
    return {
        "english": english,
        "doubt": max(doubts),
        "log doubt": math.log(max(doubts)),
        "least log doubt": math.log(min(doubts)),
        "capital": any(_has_capital(tokens, n) for n in run),
        "heard unknown": english and not all(map(listed, said)),
        "heard everyday": english and is_everyday(" ".join(said)),
    }


def _likeness(heard: str, name: str, language: str | None) -> Evidence:
    english, more = language == "en", len(terms(heard)) - len(terms(name))
    sounds = pronounced(heard), pronounced(name)
    apart, size = float(Sounds([heard]).apart(Sounds([name]))[0, 0]), max(map(len, sounds))
    return {
        "apart": apart,
        "phonemes": min(size, MOST_PHONEMES),
        "phonemes apart": apart * min(size, MOST_PHONEMES),
        "same sound": sounds[0] == sounds[1],
        "longer": max(len(sounds[1]) - len(sounds[0]), 0),
        "shorter": max(len(sounds[0]) - len(sounds[1]), 0),
        "joins words": more > 0,
        "splits words": more < 0,
        "name known": english and all(map(listed, terms(name))),
        "name everyday": english and sounds_everyday(name),
    }
