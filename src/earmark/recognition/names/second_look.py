"""Weighing a transducer's own score for a listed name against that for the words that it wrote."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from earmark.core.transcript import Segment
from earmark.recognition.decoding.biasing import Tokens
from earmark.recognition.decoding.forced import Lattice
from earmark.recognition.hypotheses import Recognised
from earmark.recognition.names import odds
from earmark.recognition.names.near_misses import Candidate, NearMisses, Token
from earmark.text.everyday import is_everyday
from earmark.text.terms import terms

# So many tokens after a name are scored with it, since they have to fit what is left of the sound.
FOLLOWING = 2
# In nats: the worst that written words can score, and the furthest that a name can be behind them.
LEAST, MOST_BEHIND = -60.0, 24.0
# With this share of everyday English words, a piece is in English.
ENGLISH_SHARE = 0.4


class Decoding(NamedTuple):
    """One piece's tokens and the frame of each, and its words and the first token of each."""

    tokens: Sequence[int]
    frames: Sequence[int]
    words: list[Recognised]
    firsts: Sequence[int]


class SecondLook:
    """At what a transducer wrote without the list."""

    def __init__(self, plain: Decoding, lattice: Lattice, tokens: Tokens) -> None:
        self._words, self._lattice, self._tokens = plain.words, lattice, tokens
        self._numbers, self._frames = tuple(plain.tokens), [*plain.frames, len(lattice)]
        self._edges = [*plain.firsts, len(plain.tokens)]
        self.heard = [Token.of(word.text, word.confidence) for word in plain.words]
        everyday = sum(is_everyday(word.text) for word in self.heard)
        self._language = "en" if everyday >= ENGLISH_SHARE * len(self.heard) else None

    def with_names(self, names: NearMisses, biased: Sequence[Recognised]) -> list[Recognised]:
        """`biased` is what a search that favours the names wrote."""
        worth_it = odds.worth_a_look(self.candidates(names, biased))
        words = list(self._words)
        for (first, last, name, _), chance in odds.believed(map(self.examined, worth_it), "scored"):
            text = self.heard[first].opening + name + self.heard[last - 1].closing
            spread = Segment.spread(text, words[first].start, words[last - 1].end).words
            new = [Recognised(own.text, own.start or 0, own.end or 0, chance) for own in spread]
            if len(new) == last - first:
                pairs = zip(new, words[first:last], strict=True)
                new = [own._replace(start=old.start, end=old.end) for own, old in pairs]
            words[first:last] = new
        return words

    def candidates(self, names: NearMisses, biased: Sequence[Recognised]) -> Iterator[Candidate]:
        return names.candidates(self.heard, self._language, list(self._changes(biased)))

    def _changes(self, biased: Sequence[Recognised]) -> Iterator[Candidate]:
        others = [Token.of(word.text, 0) for word in biased]
        keys = [[" ".join(terms(word.text)) for word in side] for side in (self.heard, others)]
        first, at = 0, 0
        for same in Levenshtein.opcodes(*keys).as_matching_blocks():
            if first < same.a and at < same.b:
                name = " ".join(word.text for word in others[at : same.b])
                yield Candidate(first, same.a, name, {})
            first, at = same.a + same.size, same.b + same.size

    def examined(self, candidate: Candidate) -> Candidate:
        """With the recogniser's scores among its evidence."""
        first, last = self._edges[candidate.first], self._edges[candidate.last]
        before, written = self._numbers[:first], self._numbers[first:last]
        own = self._score(first, last, written, LEAST)
        score, said = max(
            (self._score(first, last, said, own - MOST_BEHIND), said)
            for said in self._spellings(candidate)
        )
        scores = {
            "behind": own - score,
            "close behind": min(own - score, 8),
            "words' score": max(own, -15),
            "name's expectation": self._lattice.expected(before, said),
            "words' expectation": self._lattice.expected(before, written),
            "name's tokens": len(said),
            "words' tokens": len(written),
        }
        return candidate._replace(evidence=candidate.evidence | scores)

    def _spellings(self, candidate: Candidate) -> Iterator[tuple[int, ...]]:
        """The ways in which the recogniser might write the name here."""
        first, last = self.heard[candidate.first], self.heard[candidate.last - 1]
        name = candidate.name
        capitalised = name.title() if name.isupper() else name[:1].upper() + name[1:]
        for form in dict.fromkeys([name, capitalised]):
            yield tuple(self._tokens.numbers(first.opening + form + last.closing))

    def _score(self, first: int, last: int, said: tuple[int, ...], least: float) -> float:
        """With `said` in place of the tokens from `first` up to `last`."""
        early, late = max(first - 1, 0), min(last + FOLLOWING, len(self._numbers))
        while self._frames[late] == self._frames[late - 1]:
            late += 1
        return self._lattice.heard(
            self._numbers[:early],
            (*self._numbers[early:first], *said, *self._numbers[last:late]),
            range(self._frames[early] if first else 0, self._frames[late]),
            least,
        )
