"""Recordings that a watch has stored, and whose incidents it has not yet reported."""

import json
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from earmark.archive.originals import as_stored
from earmark.core.transcript import WordRange


def note(
    database: sqlite3.Connection, recording: int, path: Path, words: Sequence[WordRange] | None
) -> None:
    """`words` are the new ones, or `None` if all are."""
    database.execute(
        "INSERT INTO unreported VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET words = NULL",
        (recording, as_stored(path.parent), None if words is None else json.dumps(words)),
    )


def under(
    database: sqlite3.Connection, folders: Sequence[Path]
) -> dict[int, list[WordRange] | None]:
    """Those of other folders are another watch's."""
    roots = [os.path.realpath(folder) for folder in folders]
    return {
        recording: None if words is None else json.loads(words)
        for recording, folder, words in database.execute("SELECT * FROM unreported ORDER BY 1")
        if any(map(Path(os.fsdecode(folder)).is_relative_to, roots))
    }


def forget(database: sqlite3.Connection, recording: int) -> None:
    database.execute("DELETE FROM unreported WHERE recording = ?", [recording])
