"""Frames in an archive: found when they are first asked for, kept, and judged by people."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from rapidfuzz.fuzz import ratio

from earmark import progress
from earmark.archive import originals, records
from earmark.archive.database import Writing
from earmark.errors import ArchiveError, ChangedError, InputError, MissingError
from earmark.incidents import atlas
from earmark.incidents.atlas import key_of
from earmark.incidents.frames import RECIPE, Finder
from earmark.incidents.gazetteer import Gazetteer
from earmark.incidents.sound import SoundRelevance
from earmark.incidents.taxonomy import CONFIRMED, VERDICTS, type_named
from earmark.incidents.villages import Village
from earmark.models.catalog import INCIDENTS
from earmark.models.store import location
from earmark.text.languages import taught_codes, taught_path
from earmark.transcript import Frame, Recording

# With no times to go by, sentences this alike, out of 100, are the same one.
SAME_EVIDENCE = 85


def frames(
    reading: Writing,
    writing: Writing,
    recordings: Sequence[Recording],
    least: float,
    regions: Sequence[str],
    villages: Sequence[Village],
    relevance: Path | None,
) -> Iterator[Frame]:
    """They are found again when the model, the settings or the recording's words change."""
    sound = SoundRelevance(relevance) if relevance else None
    common = hashlib.sha256(ascii((RECIPE, location(INCIDENTS).name, least, villages)).encode())
    files = [*map(taught_path, taught_codes()), *filter(None, [relevance])]
    common.update(ascii([atlas.path().name, *(file.stat().st_mtime_ns for file in files)]).encode())
    finder = cache(lambda own: Finder(Gazetteer(own, villages), sound))
    for recording in progress.each("Reading recordings", recordings):
        # Another process may remove it in the meantime.
        with suppress(MissingError):
            with reading() as database:
                own = tuple(regions or records.regions_of(database, recording))
                settings = f"{common.hexdigest()[:16]} {_state(database, recording)} {own}"
                if (found := _stored(database, recording, settings)) is None:
                    transcript = records.excerpt(database, recording).transcript
                    has_audio = bool(sound) and originals.has_audio(database, recording)
            if found is None:
                found = finder(own)(
                    transcript, None, least, recording, recording.audio if has_audio else None
                )
                # An archive that cannot be written can still be read.
                with suppress(ArchiveError), writing() as database:
                    _store(database, recording, settings, found)
            with reading() as database:
                found = _judged(database, recording, found)
            yield from found


def _state(database: sqlite3.Connection, recording: Recording) -> str:
    """This changes with the recording's text and with its English."""
    records.by_id(database, recording.id)
    query = (
        "SELECT revision, (SELECT count(translation) FROM segments WHERE recording = ?1) "
        "FROM passages WHERE recording = ?1"
    )
    return str(database.execute(query, [recording.id]).fetchone())


def _stored(
    database: sqlite3.Connection, recording: Recording, settings: str
) -> list[Frame] | None:
    query = "SELECT 1 FROM surveyed WHERE (recording, settings) = (?, ?)"
    if not database.execute(query, (recording.id, settings)).fetchone():
        return None
    return _read(database, "frames", recording)


def _read(database: sqlite3.Connection, table: str, recording: Recording) -> list[Frame]:
    query = f"SELECT * FROM {table} WHERE recording = ? ORDER BY rowid"
    rows = database.execute(query, [recording.id])
    return [
        Frame(type, place, None if north is None else (north, east), sure, said, recording, *rest)
        for _, type, place, north, east, sure, said, *rest in rows
    ]


def _row(recording: Recording, f: Frame) -> tuple[object, ...]:
    return (
        *(recording.id, f.type, f.place, *(f.coordinates or (None, None)), f.confidence),
        *(f.evidence, f.start, f.end, f.located_as, f.speaker),
    )


def _store(
    database: sqlite3.Connection, recording: Recording, settings: str, found: list[Frame]
) -> None:
    database.execute("DELETE FROM surveyed WHERE recording = ?", [recording.id])
    database.execute("INSERT INTO surveyed VALUES (?, ?)", (recording.id, settings))
    rows = (_row(recording, frame) for frame in found)
    database.executemany(f"INSERT INTO frames VALUES (?{', ?' * 10})", rows)


def judge(
    database: sqlite3.Connection, recording: Recording, frame: Frame, verdict: str | None
) -> Frame:
    if verdict not in (*VERDICTS, None):
        raise InputError(f"{verdict!r} is not a verdict. Give {', '.join(VERDICTS)} or None.")
    frame = replace(frame, type=type_named(frame.type), recording=recording, verdict=verdict)
    if not _still_said(database, recording, [frame]):
        raise ChangedError(f"{recording.name} no longer has those words. List the incidents again.")
    others = [own for own in _read(database, "verdicts", recording) if not _is_same(own, frame)]
    database.execute("DELETE FROM verdicts WHERE recording = ?", [recording.id])
    rows = ((*_row(recording, own), own.verdict) for own in (*others, frame) if own.verdict)
    database.executemany(f"INSERT INTO verdicts VALUES (?{', ?' * 11})", rows)
    return frame


def _is_same(judged: Frame, frame: Frame) -> bool:
    """A frame that is found again may have corrected words, or other coordinates."""
    if judged.type != frame.type:
        return False
    if judged.start is None or frame.start is None:
        same_words = overlap = ratio(judged.evidence, frame.evidence) >= SAME_EVIDENCE
    else:
        same_words = (judged.start, judged.end) == (frame.start, frame.end)
        overlap = judged.start < (frame.end or 0) and frame.start < (judged.end or 0)
    old, new = (f" {key_of(own.place or '')} " for own in (judged, frame))
    if old == new:
        return same_words or overlap
    if not same_words or (frame.place or "") in judged.evidence:
        return False
    # The place was corrected. An incident that was dismissed for a wrong one deserves a new look.
    is_replaced = not judged.place or judged.place not in frame.evidence
    return old in new or (is_replaced and judged.verdict == CONFIRMED)


def _still_said(
    database: sqlite3.Connection, recording: Recording, frames: list[Frame]
) -> list[Frame]:
    said = records.excerpt(database, recording).transcript.text.replace(" ", "") if frames else ""
    return [frame for frame in frames if frame.evidence and frame.evidence.replace(" ", "") in said]


def _judged(database: sqlite3.Connection, recording: Recording, found: list[Frame]) -> list[Frame]:
    """What a person confirmed stays for as long as its words do, found again or not."""
    if not (judged := _read(database, "verdicts", recording)):
        return found
    frames = [
        replace(frame, verdict=next((j.verdict for j in judged if _is_same(j, frame)), None))
        for frame in found
    ]
    lost = [j for j in judged if j.verdict == CONFIRMED and not any(_is_same(j, f) for f in found)]
    return frames + _still_said(database, recording, lost)
