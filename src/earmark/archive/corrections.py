"""People's corrections of a stored transcript, which can always be taken back."""

import re
import sqlite3
import unicodedata
from dataclasses import replace

from earmark.archive import index, records
from earmark.archive.speakers import as_speaker
from earmark.core.errors import ChangedError, InputError, MissingError
from earmark.core.transcript import Recording, Segment, Transcript
from earmark.formats.alignment import reworded
from earmark.models.text_language import sure_language
from earmark.search.passages import recut

MOST_CHARACTERS = 100_000


def correct(
    database: sqlite3.Connection,
    recording: Recording,
    number: int,
    text: str | None,
    speaker: str | None,
    was: str | None,
) -> Segment:
    transcript, segment = _find(database, recording, number, was)
    named = segment.speaker if speaker is None else as_speaker(speaker) if speaker.strip() else None
    if text is not None and (text := _typed(text)) != segment.text:
        segment = _with_text(segment, text)
        _put(database, recording, transcript, number, segment)
    if named != segment.speaker:
        segment = replace(segment, speaker=named)
        _set_speaker(database, recording, number, segment)
    return segment


def restore(
    database: sqlite3.Connection, recording: Recording, number: int, was: str | None
) -> Segment:
    transcript, segment = _find(database, recording, number, was)
    if segment.original:
        segment = replace(segment.original, speaker=segment.speaker)
        _put(database, recording, transcript, number, segment)
    return segment


def _find(
    database: sqlite3.Connection, recording: Recording, number: int, was: str | None
) -> tuple[Transcript, Segment]:
    transcript = records.excerpt(database, recording).transcript
    if not 0 <= number < len(transcript.segments):
        raise MissingError(
            f"{recording.name} has no segment {number}. "
            f"Its {len(transcript.segments)} segments are counted from 0."
        )
    segment = transcript.segments[number]
    if was is not None and was != segment.text:
        raise ChangedError(f"The text has been changed to {segment.text!r}. Look at it again.")
    return transcript, segment


def _typed(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The correction is over {MOST_CHARACTERS} characters. Shorten it.")
    text = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _with_text(segment: Segment, text: str) -> Segment:
    """Words that are as they were heard keep their times, through any number of corrections."""
    original = segment.original or replace(segment, speaker=None)
    if text == original.text and original.understood:
        return replace(original, speaker=segment.speaker)
    new = replace(reworded(original, text), speaker=segment.speaker, original=original)
    if not text:
        return replace(new, language=None, translation=None, understood=True)
    # A translation was made from the sound, and so still holds.
    english = segment.translation or original.translation
    # Speech that was not understood is often in a language that no model here knows.
    language = original.language or sure_language(text)
    translation = english and (text if language == "en" else english)
    return replace(new, language=language, translation=translation, understood=True)


def _put(
    database: sqlite3.Connection, recording: Recording, old: Transcript, number: int, put: Segment
) -> None:
    new = replace(old, segments=(*old.segments[:number], put, *old.segments[number + 1 :]))
    entries = index.stored(database, recording.id, old)
    records.replace_transcript(database, recording.id, new)
    first = sum(len(segment.words) for segment in old.segments[:number])
    changed = first, first + len(old.segments[number].words)
    ranges = recut(entries.ranges.tolist(), changed, new.words, len(new.words) - len(old.words))
    index.write(database, recording.id, index.prepare(new, ranges, entries), entries)


def _set_speaker(
    database: sqlite3.Connection, recording: Recording, number: int, segment: Segment
) -> None:
    database.execute(
        "UPDATE segments SET speaker = ? WHERE (recording, number) = (?, ?)",
        (segment.speaker, recording.id, number),
    )
    # A frame has the speaker of its last sentence.
    for table in ("frames", "verdicts"):
        database.execute(
            f"UPDATE {table} SET speaker = ? WHERE recording = ? "
            "AND coalesce(end > ? AND end <= ?, instr(evidence, nullif(?, '')))",
            (segment.speaker, recording.id, segment.start, segment.end, segment.text),
        )
