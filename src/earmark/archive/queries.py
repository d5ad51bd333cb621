"""From ranked passages to hits, and to the windows that the reader looks at."""

import re
import sqlite3
from collections.abc import Collection, Iterator
from itertools import islice

from earmark.answers.candidates import Window
from earmark.answers.passages import LEAST_OVERLAP, Excerpt
from earmark.archive import records
from earmark.archive.ranking import Ranked, Snapshot
from earmark.text.features import word_pairs
from earmark.text.terms import find_phrase, terms
from earmark.transcript import Hit

PHRASE = re.compile(r'["“”„«»「]([^"“”„«»「」]+)["“”«»」]')
PASSAGES_READ = 6
# The reader sees up to this many words on each side of a passage, so answers can cross its borders.
CONTEXT = 24


def _excerpt(database: sqlite3.Connection, passage: Ranked, reach: int) -> Excerpt:
    recording = records.by_id(database, passage.recording)
    return records.excerpt(database, recording, passage.first - reach, passage.last + reach)


def _distinct(ranked: Iterator[Ranked], most_shared: float) -> Iterator[Ranked]:
    """Skip passages that mostly repeat a better one."""
    seen: list[Ranked] = []
    for passage in ranked:
        shared = sum(
            max(min(passage.last, other.last) - max(passage.first, other.first), 0)
            for other in seen
            if other.recording == passage.recording
        )
        if shared <= most_shared * (passage.last - passage.first):
            seen.append(passage)
            yield passage


def _hit(excerpt: Excerpt, first: int, last: int, score: float) -> Hit:
    segments = excerpt.segments(first, last)
    speakers = {segment.speaker for segment in segments}
    english = [segment.english for segment in segments]
    is_translated = None not in english and any(segment.language != "en" for segment in segments)
    return Hit(
        excerpt.text(first, last),
        excerpt.recording,
        speakers.pop() if len(speakers) == 1 else None,
        *excerpt.times(first, last),
        score,
        translation=" ".join(filter(None, english)) if is_translated else None,
    )


def hits(
    database: sqlite3.Connection, snapshot: Snapshot, query: str, recordings: Collection[int] | None
) -> Iterator[Hit]:
    phrases = [phrase for phrase in PHRASE.findall(query) if terms(phrase)]
    if not phrases:
        for passage in _distinct(snapshot.rank(query, recordings), 0.7):
            yield _hit(_excerpt(database, passage, 0), passage.first, passage.last, passage.score)
        return
    # The index narrows the field by each phrase's opening; the words themselves decide.
    required = [t for p in phrases for t in word_pairs(p)[: LEAST_OVERLAP // 2] or terms(p)]
    reach = CONTEXT + max(len(terms(phrase)) for phrase in phrases)
    shown: set[tuple[int, int]] = set()
    for passage in snapshot.rank(query, recordings, required):
        excerpt = _excerpt(database, passage, reach)
        for first, last in _saying(excerpt, passage, phrases):
            if (passage.recording, first) not in shown:
                first, last = excerpt.sentences(first, last, CONTEXT)
                shown.update((passage.recording, number) for number in range(first, last))
                yield _hit(excerpt, first, last, passage.score)


def _saying(excerpt: Excerpt, passage: Ranked, phrases: list[str]) -> list[tuple[int, int]]:
    """Each place where the first phrase starts in the passage, with the nearest of the rest."""
    words = [word.text for word in excerpt.transcript.words]
    places = [
        [
            (excerpt.first + first, excerpt.first + last)
            for first, last in find_phrase(words, phrase)
            if passage.first <= excerpt.first + first < passage.last
        ]
        for phrase in phrases
    ]
    ranges = []
    for anchor in places[0] if all(places) else ():
        nearest = [min((abs(at[0] - anchor[0]), at) for at in found)[1] for found in places]
        ranges.append((min(first for first, _ in nearest), max(last for _, last in nearest)))
    return ranges


def windows(
    database: sqlite3.Connection,
    snapshot: Snapshot,
    question: str,
    recordings: Collection[int] | None,
) -> list[Window]:
    best = list(islice(_distinct(snapshot.rank(question, recordings), 0.9), PASSAGES_READ))
    found = []
    for passage in best:
        excerpt = _excerpt(database, passage, CONTEXT)
        wide = (
            max(passage.first - CONTEXT // 2, excerpt.first),
            min(passage.last + CONTEXT // 2, excerpt.last),
        )
        first, last = excerpt.sentences(*wide, CONTEXT // 2)
        found.append(Window(excerpt, first, last, passage.score, best[0].score - passage.score))
    return found
