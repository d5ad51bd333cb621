"""The archive's name list, and the names that are found in its recordings."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from earmark.archive import index, records
from earmark.archive.database import Writing
from earmark.core import progress
from earmark.core.errors import ArchiveError
from earmark.core.transcript import Transcript
from earmark.core.words import join
from earmark.entities import tagger
from earmark.formats.name_lists import Name, as_names
from earmark.models.catalogue import TAGGER
from earmark.models.runtime import in_parallel
from earmark.models.store import location
from earmark.text.terms import terms

# Segments are tagged together until they have this many words, since cues cut through names.
WORDS_AT_ONCE = 80


@dataclass(frozen=True, slots=True)
class Named:
    """A person, organisation or place: how often it is mentioned, and in how many recordings."""

    name: str
    kind: str
    mentions: int
    recordings: int


def listed(database: sqlite3.Connection) -> list[Name]:
    rows = database.execute("SELECT written, sound FROM name_list ORDER BY rowid")
    return [Name(written, sound or None) for written, sound in rows]


def remember(database: sqlite3.Connection, names: list[Name]) -> list[Name]:
    """The whole list. A name that comes again takes its new spelling, and any new sounds."""
    sounded = {_key(name.written) for name in names if name.sound}
    spellings = {_key(name.written): name.written for name in names}
    kept = [
        Name(spellings[key], sound)
        for written, sound in listed(database)
        if sound and (key := _key(written)) in spellings and key not in sounded
    ]
    sounded = {name.written for name in kept}
    _drop(database, names)
    names = [name for name in names if name.written not in sounded] + kept
    rows = ((_key(written), written, sound or "") for written, sound in names)
    database.executemany("INSERT INTO name_list VALUES (?, ?, ?)", rows)
    return as_names(listed(database))


def forget(database: sqlite3.Connection, names: list[Name]) -> None:
    known = {_key(name.written) for name in listed(database)}
    if unknown := [name.written for name in names if _key(name.written) not in known]:
        raise ArchiveError(f"{unknown[0]!r} is not on the list. `earmark names --list` shows it.")
    _drop(database, names)


def _drop(database: sqlite3.Connection, names: list[Name]) -> None:
    database.executemany("DELETE FROM name_list WHERE key = ?", ([_key(n.written)] for n in names))


def _key(name: str) -> str:
    return " ".join(terms(name))


def mentions_in(texts: Iterable[str]) -> Counter[tuple[str, str]]:
    """How often each name comes as each kind."""
    model = tagger.load()
    found = in_parallel(lambda text: [(text[a:b], kind) for a, b, kind in model(text)], texts)
    return Counter(mention for mentions in found for mention in mentions)


def _texts(transcript: Transcript) -> Iterator[str]:
    held, count = [], 0
    for segment in transcript.segments:
        held.append(segment.text)
        if (count := count + len(segment.words)) >= WORDS_AT_ONCE:
            yield join(held)
            held, count = [], 0
    if count:
        yield join(held)


def tag(writing: Writing, recordings: Collection[int]) -> None:
    """Those that this tagger has not seen. Each is stored as soon as it is done."""
    model = location(TAGGER).name
    with writing() as database:
        database.execute("DELETE FROM tagged WHERE model != ?", [model])
        done = {id for (id,) in database.execute("SELECT recording FROM tagged")}
    for id in progress.each("Finding names", sorted(set(recordings) - done)):
        with writing() as database:
            transcript = records.excerpt(database, records.by_id(database, id)).transcript
            revision = index.revision(database, id)
        found = mentions_in(_texts(transcript))
        with writing() as database:
            # Another process may have tagged, corrected or removed it in the meantime.
            if database.execute(
                "INSERT OR IGNORE INTO tagged SELECT recording, ? FROM passages WHERE revision = ?",
                (model, revision),
            ).rowcount:
                rows = ((id, name, kind, count) for (name, kind), count in found.items())
                database.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?)", rows)


def counted(database: sqlite3.Connection, recordings: Collection[int]) -> list[Named]:
    """Under each name's commonest spelling and kind, the most mentioned first."""
    groups = defaultdict(list)
    for row in database.execute("SELECT recording, name, kind, count FROM mentions"):
        if row[0] in recordings:
            groups[_key(row[1])].append(row)
    found = []
    for rows in groups.values():
        spellings, kinds = Counter[str](), Counter[str]()
        for _, name, kind, count in rows:
            spellings[name] += count
            kinds[kind] += count
        name = max(spellings, key=lambda name: (not name.islower(), spellings[name]))
        found.append(
            Named(name, kinds.most_common(1)[0][0], kinds.total(), len({r[0] for r in rows}))
        )
    return sorted(found, key=lambda named: (-named.mentions, named.name))
