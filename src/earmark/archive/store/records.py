"""Recordings and their transcripts as rows."""

import json
import os
import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.archive.store import concordances
from earmark.core import progress
from earmark.core.dates import Date, Moment, as_moment
from earmark.core.errors import ArchiveError, InputError, MissingError
from earmark.core.files import caseless
from earmark.core.transcript import Recording, Segment, Transcript, Word
from earmark.core.words import join
from earmark.formats.read import LONGEST_SECONDS
from earmark.search.concordance import Concordance
from earmark.text.excerpt import Excerpt

Which = Recording | int | str | Path

_RECORDINGS = (
    "SELECT id, name, source, date, duration, language, audio, not_understood, damage "
    "FROM recordings"
)
_SEGMENTS = (
    "SELECT first_word, text, start, end, language, speaker, translation, words, original, "
    "translated_by_person, original_translation FROM segments"
)


@dataclass(frozen=True)
class Filter:
    since: Date | None = None
    until: Date | None = None
    source: str | None = None

    def admits(self, recording: Recording) -> bool:
        """A date that is too rough to tell is let through."""
        if self.source and caseless(self.source.rstrip("/\\")) != caseless(
            recording.source.rstrip("/\\")
        ):
            return False
        return self.admits_time(recording.date and Moment(recording.date, recording.time))

    def admits_time(self, time: Moment | Date | None) -> bool:
        since, until = self.bounds
        if not time or not (since or until):
            return not since and not until
        own = time if isinstance(time, Moment) else as_moment(time)
        return not (since and own.is_before(since)) and not (until and until.is_before(own))

    @cached_property
    def bounds(self) -> list[Moment | None]:
        return [as_moment(own) if own else None for own in (self.since, self.until)]


def recordings(database: sqlite3.Connection, wanted: Filter | None = None) -> list[Recording]:
    found = [_recording(*row) for row in database.execute(f"{_RECORDINGS} ORDER BY id")]
    if wanted is None or not (any(wanted.bounds) or wanted.source):
        return found
    return list(filter(wanted.admits, found))


def _recording(
    id: int,
    name: str,
    source: str,
    date: str | None,
    duration: float | None,
    language: str | None,
    audio: bytes | None,
    not_understood: float,
    damage: str | None,
) -> Recording:
    """An odd value is left out, so that it cannot keep the others from being listed."""
    day, time = None, None
    with suppress(InputError):
        day, time = as_moment(date) if date else (None, None)
    path = Path(os.fsdecode(audio)) if audio else None
    details = day, _seconds(duration), language, path, _seconds(not_understood) or 0.0
    return Recording(id, name, source, *details, time=time, damage=damage)


def _seconds(value: object) -> float | None:
    return value if isinstance(value, float) and 0 <= value <= LONGEST_SECONDS else None


def by_id(database: sqlite3.Connection, id: int) -> Recording:
    row = abs(id) < 2**63 and database.execute(f"{_RECORDINGS} WHERE id = ?", [id]).fetchone()
    if not row:
        raise MissingError(f"The archive has no recording {id}. `earmark list` shows them.")
    return _recording(*row)


def find(database: sqlite3.Connection, which: Which) -> Recording:
    """The one recording with this id, name, source/name, path, or name without its extension.

    An int is always an id, and so is "id:2".
    """
    if isinstance(which, Recording | int):
        return by_id(database, which if isinstance(which, int) else which.id)
    if isinstance(which, str) and (id := re.fullmatch(r"(?i)id:(\d{1,30})", which)):
        return by_id(database, int(id[1]))
    return among(recordings(database), os.fspath(which))


def among(listed: Sequence[Recording], which: str | int) -> Recording:
    which = f"id:{which}" if isinstance(which, int) else which
    wanted, path = caseless(which), Path(os.path.realpath(which))

    def fits(r: Recording) -> bool:
        names = str(r.id), r.name, f"{r.source}/{r.name}", re.sub(r"\.\w+$", "", r.name)
        return r.audio == path or wanted in map(caseless, names)

    matches = [r for r in listed if wanted == f"id:{r.id}"] or list(filter(fits, listed))
    if not matches:
        raise MissingError(f"The archive has no recording {which!r}. `earmark list` shows them.")
    if len(matches) > 1:
        choices = ", ".join(f"id:{r.id} ({r.source}/{r.name})" for r in matches)
        raise ArchiveError(f"Several recordings fit {which!r}. Give one of these: {choices}.")
    return matches[0]


def insert(database: sqlite3.Connection, transcript: Transcript, **details: object) -> int:
    """Gives its id."""
    (id,) = database.execute(
        "INSERT INTO recordings (name, source, not_understood) VALUES ('', '', 0) RETURNING id"
    ).fetchone()
    set_details(database, id, **details)
    set_transcript(database, id, transcript)
    return int(id)


def set_details(database: sqlite3.Connection, recording: int, **details: object) -> None:
    """By the names of their columns."""
    for column, value in details.items():
        stored = str(value) if isinstance(value, Moment) else value
        database.execute(f"UPDATE recordings SET {column} = ? WHERE id = ?", (stored, recording))


