"""Counting mentions over an archive's concordances."""

import datetime
from functools import partial

from earmark.archive.store import records
from earmark.archive.store.database import Database
from earmark.archive.store.passages import StoredPassages
from earmark.core.transcript import Recording
from earmark.places.other_names import other_names
from earmark.search.mentions import Found, Mentions
from earmark.search.patterns import occurrences
from earmark.search.queries import Scope
from earmark.search.syntax import parse


def find(database: Database, query: str, scope: Scope) -> Mentions:
    """By the dates of their recordings. Those with no date come last, as they were added."""
    passages = StoredPassages(database)

    def is_used(name: str) -> bool:
        return bool(len(passages.holding(name.split(), 1)))

    pattern = parse(query, partial(other_names, is_used=is_used))
    with database.reading() as connection:
        found, revisions = [], passages.revisions()
        recordings = {recording.id: recording for recording in records.recordings(connection)}
        for id, concordance in passages.concordances(scope.recordings):
            if len(words := scope.spoken(id, occurrences(pattern, concordance))):
                read = partial(passages.excerpt, id, revisions[id])
                found.append(Found(recordings[id], words, concordance.sentences, read))
        found.sort(key=lambda own: _when(own.recording))
        return Mentions(found)


def _when(recording: Recording) -> tuple[datetime.date, datetime.time, int]:
    return recording.date or datetime.date.max, recording.time or datetime.time.min, recording.id
