"""The public face of an archive."""

import os
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from earmark.archive import (
    SETTLE_SECONDS,
    database,
    index,
    moving,
    naming,
    originals,
    records,
    translations,
    unfinished,
    uploads,
)
from earmark.archive.naming import Named
from earmark.archive.records import Date, Filter, Which
from earmark.archive.speakers import Speaker, rename, speakers_in, turns
from earmark.core.errors import ArchiveError, InputError, MissingError
from earmark.core.files import is_among, user_path
from earmark.core.transcript import Answer, Frame, Hit, Recording, Segment, Transcript
from earmark.formats.name_lists import Name, Names, as_names
from earmark.incidents.taxonomy import DISMISSED, LEAST_CONFIDENCE
from earmark.models.languages import language_code
from earmark.questions.reading import best_answers
from earmark.questions.wording import as_meant, checked
from earmark.search import queries
from earmark.search.queries import Scope
from earmark.search.ranking import Snapshot

if TYPE_CHECKING:
    from earmark.archive.ingest import Added
    from earmark.archive.spoken_questions import SpokenQuestions
    from earmark.places.gazetteer import Regions
    from earmark.places.villages import Villages

PathLike = str | os.PathLike[str]
Within = Which | Iterable[Which] | None
# Room for the words on either side of an answer, whose times are good to about a tenth of a second.
CLIP_MARGIN = 0.25


