"""Opening an archive, and reaching its recordings and their audio."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from earmark.archive import removing, stations, translations, uploads
from earmark.archive.originals import Original, version_among
from earmark.archive.store import files, moving, records, redactions
from earmark.archive.store.database import FILE_NAME, Database
from earmark.archive.store.records import Filter, Which
from earmark.core import progress
from earmark.core.dates import Date
from earmark.core.errors import ArchiveError, InputError, MissingError
from earmark.core.files import is_among, user_path
from earmark.core.transcript import (
    Frame,
    Hit,
    Recording,
    Transcript,
)
from earmark.search.ranking import Snapshot

if TYPE_CHECKING:
    from earmark.archive.redacted import Redacted
    from earmark.archive.screening import Screen

Value = TypeVar("Value")
PathLike = str | os.PathLike[str]
Within = Which | Iterable[Which] | None
# Room for the words on either side of an answer, whose times are good to about a tenth of a second.
CLIP_MARGIN = 0.25


class ArchiveBase:
    def __init__(self, folder: PathLike, *, create: bool = True) -> None:
        self.folder = user_path(folder)
        self._database = Database(self.folder, create)
        self._snapshot: Snapshot | None = None
        with self._database.reading() as connection:
            has_moved = moving.has_moved(connection, self.folder)
        if has_moved:
            # An archive that cannot be written can still be read.
            with suppress(ArchiveError), self._database.writing() as connection:
                moving.settle(connection, self.folder)
        try:
            self.finish_removals()
        except ArchiveError as error:
            progress.log.warning("%s", error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def recordings(
        self,
        *,
        within: Within = None,
        since: Date | None = None,
        until: Date | None = None,
        source: str | None = None,
    ) -> list[Recording]:
        with self._database.reading() as connection:
            found = _admitted(connection, Filter(since, until, source))
            named = self._chosen(within, Filter())
        return [recording for recording in found if named is None or recording.id in named]

    def undated(
        self,
        *,
        within: Within = None,
        since: Date | None = None,
        until: Date | None = None,
        source: str | None = None,
    ) -> int:
        """How many recordings these filters leave out only for having no date."""
        others = self.recordings(within=within, source=source) if since or until else []
        return sum(recording.date is None for recording in others)

    def recording(self, which: Which) -> Recording:
        """The recording with this id, name or source/name. "id:2" is an id, whatever the names."""
        with self._database.reading() as connection:
            return records.find(connection, which)

    def transcript(self, which: Which, *, translate: bool = False) -> Transcript:
        """With `translate`, it has English too, which does not become part of the stored one."""
        with self._database.reading() as connection:
            recording = records.find(connection, which)
            stored = records.transcript(connection, recording)
        if not translate:
            return stored
        made = translations.for_question(self._database, [(recording, s) for s in stored.segments])
        segments = (replace(s, translation=e) for s, e in zip(stored.segments, made, strict=True))
        translated = replace(stored, segments=tuple(segments))
        lacks = any(s.language and s.translation is None for s in translated.segments)
        if lacks and not any(s.translation and not s.is_own_english for s in translated.segments):
            raise ArchiveError(
                f"{recording.name} can be translated only from its audio. "
                "Put that beside its subtitles or add it from its new place."
            )
        return translated

    def redacted(self, which: Which, *, translate: bool = False) -> "Redacted":
        """A recording's details, words and sound as they may be shared, with redactions applied."""
        from earmark.archive.redacted import Redacted

        def read() -> tuple[Transcript, list[tuple[int, redactions.Place]]]:
            with self._database.reading() as connection:
                stored = english or self.transcript(recording)
                return stored, redactions.places(connection, recording.id)

        english = self.transcript(which, translate=True) if translate else None
        with self._database.reading() as connection:
            recording, hidden = records.find(connection, which), redactions.listed(connection)
        return Redacted(recording, hidden, read, lambda: self.audio(recording))

    def screened(self, results: Value) -> Value:
        """Hits, answers, frames and the like, or a list of them, with redactions applied."""
        shown: Value = screen(results) if (screen := self._screen()) else results
        return shown

    def _screen(self) -> "Screen | None":
        """It reads each recording once, however often it is called."""
        with self._database.reading() as connection:
            if not (hidden := redactions.listed(connection)):
                return None
        from earmark.archive.screening import Screen

        return Screen(hidden, self.redacted)

    def made_by(self, which: Which) -> dict[str, list[str]]:
        """For each job that was done on a recording, the models that did it."""
        with self._database.reading() as connection:
            return records.made_by(connection, records.find(connection, which).id)

    def revision(self) -> str:
        """While this `Archive` is open, it differs after anyone has written to the archive."""
        return self._database.revision()

    def finish_removals(self) -> bool:
        """Erase what an interrupted `remove` left, as opening does. False if a file is in use."""
        uploads.clear_scratch(self.folder)
        stations.running(self.folder)
        return removing.finish(self._database, self.folder)

    def clip(self, result: Hit | Frame, path: PathLike, *, margin: float = CLIP_MARGIN) -> None:
        """Write the audio of a result, with `margin` seconds on each side. It is bleeped."""
        from earmark.audio.clips import write_clip

        target, audio = user_path(path), self.audio(recording_of(result))
        bleeps = self.redacted(recording_of(result)).bleeps
        if result.start is None or result.end is None:
            raise InputError("This result has no times. Choose one from timed speech.")
        self.protect(target)
        write_clip(audio, max(result.start - margin, 0), result.end + margin, target, bleeps)

    def audio(self, which: Which) -> Path:
        """The recording's audio file, which is checked to be the one that was added."""
        recording = self.recording(which)
        if recording.audio is None:
            raise MissingError(
                f"{recording.name} is text with no audio. Put the audio beside it and add it."
            )
        with self._database.reading() as connection:
            has_audio = files.has_audio(connection, recording)
        if not has_audio:
            raise MissingError(
                f"{recording.audio} is gone or was replaced. "
                "If it was moved, add it from its new place."
            )
        return recording.audio

    def protect(self, path: Path) -> None:
        """Refuse to write over the archive, or a file that a recording came from, even if moved."""
        file = Original.at(path) if path.is_file() and os.access(path, os.R_OK) else None
        with self._database.reading() as connection:
            own = [self.folder / FILE_NAME, *files.paths(connection)]
            is_source = file and files.owner(connection, file)
        if is_source or is_among(path, own):
            raise InputError(
                f"{path} belongs to the archive and would be lost. Choose another name."
            )
        if file and (source := version_among(path, own)):
            raise InputError(
                f"{path} is another version of {source.name}, and would be lost. "
                "Choose another name, or delete it first."
            )

    def _chosen(self, within: Within, wanted: Filter) -> set[int] | None:
        chosen = None
        with self._database.reading() as connection:
            if wanted != Filter():
                chosen = {recording.id for recording in _admitted(connection, wanted)}
            if within is None:
                return chosen
            listed = [within] if isinstance(within, Which) else within
            named = {records.find(connection, which).id for which in listed}
        return named if chosen is None else named & chosen


def listed_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return list(map(user_path, [paths] if isinstance(paths, str | os.PathLike) else paths))


def _admitted(connection: sqlite3.Connection, wanted: Filter) -> list[Recording]:
    found = records.recordings(connection, wanted)
    days = {str(own.date) for own in wanted.bounds if own and own.time is not None}
    if count := sum(r.time is None and str(r.date) in days for r in found):
        progress.log.warning(
            "Included, since their time of day is not known: %d of that day's recordings.", count
        )
    return found


def recording_of(found: Hit | Frame) -> Recording:
    if found.recording is None:
        raise InputError("This result is not from an archive. Add its recording first.")
    return found.recording
