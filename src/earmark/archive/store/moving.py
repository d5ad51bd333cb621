"""Following the audio of an archive that has been moved or copied."""

import ntpath
import os
import posixpath
import sqlite3
from pathlib import Path

from earmark.archive import originals, uploads


def has_moved(database: sqlite3.Connection, folder: Path) -> bool:
    return _last_folder(database) != os.fspath(folder.resolve())


def _last_folder(database: sqlite3.Connection) -> str | None:
    row = database.execute("SELECT value FROM settings WHERE key = 'folder'").fetchone()
    return os.fsdecode(row[0]) if row else None


def settle(database: sqlite3.Connection, folder: Path) -> None:
    """Seen from the archive, audio that came along lies where it did."""
    new = folder.resolve()
    if old := _last_folder(database):
        _follow(database, old, new)
        _follow_transcripts(database, old, new)
    database.execute("REPLACE INTO settings VALUES ('folder', ?)", [os.fsencode(new)])


def _follow(database: sqlite3.Connection, old: str, new: Path) -> None:
    rows = database.execute(
        "SELECT id, audio, sha256, stamp FROM recordings JOIN files ON recording = id "
        "WHERE is_audio AND audio NOT NULL"
    ).fetchall()
    for id, stored, *content in rows:
        audio = os.fsdecode(stored)
        moved = _beside(new, audio, old)
        # A copy takes the audio that was copied with it, since the original may be deleted next.
        if os.path.exists(audio):
            came_along = moved != Path(audio) and originals.holds(moved, *content)
        else:
            came_along = os.path.exists(moved)
        if came_along or uploads.is_upload(new, moved):
            database.execute(
                "UPDATE recordings SET audio = ? WHERE id = ?", (os.fsencode(moved), id)
            )


def _follow_transcripts(database: sqlite3.Connection, old: str, new: Path) -> None:
    query = "SELECT sha256, path FROM files WHERE path NOT NULL AND NOT is_audio"
    for sha256, stored in database.execute(query).fetchall():
        if os.path.exists(moved := _beside(new, os.fsdecode(stored), old)):
            query = "UPDATE files SET path = ? WHERE sha256 = ?"
            database.execute(query, (os.fsencode(moved), sha256))


def _beside(new: Path, audio: str, old: str) -> Path:
    """The old paths may be another system's."""
    system = posixpath if old.startswith("/") else ntpath
    if system.splitdrive(audio)[0].lower() != system.splitdrive(old)[0].lower():
        return Path(audio)
    return Path(os.path.normpath(new.joinpath(*system.relpath(audio, old).split(system.sep))))
