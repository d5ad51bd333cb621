"""People's corrections of a stored transcript, which can always be taken back."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

from earmark.archive.changes import Change
from earmark.archive.indexing import rewrite
from earmark.archive.speakers import as_speaker
from earmark.archive.store import records
from earmark.archive.store.database import Database
from earmark.core.errors import ChangedError, InputError, MissingError
from earmark.core.transcript import Recording, Segment
from earmark.formats.alignment import reworded
from earmark.models.text_language import sure_language

MOST_CHARACTERS = 100_000


def correct(
    database: Database,
    recording: Recording,
    number: int,
    text: str | None,
    speaker: str | None,
    was: str | None,
) -> Segment:
    def corrected(segment: Segment) -> Segment:
        if speaker is not None:
            segment = replace(segment, speaker=as_speaker(speaker) if speaker.strip() else None)
        is_changed = text is not None and _typed(text) != segment.text
        return _with_text(segment, _typed(text or "")) if is_changed else segment

    return _edit(database, recording, number, was, corrected)


def restore(database: Database, recording: Recording, number: int, was: str | None) -> Segment:
    return _edit(
        database, recording, number, was, lambda s: replace(s.original or s, speaker=s.speaker)
    )


def _edit(
    database: Database,
    recording: Recording,
    number: int,
    was: str | None,
    edited: Callable[[Segment], Segment],
) -> Segment:
    """Models run between the reading and the writing, so it starts again if another came first."""
    while True:
        with database.reading() as connection:
            old = records.transcript(connection, records.by_id(connection, recording.id))
        if not 0 <= number < len(old.segments):
            raise MissingError(
                f"{recording.name} has no segment {number}. "
                f"Its {len(old.segments)} segments are counted from 0."
            )
        before, segment, after = (
            old.segments[:number],
            old.segments[number],
            old.segments[number + 1 :],
        )
        if was is not None and was != segment.text:
            raise ChangedError(f"The text has been changed to {segment.text!r}. Look at it again.")
        put = edited(segment)
        change = Change(sum(len(own.words) for own in before), segment.words, put.words)
        new = replace(old, segments=(*before, put, *after))
        if put == segment or rewrite(database, recording, old, new, [change]):
            return put


def _typed(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The correction is over {MOST_CHARACTERS} characters. Shorten it.")
    text = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _with_text(segment: Segment, text: str) -> Segment:
    """Words that are as in the original keep their times, through any number of corrections."""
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
