"""The user's own files, which the archive knows by their content."""

import hashlib
import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from earmark.archive import records
from earmark.core.errors import InputError
from earmark.core.transcript import Recording


@dataclass(frozen=True)
class Original:
    path: Path
    sha256: str
    # While this stays the same, the content is taken to be the same without reading it again.
    stamp: str

    @classmethod
    def at(cls, path: Path) -> "Original":
        try:
            stamp = stamp_of(path)
            with path.open("rb") as file:
                return cls(path, hashlib.file_digest(file, "sha256").hexdigest(), stamp)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the file.") from error


def stamp_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


@lru_cache(10_000)
def _content(path: Path, stamp: str) -> str:
    return Original.at(path).sha256


def as_stored(path: Path) -> bytes:
    return os.fsencode(os.path.realpath(path))


def owner(database: sqlite3.Connection, file: Original) -> Recording | None:
    row = database.execute("SELECT recording FROM files WHERE sha256 = ?", [file.sha256]).fetchone()
    return records.by_id(database, row[0]) if row else None


def remember(database: sqlite3.Connection, recording: int, file: Original, is_audio: bool) -> None:
    database.execute(
        "REPLACE INTO files VALUES (?, ?, ?, ?)", (file.sha256, recording, is_audio, file.stamp)
    )
    if is_audio:
        query = "UPDATE recordings SET audio = ? WHERE id = ?"
        database.execute(query, (as_stored(file.path), recording))


def has_audio(database: sqlite3.Connection, recording: Recording) -> bool:
    """Whether the stored path still holds this recording: recorders use their names again."""
    row = database.execute(
        "SELECT sha256, stamp FROM files WHERE recording = ? AND is_audio", [recording.id]
    ).fetchone()
    return bool(row and recording.audio and holds(recording.audio, *row))


def holds(path: Path, sha256: str, stamp: str) -> bool:
    with suppress(OSError, InputError):
        return stamp_of(path) == stamp or _content(path, stamp_of(path)) == sha256
    return False
