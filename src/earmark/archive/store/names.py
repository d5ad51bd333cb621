"""The archive's name list, and the names that were found in its recordings."""

import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping

from earmark.core.errors import ArchiveError
from earmark.core.files import caseless
from earmark.formats.name_lists import Name, as_names
from earmark.text.terms import terms


def listed(database: sqlite3.Connection) -> list[Name]:
    rows = database.execute("SELECT written, sound FROM name_list ORDER BY rowid")
    return [Name(written, sound or None) for written, sound in rows]


def remember(database: sqlite3.Connection, names: list[Name]) -> list[Name]:
    """The whole list. A name that comes again takes its new capitals, and any new sounds."""
    sounded = {_letters(name.written) for name in names if name.sound}
    spellings = {_letters(name.written): name.written for name in names}
    again = [name for name in listed(database) if _letters(name.written) in spellings]
    kept = [
        Name(spellings[key], sound)
        for written, sound in again
        if sound and (key := _letters(written)) not in sounded
    ]
    with_sound = {name.written for name in kept}
    _drop(database, (name.written for name in again))
    names = [name for name in names if name.written not in with_sound] + list(dict.fromkeys(kept))
    rows = ((key_of(written), written, sound or "") for written, sound in names)
    database.executemany("INSERT INTO name_list VALUES (?, ?, ?)", rows)
    return as_names(listed(database))


def forget(database: sqlite3.Connection, names: list[Name]) -> None:
    """Jose stands for José only if that is the one such name on the list."""
    meant = []
    for name, _ in names:
        rows = database.execute("SELECT written FROM name_list WHERE key = ?", [key_of(name)])
        alike = [written for (written,) in rows]
        if not alike:
            raise ArchiveError(f"{name!r} is not on the list. `earmark names --list` shows it.")
        found = [own for own in alike if _letters(own) == _letters(name)] or alike
        if len(set(map(_letters, found))) > 1:
            raise ArchiveError(f"{name!r} fits {' and '.join(found)}. Spell it as one of them is.")
        meant += found
    _drop(database, meant)


def _drop(database: sqlite3.Connection, names: Iterable[str]) -> None:
    query = "DELETE FROM name_list WHERE (key, written) = (?, ?)"
    database.executemany(query, ((key_of(name), name) for name in names))


def _letters(name: str) -> tuple[str, ...]:
    """Without case or punctuation, but with accents: Jose and José may be two people."""
    plain = caseless(name)
    return tuple("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split())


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
