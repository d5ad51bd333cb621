"""Recordings and their transcripts as rows."""

import datetime
import json
import os
import sqlite3
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from earmark.core.errors import ArchiveError, InputError, MissingError
from earmark.core.transcript import Recording, Segment, Transcript, Word
from earmark.text.excerpt import Excerpt

Which = Recording | int | str | Path
Date = datetime.date | str

_RECORDINGS = (
    "SELECT id, name, source, date, duration, language, audio, not_understood FROM recordings"
)
_SEGMENTS = (
    "SELECT first_word, text, start, end, language, speaker, translation, words, original "
    "FROM segments"
)


@dataclass(frozen=True)
class Filter:
    since: Date | None = None
    until: Date | None = None
    source: str | None = None


def as_date(value: Date) -> datetime.date:
    try:
        return datetime.date.fromisoformat(str(value).strip().split("T")[0].split(" ")[0])
    except ValueError:
        raise InputError(
            f"{value!r} is not a date. Write it as year-month-day: 2024-03-31."
        ) from None


def _bound(value: Date, padding: str) -> str:
    """A day, or the edge of a whole year or month."""
    text = str(value).strip()
    if len(text) not in (4, 7):
        return as_date(value).isoformat()
    try:
        as_date(f"{text}-01-01"[:10])
    except InputError:
        as_date(value)
    return text + padding


def _plain(name: str) -> str:
    # macOS and keyboards spell accents differently.
    return unicodedata.normalize("NFC", name).casefold()


def recordings(database: sqlite3.Connection, wanted: Filter | None = None) -> list[Recording]:
    wanted = wanted or Filter()
    rows = database.execute(
        f"{_RECORDINGS} WHERE (:since IS NULL OR date >= :since) "
        "AND (:until IS NULL OR date <= :until) ORDER BY id",
        {
            "since": wanted.since and _bound(wanted.since, ""),
            "until": wanted.until and _bound(wanted.until, "-99"),
        },
    )
    source = wanted.source and _plain(wanted.source.rstrip("/\\"))
    return [
        _recording(*row) for row in rows if not source or _plain(row[2].rstrip("/\\")) == source
    ]


def _recording(
    id: int,
    name: str,
    source: str,
    date: str | None,
    duration: float | None,
    language: str | None,
    audio: bytes | None,
    not_understood: float,
) -> Recording:
    day = datetime.date.fromisoformat(date) if date else None
    path = Path(os.fsdecode(audio)) if audio else None
    return Recording(id, name, source, day, duration, language, path, not_understood)


def by_id(database: sqlite3.Connection, id: int) -> Recording:
    row = abs(id) < 2**63 and database.execute(f"{_RECORDINGS} WHERE id = ?", [id]).fetchone()
    if not row:
        raise MissingError(f"The archive has no recording {id}. `earmark list` shows them.")
    return _recording(*row)


def find(database: sqlite3.Connection, which: Which) -> Recording:
    """The one recording with this id, name, source/name, path, or name without its extension."""
    if isinstance(which, Recording | int):
        return by_id(database, which if isinstance(which, int) else which.id)
    which = os.fspath(which)
    everything, wanted = recordings(database), _plain(which)
    path = Path(os.path.realpath(which))
    matches = [
        r
        for r in everything
        if wanted in (str(r.id), _plain(r.name), _plain(f"{r.source}/{r.name}")) or r.audio == path
    ] or [r for r in everything if _plain(Path(r.name).stem) == wanted]
    if not matches:
        raise MissingError(f"The archive has no recording {which!r}. `earmark list` shows them.")
    if len(matches) > 1:
        choices = ", ".join(f"{r.id} ({r.source}/{r.name})" for r in matches)
        raise ArchiveError(f"Several recordings are called {which!r}. Give an id: {choices}.")
    return matches[0]


def insert(
    database: sqlite3.Connection, new: Recording, transcript: Transcript, regions: Sequence[str]
) -> int:
    """Gives its id."""
    (id,) = database.execute(
        "INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?, NULL, NULL, 0) RETURNING id",
        (new.name, new.source, new.date and new.date.isoformat(), new.duration),
    ).fetchone()
    database.executemany("INSERT INTO regions VALUES (?, ?)", ((id, name) for name in regions))
    set_transcript(database, id, transcript)
    return int(id)