def chosen_language(database: sqlite3.Connection, recording: int) -> str | None:
    """The one that it was added with."""
    query = "SELECT max(chosen_language) FROM recordings WHERE id = ?"
    found: str | None = database.execute(query, [recording]).fetchone()[0]
    return found


def redone(database: sqlite3.Connection, recording: int) -> float:
    """When all of it was last recognised again, in seconds from 1970, or 0."""
    query = "SELECT total(redone) FROM recordings WHERE id = ?"
    return float(database.execute(query, [recording]).fetchone()[0])


def set_regions(database: sqlite3.Connection, recording: int, regions: Sequence[str]) -> None:
    database.execute("DELETE FROM regions WHERE recording = ?", [recording])
    database.executemany("INSERT INTO regions VALUES (?, ?)", ((recording, r) for r in regions))


def delete(database: sqlite3.Connection, recording: int) -> None:
    database.execute("DELETE FROM recordings WHERE id = ?", [recording])


def languages(database: sqlite3.Connection) -> set[str | None]:
    return {code for (code,) in database.execute("SELECT DISTINCT language FROM recordings")}


def language_shares(database: sqlite3.Connection, source: str) -> dict[str, float]:
    """Among the recordings of a source, and one more that may be in any language."""
    query = "SELECT language, count(*) FROM recordings WHERE source = ? GROUP BY language"
    counts = dict(database.execute(query, [source]).fetchall())
    return {code: count / (sum(counts.values()) + 1) for code, count in counts.items() if code}


def regions_of(database: sqlite3.Connection, recording: Recording) -> list[str]:
    rows = database.execute("SELECT name FROM regions WHERE recording = ?", [recording.id])
    return [name for (name,) in rows]


def _word_row(w: Word) -> tuple[Any, ...]:
    """Without the last fields, where they have their usual values."""
    row = w.text, w.start, w.end, w.confidence, w.without_list, w.rough, w.overlap
    return row if w.without_list is not None or w.rough or w.overlap else row[:4]


def as_row(s: Segment) -> tuple[Any, ...]:
    words = list(map(_word_row, s.words))
    original = s.original and _compact(as_row(s.original))
    said = s.text, s.start, s.end, s.language, s.speaker, s.translation, _compact(words)
    return *said, original, s.translated_by_person, s.original_translation


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def from_row(row: Sequence[Any]) -> Segment:
    text, start, end, language, speaker, translation, words, original, *english = row
    # An original that was stored before format 6 is a shorter row.
    by_person, original_translation = english or (False, None)
    return Segment(
        *(text, start, end, language, speaker),
        tuple(Word(*word) for word in json.loads(words)),
        translation,
        understood=bool(text or original),
        original=original and from_row(json.loads(original)),
        translated_by_person=bool(by_person),
        original_translation=original_translation,
    )


def set_transcript(database: sqlite3.Connection, recording: int, new: Transcript) -> None:
    database.execute("DELETE FROM segments WHERE recording = ?", [recording])
    set_details(database, recording, language=None, not_understood=0)
    splice(database, recording, 0, (), new.segments)
    concordances.write(database, recording, Concordance.of(new))


def splice(
    database: sqlite3.Connection,
    recording: int,
    at: int,
    old: Sequence[Segment],
    new: Sequence[Segment],
) -> None:
    """The `old` segments begin at number `at`. What was found in the earlier words goes."""
    for table in ("tagged", "surveyed"):
        database.execute(f"DELETE FROM {table} WHERE recording = ?", [recording])
    first, end = first_word(database, recording, at), at + len(old)
    starts = list(accumulate((len(s.words) for s in new), initial=first))
    added, gained = len(new) - len(old), starts[-1] - first - sum(len(s.words) for s in old)
    later = "WHERE recording = ? AND number >= ?"
    database.execute(f"DELETE FROM segments {later} AND number < ?", (recording, at, end))
    if added:
        # SQLite checks the key row by row, so the numbers go by way of negative ones.
        database.execute(
            f"UPDATE segments SET number = -1 - number, first_word = first_word + ? {later}",
            (gained, recording, end),
        )
        query = "UPDATE segments SET number = ? - 1 - number WHERE recording = ? AND number < 0"
        database.execute(query, (added, recording))
    elif gained:
        query = f"UPDATE segments SET first_word = first_word + ? {later}"
        database.execute(query, (gained, recording, end))
    database.executemany(
        f"INSERT INTO segments VALUES (?{', ?' * 12})",
        ((recording, at + n, starts[n], *as_row(s)) for n, s in enumerate(new)),
    )
    stored = by_id(database, recording)
    missed = max(stored.not_understood + _missed(new) - _missed(old), 0)
    set_details(database, recording, not_understood=round(missed, 3))
    languages = [{s.language for s in own if s.words} for own in (old, new)]
    if languages[1] != {stored.language} or languages[0] - languages[1]:
        database.execute(
            "UPDATE recordings SET language = (SELECT language FROM segments "
            "WHERE recording = ?1 AND language != '' GROUP BY language "
            "ORDER BY sum(json_array_length(words)) DESC, min(number)) WHERE id = ?1",
            [recording],
        )


