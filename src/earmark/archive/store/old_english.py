"""Judging the English that formats before 5 stored unchecked."""

import sqlite3
from dataclasses import replace

from earmark.archive.store import records
from earmark.core.transcript import Segment
from earmark.translation.reliability import rejudged


def rejudge(database: sqlite3.Connection) -> None:
    """Frames go with the transcript that they were found in, and are found again."""
    query = (
        "SELECT DISTINCT recording FROM segments WHERE translation != '' AND language IS NOT 'en'"
    )
    for (id,) in database.execute(query).fetchall():
        old = records.transcript(database, records.by_id(database, id))
        segments = tuple(map(_as_corrected, rejudged(old.segments)))
        if segments != old.segments:
            records.set_transcript(database, id, replace(old, segments=segments))


def _as_corrected(segment: Segment) -> Segment:
    """A corrected segment used to keep the English of the words that it replaced."""
    if not segment.original or segment.language == "en":
        return segment
    return replace(segment, translation=None, original=rejudged([segment.original])[0])
