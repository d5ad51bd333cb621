"""Deciding what is new among the files to be added, and what belongs to a stored recording."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from earmark.archive import erasing, joining, revising
from earmark.archive.addition import Addition
from earmark.archive.originals import Original
from earmark.archive.store import files, records
from earmark.audio.decode import Audio
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.files import printable
from earmark.core.transcript import Recording, Transcript
from earmark.pipeline.discovery import Found, discover, read_texts
from earmark.pipeline.stages import checked_against


@dataclass(frozen=True)
class Media:
    file: Original
    seconds: float | None
    tags: dict[str, str]


@dataclass(frozen=True)
class Text:
    """A file's transcript, or that of a recording which has no audio yet."""

    origin: Original | Recording
    transcript: Transcript
    must_match: bool = False

    @property
    def is_aligned(self) -> bool:
        return self.transcript.is_aligned and not self.must_match


class Sieve:
    def __init__(self, addition: Addition) -> None:
        self._addition = addition
        self._database, self._options = addition.database, addition.options

    def sifted(
        self, paths: Iterable[Path], take: Callable[[Media | None, Text], None]
    ) -> list[tuple[Media, Text | None]]:
        """The recordings whose speech must be recognised. `take` gets the others at once."""
        passed: dict[str, list[Path]] = {}
        found, problems = discover(
            paths,
            self._options.code,
            lambda path, reason: passed.setdefault(reason, []).append(path),
            self._is_known,
        )
        for reason, own in passed.items():
            self._addition.pass_over(own, reason)
        for path, reason in problems:
            self._addition.fail(path, reason)
        spoken: dict[str, tuple[Media, Text | None]] = {}
        with progress.task("Reading files", len(found)) as advance:
            for recording in found:
                media, text = self._new_parts(recording)
                if media and (twin := spoken.get(media.file.sha256)):
                    # Of two copies, the one that has a transcript beside it counts.
                    if text and not twin[1]:
                        spare, kept = spoken.pop(media.file.sha256)[0], media
                    else:
                        spare, kept, media = media, twin[0], None
                    self._addition.skip(spare.file.path, f"it is the same as {kept.file.path}")
                if media and text:
                    text = self._checked(media, text)
                if media and not (text and text.is_aligned):
                    spoken[media.file.sha256] = media, text
                elif text and (media or isinstance(text.origin, Original)):
                    take(media, text)
                advance(1)
        # Only now are the transcripts from the other folders in the archive.
        return [(media, text or self._earlier_text(media)) for media, text in spoken.values()]

    @cached_property
    def _known_paths(self) -> set[Path]:
        with self._database.reading() as connection:
            return set(files.paths(connection))

    def _is_known(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) in self._known_paths

    @cached_property
    def _partners(self) -> joining.Partners:
        return joining.Partners(self._database)

    def _earlier_text(self, media: Media) -> Text | None:
        name, source = self._addition.name_and_source(media.file.path)
        if not (recording := self._partners.take_for_audio(name, source)):
            return None
        transcript = joining.awaiting_audio(self._database, recording)
        text = Text(recording, transcript, must_match=not joining.is_from(recording, source))
        return self._checked(media, text)

    def _checked(self, media: Media, text: Text) -> Text:
        if not text.is_aligned:
            return text
        checked = checked_against(media.file.path, text.transcript, self._options)
        return replace(text, transcript=checked)

    def _new_parts(self, found: Found) -> tuple[Media | None, Text | None]:
        """The recording's audio and best transcript, less what is unreadable or already here."""
        media = self._media(found.audio) if found.audio else None
        file, transcript = self._text(found.transcripts) or (None, None)
        with self._database.writing() as connection:
            by_audio = files.owner(connection, media.file) if media else None
            by_text = files.owner(connection, file) if file else None
            if media and by_audio:
                reason = f"it is already recording {by_audio.id} ({by_audio.name})"
                if not files.has_audio(connection, by_audio):
                    erasing.take_audio(self._database, by_audio.id, media.file)
                    reason += ", whose audio is now found again"
                self._addition.skip(media.file.path, reason)
                media = None
            if file and by_text:
                self._addition.skip(
                    file.path, f"it is already recording {by_text.id} ({by_text.name})"
                )
                files.follow_transcript(connection, file)
        if media and by_text and by_text.audio is None:
            return media, Text(by_text, joining.awaiting_audio(self._database, by_text))
        if not file or not transcript or by_text:
            return media, None
        if not media and (
            self._is_edit(file, transcript) or self._is_late(file, transcript, by_audio)
        ):
            return None, None
        return media, Text(file, transcript)

    def _is_edit(self, file: Original, typed: Transcript) -> bool:
        """Whether it has updated the recording that came from an earlier version of the file."""
        path = file.path
        with self._database.reading() as connection:
            earlier = files.having_transcript_at(
                connection, path, *self._addition.name_and_source(path)
            )
        if not earlier or (
            self._addition.date and earlier[0].date not in (None, self._addition.date.date)
        ):
            return False
        least = revising.WATCHED_EDIT_KEEPS if self._addition.is_watched else revising.EDIT_KEEPS
        # With no audio, the recording has no better times than the file's.
        typed = typed if earlier[0].audio else replace(typed, loosely_timed=False)
        return self._updates(earlier[0], file, typed, partial(revising.as_edit, least))

    def _is_late(self, file: Original, typed: Transcript, beside: Recording | None) -> bool:
        """Whether it is a transcript of the recording that lies beside it, or has its name."""
        name, source = self._addition.name_and_source(file.path)
        if not (recording := beside or self._partners.of_transcript(name, source)):
            return False
        with self._database.reading() as connection:
            old = records.transcript(connection, recording)
            # An export from before `redo` must not bring back what that replaced.
            is_stale = file.modified < records.redone(connection, recording.id)
            is_wanted = not is_stale and not files.has_transcript(connection, recording.id)
            audio = recording.audio if files.has_audio(connection, recording) else None
        is_near = bool(beside) or joining.is_from(recording, source)
        fit = partial(joining.as_late, audio, is_near)
        if revising.adds_nothing(old, typed):
            self._addition.skip(file.path, f"recording {recording.id} already has its words")
        elif is_wanted and self._updates(recording, file, typed, fit):
            if (
                audio
                and self._options.speakers
                and file.path not in dict(self._addition.report.failed)
            ):
                joining.give_voices(self._database, recording, audio, typed)
        elif (
            not is_wanted
            and is_near
            and ((beside and typed.is_aligned) or revising.as_late(old, typed))
        ):
            reason = f"recording {recording.id} has another transcript, which `update` can replace"
            self._addition.skip(file.path, reason)
        else:
            if is_near:
                self._addition.warn_apart(file.path, recording.name)
            return False
        return True

    def _updates(
        self, recording: Recording, file: Original, typed: Transcript, fit: revising.Fit
    ) -> bool:
        settings = fit, self._options.language, self._addition.is_watched
        try:
            updated = revising.revise(self._database, recording, file, typed, *settings)
        except InputError as error:
            self._addition.fail(file.path, str(error))
            return True
        if updated:
            self._addition.report.updated.append(updated)
            progress.log.info(
                "Updated recording %d from %s.", updated.id, printable(file.path.name)
            )
        return bool(updated)

    def _media(self, path: Path) -> Media | None:
        try:
            with Audio(path) as audio:
                return Media(Original.at(path), audio.expected_seconds, audio.tags)
        except InputError as error:
            self._addition.fail(path, str(error))
            return None

    def _text(self, paths: list[Path]) -> tuple[Original, Transcript] | None:
        texts, problems = read_texts(paths, self._addition.tier)
        for path, reason in problems:
            self._addition.fail(path, reason)
        if not texts:
            return None
        # An export that was saved beside a transcript must not hide the edits of that.
        known = filter(self._is_known, texts) if len(texts) > 1 else ()
        best, *others = dict.fromkeys([*known, *texts])
        for other in others:
            self._addition.skip(other, f"{best.name} is used instead")
        try:
            return Original.at(best), texts[best]
        except InputError as error:
            self._addition.fail(best, str(error))
            return None
