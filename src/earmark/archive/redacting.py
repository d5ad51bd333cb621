"""Making redactions. Each notes where its words are, so that it holds when they change."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from earmark.archive.hiding import Hiding, forms_of
from earmark.archive.quotations import located
from earmark.archive.spellings import corrected_away
from earmark.archive.store import records, redactions, speakers
from earmark.archive.store.database import Database
from earmark.archive.store.redactions import Place, Redaction
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.transcript import Recording, Transcript, WordRange
from earmark.text.terms import terms

LONGEST = 200


def as_name(text: str, kind: str = "name") -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if not terms(text) or len(text) > LONGEST or re.search(r"[\x00-\x1f\ud800-\udfff]", text):
        raise InputError(f"{text[:40]!r} cannot be a {kind}. Give 1 to {LONGEST} letters.")
    return text


def _pseudonym(text: str | None, hidden: str) -> str | None:
    if text is None or not text.strip():
        return None
    if len(hidden) <= LONGEST and any(forms_of(hidden).spans(text)):
        raise InputError(f"The pseudonym {text!r} has a part of what it hides. Choose another.")
    return as_name(text, "pseudonym")


def hide_words(
    database: Database,
    recording: Recording,
    words: WordRange | str,
    pseudonym: str | None,
    was: str | None,
) -> Redaction:
    with database.writing() as connection:
        hiding = Hiding(records.transcript(connection, recording), [])
        words = located(connection, recording, words, was)
        text = hiding.whole.text(*words)
        new = Redaction(0, "words", text, recording.id, _pseudonym(pseudonym, text))
        return _stored(connection, new, [(recording.id, _by_line(hiding, words))])


def hide_speaker(
    database: Database, recording: Recording, speaker: str, pseudonym: str | None
) -> Redaction:
    with database.writing() as connection:
        label = speakers.called(connection, recording.id, speaker)
        earlier = redactions.listed(connection), redactions.places(connection, recording.id)
        hiding = Hiding(records.transcript(connection, recording), *earlier)
        lines = _by_line(hiding, (0, hiding.whole.last))
        own = [line for line in lines if hiding.whole.segment(line.first_word).speaker == label]
        new = Redaction(0, "speaker", label, recording.id, _pseudonym(pseudonym, label))
        return _stored(connection, new, [(recording.id, own)], hiding.speakers.get(label))


def hide_name(
    database: Database,
    recording: Recording | None,
    name: str,
    pseudonym: str | None,
    spellings: Sequence[str],
) -> Redaction:
    within = recording.id if recording else None
    with database.reading() as connection:
        wanted = [recording] if recording else records.recordings(connection)
        corrected = records.corrected_lines(connection, within)
    every = tuple(dict.fromkeys([*spellings, *corrected_away(corrected, name)]))
    new = Redaction(0, "name", name, within, _pseudonym(pseudonym, name), every)
    found = []
    for own in progress.each("Looking for the name", wanted):
        with database.reading() as connection:
            if not _may_say(connection, own.id, new):
                continue
            hiding = Hiding(records.transcript(connection, own), [new])
        found.append((own.id, [hiding.place(*words) for words, _ in hiding.runs]))
    with database.writing() as connection:
        present = {own.id for own in records.recordings(connection)}
        names = (own for own in redactions.listed(connection) if own.kind == "name")
        same = (own for own in names if (own.recording, terms(own.text)) == (within, terms(name)))
        places = [(id, own) for id, own in found if id in present]
        return _stored(connection, new, places, next(same, None))


def _may_say(connection: sqlite3.Connection, recording: int, name: Redaction) -> bool:
    """Most recordings do not, and their words need not be read."""
    forms = forms_of(name.text, name.spellings)
    return (
        forms.has_digits
        or any(forms.spans(records.text_of(connection, recording)))
        or any(
            Hiding(Transcript((line,)), [name]).hidden
            for line in records.reworded_lines(connection, recording)
        )
    )


def _by_line(hiding: Hiding, words: WordRange) -> Iterator[Place]:
    """Lines may be moved apart, and a range follows only one of its parts."""
    sizes = (len(segment.words) for segment in hiding.whole.transcript.segments)
    for first, last in pairwise(accumulate(sizes, initial=0)):
        if (first := max(first, words[0])) < (last := min(last, words[1])):
            yield hiding.place(first, last)


def _stored(
    connection: sqlite3.Connection,
    new: Redaction,
    places: Iterable[tuple[int, Iterable[Place]]],
    old: Redaction | None = None,
) -> Redaction:
    """Redacting the same again adds to the `old` redaction, and brings nothing to light."""
    if old:
        id, spellings = old.id, tuple(dict.fromkeys([*old.spellings, *new.spellings]))
        pseudonym = new.pseudonym or old.pseudonym
        redactions.update(connection, replace(old, pseudonym=pseudonym, spellings=spellings))
    else:
        id = redactions.insert(connection, new)
    for recording, own in places:
        known = {p[:2] for other, p in redactions.places(connection, recording) if other == id}
        redactions.add_places(connection, recording, id, (p for p in own if p[:2] not in known))
    return next(own for own in redactions.listed(connection) if own.id == id)