def _missed(segments: Sequence[Segment]) -> float:
    return sum((s.end or 0) - (s.start or 0) for s in segments if not s.understood)


def first_word(database: sqlite3.Connection, recording: int, number: int) -> int:
    """How many words come before this segment."""
    row = database.execute(
        "SELECT first_word + json_array_length(words) FROM segments "
        "WHERE recording = ? AND number < ? ORDER BY number DESC LIMIT 1",
        (recording, number),
    ).fetchone()
    return int(row[0]) if row else 0


def firsts(database: sqlite3.Connection, recording: int) -> NDArray[np.intp]:
    """The first word of each segment, and then the number of words."""
    by_id(database, recording)
    query = "SELECT group_concat(first_word) FROM segments WHERE recording = ?"
    starts = np.fromstring(
        database.execute(query, [recording]).fetchone()[0] or "", np.intp, sep=","
    )
    return np.append(np.sort(starts), first_word(database, recording, len(starts)))


def corrected_lines(database: sqlite3.Connection, recording: int | None) -> list[Segment]:
    """Of one recording, or of all."""
    query = f"{_SEGMENTS} WHERE original IS NOT NULL AND coalesce(recording = ?, 1)"
    return [from_row(row[1:]) for row in database.execute(query, [recording])]


def text_of(database: sqlite3.Connection, recording: int) -> str:
    """Its transcript's text, which is far quicker to read than the words."""
    query = "SELECT text FROM segments WHERE recording = ? ORDER BY first_word, number"
    return join(text for (text,) in database.execute(query, [recording]))


def reworded_lines(database: sqlite3.Connection, recording: int) -> tuple[Segment, ...]:
    """At least those that a person has corrected, or in which a name list changed a word."""
    # Only a word with all of its fields ends in true or false.
    marked = "original IS NOT NULL OR instr(words, 'e]')"
    rows = database.execute(f"{_SEGMENTS} WHERE recording = ? AND ({marked})", [recording])
    return tuple(from_row(row[1:]) for row in rows)


def lines(
    database: sqlite3.Connection, recording: int, first: int, last: int
) -> tuple[Segment, ...]:
    """The segments with the numbers from `first` up to `last`, as far as there are any."""
    query = f"{_SEGMENTS} WHERE recording = ? AND number >= ? AND number < ? ORDER BY number"
    return tuple(from_row(row[1:]) for row in database.execute(query, (recording, first, last)))


def last_lines(
    database: sqlite3.Connection, recording: int, count: int
) -> tuple[int, Sequence[Segment]]:
    """With the number of the first of them."""
    query = "SELECT count(*) FROM segments WHERE recording = ?"
    (total,) = database.execute(query, [recording]).fetchone()
    return (at := max(total - count, 0)), lines(database, recording, at, total)


def has_lines(
    database: sqlite3.Connection, recording: int, at: int, expected: Sequence[Segment]
) -> bool:
    stored = lines(database, recording, at, at + len(expected))
    # Rows are compared too, since an imported NaN makes a segment differ from itself.
    return stored == tuple(expected) or list(map(as_row, stored)) == list(map(as_row, expected))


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
    segments = tuple(from_row(row[1:]) for row in rows)
    return Excerpt(Transcript(segments, recording.duration), rows[0][0] if rows else 0, recording)


def transcript(database: sqlite3.Connection, recording: Recording) -> Transcript:
    return excerpt(database, recording).transcript


def line(database: sqlite3.Connection, recording: Recording, number: int) -> Segment:
    if not 0 <= number < 2**62 or not (found := lines(database, recording.id, number, number + 1)):
        raise MissingError(
            f"{recording.name} has no segment {number}. "
            f"Its {len(firsts(database, recording.id)) - 1} segments are counted from 0."
        )
    return found[0]


def has_machines_english(database: sqlite3.Connection, recording: int) -> bool:
    query = (
        "SELECT 1 FROM segments WHERE recording = ? AND translation IS NOT NULL "
        "AND language IS NOT 'en' AND NOT ifnull(translated_by_person, 0)"
    )
    return bool(database.execute(query, [recording]).fetchone())


def write_concordances(database: sqlite3.Connection) -> None:
    """For a migration."""
    every = recordings(database)
    for own in progress.each("Listing words", every) if len(every) > 1 else every:
        concordances.write(database, own.id, Concordance.of(transcript(database, own)))


def note_models(database: sqlite3.Connection, recording: int, models: Mapping[str, str]) -> None:
    """A job that was done in several goes may have several."""
    rows = ((recording, job, model) for job, model in models.items())
    database.executemany("INSERT OR IGNORE INTO made_by VALUES (?, ?, ?)", rows)


def forget_models(database: sqlite3.Connection, recording: int) -> None:
    database.execute("DELETE FROM made_by WHERE recording = ?", [recording])


def noted_models(database: sqlite3.Connection, recording: int) -> dict[str, list[str]]:
    query = "SELECT job, json_group_array(model) FROM made_by WHERE recording = ? GROUP BY job"
    return {job: json.loads(models) for job, models in database.execute(query, [recording])}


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
