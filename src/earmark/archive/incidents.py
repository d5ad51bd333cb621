"""Frames in an archive: found when they are first asked for, and kept."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from earmark.archive import index, originals, records
from earmark.archive.database import Writing
from earmark.archive.verdicts import judged
from earmark.core import progress
from earmark.core.errors import ArchiveError
from earmark.core.transcript import Frame, Recording
from earmark.incidents.frames import RECIPE, Finder
from earmark.incidents.sound import SoundRelevance
from earmark.models.catalogue import INCIDENTS
from earmark.models.languages import taught_codes, taught_path
from earmark.models.store import location
from earmark.places import atlas
from earmark.places.gazetteer import Gazetteer
from earmark.places.villages import Village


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
        with reading() as database:
            # Another process may have removed it in the meantime.
            if (revision := index.revision(database, recording.id)) is None:
                continue
            own = tuple(regions or records.regions_of(database, recording))
            (translated,) = database.execute(
                "SELECT count(translation) FROM segments WHERE recording = ?", [recording.id]
            ).fetchone()
            settings = f"{common.hexdigest()[:16]} {(revision, translated)} {own}"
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
            found = judged(database, recording, found)
        yield from found


def _stored(
    database: sqlite3.Connection, recording: Recording, settings: str
) -> list[Frame] | None:
    query = "SELECT 1 FROM surveyed WHERE (recording, settings) = (?, ?)"
    if not database.execute(query, (recording.id, settings)).fetchone():
        return None
    return records.frames_in(database, "frames", recording)


def _store(
    database: sqlite3.Connection, recording: Recording, settings: str, found: list[Frame]
) -> None:
    database.execute("DELETE FROM surveyed WHERE recording = ?", [recording.id])
    database.execute("INSERT INTO surveyed VALUES (?, ?)", (recording.id, settings))
    rows = (records.frame_row(recording, frame) for frame in found)
    database.executemany(f"INSERT INTO frames VALUES (?{', ?' * 10})", rows)
