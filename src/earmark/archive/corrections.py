"""People's corrections of a stored transcript, which can always be taken back."""

import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from earmark.archive.changes import Change
from earmark.archive.indexing import rewrite
from earmark.archive.speakers import as_speaker
from earmark.archive.store import records, speakers
from earmark.archive.store.database import Database
from earmark.core.errors import ChangedError, InputError, MissingError
from earmark.core.transcript import Recording, Segment
from earmark.formats.alignment import reworded
from earmark.models.text_language import sure_language

MOST_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class ListedLine:
    """A segment whose words a name list changed, and its number in the transcript."""

    recording: Recording
    number: int
    segment: Segment


def correct(
    database: Database,
    recording: Recording,
    number: int,
    text: str | None,
    speaker: str | None,
    was: str | None,
    was_speaker: str | None,
) -> Segment:
    def corrected(segment: Segment) -> Segment:
        if was_speaker is not None and was_speaker != (segment.speaker or ""):
            now = repr(segment.speaker) if segment.speaker else "nobody"
            raise ChangedError(f"The speaker has been changed to {now}. Look at it again.")
        if speaker is not None:
            segment = replace(segment, speaker=as_speaker(speaker) if speaker.strip() else None)
        is_changed = text is not None and _typed(text) != segment.text
        return with_text(segment, _typed(text or "")) if is_changed else segment

    return _edit(database, recording, number, was, corrected)


def restore(database: Database, recording: Recording, number: int, was: str | None) -> Segment:
    return _edit(
        database, recording, number, was, lambda s: replace(s.original or s, speaker=s.speaker)
    )


def from_name_list(database: Database, recordings: Sequence[Recording]) -> Iterator[ListedLine]:
    """Those that nobody has corrected."""
    for recording in recordings:
        with database.reading() as connection:
            segments = records.transcript(connection, recording).segments
        for number, segment in enumerate(segments):
            if segment.without_list is not None and not segment.original:
                yield ListedLine(recording, number, segment)


def undo_name_list(
    database: Database, recording: Recording, number: int, was: str | None
) -> Segment:
    def undone(segment: Segment) -> Segment:
        if segment.without_list is None:
            raise InputError(f"No name list changed segment {number} of {recording.name}.")
        return with_text(segment, _typed(segment.without_list))

    return _edit(database, recording, number, was, undone)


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
        noted = partial(_note_choice, recording, change) if put.speaker != segment.speaker else None
        if put == segment or rewrite(database, recording, old, new, [change], noted):
            return put


def _note_choice(recording: Recording, line: Change, connection: sqlite3.Connection) -> None:
    speakers.choose(connection, recording.id, (line.first, line.first + len(line.new)))


def _typed(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The correction is over {MOST_CHARACTERS} characters. Shorten it.")
    text = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def with_text(segment: Segment, text: str) -> Segment:
    """Words that are as in the original keep their times, through any number of corrections."""
    original = segment.original or replace(segment, speaker=None)
    if text == original.text and original.understood:
        return replace(original, speaker=segment.speaker)
    new = replace(reworded(original, text), speaker=segment.speaker, original=original)
    # A person has now read these words, so they are no longer a name list's doing.
    new = replace(new, words=tuple(replace(word, without_list=None) for word in new.words))
    if not text:
        return replace(new, language=None, translation=None, understood=True)
    # Speech that was not understood is often in a language that no model here knows.
    language = original.language or sure_language(text)
    # The old English may repeat the very mistake that was corrected.
    translation = text if language == "en" and original.translation else None
    return replace(new, language=language, translation=translation, understood=True)