class Archive:
    """Recordings that can be searched and questioned. Threads and processes may share one."""

    def __init__(self, folder: PathLike, *, create: bool = True) -> None:
        self.folder = user_path(folder)
        self._database = database.connect(self.folder, create)
        self._lock = threading.RLock()
        self._snapshot: Snapshot | None = None
        with self._transaction() as connection:
            has_moved = moving.has_moved(connection, self.folder)
        if has_moved:
            # An archive that cannot be written can still be read.
            with suppress(ArchiveError), self._writing() as connection:
                moving.settle(connection, self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def add(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        source: str | None = None,
        date: Date | None = None,
        language: str | None = None,
        names: Names = (),
        translate: bool = False,
        speakers: bool | int = True,
        region: "Regions" = None,
        scheduler: str | None = None,
    ) -> "Added":
        """Add audio, video, transcripts and folders. A bad file is reported, and stops no other."""
        from earmark.archive.ingest import Ingest
        from earmark.places.gazetteer import as_regions
        from earmark.speakers.diarisation import as_count

        if language:
            language_code(language)
        day, new = records.as_date(date) if date else None, as_names(names)
        regions, _ = as_regions(region), as_count(speakers)
        with self._writing() as connection:
            index.check_model(connection)
            expected = naming.remember(connection, new)
        ingest = Ingest(
            self._transaction,
            self._writing,
            source=source,
            date=day,
            language=language,
            translate=translate,
            names=expected,
            regions=regions,
            speakers=speakers,
            scheduler=scheduler,
        )
        return ingest.run(_listed(paths))

    def watch(
        self,
        folders: PathLike | Iterable[PathLike],
        *,
        settle: float = SETTLE_SECONDS,
        **options: Any,
    ) -> Iterator[tuple[Recording, list[Frame]]]:
        """Add what is in these folders and what comes, for ever, and give each one's incidents.

        A file is taken when it has not changed for `settle` seconds. `options` are those of `add`.
        """
        from earmark.archive.watching import watch

        return watch(self, _listed(folders), settle, options)

    def unfinished(self) -> list[Path]:
        """Files whose adding was interrupted. Adding one again carries on where it stopped."""
        with self._transaction() as connection:
            return unfinished.paths(connection)

    def abandon(self, paths: PathLike | Iterable[PathLike]) -> None:
        """Erase what has been heard of these unfinished files."""
        with self._writing() as connection:
            unfinished.forget(connection, _listed(paths))

    def recordings(
        self,
        *,
        within: Within = None,
        since: Date | None = None,
        until: Date | None = None,
        source: str | None = None,
    ) -> list[Recording]:
        with self._transaction() as connection:
            found = records.recordings(connection, Filter(since, until, source))
            named = self._chosen(within, Filter())
        return [recording for recording in found if named is None or recording.id in named]

    def recording(self, which: Which) -> Recording:
        """The recording with this id, name or source/name."""
        with self._transaction() as connection:
            return records.find(connection, which)

    def transcript(self, which: Which, *, translate: bool = False) -> Transcript:
        """With `translate`, segments that have no English yet get it from the audio."""
        with self._transaction() as connection:
            recording = records.find(connection, which)
            stored = records.excerpt(connection, recording).transcript
        if not translate:
            return stored
        texts = self._english([(recording, s) for s in stored.segments])
        segments = tuple(
            replace(s, translation=t) for s, t in zip(stored.segments, texts, strict=True)
        )
        if any(segment.language and segment.translation is None for segment in segments):
            raise ArchiveError(
                f"{recording.name} can be translated only from its audio. "
                "Put that beside its subtitles or add it from its new place."
            )
        return replace(stored, segments=segments)

    def correct(
        self,
        which: Which,
        segment: int,
        text: str | None = None,
        *,
        speaker: str | None = None,
        was: str | None = None,
    ) -> Segment:
        """Change the text or the speaker of the segment with this number, from 0.

        With `was`, nothing changes unless the segment still has that text.
        """
        from earmark.archive import corrections

        with self._writing() as connection:
            recording = records.find(connection, which)
            return corrections.correct(connection, recording, segment, text, speaker, was)

    def restore(self, which: Which, segment: int, *, was: str | None = None) -> Segment:
        """Take back every correction of a segment's text."""
        from earmark.archive import corrections

        with self._writing() as connection:
            return corrections.restore(connection, records.find(connection, which), segment, was)

    def remove(self, which: Which) -> Recording:
        """Erase a recording's text from the archive. The user's own files are left alone."""
        with self._writing() as connection:
            recording = records.find(connection, which)
            index.delete(connection, recording.id)
            unfinished.forget(connection)
            connection.execute("DELETE FROM recordings WHERE id = ?", [recording.id])
        uploads.discard(self.folder, recording.audio)
        return recording

    def redo(self, within: Within = None, *, language: str | None = None) -> list[Recording]:
        """Hear again what was not understood. Gives the recordings that gained words."""
        from earmark.archive.redoing import redo

        code = language_code(language) if language else None
        with self._writing() as connection:
            index.check_model(connection)
        return list(redo(self._writing, self.recordings(within=within), code))

    def search(
        self,
        query: str,
        *,
        top: int = 10,
        speaker: str | None = None,
        within: Within = None,
        since: Date | None = None,
        until: Date | None = None,
        source: str | None = None,
    ) -> list[Hit]:
        """The passages closest to the query in words and meaning. A quoted phrase must be there."""
        query = checked(query)
        with self._transaction() as connection:
            scope = self._scope(within, Filter(since, until, source), speaker)
            return queries.hits(connection, self._passages(), query, scope, _count(top))

    def ask(
        self,
        question: str,
        *,
        about: str | None = None,
        within: Within = None,
        top: int = 3,
        abstain: bool = True,
        speaker: str | None = None,
        since: Date | None = None,
        until: Date | None = None,
        source: str | None = None,
    ) -> list[Answer]:
        """The best answers, or none if the archive does not seem to hold one."""
        question = as_meant(question, about)
        with self._transaction() as connection:
            scope = self._scope(within, Filter(since, until, source), speaker)
            windows = queries.windows(connection, self._passages(), question, scope)
        return best_answers(question, windows, _count(top), abstain, self._english)

    def hear(self, path: PathLike, *, about: str | None = None) -> str:
        """The words of a spoken question, recognised with the help of the archive's text."""
        return self.listener.hear(user_path(path), about and checked(about))

    def hear_name(self, path: PathLike, *, within: Within = None) -> str:
        """A name that is said or spelled, recognised with the help of those in the archive."""
        return self.listener.hear_name(user_path(path), self._known_names(within))

    def names_like(self, name: str, *, top: int = 5, within: Within = None) -> list[str]:
        """The archive's names that sound most like this one, which is itself among them."""
        from earmark.entities.targets import choices

        known = [own.written for own in self._known_names(within)]
        return choices(checked(name), known, _count(top))

    @property
    def listener(self) -> "SpokenQuestions":
        from earmark.archive.spoken_questions import SpokenQuestions

        return SpokenQuestions(self._transaction, self._passages)

    def names(
        self,
        *,
        within: Within = None,
        since: Date | None = None,
        until: Date | None = None,
        source: str | None = None,
    ) -> list[Named]:
        """The people, organisations and places that are mentioned, the commonest first."""
        chosen = {
            recording.id
            for recording in self.recordings(within=within, since=since, until=until, source=source)
        }
        naming.tag(self._writing, chosen)
        with self._transaction() as connection:
            return naming.counted(connection, chosen)

    def incidents(
        self,
        *,
        min_confidence: float = LEAST_CONFIDENCE,
        region: "Regions" = None,
        places: "Villages" = None,
        relevance: PathLike | None = None,
        translate: bool = False,
        dismissed: bool = False,
        within: Within = None,
        since: Date | None = None,
        until: Date | None = None,
        source: str | None = None,
    ) -> list[Frame]:
        """The surest first, and only with `dismissed` those that a person has dismissed.

        `region` takes the place of the one that a recording was added with.
        """
        from earmark.archive.incidents import frames
        from earmark.incidents.frames import check_confidence
        from earmark.places.gazetteer import as_regions
        from earmark.places.villages import as_villages

        check_confidence(min_confidence)
        settings = float(min_confidence), as_regions(region), as_villages(places)
        sound = user_path(relevance) if relevance else None
        wanted = self.recordings(within=within, since=since, until=until, source=source)
        for recording in wanted if translate else ():
            self._english([(recording, s) for s in self.transcript(recording).segments])
        found = frames(self._transaction, self._writing, wanted, *settings, sound)
        shown = (frame for frame in found if dismissed or frame.verdict != DISMISSED)
        return sorted(shown, key=lambda frame: -frame.confidence)

    def judge(self, frame: Frame, verdict: str | None) -> Frame:
        """Mark an incident as "confirmed" or "dismissed", or with `None` take that back."""
        from earmark.archive.verdicts import judge

        with self._writing() as connection:
            return judge(connection, records.find(connection, _recording_of(frame)), frame, verdict)

    def speakers(
        self,
        *,
        within: Within = None,
        since: Date | None = None,
        until: Date | None = None,
        source: str | None = None,
    ) -> list[Speaker]:
        """Those of each recording, in the order in which they first speak."""
        wanted = self.recordings(within=within, since=since, until=until, source=source)
        with self._transaction() as connection:
            return list(speakers_in(connection, wanted))

    def name_speakers(self, which: Which, names: Mapping[str | int, str]) -> None:
        """From each one's present name, or the number in it, to their new one."""
        with self._writing() as connection:
            recording = records.find(connection, which)
            rename(connection, recording.id, {str(old): new for old, new in names.items()})

    def name_list(self) -> list[Name]:
        """The names that `add` was given, and listens for."""
        with self._transaction() as connection:
            return naming.listed(connection)

    def remember_names(self, names: str | Iterable[str | Name]) -> None:
        with self._writing() as connection:
            naming.remember(connection, _entries(names))

    def forget_names(self, names: str | Iterable[str | Name]) -> None:
        with self._writing() as connection:
            naming.forget(connection, _entries(names))

    def clip(self, found: Hit | Frame, path: PathLike, *, margin: float = CLIP_MARGIN) -> None:
        """Write the audio of a result, with `margin` seconds on each side."""
        from earmark.audio.clips import write_clip

        target, audio = user_path(path), self.audio(_recording_of(found))
        if found.start is None or found.end is None:
            raise InputError("This result has no times. Choose one from timed speech.")
        self.protect(target)
        write_clip(audio, max(found.start - margin, 0), found.end + margin, target)

    def audio(self, which: Which) -> Path:
        """The recording's audio file, which is checked to be the one that was added."""
        recording = self.recording(which)
        if recording.audio is None:
            raise MissingError(
                f"{recording.name} is text with no audio. Put the audio beside it and add it."
            )
        if not self._has_audio(recording):
            raise MissingError(
                f"{recording.audio} is gone or was replaced. "
                "If it was moved, add it from its new place."
            )
        return recording.audio

    def protect(self, path: Path) -> None:
        """Refuse to write over one of the archive's recordings, or over the archive itself."""
        own = [self.folder / database.FILE_NAME, *(r.audio for r in self.recordings() if r.audio)]
        if is_among(path, own):
            raise InputError(
                f"{path} belongs to the archive and would be lost. Choose another name."
            )

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with (
            self._lock,
            database.explained(self.folder),
            database.transaction(self._database, write),
        ):
            yield self._database

    def _writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction(write=True)

    def _known_names(self, within: Within) -> list[Name]:
        return [*self.name_list(), *(Name(named.name) for named in self.names(within=within))]

    def _has_audio(self, recording: Recording) -> bool:
        with self._transaction() as connection:
            return originals.has_audio(connection, recording)

    def _english(self, wanted: Sequence[tuple[Recording | None, Segment]]) -> list[str | None]:
        return translations.english(self._has_audio, self._writing, wanted)

    def _passages(self) -> Snapshot:
        if self._snapshot is None or not self._snapshot.is_current():
            self._snapshot = Snapshot(self._database, self._snapshot)
        return self._snapshot

    def _scope(self, within: Within, wanted: Filter, speaker: str | None) -> Scope:
        chosen = self._chosen(within, wanted)
        return Scope(chosen, None if speaker is None else turns(self._database, speaker))

    def _chosen(self, within: Within, wanted: Filter) -> set[int] | None:
        chosen = None
        if wanted != Filter():
            chosen = {recording.id for recording in records.recordings(self._database, wanted)}
        if within is None:
            return chosen
        listed = [within] if isinstance(within, Which) else within
        named = {records.find(self._database, which).id for which in listed}
        return named if chosen is None else named & chosen


def _listed(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return list(map(user_path, [paths] if isinstance(paths, str | os.PathLike) else paths))


def _entries(names: str | Iterable[str | Name]) -> list[Name]:
    """A lone string is a name here, and not the path of a list."""
    return as_names([names] if isinstance(names, str) else names)


def _recording_of(found: Hit | Frame) -> Recording:
    if found.recording is None:
        raise InputError("This result is not from an archive. Add its recording first.")
    return found.recording


def _count(top: int) -> int:
    if top < 1:
        raise InputError(f"Cannot give the top {top} results. Ask for 1 or more.")
    return min(top, sys.maxsize)
