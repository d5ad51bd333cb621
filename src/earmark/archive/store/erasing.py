"""What a permanent redaction does to each table, and what the archive keeps of having made one."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence

from earmark.archive.store import pins, places, shards
from earmark.core.transcript import WordRange
from earmark.places.atlas import key_of

# Every table is in one of these groups, and a test fails when a new one is not.
# These hold numbers, times, ranges of words and Earmark's own words.
WORDLESS = (
    *("growing", "heard_files"),
    *("settings", "sqlite_sequence", "made_by", "removals", "erased", "fingerprints"),
    *("chosen_speakers", "chosen_lines", "unread_lines", "event_reports"),
    *("alert_checks", "deliveries"),
)
# These are written anew from the redacted recording.
REWRITTEN = (
    *("recordings", "files", "segments", "concordances", "passages", "term_checksums"),
    *("passage_words", "highlights", "verdicts", "renamed", "voices", "regions"),
    *("redactions", "redacted_words", "removed_uploads", "places"),
)
# These lose the recording's rows. They are made again when needed, or only serve to go back.
FOUND = ("tagged", "mentions", "surveyed", "frames", "translation_cache", "edits")
# These lose the rows in which one of these columns has the name.
NAMING = {
    "name_list": ("written", "sound"),
    "unreported": ("folder",),
    "streamed": ("station",),
    "pins": ("pin",),
    "alerts": ("query", "name", "place", "source"),
    "notices": ("incident",),
}
# These are emptied, since their rows may be of the same speech in another file.
LEFTOVERS = ("unfinished",)


def forget_found(database: sqlite3.Connection, recording: int, names: Iterable[str]) -> None:
    for table in FOUND:
        database.execute(f"DELETE FROM {table} WHERE recording = ?", [recording])
    for name in names:
        pins.forget(database, name)


def forget_notices(
    database: sqlite3.Connection, recording: int, marks: Iterable[WordRange]
) -> None:
    """The place of an incident would show on the map what a mark hides."""
    database.executemany(
        "DELETE FROM notices WHERE recording = ?1 AND "
        "((first_word < ?3 AND ?2 < last_word) OR (place_first < ?3 AND ?2 < place_last))",
        ((recording, *words) for words in marks),
    )


def forget_named(database: sqlite3.Connection, is_named: Callable[[str], bool]) -> None:
    for table, columns in NAMING.items():
        rows = database.execute(f"SELECT rowid, {', '.join(columns)} FROM {table}").fetchall()
        named = ([id] for id, *texts in rows if any(is_named(_plain(t)) for t in texts if t))
        database.executemany(f"DELETE FROM {table} WHERE rowid = ?", named)


def _plain(stored: str | bytes) -> str:
    """JSON may have its letters as escapes."""
    text = os.fsdecode(stored)
    try:
        return json.dumps(json.loads(text), ensure_ascii=False)
    except ValueError:
        return text


def forget_places(database: sqlite3.Connection, names: Iterable[str]) -> None:
    """Those of the user's own places that have just such a name."""
    keys, listed = set(map(key_of, names)), places.listed(database)
    kept = [own for own in listed if keys.isdisjoint(map(key_of, (own.name, *own.also)))]
    if len(kept) < len(listed):
        places.keep(database, kept)


def forget_leftovers(database: sqlite3.Connection) -> None:
    for table in LEFTOVERS:
        database.execute(f"DELETE FROM {table}")
    shards.purge(database)


def note(database: sqlite3.Connection, recording: int, more: Sequence[Sequence[float]]) -> None:
    """That something of it was erased, and in which seconds."""
    spans = [*(bleeps(database, recording) or ()), *more]
    database.execute("REPLACE INTO erased VALUES (?, ?)", (recording, json.dumps(spans)))


def bleeps(database: sqlite3.Connection, recording: int) -> list[tuple[float, float]] | None:
    """`None` if nothing of the recording was ever erased."""
    row = database.execute("SELECT bleeps FROM erased WHERE recording = ?", [recording]).fetchone()
    return [(start, end) for start, end in json.loads(row[0])] if row else None
