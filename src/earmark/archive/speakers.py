"""The speakers of each recording: their names, their voices and their words."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.core.arrays import Floats
from earmark.core.errors import ArchiveError, InputError
from earmark.core.transcript import UNNAMED, Recording, is_unnamed
from earmark.text.terms import fold

# The cosine at which a voice is taken for a named one, and the lead that it needs over any other.
SAME_PERSON, LEAD = 0.86, 0.02
LONGEST_NAME, OPENING = 200, 70


@dataclass(frozen=True, slots=True)
class Speaker:
    """`suggestion` is the name that this voice has in another recording."""

    recording: Recording
    name: str
    seconds: float | None
    start: float | None
    opening: str
    suggestion: str | None = None


def store_voices(
    database: sqlite3.Connection, recording: int, voices: Mapping[str, Floats]
) -> None:
    database.execute("DELETE FROM voices WHERE recording = ?", [recording])
    rows = ((recording, name, vector.astype("<f2").tobytes()) for name, vector in voices.items())
    database.executemany("INSERT INTO voices VALUES (?, ?, ?)", rows)


def has_voices(database: sqlite3.Connection, recording: int) -> bool:
    return bool(
        database.execute("SELECT 1 FROM voices WHERE recording = ?", [recording]).fetchone()
    )


def _voices(database: sqlite3.Connection) -> Iterator[tuple[int, str, Floats]]:
    for recording, name, vector in database.execute("SELECT * FROM voices"):
        yield recording, name, np.frombuffer(vector, "<f2").astype(np.float32)


def suggested(cosines: Iterable[tuple[float, str]]) -> str | None:
    ranked = sorted(cosines, reverse=True)
    best, person = ranked[0] if ranked else (0, "")
    rival = next((cosine for cosine, own in ranked if fold(own) != fold(person)), 0)
    return person if best >= max(SAME_PERSON, rival + LEAD) else None


def speakers_in(database: sqlite3.Connection, recordings: Sequence[Recording]) -> Iterator[Speaker]:
    voices = list(_voices(database))
    named = [voice for voice in voices if not is_unnamed(voice[1])]
    known = np.array([vector for *_, vector in named])
    vectors = {(id, name): vector for id, name, vector in voices if is_unnamed(name)}

    def suggestion(recording: int, name: str) -> str | None:
        if not named or (recording, name) not in vectors:
            return None
        cosines = zip((known @ vectors[recording, name]).tolist(), named, strict=True)
        return suggested((cosine, own) for cosine, (id, own, _) in cosines if id != recording)

    for recording in recordings:
        # SQLite takes the bare columns from the row that has the minimum.
        for name, seconds, start, text, _ in database.execute(
            "SELECT speaker, round(sum(end - start), 1), start, text, min(number) AS first "
            "FROM segments WHERE recording = ? AND speaker != '' GROUP BY speaker ORDER BY first",
            [recording.id],
        ).fetchall():
            yield Speaker(
                recording, name, seconds, start, text[:OPENING], suggestion(recording.id, name)
            )


def _spellings(database: sqlite3.Connection, name: str, recording: int | None = None) -> list[str]:
    """A number stands for the unnamed speaker who has it."""
    rows = database.execute(
        "SELECT DISTINCT speaker FROM segments "
        "WHERE speaker != '' AND (?1 IS NULL OR recording = ?1)",
        [recording],
    )
    wanted = " ".join(fold(name).split())
    found = [
        own
        for (own,) in rows
        if fold(own) == wanted or (is_unnamed(own) and own.split()[-1] == wanted)
    ]
    if not found:
        raise ArchiveError(f"No speaker there is called {name!r}. `earmark speakers` lists them.")
    return found


def as_speaker(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or re.search(r"[\x00-\x1f\ud800-\udfff]", name):
        raise InputError(f"{name[:40]!r} cannot be a name. Give 1 to {LONGEST_NAME} letters.")
    return f"{UNNAMED} {name}" if name.isdecimal() else name


def rename(database: sqlite3.Connection, recording: int, names: Mapping[str, str]) -> None:
    """All at once, so that two may swap. Two speakers who get one name become one."""
    changes, spellings = dict[str, str](), dict[str, str]()
    for speaker, name in names.items():
        name = spellings.setdefault(fold(as_speaker(name)), as_speaker(name))
        changes |= dict.fromkeys(_spellings(database, speaker, recording), name)
    for table in ("segments", "voices", "frames", "verdicts"):
        database.execute(
            f"UPDATE {table} SET speaker = changes.value FROM json_each(?) AS changes "
            "WHERE recording = ? AND speaker = changes.key",
            (json.dumps(changes), recording),
        )


def turns(database: sqlite3.Connection, speaker: str) -> dict[int, list[tuple[int, int]]]:
    """In each recording, the ranges of words that the speaker says."""
    found: dict[int, list[tuple[int, int]]] = {}
    for recording, first, count in database.execute(
        "SELECT recording, first_word, json_array_length(words) FROM segments "
        "WHERE speaker != '' AND speaker IN (SELECT value FROM json_each(?)) "
        "ORDER BY recording, number",
        [json.dumps(_spellings(database, speaker))],
    ):
        own = found.setdefault(recording, [])
        own.append((own.pop()[0] if own and own[-1][1] == first else first, first + count))
    return found
