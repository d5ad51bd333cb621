"""Hearing again the speech that was not understood, now that more is known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark.archive import index, naming, originals, records, speakers
from earmark.archive.database import Writing
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.transcript import Recording, Segment, Transcript
from earmark.pipeline.stages import transcribe_all
from earmark.speakers.diarisation import label


def redo(
    writing: Writing, recordings: Sequence[Recording], language: str | None
) -> Iterator[Recording]:
    """Those that gained words. What was understood before stays as it is."""
    for recording in filter(lambda recording: recording.not_understood, recordings):
        with writing() as database:
            has_audio = originals.has_audio(database, recording)
            has_voices = speakers.has_voices(database, recording.id)
            old = records.excerpt(database, recording).transcript
            names, regions = naming.listed(database), records.regions_of(database, recording)
        if not has_audio or not recording.audio:
            progress.log.warning("%s has no audio. Add it from its new place.", recording.name)
            continue
        gaps = [(s.start or 0, s.end or 0) for s in old.segments if not s.understood]
        (heard,) = transcribe_all(
            [recording.audio], language=language, names=names, region=regions, only=gaps
        )
        if isinstance(heard, InputError):
            raise heard
        new = replace(old, segments=tuple(s for own in old.segments for s in _filled(own, heard)))
        if len(new.words) == len(old.words):
            continue
        new, voices = label(recording.audio, new) if has_voices else (new, {})
        entries = index.prepare(new)
        with writing() as database:
            # Another process may have changed it in the meantime.
            if records.excerpt(database, recording).transcript != old:
                continue
            records.replace_transcript(database, recording.id, new)
            index.write(database, recording.id, entries, index.stored(database, recording.id, old))
            speakers.store_voices(database, recording.id, voices)
            changed = records.by_id(database, recording.id)
        yield changed


def _filled(segment: Segment, heard: Transcript) -> list[Segment]:
    if segment.understood:
        return [segment]
    start, end = segment.start or 0, segment.end or 0

    def is_inside(first: float | None, last: float | None) -> bool:
        return start <= ((first or 0) + (last or 0)) / 2 <= end

    found = []
    for own in heard.segments:
        if words := [word for word in own.words if is_inside(word.start, word.end)]:
            found.append(Segment.of(words, own.language))
        elif not own.understood and is_inside(own.start, own.end):
            found.append(own)
    return found or [segment]
