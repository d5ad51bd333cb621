"""From the words of successive pieces to sentences, each with its language."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

from earmark.audio.pieces import VAD_OFFSET, Piece
from earmark.core.transcript import Segment, Word
from earmark.models.languages import is_taught
from earmark.models.text_language import identify
from earmark.recognition.hypotheses import Recognised, in_sequence, splice
from earmark.recognition.networks import parakeet
from earmark.text import chinese
from earmark.text.sentences import LONG_PAUSE, LONGEST_SENTENCE, ends_sentence

# A silence of this many seconds ends a sentence, unless something shows that it goes on.
PAUSE = 0.5
# Speech that is not understood is reported as one stretch across pauses up to this long.
LONGEST_BRIDGED = 3.0
CHINESE = ("zh", "yue")


@dataclass(frozen=True)
class Utterance:
    """Words at their true times. With no language, the words themselves will tell it."""

    words: list[Recognised]
    language: str | None = None
    missed: tuple[float, float] | None = None

    @classmethod
    def not_understood(cls, piece: Piece) -> Self:
        speech = piece[piece.speech > VAD_OFFSET] or piece
        return cls([], missed=(round(speech.start, 3), round(speech.end, 3)))

    def until(self, limit: float) -> Self:
        words = [w._replace(start=min(w.start, limit), end=min(w.end, limit)) for w in self.words]
        missed = self.missed and (min(self.missed[0], limit), min(self.missed[1], limit))
        return replace(self, words=words, missed=missed)


def segments(
    heard: list[Utterance], seconds: float, traditional: bool = False
) -> tuple[Segment, ...]:
    # The last frame is filled up with silence, which lies outside the recording.
    heard = [*heard[:-1], *(said.until(math.floor(seconds * 1000) / 1000) for said in heard[-1:])]
    found: list[Segment] = []
    for (language, understood), run in groupby(
        _without_overlaps(heard), lambda said: (said.language, not said.missed)
    ):
        said = list(run)
        found += _sentences(said, language, traditional) if understood else _not_understood(said)
    unlabelled = [s.text for s in found if s.understood and not s.language]
    codes = iter(identify(unlabelled, parakeet.LANGUAGES))
    return tuple(
        replace(s, language=next(codes)) if s.understood and not s.language else s for s in found
    )


def _without_overlaps(heard: list[Utterance]) -> Iterator[Utterance]:
    """Where pieces overlap, one may have caught what the other missed."""
    for number, said in enumerate(heard):
        if said.missed is None:
            yield said
            continue
        start, end = said.missed
        if number and (before := heard[number - 1].words):
            start = max(start, before[-1].end)
        if number + 1 < len(heard) and (after := heard[number + 1].words):
            end = min(end, after[0].start)
        if (start, end) == said.missed or end - start >= 1:
            yield replace(said, missed=(start, end))


def _not_understood(run: Iterable[Utterance]) -> list[Segment]:
    spans: list[tuple[float, float]] = []
    for start, end in (said.missed for said in run if said.missed):
        if spans and start - spans[-1][1] < LONGEST_BRIDGED:
            start = spans.pop()[0]
        spans.append((start, end))
    return [Segment("", start, end, understood=False) for start, end in spans]


def _sentences(
    run: Iterable[Utterance], language: str | None, traditional: bool
) -> Iterator[Segment]:
    words: list[Recognised] = []
    openings = set()
    for said in run:
        openings.update(said.words[:1])
        splice(words, said.words)
    words = in_sequence(words)
    texts = [word.text for word in words]
    if language in CHINESE:
        texts = chinese.in_script(texts, traditional)
    sentence: list[Word] = []
    is_unpunctuated = is_taught(language)
    for word, text, following in zip(words, texts, [*words[1:], None], strict=False):
        if (
            following is None
            or len(sentence) + 1 == LONGEST_SENTENCE
            or _breaks(word, following, following in openings, is_unpunctuated)
        ):
            # Whisper often leaves these unpunctuated, and they have no spaces to show a break.
            stop = "。" if language in (*CHINESE, "ja") and text[-1].isalnum() else ""
            yield Segment.of([*sentence, Word(text + stop, *word[1:])], language)
            sentence = []
        else:
            sentence.append(Word(text, *word[1:]))


def _breaks(
    word: Recognised, following: Recognised, opens_piece: bool, is_unpunctuated: bool
) -> bool:
    pause, initial = following.start - word.end, following.text[0]
    if ends_sentence(word.text):
        return pause >= PAUSE or not initial.islower()
    caseless = initial.isalpha() and initial.lower() == initial.upper()
    starts_afresh = is_unpunctuated or caseless or (opens_piece and initial.isupper())
    return pause >= LONG_PAUSE or (pause >= PAUSE and starts_afresh and word.text[-1].isalnum())
