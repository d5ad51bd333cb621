"""Following the audio of an archive that has been moved or copied."""

import ntpath
import os
import posixpath
import sqlite3
from pathlib import Path

from earmark.archive import uploads


def has_moved(database: sqlite3.Connection, folder: Path) -> bool:
    return _last_folder(database) != os.fspath(folder.resolve())


def _last_folder(database: sqlite3.Connection) -> str | None:
    row = database.execute("SELECT value FROM settings WHERE key = 'folder'").fetchone()
    return os.fsdecode(row[0]) if row else None


def settle(database: sqlite3.Connection, folder: Path) -> None:
    """Seen from the archive, audio that came along lies where it did."""
    old, new = _last_folder(database), folder.resolve()
    rows = database.execute("SELECT id, audio FROM recordings WHERE audio NOT NULL").fetchall()
    for id, stored in rows if old else ():
        audio = os.fsdecode(stored)
        moved = _beside(new, audio, old or "")
        if uploads.is_upload(new, moved) or (not os.path.exists(audio) and os.path.exists(moved)):
            database.execute(
                "UPDATE recordings SET audio = ? WHERE id = ?", (os.fsencode(moved), id)
            )
    database.execute("REPLACE INTO settings VALUES ('folder', ?)", [os.fsencode(new)])


def _beside(new: Path, audio: str, old: str) -> Path:
    """The old paths may be another system's."""
    system = posixpath if old.startswith("/") else ntpath
    if system.splitdrive(audio)[0].lower() != system.splitdrive(old)[0].lower():
        return Path(audio)
    return Path(os.path.normpath(new.joinpath(*system.relpath(audio, old).split(system.sep))))
