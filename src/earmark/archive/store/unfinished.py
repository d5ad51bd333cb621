"""What has been recognised of recordings that are not yet stored, so that a rerun can carry on."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path

from earmark.archive.originals import Original, as_stored
from earmark.archive.store.database import Database
from earmark.core.journal import Outcome

# A crash loses about this many seconds of work.
SECONDS_BETWEEN_SAVES = 1.0


class Unfinished:
    """A `Journal`. `settings` stands for all that outcomes depend on, besides their tasks."""

    def __init__(self, database: Database, file: Original, settings: bytes) -> None:
        self._database, self._file, self._settings = database, file, settings
        self._held: list[tuple[bytes, str]] = []
        self._saved: float | None = None

    def outcomes(self) -> dict[bytes, Outcome]:
        """Of this file, or of the shorter one that it has grown from."""
        query = "SELECT key, outcome FROM unfinished WHERE sha256 = ? OR path = ?"
        with self._database.reading() as database:
            rows = database.execute(query, [self._file.sha256, as_stored(self._file.path)])
            return {
                key.removeprefix(self._settings): json.loads(text)
                for key, text in rows
                if key.startswith(self._settings)
            }

    def get(self, key: bytes) -> list[list[object]] | None:
        self._saved = self._saved or time.monotonic()
        with self._database.reading() as database:
            row = database.execute(
                "SELECT outcome FROM unfinished WHERE key = ?", [self._settings + key]
            ).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, key: bytes, outcome: object) -> None:
        self._held.append((self._settings + key, json.dumps(outcome)))
        if time.monotonic() - (self._saved or 0) >= SECONDS_BETWEEN_SAVES:
            sha256, path = self._file.sha256, as_stored(self._file.path)
            rows = ((sha256, own, path, text) for own, text in self._held)
            with self._database.writing() as database:
                database.executemany("REPLACE INTO unfinished VALUES (?, ?, ?, ?)", rows)
            self._held, self._saved = [], time.monotonic()


def paths(database: sqlite3.Connection) -> list[Path]:
    rows = database.execute("SELECT DISTINCT path FROM unfinished")
    return [Path(os.fsdecode(path)) for (path,) in rows]


def forget(database: sqlite3.Connection, files: Iterable[Path] = ()) -> None:
    """What was recognised of these files, and of any that the archive now has whole."""
    database.execute(
        "DELETE FROM unfinished "
        "WHERE EXISTS (SELECT 1 FROM files WHERE files.sha256 = unfinished.sha256)"
    )
    database.executemany(
        "DELETE FROM unfinished WHERE path = ?", ([as_stored(file)] for file in files)
    )
