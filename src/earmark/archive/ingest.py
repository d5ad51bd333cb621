"""Adding files: deciding what is new, getting each transcript, and storing it whole."""

import datetime
import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from earmark import progress
from earmark.archive import index, records
from earmark.archive.database import Writing
from earmark.archive.dates import recording_date
from earmark.archive.discovery import Found, discover
from earmark.audio.decode import Audio
from earmark.errors import InputError
from earmark.formats.files import printable
from earmark.formats.read import read_transcript
from earmark.recognition.alignment import align
from earmark.recognition.pipeline import transcribe_all
from earmark.recognition.translation import translated
from earmark.text.identify import identify
from earmark.text.languages import NAMES, language_code
from earmark.transcript import Recording, Transcript


@dataclass
class Added:
    """What `add` did. Skipped and failed files come with the reason."""

    recordings: list[Recording] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)


@dataclass(frozen=True)
class _File:
    path: Path
    sha256: str


@dataclass(frozen=True)
class _Media(_File):
    seconds: float | None
    tags: dict[str, str]


@dataclass(frozen=True)
class _Text(_File):
    transcript: Transcript


@dataclass
class Ingest:
    writing: Writing
    source: str | None
    date: datetime.date | None
    language: str | None
    translate: bool
    report: Added = field(default_factory=Added)

    def run(self, paths: Iterable[Path]) -> Added:
        found, problems = discover(paths)
        for path, reason in problems:
            self._fail(path, reason)
        to_hear: dict[str, tuple[_Media, _Text | None]] = {}
        with progress.task("Reading files", len(found)) as advance:
            for recording in found:
                media, text = self._new_parts(recording)
                if media and media.sha256 in to_hear:
                    self._skip(media.path, f"it is the same as {to_hear[media.sha256][0].path}")
                    media = None
                if media and (text is None or text.transcript.segments[0].start is None):
                    to_hear[media.sha256] = media, text
                elif text:
                    self._store(self._labelled(text.transcript), media, text)
                advance(1)
        self._hear(list(to_hear.values()))
        return self.report

    def _hear(self, waiting: list[tuple[_Media, _Text | None]]) -> None:
        if not waiting:
            return
        results = transcribe_all([media.path for media, _ in waiting], language=self.language)
        for heard, (media, text) in zip(results, waiting, strict=True):
            if isinstance(heard, InputError):
                self._fail(media.path, str(heard))
            elif text and (timed := align(text.transcript, heard)):
                self._store(self._labelled(timed), media, text)
                continue
            else:
                self._store(heard, media, None)
            if text:
                self._store(self._labelled(text.transcript), None, text)

    def _new_parts(self, found: Found) -> tuple[_Media | None, _Text | None]:
        """The recording's audio and best transcript, less what is unreadable or already here."""
        media = self._media(found.audio) if found.audio else None
        texts = self._texts(found.transcripts)
        text = next(texts, None)
        for other in texts:
            self._skip(other.path, f"{text and text.path.name} is the transcript of this recording")
        with self.writing() as database:
            has_audio, has_text = (_owner(database, file) for file in (media, text))
            if media and has_audio:
                self._skip(media.path, f"it is already recording {has_audio.id}")
                if not (has_audio.audio and has_audio.audio.exists()):
                    _set_audio(database, has_audio.id, media)
                if text and not has_text and text.transcript.segments[0].start is not None:
                    self._skip(
                        text.path,
                        f"recording {has_audio.id} has a transcript; remove it to use this one",
                    )
                    text = None
                media = None
            if text and has_text:
                self._skip(text.path, f"it is already recording {has_text.id}")
                if media and has_text.audio is None and has_text.duration is not None:
                    _set_audio(database, has_text.id, media)
                    self._skip(media.path, f"it is now the audio of recording {has_text.id}")
                    media = None
                text = None
        return media, text

    def _media(self, path: Path) -> _Media | None:
        try:
            with Audio(path) as audio:
                return _Media(path, _digest(path), audio.expected_seconds, audio.tags)
        except InputError as error:
            self._fail(path, str(error))
            return None

    def _texts(self, paths: list[Path]) -> Iterator[_Text]:
        for path in paths:
            try:
                transcript = read_transcript(path)
                yield _Text(path, _digest(path), transcript)
            except InputError as error:
                self._fail(path, str(error))

    def _labelled(self, transcript: Transcript) -> Transcript:
        segments = transcript.segments
        if all(segment.language or not segment.understood for segment in segments):
            return transcript
        if self.language:
            codes = [language_code(self.language)] * len(segments)
        else:
            codes = identify([segment.text for segment in segments], NAMES)
        labelled = (
            replace(s, language=s.language or c) if s.understood else s
            for s, c in zip(segments, codes, strict=True)
        )
        return replace(transcript, segments=tuple(labelled))

    def _store(self, transcript: Transcript, media: _Media | None, text: _Text | None) -> None:
        if media and self.translate:
            transcript = translated(media.path, transcript)
        files = [file for file in (media, text) if file]
        path, entries = files[0].path, index.prepare(transcript)
        name = printable(path.name)
        source = printable(self.source or Path(os.path.abspath(path)).parent.name)
        date = self.date or recording_date(name, media.tags if media else {})
        ends = [segment.end for segment in transcript.segments if segment.end is not None]
        duration = transcript.duration or (media and media.seconds) or max(ends, default=None)
        missed = sum((s.end or 0) - (s.start or 0) for s in transcript.segments if not s.understood)
        with self.writing() as database:
            # Another process may have added it in the meantime.
            if owner := next(filter(None, (_owner(database, file) for file in files)), None):
                return self._skip(path, f"it is already recording {owner.id}")
            (id,) = database.execute(
                "INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?, ?, NULL, ?) RETURNING id",
                (
                    name,
                    source,
                    date and date.isoformat(),
                    duration,
                    transcript.language,
                    round(missed, 3),
                ),
            ).fetchone()
            if media:
                _set_audio(database, id, media)
            if text:
                database.execute("INSERT INTO files VALUES (?, ?, 0)", (text.sha256, id))
            records.insert_segments(database, id, transcript)
            index.insert(database, id, entries)
            recording = records.by_id(database, id)
        self.report.recordings.append(recording)
        progress.log.info("Added %s as recording %d.", name, id)

    def _skip(self, path: Path, reason: str) -> None:
        self.report.skipped.append((path, reason))
        progress.log.info("Skipped %s: %s.", path, reason)

    def _fail(self, path: Path, reason: str) -> None:
        self.report.failed.append((path, reason))
        progress.log.error("%s", reason)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the file.") from error


def _owner(database: sqlite3.Connection, file: _File | None) -> Recording | None:
    row = (
        file
        and database.execute(
            "SELECT recording FROM files WHERE sha256 = ?", [file.sha256]
        ).fetchone()
    )
    return records.by_id(database, row[0]) if row else None


def _set_audio(database: sqlite3.Connection, recording: int, media: _Media) -> None:
    database.execute("INSERT OR IGNORE INTO files VALUES (?, ?, 1)", (media.sha256, recording))
    path = os.fsencode(media.path.resolve())
    database.execute("UPDATE recordings SET audio = ? WHERE id = ?", (path, recording))