def delete(database: sqlite3.Connection, recording: int) -> None:
    database.execute("DELETE FROM recordings WHERE id = ?", [recording])


def languages(database: sqlite3.Connection) -> set[str | None]:
    return {code for (code,) in database.execute("SELECT DISTINCT language FROM recordings")}


def regions_of(database: sqlite3.Connection, recording: Recording) -> list[str]:
    rows = database.execute("SELECT name FROM regions WHERE recording = ?", [recording.id])
    return [name for (name,) in rows]


def _row(s: Segment) -> tuple[Any, ...]:
    words = [
        (
            w.text,
            w.start,
            w.end,
            w.confidence,
            *(() if w.without_list is None else [w.without_list]),
        )
        for w in s.words
    ]
    original = s.original and _compact(_row(s.original))
    return s.text, s.start, s.end, s.language, s.speaker, s.translation, _compact(words), original


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _segment(row: Sequence[Any]) -> Segment:
    text, start, end, language, speaker, translation, words, original = row
    return Segment(
        *(text, start, end, language, speaker),
        tuple(Word(*word) for word in json.loads(words)),
        translation,
        understood=bool(text or original),
        original=original and _segment(json.loads(original)),
    )


def set_transcript(database: sqlite3.Connection, recording: int, new: Transcript) -> None:
    """What was found in an earlier one goes with it."""
    for table in ("segments", "tagged", "surveyed"):
        database.execute(f"DELETE FROM {table} WHERE recording = ?", [recording])
    firsts = accumulate((len(s.words) for s in new.segments), initial=0)
    database.executemany(
        f"INSERT INTO segments VALUES (?{', ?' * 10})",
        ((recording, n, next(firsts), *_row(s)) for n, s in enumerate(new.segments)),
    )
    missed = sum((s.end or 0) - (s.start or 0) for s in new.segments if not s.understood)
    database.execute(
        "UPDATE recordings SET language = ?, not_understood = ? WHERE id = ?",
        (new.language, round(missed, 3), recording),
    )


def excerpt(
    database: sqlite3.Connection, recording: Recording, first: int = 0, last: int = 2**62
) -> Excerpt:
    """The segments that hold the words from `first` up to `last`."""
    rows = database.execute(
        f"{_SEGMENTS} WHERE recording = :id AND first_word < :last AND first_word >= "
        "(SELECT max(first_word) FROM segments WHERE recording = :id AND first_word <= :first) "
        "ORDER BY first_word, number",
        {"id": recording.id, "first": max(first, 0), "last": last},
    ).fetchall()
    segments = tuple(_segment(row[1:]) for row in rows)
    return Excerpt(Transcript(segments, recording.duration), rows[0][0] if rows else 0, recording)


def transcript(database: sqlite3.Connection, recording: Recording) -> Transcript:
    return excerpt(database, recording).transcript


def has_transcript(database: sqlite3.Connection, recording: int, expected: Transcript) -> bool:
    # Rows are compared, since an imported NaN would make a transcript differ from itself.
    stored = transcript(database, by_id(database, recording))
    return list(map(_row, stored.segments)) == list(map(_row, expected.segments))


def note_models(database: sqlite3.Connection, recording: int, models: Mapping[str, str]) -> None:
    """A job that was done in several goes may have several."""
    rows = ((recording, job, model) for job, model in models.items())
    database.executemany("INSERT OR IGNORE INTO made_by VALUES (?, ?, ?)", rows)


def made_by(database: sqlite3.Connection, recording: int) -> dict[str, list[str]]:
    rows = database.execute(
        "SELECT job, json_group_array(model) FROM (SELECT * FROM made_by "
        "UNION ALL SELECT recording, 'tagger', model FROM tagged "
        "UNION ALL SELECT recording, 'incidents', model FROM surveyed "
        "UNION ALL SELECT ?1, key, value FROM settings WHERE key = 'vectors'"
        ") WHERE recording = ?1 GROUP BY job",
        [recording],
    )
    return {job: json.loads(models) for job, models in rows}
