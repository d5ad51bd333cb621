"""Writing the indexes: each passage's terms in FTS5, and its sentence vector."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark import progress
from earmark.answers import vectors
from earmark.answers.passages import Excerpt, passages
from earmark.archive import records
from earmark.errors import ArchiveError
from earmark.models.catalog import VECTORS
from earmark.models.runtime import in_parallel
from earmark.models.store import identity
from earmark.text.features import index_terms
from earmark.transcript import Transcript

RANGE_TYPE, VECTOR_TYPE = np.dtype("<i4"), np.dtype("<f2")
_INSERT_TERMS = "INSERT INTO passage_words (rowid, terms) VALUES (?, ?)"


class Entries(NamedTuple):
    ranges: NDArray[np.int32]
    vectors: NDArray[np.float16]
    texts: list[str]


def prepare(transcript: Transcript) -> Entries:
    """The slow part of indexing, which needs no lock on the archive."""
    excerpt, ranges = Excerpt(transcript), list(passages(transcript.words))
    texts = [excerpt.text(*words) for words in ranges]
    encoded = list(in_parallel(vectors.load(), texts)) if texts else []
    return Entries(np.array(ranges, RANGE_TYPE), np.array(encoded, VECTOR_TYPE), texts)


def check_model(database: sqlite3.Connection) -> None:
    """Vectors from different models cannot be compared."""
    row = database.execute("SELECT value FROM settings WHERE key = 'vectors'").fetchone()
    if row and row[0] != identity(VECTORS):
        raise ArchiveError(
            f"This archive was indexed with {row[0].replace('--', '/')}, not {VECTORS.source}. "
            f"Set {VECTORS.variable} to that model."
        )


def insert(database: sqlite3.Connection, recording: int, entries: Entries) -> None:
    check_model(database)
    database.execute("INSERT OR IGNORE INTO settings VALUES ('vectors', ?)", [identity(VECTORS)])
    row = database.execute("SELECT value FROM settings WHERE key = 'next_passage'").fetchone()
    first = int(row[0]) if row else 0
    database.execute(
        "REPLACE INTO settings VALUES ('next_passage', ?)", [first + len(entries.texts)]
    )
    database.execute(
        "INSERT INTO passages VALUES (?, ?, ?, ?)",
        (recording, first, entries.ranges.tobytes(), entries.vectors.tobytes()),
    )
    database.executemany(_INSERT_TERMS, _rows(first, entries.texts))


def _stored_rows(database: sqlite3.Connection, recording: int) -> Iterator[tuple[int, str]]:
    first, ranges = database.execute(
        "SELECT first_passage, ranges FROM passages WHERE recording = ?", [recording]
    ).fetchone()
    excerpt = records.excerpt(database, records.by_id(database, recording))
    texts = [excerpt.text(*words) for words in np.frombuffer(ranges, RANGE_TYPE).reshape(-1, 2)]
    return _rows(first, texts)


def rebuild_terms(database: sqlite3.Connection) -> None:
    """For a migration, after the features have changed."""
    database.execute("INSERT INTO passage_words (passage_words) VALUES ('delete-all')")
    recordings = database.execute(
        "SELECT recording FROM passages ORDER BY first_passage"
    ).fetchall()
    for (recording,) in progress.each("Upgrading the archive", recordings) if recordings else ():
        database.executemany(_INSERT_TERMS, _stored_rows(database, recording))


def delete(database: sqlite3.Connection, recording: int) -> None:
    database.executemany(
        "INSERT INTO passage_words (passage_words, rowid, terms) VALUES ('delete', ?, ?)",
        _stored_rows(database, recording),
    )
    # Until the index is merged, it still spells out what was deleted.
    database.execute("INSERT INTO passage_words (passage_words) VALUES ('optimize')")
    database.execute("DELETE FROM passages WHERE recording = ?", [recording])


def _rows(first: int, texts: list[str]) -> Iterator[tuple[int, str]]:
    for id, text in enumerate(texts, first):
        yield id, " ".join(index_terms(text))
