"""Adding files: deciding what is new, getting each transcript, and storing it whole."""

import datetime
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from earmark.archive import indexing, originals
from earmark.archive.originals import Original
from earmark.archive.store import files, index, records, speakers, unfinished
from earmark.archive.store.database import Database
from earmark.archive.store.unfinished import Unfinished
from earmark.audio.decode import Audio
from earmark.core import progress
from earmark.core.arrays import Floats
from earmark.core.errors import InputError
from earmark.core.files import printable
from earmark.core.journal import digest
from earmark.core.transcript import Recording, Transcript
from earmark.formats.alignment import completed
from earmark.formats.name_lists import Name
from earmark.formats.read import read_transcript
from earmark.models.languages import language_code
from earmark.models.store import precision
from earmark.models.text_language import identify
from earmark.pipeline.dates import recording_date
from earmark.pipeline.discovery import Found, discover
from earmark.pipeline.stages import transcribe_all
from earmark.pipeline.tasks import fingerprint
from earmark.speakers.diarisation import as_count, label
from earmark.text.languages import NAMES
from earmark.translation.speech import translated


@dataclass
class Added:
    """What `add` did. Skipped and failed files come with the reason."""

    recordings: list[Recording] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)


@dataclass(frozen=True)
class _Media:
    file: Original
    seconds: float | None
    tags: dict[str, str]


@dataclass(frozen=True)
class _Text:
    file: Original
    transcript: Transcript

    @property
    def is_timed(self) -> bool:
        return self.transcript.segments[0].start is not None


