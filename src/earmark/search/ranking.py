"""Scoring every passage of an archive against a query."""

import math
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.core.arrays import Floats
from earmark.models import vectors
from earmark.models.runtime import in_background
from earmark.search.passages import Part, Passages
from earmark.text.excerpt import Excerpt
from earmark.text.features import features
from earmark.text.terms import FUNCTION_WORDS

# How much each kind of evidence counts. Matching every word of a query would score its weight.
WEIGHTS = {"words": 0.5, "pairs": 0.35, "sounds": 0.7, "letters": 0.6}
MEANING = 1.1
# BM25's discount for long passages.
LENGTH_DISCOUNT = 0.3
# A term in more passages than this says little, and would take most of a query's time to list.
MOST_POSTINGS = 2500
SORTED_FIRST, RECENT_QUERIES = 200, 4


class Ranked(NamedTuple):
    recording: int
    first: int
    last: int
    score: float


class Snapshot:
    """The passages as they are now, as arrays. Those of an `earlier` one are not read again."""

    def __init__(self, passages: Passages, earlier: "Snapshot | None" = None) -> None:
        self.passages = passages
        self._recent: dict[str, Floats] = {}
        self._common: dict[str, NDArray[np.intp] | None] = {}
        known = earlier._parts if earlier else {}
        with passages.reading():
            self._made_at, self._revisions = passages.state(), passages.revisions()
            parts = {k: known.get(k) or passages.part(k[0]) for k in self._revisions.items()}
        self._parts: dict[tuple[int, int], Part] = {k: p for k, p in parts.items() if len(p.ids)}
        counts = [len(part.ids) for part in self._parts.values()]
        self.size = sum(counts)
        if not self.size:
            return
        ids, ranges, stored = zip(*self._parts.values(), strict=True)
        self._recordings = np.repeat([recording for recording, _ in self._parts], counts)
        self._places = np.full(max(own.max() for own in ids) + 2, -1, np.intp)
        self._places[np.concatenate(ids)] = np.arange(self.size)
        self._ranges = np.concatenate(ranges)
        self._vectors = np.concatenate(stored, dtype=np.float32)
        for key, own in zip(self._parts, np.split(self._vectors, np.cumsum(counts)), strict=False):
            self._parts[key] = self._parts[key]._replace(vectors=own)
        lengths = np.diff(self._ranges).ravel()
        self._brevity = 1 / (1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * lengths / lengths.mean())

    def is_current(self) -> bool:
        return self.passages.state() == self._made_at

    def excerpt(self, passage: Ranked, reach: int = 0) -> Excerpt:
        """With `reach` words on each side."""
        id, first, last, _ = passage
        return self.passages.excerpt(id, self._revisions[id], first - reach, last + reach)

    def rank(self, query: str, recordings: Collection[int] | None) -> Iterator[Ranked]:
        """Passages of these recordings, the best first."""
        if not self.size:
            return iter(())
        allowed = np.ones(self.size, bool)
        if recordings is not None:
            allowed &= np.isin(self._recordings, list(recordings))
        scores = self._recent_scores(query)
        return (
            Ranked._make([int(self._recordings[at]), *self._ranges[at].tolist(), float(scores[at])])
            for at in _best_first(scores, np.flatnonzero(allowed))
        )

    def likeness(self, query: str, recording: int, words: NDArray[np.intp]) -> Floats:
        """At each of these words of a recording, how near its passages are in meaning."""
        part = self._parts[recording, self._revisions[recording]]
        cosines = np.einsum("pd,d->p", part.vectors, vectors.load()(query))
        return np.asarray(np.interp(words, part.ranges.mean(1), cosines), np.float32)

    def _recent_scores(self, query: str) -> Floats:
        """One question ranks by the same words in several scopes."""
        recent = self._recent
        scores = recent[query] if query in recent else self._scores(query)
        self._recent = dict([*recent.items(), (query, scores)][-RECENT_QUERIES:])
        return scores

    def _scores(self, query: str) -> Floats:
        # einsum stays on its thread; BLAS would start others that spin while the reader runs.
        likeness = partial(np.einsum, "pd,d->p", self._vectors, vectors.load()(query))
        meaning, found = in_background(likeness), features(query).items()
        with self.passages.reading():
            wording = sum(WEIGHTS[kind] * self._coverage(terms, kind) for kind, terms in found)
        scores: Floats = MEANING * (likeness() if meaning.cancel() else meaning.result()) + wording
        return scores

    def _coverage(self, terms: list[str], kind: str) -> Floats:
        """The share of the terms that each passage holds, with rare ones counting for more."""
        found, total = np.zeros(self.size, np.float32), 1e-9
        for term in dict.fromkeys(terms):
            # A town's name may be in every other passage, and still be what is searched for.
            is_needed = kind == "words" and term not in FUNCTION_WORDS
            if (holding := self._postings(term, is_needed)) is not None:
                rarity = math.log((self.size + 1) / (max(len(holding), 1) + 0.5))
                found[holding] += rarity
                total += rarity
        found *= self._brevity / total
        return found

    def _postings(self, term: str, is_needed: bool) -> NDArray[np.intp] | None:
        """Common terms are slow to list, so what is learnt of them is kept."""
        if term in self._common:
            return self._common[term]
        holding = self._holding([term], -1 if is_needed else MOST_POSTINGS)
        if len(holding) < MOST_POSTINGS:
            return holding
        return self._common.setdefault(term, holding if is_needed else None)

    def _holding(self, terms: Collection[str], limit: int) -> NDArray[np.intp]:
        places = self._places.take(self.passages.holding(terms, limit), mode="clip")
        # A removed passage leaves a term behind if a library has since changed its spelling.
        return places[places >= 0]


def _best_first(scores: Floats, among: NDArray[np.intp]) -> Iterator[int]:
    """Few callers go past the first, so the rest are sorted only then."""
    own = scores[among]
    least = np.partition(own, -SORTED_FIRST)[-SORTED_FIRST] if len(own) > SORTED_FIRST else -np.inf
    for is_chosen in (own >= least, own < least):
        yield from among[is_chosen][np.argsort(-own[is_chosen], kind="stable")]
