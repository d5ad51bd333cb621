"""A brief's quotations and their sound, read from an archive."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING

from earmark.archive.quotations import quotation
from earmark.archive.store import records
from earmark.archive.store.database import Database
from earmark.archive.store.redactions import MARK
from earmark.briefs.brief import Brief, Cited
from earmark.core import progress
from earmark.core.errors import InputError, MissingError
from earmark.core.quotations import Quotation
from earmark.core.transcript import Frame, Recording, WordRange
from earmark.incidents.combining import site_of
from earmark.incidents.events import Event
from earmark.incidents.merging import merged
from earmark.models.runtime import in_parallel
from earmark.places.pins import pinned
from earmark.text.terms import terms

if TYPE_CHECKING:
    from earmark.archive.redacted import Redacted

# This much sound takes about 1.3 MB of an HTML file, and under a second to cut.
MOST_SECONDS, LONGEST_SECONDS, MARGIN = 300, 40, 0.25
SENTENCE_WORDS = 25


def quoted(database: Database, recording: Recording, words: WordRange) -> Quotation:
    with database.reading() as connection:
        excerpt = records.excerpt(connection, records.by_id(connection, recording.id), *words)
    # The transcript may have been cut short since its frames were read.
    first, last = (min(border, excerpt.last) for border in words)
    return quotation(excerpt, excerpt.sentences(first, last, SENTENCE_WORDS))


def shareable(frames: Iterable[Frame], screened: Iterable[Frame]) -> list[Event]:
    """A hidden place must not be given away by the event that its report is listed under.

    So reports that hide it are merged only with each other, under a name that stands in for it.
    """
    kept, stand_ins = [], dict[object, str]()
    for frame, shown in zip(frames, screened, strict=True):
        if (shown.place, shown.located_as) != (frame.place, frame.located_as):
            name = stand_ins.setdefault(site_of(frame), f"{MARK} {len(stand_ins)}")
            shown = replace(pinned(shown, None), place=name)
        if terms(shown.evidence.replace(MARK, "")):
            kept.append(replace(shown, counts=tuple(c for c in shown.counts if c in frame.counts)))
    hidden = set(stand_ins.values())
    return [replace(own, place=MARK) if own.place in hidden else own for own in merged(kept)]


def sounds(brief: Brief, redacted: Callable[[int], "Redacted"]) -> tuple[dict[Cited, bytes], bool]:
    """Each item's first quotation and then the others, and whether some found no room."""
    from earmark.audio.clips import as_small_mp3

    items = (item for section in brief.sections for site in section.sites for item in site.items)
    rounds = zip_longest(*(item.quotations for item in items))
    wanted: dict[int, dict[Cited, tuple[float, float]]] = {}
    left, is_full = float(MOST_SECONDS), False
    for cited in dict.fromkeys(own for round in rounds for own in round if own):
        said = cited.quotation
        if said.recording and said.start is not None and said.end is not None:
            if is_full := left <= 0:
                break
            end = min(said.end, said.start + LONGEST_SECONDS)
            if (id := said.recording.id) in wanted or _has_audio(redacted(id)):
                wanted.setdefault(id, {})[cited] = max(said.start - MARGIN, 0), end + MARGIN
                left -= end - said.start

    def cut(id: int) -> dict[Cited, bytes]:
        with redacted(id).audio() as audio:
            # Each is sought by itself, since they may lie an hour apart.
            parts = {cited: next(audio.stretches([span])) for cited, span in wanted[id].items()}
        return {cited: as_small_mp3(own) for cited, own in parts.items() if len(own)}

    made = progress.each("Cutting the quotations", in_parallel(cut, list(wanted)), len(wanted))
    return {cited: sound for own in made for cited, sound in own.items()}, is_full


def _has_audio(shown: "Redacted") -> bool:
    with suppress(MissingError, InputError), shown.audio():
        return True
    return False
