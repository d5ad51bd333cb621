"""A second look at the best passages, by a model that reads each together with the question."""

import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from earmark.answers import ranker
from earmark.answers.passages import Excerpt
from earmark.archive import records
from earmark.archive.ranking import Ranked
from earmark.models.catalog import RERANKER
from earmark.models.runtime import in_parallel
from earmark.text.identify import is_english
from earmark.text.terms import terms
from earmark.text.words import FUNCTION_WORDS

SHORTLIST = 40
# What a point of the first score is worth in the reranker's log-odds.
ODDS_PER_MATCH = 6.0


class Listed(NamedTuple):
    """`relevance` is the reranker's log-odds. `place` is a score that falls down the list."""

    passage: Ranked
    excerpt: Excerpt
    place: float
    relevance: float | None = None


def excerpt_of(database: sqlite3.Connection, passage: Ranked, reach: int) -> Excerpt:
    recording = records.by_id(database, passage.recording)
    return records.excerpt(database, recording, passage.first - reach, passage.last + reach)


def reranked(
    database: sqlite3.Connection, ranked: Iterator[Ranked], query: str, reach: int
) -> Iterator[Listed]:
    """The reranker knows only English, so English passages change places among themselves."""
    listed = (Listed(p, excerpt_of(database, p, reach), p.score) for p in ranked)
    if not FUNCTION_WORDS.isdisjoint(terms(query)) and is_english(query):
        yield from _rerank(list(islice(listed, SHORTLIST)), query)
    yield from listed


def _rerank(best: list[Listed], query: str) -> list[Listed]:
    places = [
        place
        for place, (passage, excerpt, *_) in enumerate(best)
        if all(s.language == "en" for s in excerpt.segments(passage.first, passage.last))
    ]
    if not places:
        return best
    model = ranker.load(RERANKER)

    def relevance(place: int) -> float:
        passage, excerpt, *_ = best[place]
        return model(*ranker.as_heard(query, excerpt.text(passage.first, passage.last)))

    odds = dict(zip(places, in_parallel(relevance, places), strict=True))
    order = sorted(places, key=lambda at: -odds[at] - ODDS_PER_MATCH * best[at].passage.score)
    moved = {
        place: best[old]._replace(place=best[place].place, relevance=odds[old])
        for place, old in zip(places, order, strict=True)
    }
    return [moved.get(place, entry) for place, entry in enumerate(best)]
