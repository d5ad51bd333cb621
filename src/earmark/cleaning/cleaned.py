"""Cleaning a text or transcript, which is itself left as it was."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from earmark.cleaning import labeller
from earmark.cleaning.features import FILLER, KEEP
from earmark.cleaning.guards import guarded
from earmark.cleaning.mending import mended, rewritten
from earmark.cleaning.stretches import Placed, in_text, in_transcript, stretches
from earmark.cleaning.transfer import transferred
from earmark.core import progress
from earmark.core.errors import InputError
from earmark.core.limits import check_length
from earmark.core.transcript import Segment, Transcript
from earmark.models.languages import language_code

_WIDE_MARKS = "，。！？、；：”）」』》"


@dataclass(frozen=True)
class Cleaned:
    """`removed` holds ranges of the source's text, and `kinds` says "filler" or "repair" of each.

    `transcript` is the clean copy of a source that was a `Transcript`, and `kept` has the
    number that each of its words has in the source.
    """

    text: str
    removed: tuple[tuple[int, int], ...]
    kinds: tuple[str, ...]
    transcript: Transcript | None = None
    kept: tuple[int, ...] = field(default=(), repr=False)


def clean(source: str | Transcript, *, language: str | None = None) -> Cleaned:
    """Remove fillers, repetitions and false starts, in the languages that Earmark can clean."""
    cleaned, left = clean_quietly(source, language)
    if left:
        progress.log.warning(
            "Only English, Mandarin, French, German, Portuguese, Russian and Spanish are cleaned. "
            "%d words in other languages stay as they are.",
            left,
        )
    return cleaned


def clean_quietly(source: str | Transcript, language: str | None = None) -> tuple[Cleaned, int]:
    """With the number of words that are in other languages."""
    if not isinstance(source, str | Transcript):
        raise InputError("Give clean a string or a Transcript, such as one from read_transcript.")
    check_length(source)
    text = source if isinstance(source, str) else source.text
    words = in_text(source) if isinstance(source, str) else in_transcript(source)
    written, labels, left = [word.text for word in words], [KEEP] * len(words), len(words)
    found = list(stretches(words, language and language_code(language)))
    for stretch, other in progress.each("Cleaning", found) if len(words) > 10_000 else found:
        part = slice(stretch.start, stretch.stop)
        said = written[part]
        chances = labeller.load()(said, other)
        labels[part] = transferred(said, chances, other) if other else guarded(said, chances)
        written[part] = mended(said, labels[part], other)
        left -= len(stretch)
    cuts = list(_cuts(text, words, labels))
    removed, kinds = tuple(span for span, _ in cuts), tuple(kind for _, kind in cuts)
    if isinstance(source, str):
        return Cleaned(
            rewritten(text, [word.span for word in words], written), removed, kinds
        ), left
    copy, kept = _clean_copy(source, {w.start: new for w, new in zip(words, written, strict=True)})
    return Cleaned(copy.text, removed, kinds, copy, kept), left


def _cuts(
    text: str, words: Sequence[Placed], labels: Sequence[int]
) -> Iterator[tuple[tuple[int, int], str]]:
    """Neighbouring words of a kind make one. Chinese punctuation is no part of a word."""
    for label, run in groupby(zip(words, labels, strict=True), lambda pair: pair[1]):
        spans: list[tuple[int, int]] = []
        for word, _ in run if label != KEEP else ():
            start, end = word.start, word.start + len(word.text.rstrip(_WIDE_MARKS))
            if spans and not text[spans[-1][1] : start].strip():
                start, _ = spans.pop()
            spans.append((start, end))
        yield from ((span, "filler" if label == FILLER else "repair") for span in spans)


def _clean_copy(source: Transcript, written: dict[int, str]) -> tuple[Transcript, tuple[int, ...]]:
    """`written` has the new text of the word at each character."""
    starts = (start for start, *_ in source.located_words())
    segments, kept, reached = [], list[int](), 0
    for segment in source.segments:
        texts = [written.get(next(starts), word.text) for word in segment.words]
        if not segment.words or any(map(str.isalnum, "".join(texts))):
            segments.append(_with_texts(segment, texts))
            kept += [number for number, text in enumerate(texts, reached) if text]
        reached += len(texts)
    return replace(source, segments=tuple(segments)), tuple(kept)


def _with_texts(segment: Segment, texts: list[str]) -> Segment:
    if texts == [word.text for word in segment.words]:
        return segment
    spans = [(start, end) for start, end, *_ in Transcript((segment,)).located_words()]
    text = rewritten(segment.text, spans, texts)
    words = (replace(old, text=new) for old, new in zip(segment.words, texts, strict=True) if new)
    translation = text if segment.translation == segment.text else segment.translation
    return replace(segment, text=text, words=tuple(words), translation=translation)
