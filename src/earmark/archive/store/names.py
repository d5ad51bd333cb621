"""The archive's name list, and the names that were found in its recordings."""

import sqlite3
from collections.abc import Mapping

from earmark.core.errors import ArchiveError
from earmark.formats.name_lists import Name, as_names
from earmark.text.terms import terms


def listed(database: sqlite3.Connection) -> list[Name]:
    rows = database.execute("SELECT written, sound FROM name_list ORDER BY rowid")
    return [Name(written, sound or None) for written, sound in rows]


def remember(database: sqlite3.Connection, names: list[Name]) -> list[Name]:
    """The whole list. A name that comes again takes its new spelling, and any new sounds."""
    sounded = {key_of(name.written) for name in names if name.sound}
    spellings = {key_of(name.written): name.written for name in names}
    kept = [
        Name(spellings[key], sound)
        for written, sound in listed(database)
        if sound and (key := key_of(written)) in spellings and key not in sounded
    ]
    sounded = {name.written for name in kept}
    _drop(database, names)
    names = [name for name in names if name.written not in sounded] + kept
    rows = ((key_of(written), written, sound or "") for written, sound in names)
    database.executemany("INSERT INTO name_list VALUES (?, ?, ?)", rows)
    return as_names(listed(database))


def forget(database: sqlite3.Connection, names: list[Name]) -> None:
    known = {key_of(name.written) for name in listed(database)}
    if unknown := [name.written for name in names if key_of(name.written) not in known]:
        raise ArchiveError(f"{unknown[0]!r} is not on the list. `earmark names --list` shows it.")
    _drop(database, names)


def _drop(database: sqlite3.Connection, names: list[Name]) -> None:
    database.executemany(
        "DELETE FROM name_list WHERE key = ?", ([key_of(n.written)] for n in names)
    )


def key_of(name: str) -> str:
    return " ".join(terms(name))


def tagged(database: sqlite3.Connection, model: str) -> set[int]:
    rows = database.execute("SELECT recording FROM tagged WHERE model = ?", [model])
    return {id for (id,) in rows}


def set_mentions(
    database: sqlite3.Connection, recording: int, model: str, found: Mapping[tuple[str, str], int]
) -> None:
    database.execute("DELETE FROM tagged WHERE recording = ?", [recording])
    database.execute("INSERT INTO tagged VALUES (?, ?)", (recording, model))
    rows = ((recording, name, kind, count) for (name, kind), count in found.items())
    database.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?)", rows)


def mentions(database: sqlite3.Connection) -> list[tuple[int, str, str, int]]:
    """The recording, the name, its kind and how often it comes."""
    return database.execute("SELECT * FROM mentions").fetchall()
