"""Scoring every passage of an archive against a query."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.answers import vectors
from earmark.archive.index import RANGE_TYPE, VECTOR_TYPE, check_model
from earmark.models.runtime import Floats
from earmark.text.features import features

# How much each kind of evidence counts. Matching every word of a query would score its weight.
WEIGHTS = {"words": 0.5, "pairs": 0.35, "sounds": 0.7, "letters": 0.6}
MEANING = 1.1
# BM25's discount for long passages.
LENGTH_DISCOUNT = 0.3
# A term in more passages than this says little, and would take most of a query's time to list.
MOST_POSTINGS = 15_000


class Ranked(NamedTuple):
    recording: int
    first: int
    last: int
    score: float


class Snapshot:
    """The passages as they are now, as arrays."""

    def __init__(self, database: sqlite3.Connection) -> None:
        check_model(database)
        self._database = database
        rows = database.execute(
            "SELECT recording, ids, ranges, vectors FROM passages WHERE length(ranges)"
        ).fetchall()
        counts = [len(row[2]) // (2 * RANGE_TYPE.itemsize) for row in rows]
        self.size = sum(counts)
        if not self.size:
            return
        self._recordings = np.repeat([row[0] for row in rows], counts)
        ids = np.concatenate([json.loads(row[1]) for row in rows])
        self._places = np.zeros(ids.max() + 1, np.intp)
        self._places[ids] = np.arange(self.size)
        self._ranges = np.frombuffer(b"".join(row[2] for row in rows), RANGE_TYPE).reshape(-1, 2)
        stored = np.frombuffer(b"".join(row[3] for row in rows), VECTOR_TYPE)
        self._vectors = stored.reshape(self.size, -1).astype(np.float32)
        lengths = np.diff(self._ranges).ravel()
        self._brevity = 1 / (1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * lengths / lengths.mean())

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
            allowed &= np.isin(np.arange(self.size), self._holding(required, -1))
        scores = self._scores(query)
        candidates = np.flatnonzero(allowed)
        for at in candidates[np.argsort(-scores[candidates], kind="stable")]:
            first, last = self._ranges[at].tolist()
            yield Ranked(int(self._recordings[at]), first, last, float(scores[at]))

    def _scores(self, query: str) -> Floats:
        # einsum stays on this thread; BLAS would start others that spin while the reader runs.
        scores: Floats = MEANING * np.einsum("pd,d->p", self._vectors, vectors.load()(query))
        for kind, terms in features(query).items():
            scores += WEIGHTS[kind] * self._coverage(terms)
        return scores

    def _coverage(self, terms: list[str]) -> Floats:
        """The share of the terms that each passage holds, with rare ones counting for more."""
        found, total = np.zeros(self.size, np.float32), 1e-9
        for term in dict.fromkeys(terms):
            holding = self._holding([term], MOST_POSTINGS)
            if len(holding) < MOST_POSTINGS:
                rarity = np.log((self.size + 1) / (max(len(holding), 1) + 0.5))
                found[holding] += rarity
                total += rarity
        found *= self._brevity / total
        return found

    def _holding(self, terms: Collection[str], limit: int) -> NDArray[np.intp]:
        (ids,) = self._database.execute(
            "SELECT group_concat(rowid) FROM "
            "(SELECT rowid FROM passage_words WHERE passage_words MATCH ? LIMIT ?)",
            (" ".join(f'"{term}"' for term in terms), limit),
        ).fetchone()
        return self._places[np.fromstring(ids or "", np.int64, sep=",")]
