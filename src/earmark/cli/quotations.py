"""Hits, answers, mentions and chapters as a person reads them."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

import earmark
from earmark.cli.terminal import counted, show
from earmark.core.times import span
from earmark.core.transcript import Answer, Hit, Recording
from earmark.formats import english_line

WIDEST = 100
DOUBTFUL = "[doubtful] "


def show_hits(archive: "earmark.Archive", hits: Sequence[Hit]) -> None:
    hits = archive.screened(hits)
    name_of, first = _naming(archive), hits[0] if hits else None
    if isinstance(first, Answer) and first.kind == "several" and len(hits) > 1:
        show(f"These {len(hits)} quotations answer it together.")
        show()
    for number, hit in enumerate(hits):
        assert hit.recording
        if number:
            show()
        if isinstance(hit, Answer):
            _show_answer(hit, name_of(hit.recording))
        else:
            _show_quotation(_heading(None, name_of(hit.recording), hit), hit.text, hit)


def show_mentions(archive: "earmark.Archive", mentions: Iterable["earmark.Mention"]) -> None:
    """A sentence that has several is shown once."""
    name_of, mentions = _naming(archive), archive.screened(list(mentions))
    for (recording, _), run in groupby(mentions, lambda own: (own.recording, own.word_range)):
        assert recording
        first, *others = run
        times = Counter(own.matched for own in (first, *others))
        matched = ", ".join(words + f" ({n} times)" * (n > 1) for words, n in times.items())
        name = name_of(recording) + f" {recording.date}" * bool(recording.date)
        show()
        _show_quotation(_heading(matched, name, first), first.text, first)


def show_chapters(chapters: Sequence["earmark.Chapter"]) -> None:
    for number, chapter in enumerate(chapters, 1):
        if number > 1:
            show()
        first, last = chapter.word_range
        length = span(chapter.start, chapter.end) or counted(last - first, "word")
        show(f"{number}. {', '.join(chapter.key_terms)}   {length}")
        quotation = chapter.quotation
        _show_quotation(None, quotation.text, quotation)
        if place := _heading(None, "", quotation):
            show(f"  - {place}")


def _show_answer(answer: Answer, name: str) -> None:
    short = english_line(answer.english or None, answer.translated_by_person) or answer.text
    if answer.kind == "count":
        heading = f"{short}, the first in {_heading(None, name, answer)}"
    elif answer.kind == "speaker":
        heading = f"{short}   speaking in {name} {span(answer.start, answer.end)}".rstrip()
    else:
        # Whole sentences are shown once, as the quotation.
        is_short = answer.english or (answer.kind == "words" and answer.text != answer.context)
        heading = _heading(short if is_short else None, name, answer)
    _show_quotation(DOUBTFUL * answer.doubtful + heading, answer.context, answer)


def _heading(short: str | None, name: str, hit: Hit) -> str:
    place = " ".join(filter(None, (name, span(hit.start, hit.end), hit.speaker)))
    return f"{short}   {place}" if short else place


def _show_quotation(heading: str | None, words: str, hit: Hit) -> None:
    if heading:
        show(heading)
    width = min(shutil.get_terminal_size().columns, WIDEST)
    english = english_line(hit.translation, hit.translated_by_person)
    for text in filter(None, (f'"{words}"', english)):
        for line in textwrap.wrap(text, width - 2, break_on_hyphens=False):
            show(f"  {line}")
    for heard, asked in hit.sounds_like:
        show(f'  "{heard}" sounds like "{asked}"')


def _naming(archive: "earmark.Archive") -> Callable[[Recording], str]:
    """Namesakes are told apart."""
    uses = Counter(recording.name for recording in archive.recordings())
    return lambda r: f"{r.source}/{r.name} (id {r.id})" if uses[r.name] > 1 else r.name
