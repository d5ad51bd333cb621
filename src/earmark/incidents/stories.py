"""A transcript as sentences, and those as stories of at most two minutes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.incidents.classifier import Reading
from earmark.text.excerpt import Excerpt
from earmark.text.sentences import pause, transcript_sentences

LONGEST_SECONDS, LONGEST_WORDS = 120, 350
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


def sentences(excerpt: Excerpt) -> Iterator[Sentence]:
    for first, last in transcript_sentences(excerpt.transcript):
        own, times = excerpt.segment(first), excerpt.times(first, last)
        yield Sentence(first, last, excerpt.text(first, last), *times, own.language, own.speaker)


def pause_before(said: Sequence[Sentence], at: int) -> float:
    return pause(said[at - 1].end, said[at].start)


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
            if pause(said[first].start, said[last].end) > LONGEST_SECONDS or (
                said[last].start is None and said[last].last - said[first].first > LONGEST_WORDS
            ):
                last = max(range(last, first + (last - first) // 3, -1), key=change)
                break
            last += 1
        yield range(first, last)
        first = last
