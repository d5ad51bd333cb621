"""Indexing a transcript, and putting new lines in the place of old ones."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark.archive.changes import Change, Splice
from earmark.archive.store import concordances, edits, frames, index, ranges, records, shapes
from earmark.archive.store.database import Database
from earmark.archive.store.index import RANGE_TYPE, VECTOR_TYPE, Entries
from earmark.core import progress
from earmark.core.arrays import Floats
from earmark.core.transcript import Recording, Segment, Transcript, Word, WordRange
from earmark.models import vectors
from earmark.models.runtime import in_parallel
from earmark.search.concordance import Concordance
from earmark.search.passages import LONGEST, Cuts, passages, recut
from earmark.text.excerpt import Excerpt

Also = Callable[[sqlite3.Connection], None] | None


def prepare(transcript: Transcript) -> Entries:
    """The slow part of indexing, which needs no lock on the archive."""
    return _entries(Excerpt(transcript), list(passages(transcript.words)), {})


def _entries(excerpt: Excerpt, cuts: Sequence[WordRange], made: dict[str, Floats]) -> Entries:
    texts, terms = [index.passage_text(excerpt, *words) for words in cuts], {}
    if new := [text for text in dict.fromkeys(texts) if text not in made]:
        encoder, made = vectors.load(), dict(made)
        # While one thread is in Python for the terms, the others can be in the model.
        found = in_parallel(lambda text: (_vector(encoder, text), index.terms_of(text)), new)
        for text, both in zip(new, progress.each("Indexing", found, len(new)), strict=True):
            made[text], terms[text] = both
    rows = np.array([made[text] for text in texts], VECTOR_TYPE)
    return Entries(np.array(cuts, RANGE_TYPE), rows, texts, terms)


def _vector(encoder: vectors.Encoder, text: str) -> Floats:
    """The words and their English are encoded apart, since the model reads only so much."""
    total: Floats = np.sum([encoder(line) for line in text.split("\n")], axis=0)
    return total / np.linalg.norm(total)


@dataclass(frozen=True)
class Plan:
    """A splice with its slow work done. Its `window` holds it and whole sentences around it."""

    recording: int
    revision: int | None
    splice: Splice
    changes: Sequence[Change]
    opening: int
    window: Excerpt
    cuts: Cuts
    known: Entries
    entries: Entries
    concordance: Concordance

    def is_current(self, connection: sqlite3.Connection) -> bool:
        return index.revision(connection, self.recording) == self.revision and records.has_lines(
            connection, self.recording, self.opening, self.window.transcript.segments
        )

    def write(self, connection: sqlite3.Connection) -> None:
        """The lines and their indexes. Ranges of words are left to the caller."""
        id, span = self.recording, (self.window.first, self.window.last)
        gained = int(self.concordance.sentences[-1]) - (span[1] - span[0])
        records.splice(connection, id, *self.splice)
        concordances.splice(connection, id, span, self.concordance)
        if not index.write(connection, id, self.entries, self.known, self.cuts.at, gained):
            index.rebuild_terms(connection)


def plan(
    database: Database,
    recording: int,
    splice: Splice,
    changes: Sequence[Change] | None = None,
    cuts: Cuts | None = None,
) -> Plan | None:
    """`None` if the old segments are no longer there. `cuts` are used if they still fit."""
    at, old, new = splice
    with database.reading() as connection:
        revision, firsts = (
            index.revision(connection, recording),
            records.firsts(connection, recording),
        )
        if not records.has_lines(connection, recording, at, old) or (
            not old and at != len(firsts) - 1
        ):
            return None
        lost = int(firsts[at]), int(firsts[at + len(old)])
        stored, rows = index.arrays(connection, recording)
        touched = Cuts.around(stored, lost)
        is_known = cuts is not None and cuts.cover(touched, stored)
        touched = cuts if cuts and is_known else touched
        # A window begins and ends where both a line and a sentence do.
        borders = np.intersect1d(firsts, concordances.sentences(connection, recording))
        reach = [lost[0] - LONGEST, lost[1] + LONGEST, *(n for own in touched.old for n in own)]
        start = int(borders[borders <= min(reach)].max(initial=0))
        end = int(borders[borders >= max(reach)].min(initial=firsts[-1]))
        opening, closing = firsts.searchsorted([start, end]).tolist()
        before = records.lines(connection, recording, opening, at)
        after = records.lines(connection, recording, at + len(old), closing)
    was, now = (Excerpt(Transcript((*before, *own, *after)), start) for own in (old, new))
    if changes is None:
        changes = [Change(lost[0], Transcript(old).words, Transcript(new).words)]
    if not is_known:
        touched = touched._replace(new=_cut_again(touched.old, was, now, changes))
    texts = [index.passage_text(was, *words) for words in touched.old]
    own = slice(touched.at, touched.at + len(texts))
    entries = _entries(now, touched.new, dict(zip(texts, rows[own], strict=True)))
    known, concordance = Entries(stored[own], rows[own], texts), Concordance.of(now.transcript)
    return Plan(
        recording, revision, splice, changes, opening, was, touched, known, entries, concordance
    )


def _cut_again(
    cuts: Sequence[WordRange], was: Excerpt, now: Excerpt, changes: Sequence[Change]
) -> list[WordRange]:
    """As few passages as can be are cut anew, since each new one needs a vector."""
    words, gained = list(was.transcript.words), now.last - was.last
    if _texts(words) == _texts(now.transcript.words):
        return list(cuts)
    found = [(first - was.first, last - was.first) for first, last in cuts]
    changes = [own for own in changes if own.order or _texts(own.old) != _texts(own.new)]
    is_few = len(changes) <= len(cuts) and not any(own.order for own in changes)
    if not is_few or sum(own.gained for own in changes) != gained:
        span = (found[0][0], found[-1][1]) if found else (0, 0)
        found = recut(found, span, now.transcript.words, gained)
    else:
        for change in changes:
            first, last = (number - was.first for number in change.lost)
            words[first:last] = change.new
            found = recut(found, (first, last), words, change.gained)
    return [(first + was.first, last + was.first) for first, last in found]


def _texts(words: Sequence[Word]) -> list[str]:
    return [word.text for word in words]


def splice(
    database: Database,
    recording: Recording,
    at: int,
    old: Sequence[Segment],
    new: Sequence[Segment],
    changes: Sequence[Change] | None = None,
    also: Also = None,
) -> bool:
    """Put `new` in the place of the `old` segments, from number `at` on, or with none at the end.

    Indexes and stored ranges of words follow, and `also` runs in the same transaction. Nothing is
    done if someone else has since changed them. It cannot be undone, nor can edits that it covers.
    """
    id, lines = recording.id, Splice(at, tuple(old), tuple(new))
    while planned := plan(database, id, lines, changes):
        with database.writing() as connection:
            if not planned.is_current(connection):
                continue
            planned.write(connection)
            ranges.follow(connection, id, planned.changes)
            frames.amend_verdicts(connection, id, planned.changes)
            if list(map(as_edited, old)) != list(map(as_edited, new)):
                edits.forget(connection, id, at)
                shapes.snap(connection, id)
            if also:
                also(connection)
        return True
    return False


def rewrite(
    database: Database,
    recording: Recording,
    old: Transcript,
    new: Transcript,
    changes: Sequence[Change],
    also: Also = None,
) -> bool:
    """A splice of the whole transcript."""
    return splice(database, recording, 0, old.segments, new.segments, changes, also)


def as_edited(segment: Segment) -> Segment:
    """Without a machine's English, which comes and goes by itself."""
    return segment if segment.translated_by_person else replace(segment, translation=None)
