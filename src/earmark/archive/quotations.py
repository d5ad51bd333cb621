"""Finding the range of words that someone means, and reading it as a quotation."""

import sqlite3
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar

from earmark.archive.changes import moved_range
from earmark.archive.store import records
from earmark.core.errors import ChangedError, InputError
from earmark.core.quotations import Quotation, Turn
from earmark.core.transcript import (
    Hit,
    Recording,
    Segment,
    Transcript,
    WordRange,
    line_ranges,
    overlap,
)
from earmark.core.words import join
from earmark.search.queries import hit
from earmark.text.digits import digit_borders, in_digits
from earmark.text.excerpt import Excerpt
from earmark.text.terms import find_phrase, terms

if TYPE_CHECKING:
    from earmark.archive.redacted import Redacted

Quoted = TypeVar("Quoted", bound=Quotation)
# The cleaner judges a word by its neighbours, so it is shown this many on each side.
CLEANER_SEES = 200


def surroundings(
    connection: sqlite3.Connection, recording: Recording, words: WordRange, clean: bool
) -> Excerpt:
    reach = CLEANER_SEES * clean
    return records.excerpt(connection, recording, words[0] - reach, words[1] + reach)


def quotation(excerpt: Excerpt, words: WordRange, clean: bool = False) -> Quotation:
    """It has no text if corrections have deleted all of its words."""
    if words[0] == words[1]:
        return Quotation("", excerpt.recording, None, None, None, 1, word_range=words)
    parts = list(_parts(*_cleaned(excerpt), words)) if clean else []
    # A quotation that is nothing but fillers was surely marked for them.
    parts = parts or list(_parts(excerpt.transcript, range(excerpt.first, excerpt.last), words))
    turns = tuple(_joined(list(run)) for _, run in groupby(parts, lambda part: part.speaker))
    said: dict[str, Any] = {
        "text": join(turn.text for turn in turns),
        "speaker": turns[0].speaker if len(turns) == 1 else None,
    }
    is_rough = any(word.rough for word in excerpt.words(*words))
    return Quotation(**values_of(hit(excerpt, *words, 1)) | said, turns=turns, rough=is_rough)


def with_marks(found: Quoted, view: "Redacted", clean: bool) -> Quoted:
    """Read again from the redacted transcript, so that it too has digits and can lack fillers."""
    if not found.word_range or not view.hides(*found.word_range):
        return found
    (first, last), lines = moved_range(found.word_range, view.changes), view.transcript.segments
    ranges, reach = line_ranges(lines), (first - CLEANER_SEES, last + CLEANER_SEES)
    near = [number for number, words in enumerate(ranges) if overlap(words, reach)]
    seen = Excerpt(Transcript(lines[near[0] : near[-1] + 1]), ranges[near[0]][0], view.recording)
    turns = tuple(
        replace(own, text=quotation(seen, moved_range(own.word_range, view.changes), clean).text)
        for own in found.turns
    )
    return replace(found, text=join(turn.text for turn in turns), turns=turns)


def values_of(found: Hit) -> dict[str, Any]:
    return {own.name: getattr(found, own.name) for own in fields(found)}


def _cleaned(excerpt: Excerpt) -> tuple[Transcript, list[int]]:
    from earmark.cleaning.cleaned import clean_quietly

    cleaned, _ = clean_quietly(excerpt.transcript)
    assert cleaned.transcript
    return cleaned.transcript, [excerpt.first + number for number in cleaned.kept]


def _parts(shown: Transcript, numbers: Sequence[int], words: WordRange) -> Iterator[Turn]:
    """One for each segment. `numbers` has the number in the recording of each word shown."""
    first, last = (bisect_left(numbers, border) for border in words)
    reached = 0
    for segment in shown.segments:
        start, end = max(first, reached), min(last, reached + len(segment.words))
        if start < end:
            text = _text(segment, start - reached, end - reached)
            yield Turn(segment.speaker, text, (numbers[start], numbers[end - 1] + 1))
        reached += len(segment.words)


def _joined(parts: Sequence[Turn]) -> Turn:
    words = parts[0].word_range[0], parts[-1].word_range[1]
    return Turn(parts[0].speaker, join(part.text for part in parts), words)


def _text(segment: Segment, first: int, last: int) -> str:
    """Half of a number stays in words."""
    borders = digit_borders(segment)
    if first in borders and last in borders:
        segment, first, last = in_digits(segment), borders.index(first), borders.index(last)
    return Excerpt(Transcript((segment,))).text(first, last)


def located(
    connection: sqlite3.Connection, recording: Recording, words: WordRange | str, was: str | None
) -> WordRange:
    """The range that is meant. `was` is what was seen there, with or without its fillers.

    It may reach beyond the range, as an answer's sentences do, and the range then grows to hold it.
    """
    if isinstance(words, str):
        return _place_of(words, records.excerpt(connection, recording))
    first, last = words
    if not 0 <= first < last < 2**61:
        raise InputError("Give the first word's number, from 0, and the one after the last.")
    reach = len(was or "")
    excerpt = records.excerpt(connection, recording, first - reach, last + reach)
    if last <= excerpt.last and (was is None or _holds(excerpt.text(first, last), was)):
        return first, last
    if was is None:
        raise InputError(f"{recording.name} has no words from {first} up to {last}. Count from 0.")
    for start, end in find_phrase([word.text for word in excerpt.transcript.words], was):
        if overlap(found := (excerpt.first + start, excerpt.first + end), (first, last)):
            return found
    raise ChangedError("These words have been changed. Look at them again.")


def _holds(text: str, was: str) -> bool:
    letters = iter("".join(terms(text)))
    return all(letter in letters for letter in "".join(terms(was)))


def _place_of(phrase: str, whole: Excerpt) -> WordRange:
    """As it was said, or as it is read."""
    found = set(find_phrase([word.text for word in whole.transcript.words], phrase))
    if any(map(str.isdigit, phrase)) or not found:
        shown, borders = list[str](), [0]
        for segment in whole.transcript.segments:
            shown += [word.text for word in in_digits(segment).words]
            borders += [borders[-1] + border for border in digit_borders(segment)[1:]]
        found |= {(borders[first], borders[last]) for first, last in find_phrase(shown, phrase)}
    assert whole.recording
    if not found:
        raise InputError(f"{whole.recording.name} does not say {phrase!r}. Copy its exact words.")
    if len(found) > 1:
        raise InputError(
            f"{whole.recording.name} says {phrase!r} {len(found)} times. Give more of the words."
        )
    return found.pop()
