"""The FTS5 tables that hold the passages' terms, each for a range of their ids.

A deleted term stays in its table until all of that is written anew, so no table grows large.
"""

import json
import sqlite3
from bisect import bisect
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

# About a hundred hours of speech.
PASSAGES = 16_000
_FORM = "fts5 (terms, content = '', detail = none, columnsize = 0, tokenize = 'porter ascii')"


def _firsts(database: sqlite3.Connection) -> list[int]:
    """The lowest id that each may hold."""
    row = database.execute("SELECT value FROM settings WHERE key = 'shards'").fetchone()
    return json.loads(row[0]) if row else [0]


def _table(first: int) -> str:
    return f"passage_words_from_{first}" if first else "passage_words"


def _begin(database: sqlite3.Connection, first: int) -> None:
    database.execute(f"CREATE VIRTUAL TABLE {_table(first)} USING {_FORM}")
    firsts = json.dumps([*_firsts(database), first])
    database.execute("REPLACE INTO settings VALUES ('shards', ?)", [firsts])


def _command(database: sqlite3.Connection, command: str, firsts: Iterable[int]) -> None:
    for table in map(_table, firsts):
        database.execute(f"INSERT INTO {table} ({table}) VALUES ('{command}')")


def make_room(database: sqlite3.Connection, next_id: int) -> None:
    last = _firsts(database)[-1]
    query = "SELECT count(*) FROM term_checksums WHERE passage >= ?"
    if database.execute(query, [last]).fetchone()[0] >= PASSAGES:
        # Merged into one piece, it is quick to search, and `purge` finds nothing to do.
        _command(database, "optimize", [last])
        _begin(database, next_id)


def clear(database: sqlite3.Connection, coming: Sequence[int]) -> None:
    """Empty them all, and make room for the passages with these ids."""
    _command(database, "delete-all", firsts := _firsts(database))
    for first in sorted(id for id in coming if id >= firsts[-1])[PASSAGES::PASSAGES]:
        _begin(database, first)


def insert(database: sqlite3.Connection, rows: Iterable[tuple[int, str]]) -> None:
    firsts = _firsts(database)
    for id, terms in rows:
        table = _table(firsts[bisect(firsts, id) - 1])
        database.execute(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", (id, terms))


def delete(database: sqlite3.Connection, id: int, terms: str) -> None:
    table = _table(max(first for first in _firsts(database) if first <= id))
    query = f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)"
    database.execute(query, (id, terms))


def purge(database: sqlite3.Connection) -> None:
    """Leave no trace of deleted terms. FTS5 rewrites only the tables that have changed."""
    _command(database, "optimize", _firsts(database))


def holding(database: sqlite3.Connection, terms: Collection[str], limit: int) -> NDArray[np.int64]:
    tables = map(_table, _firsts(database))
    rows = " UNION ALL ".join(f"SELECT rowid FROM {own} WHERE {own} MATCH ?1" for own in tables)
    wanted = " ".join(f'"{term}"' for term in terms)
    query = f"SELECT group_concat(rowid) FROM ({rows} LIMIT ?2)"
    (ids,) = database.execute(query, (wanted, limit)).fetchone()
    return np.fromstring(ids or "", np.int64, sep=",")
