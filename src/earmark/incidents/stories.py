"""A transcript as sentences, and those as stories of at most two minutes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.incidents.classifier import Reading
from earmark.text.excerpt import Excerpt
from earmark.text.sentences import LONG_PAUSE, ends_sentence

LONGEST_SECONDS, LONGEST_WORDS = 120, 350
# Speech with no punctuation is read in parts of at most this many words.
LONGEST_SENTENCE = 100
# Captions with none at all are cut at the end of a cue, after a breath or this many words.
USUAL_SENTENCE, BREATH_SECONDS = 20, 0.25
# A silence this long ends a story.
BREAK_SECONDS = 8


class Sentence(NamedTuple):
    """`first` and `last` count the transcript's words."""

    first: int
    last: int
    text: str
    start: float | None
    end: float | None
    language: str | None
    speaker: str | None


def _pause(before: float | None, after: float | None) -> float:
    return 0 if before is None or after is None else after - before


def sentences(excerpt: Excerpt) -> Iterator[Sentence]:
    words, first = excerpt.transcript.words, 0
    is_punctuated = sum(ends_sentence(word.text) for word in words) > len(words) / LONGEST_SENTENCE
    for last in range(1, len(words) + 1):
        own = excerpt.segment(last - 1)
        if last < len(words) and not ends_sentence(words[last - 1].text):
            coming = excerpt.segment(last)
            # A line of text that does not end in a full stop is a heading or a message.
            is_line = (own.start is None or not is_punctuated) and not coming.text[0].islower()
            is_cue = not is_punctuated and (
                last - first >= USUAL_SENTENCE or _pause(own.end, coming.start) >= BREATH_SECONDS
            )
            if not (
                (coming is not own and (is_line or is_cue))
                or (own.language, own.speaker) != (coming.language, coming.speaker)
                or _pause(words[last - 1].end, words[last].start) >= LONG_PAUSE
                or _pause(words[first].start, words[last].end) > LONGEST_SECONDS / 2
                or last - first >= LONGEST_SENTENCE
            ):
                continue
        times = excerpt.times(first, last)
        yield Sentence(first, last, excerpt.text(first, last), *times, own.language, own.speaker)
        first = last


def pause_before(said: Sequence[Sentence], at: int) -> float:
    return _pause(said[at - 1].end, said[at].start)


def stories(said: Sequence[Sentence], readings: Sequence[Reading]) -> Iterator[range]:
    """Each ends where the pause is longest and the subject changes most."""

    def change(at: int) -> float:
        before, after = (
            np.max([reading.types for reading in side], 0)
            for side in (readings[max(at - 3, 0) : at], readings[at : at + 3])
        )
        return pause_before(said, at) - float(np.minimum(before, after).sum())

    first = 0
    while first < len(said):
        last = first + 1
        while last < len(said) and pause_before(said, last) < BREAK_SECONDS:
            if _pause(said[first].start, said[last].end) > LONGEST_SECONDS or (
                said[last].start is None and said[last].last - said[first].first > LONGEST_WORDS
            ):
                last = max(range(last, first + (last - first) // 3, -1), key=change)
                break
            last += 1
        yield range(first, last)
        first = last
