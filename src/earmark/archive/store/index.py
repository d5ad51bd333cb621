"""Writing the indexes: each passage's terms in FTS5, and its sentence vector."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.archive.store import records, shards
from earmark.core import progress
from earmark.core.errors import ArchiveError
from earmark.core.transcript import Transcript
from earmark.models.catalogue import VECTORS
from earmark.models.store import identity
from earmark.text.excerpt import Excerpt
from earmark.text.features import index_terms

RANGE_TYPE, VECTOR_TYPE = np.dtype("<i4"), np.dtype("<f2")


class Entries(NamedTuple):
    """`terms` has those of the texts that have been worked out already."""

    ranges: NDArray[np.int32]
    vectors: NDArray[np.float16]
    texts: list[str]
    terms: Mapping[str, str] = {}


def passage_text(excerpt: Excerpt, first: int, last: int) -> str:
    """What is indexed: the words, and on a second line their English."""
    return "\n".join(filter(None, (excerpt.text(first, last), excerpt.english(first, last))))


def terms_of(text: str) -> str:
    return " ".join(index_terms(text))


def check_model(database: sqlite3.Connection) -> None:
    """Vectors from different models cannot be compared."""
    row = database.execute("SELECT value FROM settings WHERE key = 'vectors'").fetchone()
    if row and row[0] != identity(VECTORS):
        raise ArchiveError(
            f"This archive was indexed with {row[0].replace('--', '/')}, not {VECTORS.source}. "
            f"Set {VECTORS.variable} to that model."
        )


def arrays(
    database: sqlite3.Connection, recording: int
) -> tuple[NDArray[np.int32], NDArray[np.float16]]:
    """The ranges of the recording's passages, and their vectors."""
    packed, encoded = database.execute(
        "SELECT ranges, vectors FROM passages WHERE recording = ?", [recording]
    ).fetchone()
    ranges = np.frombuffer(packed, RANGE_TYPE).reshape(-1, 2)
    return ranges, np.frombuffer(encoded, VECTOR_TYPE).reshape(len(ranges), -1 if encoded else 0)


def ids_of(database: sqlite3.Connection, recording: int) -> list[int]:
    row = database.execute("SELECT ids FROM passages WHERE recording = ?", [recording]).fetchone()
    return json.loads(row[0]) if row else []


def revision(database: sqlite3.Connection, recording: int) -> int | None:
    """It changes with the recording's text, and is `None` once that is removed."""
    query = "SELECT max(revision) FROM passages WHERE recording = ?"
    found: int | None = database.execute(query, [recording]).fetchone()[0]
    return found


def stored(database: sqlite3.Connection, recording: int, transcript: Transcript) -> Entries:
    (ranges, rows), excerpt = arrays(database, recording), Excerpt(transcript)
    return Entries(ranges, rows, [passage_text(excerpt, *words) for words in ranges.tolist()])


def write(
    database: sqlite3.Connection,
    recording: int,
    entries: Entries,
    old: Entries | None = None,
    at: int = 0,
    gained: int = 0,
) -> bool:
    """In the place of the `old` passages, from number `at` on. Later ones move by `gained` words.

    One that is also among the old keeps its id and its terms. False if the others' terms could
    not be deleted, and `rebuild_terms` is needed.
    """
    check_model(database)
    database.execute("INSERT OR IGNORE INTO settings VALUES ('vectors', ?)", [identity(VECTORS)])
    row = database.execute("SELECT value FROM settings WHERE key = 'next_passage'").fetchone()
    fresh = count(next_id := int(row[0]) if row else 0)
    shards.make_room(database, next_id)
    spare, texts, earlier = defaultdict(list), old.texts if old else [], ids_of(database, recording)
    end = at + len(texts)
    for id, text in zip(earlier[at:end], texts, strict=True):
        spare[text].append(id)
    ids, added = [], []
    for text in entries.texts:
        if spare[text]:
            ids.append(spare[text].pop(0))
        else:
            ids.append(next(fresh))
            added.append((ids[-1], entries.terms.get(text) or terms_of(text)))
    is_clean = _delete_terms(database, _rows((id, t) for t, own in spare.items() for id in own))
    _insert_terms(database, added)
    ranges, vectors = (
        arrays(database, recording) if old else (entries.ranges[:0], entries.vectors[:0])
    )
    packed = (
        b"".join(part.tobytes() for part in parts)
        for parts in (
            (ranges[:at], entries.ranges, ranges[end:] + gained),
            (vectors[:at], entries.vectors, vectors[end:]),
        )
    )
    # The revision is one more number that is never used twice.
    database.execute(
        "REPLACE INTO passages VALUES (?, ?, ?, ?, ?)",
        (recording, next(fresh), json.dumps([*earlier[:at], *ids, *earlier[end:]]), *packed),
    )
    database.execute("REPLACE INTO settings VALUES ('next_passage', ?)", [next(fresh)])
    return is_clean


def _insert_terms(database: sqlite3.Connection, rows: Iterable[tuple[int, str]]) -> None:
    rows = list(rows)
    shards.insert(database, rows)
    sums = ((id, zlib.crc32(terms.encode())) for id, terms in rows)
    database.executemany("INSERT INTO term_checksums VALUES (?, ?)", sums)


def _delete_terms(database: sqlite3.Connection, rows: Iterable[tuple[int, str]]) -> bool:
    """FTS5 deletes only the terms that it is told. False if these are not those that went in.

    They depend on libraries and on Unicode's tables, which change under an archive.
    """
    for id, terms in rows:
        query = "DELETE FROM term_checksums WHERE (passage, checksum) = (?, ?)"
        if not database.execute(query, (id, zlib.crc32(terms.encode()))).rowcount:
            return False
        shards.delete(database, id, terms)
    return True


def _stored_rows(database: sqlite3.Connection, recording: int) -> Iterator[tuple[int, str]]:
    transcript = records.transcript(database, records.by_id(database, recording))
    texts = stored(database, recording, transcript).texts
    return _rows(zip(ids_of(database, recording), texts, strict=True))


def rebuild_terms(database: sqlite3.Connection) -> None:
    """After the features have changed."""
    recordings = [id for (id,) in database.execute("SELECT recording FROM passages")]
    shards.clear(database, [id for own in recordings for id in ids_of(database, own)])
    database.execute("DELETE FROM term_checksums")
    for recording in progress.each("Rebuilding the index", recordings) if recordings else ():
        _insert_terms(database, _stored_rows(database, recording))
    shards.purge(database)


def delete(database: sqlite3.Connection, recordings: Iterable[int]) -> None:
    if not (indexed := [id for id in recordings if revision(database, id) is not None]):
        return
    is_clean = all(_delete_terms(database, _stored_rows(database, id)) for id in indexed)
    database.executemany("DELETE FROM passages WHERE recording = ?", ([id] for id in indexed))
    if not is_clean:
        rebuild_terms(database)
    shards.purge(database)


def _rows(texts: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    return ((id, terms_of(text)) for id, text in texts)
