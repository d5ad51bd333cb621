"""The speakers of segments, and their voices."""

import json
import sqlite3
from collections.abc import Iterator, Mapping

import numpy as np

from earmark.core.arrays import Floats
from earmark.core.errors import ArchiveError
from earmark.core.transcript import is_unnamed
from earmark.text.terms import fold


def set_voices(database: sqlite3.Connection, recording: int, voices: Mapping[str, Floats]) -> None:
    database.execute("DELETE FROM voices WHERE recording = ?", [recording])
    rows = ((recording, name, vector.astype("<f2").tobytes()) for name, vector in voices.items())
    database.executemany("INSERT INTO voices VALUES (?, ?, ?)", rows)


def has_voices(database: sqlite3.Connection, recording: int) -> bool:
    return bool(
        database.execute("SELECT 1 FROM voices WHERE recording = ?", [recording]).fetchone()
    )


def voices(database: sqlite3.Connection) -> Iterator[tuple[int, str, Floats]]:
    for recording, name, vector in database.execute("SELECT * FROM voices"):
        yield recording, name, np.frombuffer(vector, "<f2").astype(np.float32)


def spellings(database: sqlite3.Connection, name: str, recording: int | None = None) -> list[str]:
    """A number stands for the unnamed speaker who has it."""
    rows = database.execute(
        "SELECT DISTINCT speaker FROM segments "
        "WHERE speaker != '' AND (?1 IS NULL OR recording = ?1)",
        [recording],
    )
    wanted = " ".join(fold(name).split())
    found = [
        own
        for (own,) in rows
        if fold(own) == wanted or (is_unnamed(own) and own.split()[-1] == wanted)
    ]
    if not found:
        raise ArchiveError(f"No speaker there is called {name!r}. `earmark speakers` lists them.")
    return found


def summaries(
    database: sqlite3.Connection, recording: int
) -> list[tuple[str, float | None, float | None, str]]:
    """Each speaker's name and seconds, and the start and text of their first segment."""
    # SQLite takes the bare columns from the row that has the minimum.
    rows = database.execute(
        "SELECT speaker, round(sum(end - start), 1), start, text, min(number) AS first "
        "FROM segments WHERE recording = ? AND speaker != '' GROUP BY speaker ORDER BY first",
        [recording],
    )
    return [row[:-1] for row in rows]


def rename(database: sqlite3.Connection, recording: int, changes: Mapping[str, str]) -> None:
    for table in ("segments", "voices"):
        database.execute(
            f"UPDATE {table} SET speaker = changes.value FROM json_each(?) AS changes "
            "WHERE recording = ? AND speaker = changes.key",
            (json.dumps(changes), recording),
        )


def turns(database: sqlite3.Connection, speaker: str) -> dict[int, list[tuple[int, int]]]:
    """In each recording, the ranges of words that the speaker says."""
    found: dict[int, list[tuple[int, int]]] = {}
    for recording, first, count in database.execute(
        "SELECT recording, first_word, json_array_length(words) FROM segments "
        "WHERE speaker != '' AND speaker IN (SELECT value FROM json_each(?)) "
        "ORDER BY recording, number",
        [json.dumps(spellings(database, speaker))],
    ):
        own = found.setdefault(recording, [])
        own.append((own.pop()[0] if own and own[-1][1] == first else first, first + count))
    return found
