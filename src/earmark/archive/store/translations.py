"""The English of segments, and the cache of what was translated only to answer a question."""

import sqlite3

from earmark.core.transcript import Segment


def count(database: sqlite3.Connection, recording: int) -> int:
    query = "SELECT count(translation) FROM segments WHERE recording = ?"
    return int(database.execute(query, [recording]).fetchone()[0])


def put(database: sqlite3.Connection, recording: int, segment: Segment, english: str) -> None:
    database.execute(
        "UPDATE segments SET translation = ? WHERE (recording, start, text) = (?, ?, ?)",
        (english, recording, segment.start, segment.text),
    )


def cached(database: sqlite3.Connection, recording: int, key: bytes) -> str | None:
    query = "SELECT max(english) FROM translation_cache WHERE (recording, key) = (?, ?)"
    found: str | None = database.execute(query, (recording, key)).fetchone()[0]
    return found


def cache(database: sqlite3.Connection, recording: int, key: bytes, english: str) -> None:
    database.execute("REPLACE INTO translation_cache VALUES (?, ?, ?)", (recording, key, english))
