"""Recognising again the speech that was not understood, now that more is known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.archive.changes import Change
from earmark.archive.indexing import rewrite
from earmark.archive.store import files, names, records, speakers
from earmark.archive.store.database import Database
from earmark.core import progress
from earmark.core.transcript import Recording, Segment, Transcript
from earmark.pipeline.stages import Input, Options, Result, process


def redo(
    database: Database, recordings: Sequence[Recording], language: str | None
) -> Iterator[Recording]:
    """Those that gained words. What was understood before stays as it is."""
    for recording in filter(lambda recording: recording.not_understood, recordings):
        with database.reading() as connection:
            has_audio = files.has_audio(connection, recording)
            has_voices = speakers.has_voices(connection, recording.id)
            old = records.transcript(connection, recording)
            listed, regions = names.listed(connection), records.regions_of(connection, recording)
        if not has_audio or not recording.audio:
            progress.log.warning("%s has no audio. Add it from its new place.", recording.name)
            continue
        gaps = [(s.start or 0, s.end or 0) for s in old.segments if not s.understood]
        (result,) = process([Input(recording.audio, only=gaps)], Options(language, listed, regions))
        recognised = result.checked()
        filled = [_filled(segment, recognised) for segment in old.segments]
        new = replace(old, segments=tuple(segment for own in filled for segment in own))
        if len(new.words) == len(old.words):
            continue
        labelled = _with_speakers(recording.audio, new) if has_voices else Result(new)
        if rewrite(database, recording, old, labelled.transcript, list(_insertions(old, filled))):
            with database.writing() as connection:
                speakers.set_voices(connection, recording.id, labelled.voices)
                records.note_models(connection, recording.id, result.made_by | labelled.made_by)
                changed = records.by_id(connection, recording.id)
            yield changed


def _with_speakers(audio: Path, transcript: Transcript) -> Result:
    """What a person typed in a language that no model knows is not given a guessed one."""
    (result,) = process([Input(audio, transcript)], Options(speakers=True))
    unknown = {s.start for s in transcript.segments if s.original and not s.language}
    segments = (
        replace(s, language=None) if s.start in unknown else s for s in result.checked().segments
    )
    return replace(result, transcript=replace(transcript, segments=tuple(segments)))


def _insertions(old: Transcript, filled: list[list[Segment]]) -> Iterator[Change]:
    first = 0
    for segment, own in zip(old.segments, filled, strict=True):
        words = Transcript(tuple(own)).words
        if words != segment.words:
            yield Change(first, segment.words, words)
        first += len(words)


def _filled(segment: Segment, recognised: Transcript) -> list[Segment]:
    if segment.understood:
        return [segment]
    start, end = segment.start or 0, segment.end or 0

    def is_inside(first: float | None, last: float | None) -> bool:
        return start <= ((first or 0) + (last or 0)) / 2 <= end

    found = []
    for own in recognised.segments:
        if words := [word for word in own.words if is_inside(word.start, word.end)]:
            found.append(Segment.of(words, own.language))
        elif not own.understood and is_inside(own.start, own.end):
            found.append(own)
    return found or [segment]