@dataclass
class Ingest:
    database: Database
    source: str | None
    date: datetime.date | None
    language: str | None
    translate: bool
    names: list[Name]
    regions: list[str]
    speakers: bool | int
    scheduler: str | None
    report: Added = field(default_factory=Added)

    def run(self, paths: Iterable[Path]) -> Added:
        found, problems = discover(paths, self.language and language_code(self.language))
        for path, reason in problems:
            self._fail(path, reason)
        to_hear: dict[str, tuple[_Media, _Text | None]] = {}
        with progress.task("Reading files", len(found)) as advance:
            for recording in found:
                media, text = self._new_parts(recording)
                if media and (twin := to_hear.get(media.file.sha256)):
                    # Of two copies, the one that has a transcript beside it counts.
                    if text and not twin[1]:
                        spare, kept = to_hear.pop(media.file.sha256)[0], media
                    else:
                        spare, kept, media = media, twin[0], None
                    self._skip(spare.file.path, f"it is the same as {kept.file.path}")
                if media and not (text and text.is_timed):
                    to_hear[media.file.sha256] = media, text
                elif text:
                    self._store(self._labelled(text.transcript), media, text)
                advance(1)
        self._hear(list(to_hear.values()))
        return self.report

    def _hear(self, waiting: list[tuple[_Media, _Text | None]]) -> None:
        if not waiting:
            return
        results = transcribe_all(
            [media.file.path for media, _ in waiting],
            language=self.language,
            names=self.names,
            region=self.regions,
            journals={media.file.path: self._journal(media.file) for media, _ in waiting},
            scheduler=self.scheduler,
        )
        for heard, (media, text) in zip(results, waiting, strict=True):
            if isinstance(heard, InputError):
                self._fail(media.file.path, str(heard))
                with self.database.writing() as connection:
                    unfinished.forget(connection, [media.file.path])
            elif text and (timed := completed(text.transcript, heard)):
                self._store(self._labelled(timed), media, text)
                continue
            else:
                self._store(heard, media, None)
            if text:
                self._store(self._labelled(text.transcript), None, text)

    @cached_property
    def _settings(self) -> bytes:
        return digest(
            ascii((fingerprint(), precision(is_speech=True), self.names, self.regions)).encode()
        )[:8]

    def _journal(self, file: Original) -> Unfinished:
        return Unfinished(self.database, file, self._settings)

    def _new_parts(self, found: Found) -> tuple[_Media | None, _Text | None]:
        """The recording's audio and best transcript, less what is unreadable or already here."""
        media = self._media(found.audio) if found.audio else None
        texts = sorted(self._texts(found.transcripts), key=lambda text: not text.is_timed)
        text = texts[0] if texts else None
        for other in texts[1:]:
            self._skip(other.file.path, f"{texts[0].file.path.name} is used instead")
        with self.database.writing() as connection:
            by_audio, by_text = (
                part and files.owner(connection, part.file) for part in (media, text)
            )
            if media and by_audio:
                reason = f"it is already recording {by_audio.id} ({by_audio.name})"
                if not files.has_audio(connection, by_audio):
                    files.remember(connection, by_audio.id, media.file, is_audio=True)
                    reason += ", whose audio is now found again"
                self._skip(media.file.path, reason)
                if text and not by_text and text.is_timed:
                    reason = f"recording {by_audio.id} has a transcript; remove it to use this one"
                    self._skip(text.file.path, reason)
                    text = None
                media = None
            if text and by_text:
                self._skip(text.file.path, f"it is already recording {by_text.id} ({by_text.name})")
                if media and by_text.audio is None and text.is_timed:
                    files.remember(connection, by_text.id, media.file, is_audio=True)
                    self._skip(media.file.path, f"it is now the audio of recording {by_text.id}")
                    media = None
                text = None
        return media, text

    def _media(self, path: Path) -> _Media | None:
        try:
            with Audio(path) as audio:
                return _Media(Original.at(path), audio.expected_seconds, audio.tags)
        except InputError as error:
            self._fail(path, str(error))
            return None

    def _texts(self, paths: list[Path]) -> Iterator[_Text]:
        for path in paths:
            try:
                yield _Text(Original.at(path), read_transcript(path))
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
        voices: dict[str, Floats] = {}
        if media and self.speakers:
            try:
                transcript, voices = label(media.file.path, transcript, as_count(self.speakers))
            except InputError as error:
                progress.log.warning("Speakers are not told apart: %s", error)
        if media and self.translate:
            try:
                transcript = translated(media.file.path, transcript, self._journal(media.file))
            except InputError as error:
                return self._fail(media.file.path, str(error))
        own = [part.file for part in (media, text) if part]
        path, entries = own[0].path, indexing.prepare(transcript)
        name = printable(path.name)
        source = printable(self.source or Path(os.path.abspath(path)).parent.name)
        date = self.date or recording_date(name, media.tags if media else {})
        ends = [segment.end for segment in transcript.segments if segment.end is not None]
        duration = transcript.duration or (media and media.seconds) or max(ends, default=None)
        if media and not originals.holds(path, media.file.sha256, media.file.stamp):
            return self._fail(path, f"{path} changed while it was read. Add it when it is whole.")
        with self.database.writing() as connection:
            # Another process may have added it in the meantime.
            if owner := next(filter(None, (files.owner(connection, file) for file in own)), None):
                unfinished.forget(connection)
                return self._skip(path, f"it is already recording {owner.id}")
            new = Recording(0, name, source, date, duration)
            id = records.insert(connection, new, transcript, self.regions)
            earlier = files.having_audio_at(connection, path)
            for file in own:
                files.remember(connection, id, file, is_audio=bool(media and file is media.file))
            index.write(connection, id, entries)
            speakers.set_voices(connection, id, voices)
            unfinished.forget(connection, [path])
            recording = records.by_id(connection, id)
        self.report.recordings.append(recording)
        progress.log.info("Added %s as recording %d.", name, id)
        for other in earlier:
            progress.log.info("Recording %d had this file's name, and has lost its audio.", other)

    def _skip(self, path: Path, reason: str) -> None:
        self.report.skipped.append((path, reason))
        progress.log.info("Skipped %s: %s.", path, reason)

    def _fail(self, path: Path, reason: str) -> None:
        self.report.failed.append((path, reason))
        progress.log.error("%s", reason)
