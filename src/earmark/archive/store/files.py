"""Which recording each of the user's files belongs to."""

import sqlite3
from pathlib import Path

from earmark.archive.originals import Original, as_stored, holds
from earmark.archive.store import records
from earmark.core.transcript import Recording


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


def having_audio_at(database: sqlite3.Connection, path: Path) -> list[int]:
    rows = database.execute("SELECT id FROM recordings WHERE audio = ?", [as_stored(path)])
    return [id for (id,) in rows]
