"""Scoring every passage of an archive against a query."""

import math
import sqlite3
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.archive.index import arrays, check_model, ids_of
from earmark.core.arrays import Floats
from earmark.models.runtime import in_background
from earmark.search import vectors
from earmark.text.features import features
from earmark.text.terms import FUNCTION_WORDS

# How much each kind of evidence counts. Matching every word of a query would score its weight.
WEIGHTS = {"words": 0.5, "pairs": 0.35, "sounds": 0.7, "letters": 0.6}
MEANING = 1.1
# BM25's discount for long passages.
LENGTH_DISCOUNT = 0.3
# A term in more passages than this says little, and would take most of a query's time to list.
MOST_POSTINGS = 2500
SORTED_FIRST = 200


class Ranked(NamedTuple):
    recording: int
    first: int
    last: int
    score: float


class _Part(NamedTuple):
    """The passages of one recording."""

    ids: NDArray[np.intp]
    ranges: NDArray[np.int32]
    vectors: NDArray[np.floating]


class Snapshot:
    """The passages as they are now, as arrays. Those of an `earlier` one are not read again."""

    def __init__(self, database: sqlite3.Connection, earlier: "Snapshot | None" = None) -> None:
        check_model(database)
        self._database = database
        self._made_at = self._state()
        self._common: dict[str, NDArray[np.intp] | None] = {}
        listed = database.execute("SELECT recording, revision FROM passages").fetchall()
        known = earlier._parts if earlier else {}
        parts = {key: known.get(key) or self._read(key[0]) for key in listed}
        self._parts: dict[tuple[int, int], _Part] = {k: p for k, p in parts.items() if len(p.ids)}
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
        return self._state() == self._made_at

    def _state(self) -> object:
        """Revisions are never used twice, so this changes whenever any passages do."""
        return self._database.execute("SELECT count(*), max(revision) FROM passages").fetchone()

    def _read(self, recording: int) -> _Part:
        return _Part(
            np.array(ids_of(self._database, recording)), *arrays(self._database, recording)
        )

    def rank(
        self, query: str, recordings: Collection[int] | None, required: Collection[str] = ()
    ) -> Iterator[Ranked]:
        """Passages of these recordings that hold every `required` term, the best first."""
        if not self.size:
            return
        allowed = np.ones(self.size, bool)
        if recordings is not None:
            allowed &= np.isin(self._recordings, list(recordings))
        if required:
            holding = np.zeros(self.size, bool)
            holding[self._holding(required, -1)] = True
            allowed &= holding
        scores = self._scores(query)
        for at in _best_first(scores, np.flatnonzero(allowed)):
            first, last = self._ranges[at].tolist()
            yield Ranked(int(self._recordings[at]), first, last, float(scores[at]))

    def _scores(self, query: str) -> Floats:
        encode = vectors.load()

        def likeness() -> Floats:
            # einsum stays on its thread; BLAS would start others that spin while the reader runs.
            cosines: Floats = np.einsum("pd,d->p", self._vectors, encode(query))
            return cosines

        meaning = in_background(likeness)
        found = features(query).items()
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
        (ids,) = self._database.execute(
            "SELECT group_concat(rowid) FROM "
            "(SELECT rowid FROM passage_words WHERE passage_words MATCH ? LIMIT ?)",
            (" ".join(f'"{term}"' for term in terms), limit),
        ).fetchone()
        places = self._places.take(np.fromstring(ids or "", np.int64, sep=","), mode="clip")
        # A removed passage leaves a term behind if a library has since changed its spelling.
        return places[places >= 0]


def _best_first(scores: Floats, among: NDArray[np.intp]) -> Iterator[int]:
    """Few callers go past the first, so the rest are sorted only then."""
    own = scores[among]
    least = np.partition(own, -SORTED_FIRST)[-SORTED_FIRST] if len(own) > SORTED_FIRST else -np.inf
    for is_chosen in (own >= least, own < least):
        yield from among[is_chosen][np.argsort(-own[is_chosen], kind="stable")]
