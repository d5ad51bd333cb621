"""Fitting segments into subtitles that can be read."""

import math
from collections.abc import Iterator
from itertools import count as counting
from itertools import pairwise
from typing import NamedTuple

from earmark.core.transcript import Segment, Word
from earmark.core.words import columns
from earmark.formats import CUE_ENGLISH_MARK, NO_ENGLISH, NOT_UNDERSTOOD
from earmark.formats.subtitles import Cue

LINE = 42
LONGEST_SECONDS = 7.0


class _Unit(NamedTuple):
    """A word, or a part of one that is too long for a line, with the space before it."""

    text: str
    start: float
    end: float


def cues(segment: Segment) -> Iterator[Cue]:
    start, end = segment.start or 0, segment.end or 0
    if not segment.understood:
        count = max(math.ceil((end - start) / LONGEST_SECONDS), 1)
        edges = [start + (end - start) * number / count for number in range(count + 1)]
        yield from (Cue(NOT_UNDERSTOOD, *times) for times in pairwise(edges))
        return
    units = list(_units(segment))
    if segment.translation is not None and units:
        english = Segment.spread(segment.translation, start, end)
        translation = list(_units(english, LINE - len(CUE_ENGLISH_MARK)))
        for cue in _bilingual(units, translation, segment.speaker):
            yield cue if translation else cue._replace(text=f"{cue.text}\n{NO_ENGLISH}")
        return
    while units:
        count = _best_count(units)
        first, last = units[0], units[count - 1]
        end = min(last.end, first.start + LONGEST_SECONDS)
        yield Cue("\n".join(_lines(units[:count]) or ()), first.start, end, segment.speaker)
        units = units[count:]


def _bilingual(original: list[_Unit], english: list[_Unit], speaker: str | None) -> Iterator[Cue]:
    """A line of each language, both cut into as few equal shares as will fit."""
    start, end = original[0].start, original[-1].end
    for count in counting(max(math.ceil((end - start) / LONGEST_SECONDS), 1)):
        shares = list(zip(_shares(original, count), _shares(english, count), strict=True))
        if all(columns(line) <= LINE for pair in shares for line in _two_lines(*pair)):
            break
    shares = [pair for pair in shares if any(pair)]
    if all(said for said, _ in shares):
        edges = [said[0].start for said, _ in shares] + [end]
    else:
        edges = [start + (end - start) * number / len(shares) for number in range(len(shares) + 1)]
    for pair, (first, last) in zip(shares, pairwise(edges), strict=True):
        text = "\n".join(_two_lines(*pair))
        yield Cue(text, first, min(last, first + LONGEST_SECONDS), speaker)


def _two_lines(said: list[_Unit], english: list[_Unit]) -> list[str]:
    return [_text(said)] * bool(said) + [CUE_ENGLISH_MARK + _text(english)] * bool(english)


def _shares(units: list[_Unit], count: int) -> list[list[_Unit]]:
    shares: list[list[_Unit]] = [[] for _ in range(count)]
    total, reached = sum(len(unit.text) for unit in units), 0
    for unit in units:
        shares[int((reached + len(unit.text) / 2) / total * count)].append(unit)
        reached += len(unit.text)
    return shares


def spaced(segment: Segment) -> Iterator[tuple[str, Word]]:
    """Each word with the space before it, if the text has one."""
    reached = 0
    for word in segment.words:
        at = segment.text.index(word.text, reached)
        yield " " * (at > reached) + word.text, word
        reached = at + len(word.text)


def _units(segment: Segment, longest: int = LINE) -> Iterator[_Unit]:
    for text, word in spaced(segment):
        if word.start is None or word.end is None:
            continue
        size = len(text) if columns(word.text) <= longest else longest // 2
        pace = (word.end - word.start) / len(text)
        for first in range(0, len(text), size):
            last = min(first + size, len(text))
            yield _Unit(text[first:last], word.start + first * pace, word.start + last * pace)


def _text(units: list[_Unit]) -> str:
    return "".join(unit.text for unit in units).strip()


def _lines(units: list[_Unit]) -> list[str] | None:
    """One line, or the most even two, or `None` if they do not fit."""
    if columns(whole := _text(units)) <= LINE:
        return [whole]
    pairs = ([_text(units[:at]), _text(units[at:])] for at in range(1, len(units)))
    evenest = min(pairs, key=lambda pair: max(map(columns, pair)))
    return evenest if max(map(columns, evenest)) <= LINE else None


def _best_count(units: list[_Unit]) -> int:
    """How many units the next cue takes: an even share of the rest, or up to a nearby comma."""
    most = width = 0
    for unit in units:
        width += columns(unit.text)
        if most and (width > 2 * LINE + 2 or unit.end - units[0].start > LONGEST_SECONDS):
            break
        most += 1
    while _lines(units[:most]) is None:
        most -= 1
    if most == len(units):
        return most
    share = len(units) / math.ceil(len(units) / most)
    return min(
        range(1, most + 1),
        key=lambda n: abs(n - share) - 4.5 * (not units[n - 1].text[-1].isalnum()),
    )
