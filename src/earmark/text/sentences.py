"""Where sentences begin and end."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from earmark.core.transcript import Segment, Transcript, Word

_SENTENCE_END = re.compile(r"(?:[.!?…。！？؟۔।॥።፧։།။។᱾]|፡፡)[\"'”’»“)\]」』）]*$")
_ABBREVIATION = re.compile(
    r"\W*(?:Mr|Mrs|Ms|Dr|Dra|Prof|St|Sr|Sra|Jr|Mt|Gen|Col|Lt|Rev|Hr|Fr|Nr|Mme|vs"
    r"|(?:[^\W\d]\.)+[^\W\d]|[A-HJ-Z])\."
)
# Text with no punctuation still has to be shown and searched in parts of so many words.
LONGEST_SENTENCE, LONGEST_TIMED, LONGEST_SECONDS = 80, 100, 60
# A silence of this many seconds ends a sentence, with or without a full stop.
LONG_PAUSE = 2.0
# Captions with no punctuation are cut at the end of a cue, after a breath or this many words.
BREATH_SECONDS, USUAL_SENTENCE = 0.25, 20

T = TypeVar("T")


class Said(NamedTuple):
    word: Word
    segment: Segment


def split_at(items: Iterable[T], is_border: Callable[[list[T], T], bool]) -> Iterator[list[T]]:
    """Runs of a stream. `is_border` is given the run so far, and the item that comes next."""
    held: list[T] = []
    for item in items:
        if held and is_border(held, item):
            yield held
            held = []
        held.append(item)
    if held:
        yield held


def ends_sentence(word: str) -> bool:
    return bool(_SENTENCE_END.search(word)) and not _ABBREVIATION.fullmatch(word)


def pause(end: float | None, start: float | None) -> float:
    return 0 if end is None or start is None else start - end


def is_new_turn(before: Segment, after: Segment) -> bool:
    """Another speaker, another language, or speech after a long silence."""
    is_same = (before.speaker, before.language) == (after.speaker, after.language)
    return not is_same or (before is not after and pause(before.end, after.start) >= LONG_PAUSE)


def is_sentence_border(before: Said, after: Said) -> bool:
    return (
        ends_sentence(before.word.text)
        or is_new_turn(before.segment, after.segment)
        or pause(before.word.end, after.word.start) >= LONG_PAUSE
    )


def sentences(words: Sequence[str]) -> Iterator[slice]:
    """Of one speaker's words, with no times."""

    def is_border(held: list[int], _: int) -> bool:
        return ends_sentence(words[held[-1]]) or len(held) == LONGEST_SENTENCE

    return (slice(run[0], run[-1] + 1) for run in split_at(range(len(words)), is_border))


def transcript_sentences(transcript: Transcript) -> Iterator[tuple[int, int]]:
    """Ranges of its words, which may run across cues but never across speakers."""
    said = [Said(word, segment) for segment in transcript.segments for word in segment.words]
    is_punctuated = sum(ends_sentence(word.text) for word, _ in said) > len(said) / LONGEST_TIMED

    def is_border(held: list[int], at: int) -> bool:
        own, coming = said[at - 1].segment, said[at].segment
        # A line of text that does not end in a full stop is a heading or a message.
        is_line = (own.start is None or not is_punctuated) and not coming.text[0].islower()
        is_cue = not is_punctuated and (
            len(held) >= USUAL_SENTENCE or pause(own.end, coming.start) >= BREATH_SECONDS
        )
        return (
            is_sentence_border(said[at - 1], said[at])
            or (coming is not own and (is_line or is_cue))
            or pause(said[held[0]].word.start, said[at].word.end) > LONGEST_SECONDS
            or len(held) >= LONGEST_TIMED
        )

    return ((run[0], run[-1] + 1) for run in split_at(range(len(said)), is_border))
