"""English for stored segments, translated from their audio when it is first needed."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from earmark.archive.store import files, records, translations
from earmark.archive.store.database import Database
from earmark.core.errors import ArchiveError
from earmark.core.journal import digest
from earmark.core.transcript import Recording, Segment, Transcript
from earmark.models.catalogue import TRANSLATOR
from earmark.models.languages import is_taught
from earmark.models.store import made_by

Wanted = tuple[Recording | None, Segment]


def with_english(database: Database, recording: Recording, transcript: Transcript) -> None:
    """The English becomes part of the stored transcript, and so does its being withheld."""
    wanted = [segment for segment in transcript.segments if segment.needs_english]
    found = for_question(database, [(recording, segment) for segment in wanted])
    if made := [(s, own) for s, own in zip(wanted, found, strict=True) if own is not None]:
        # An archive that cannot be written can still be read.
        with suppress(ArchiveError), database.writing() as connection:
            for segment, english in made:
                translations.put(connection, recording.id, segment, english)
                records.note_models(connection, recording.id, {TRANSLATOR.job: _model(segment)})


def for_question(database: Database, wanted: Sequence[Wanted]) -> list[str | None]:
    """`None` where there is no audio. This English is cached apart from the transcript."""
    keys = {
        (recording, s): (recording.id, _key(s))
        for recording, s in wanted
        if recording and s.needs_english
    }
    with database.reading() as connection:
        known = {own: translations.cached(connection, *key) for own, key in keys.items()}
    if made := _translated(database, [own for own in known if known[own] is None]):
        with suppress(ArchiveError), database.writing() as connection:
            for own, english in made.items():
                translations.cache(connection, *keys[own], english)
    known |= made
    return [known.get((r, s), s.english) if r else s.english for r, s in wanted]


def _key(segment: Segment) -> bytes:
    return digest(ascii((_model(segment), segment.language, segment.start, segment.text)).encode())


def _model(segment: Segment) -> str:
    code = segment.language or ""
    return f"the glossary of {code}" if is_taught(code) else made_by(TRANSLATOR)


def _translated(
    database: Database, wanted: Sequence[tuple[Recording, Segment]]
) -> dict[tuple[Recording, Segment], str]:
    """Those that need English, and whose audio is there."""
    missing: dict[Recording, list[Segment]] = defaultdict(list)
    for recording, segment in sorted(wanted, key=lambda entry: entry[1].start or 0):
        if segment.needs_english:
            missing[recording].append(segment)
    with database.reading() as connection:
        missing = {r: own for r, own in missing.items() if files.has_audio(connection, r)}
    if not missing:
        return {}
    from earmark.translation.speech import translate

    texts = iter(translate([(r.audio, segments) for r, segments in missing.items() if r.audio]))
    return {(r, segment): next(texts) for r, segments in missing.items() for segment in segments}
