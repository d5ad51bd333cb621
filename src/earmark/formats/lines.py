"""Cutting a segment's words into what fits on a subtitle's lines."""

import math
from collections.abc import Iterator, Sequence
from itertools import count as counting
from typing import NamedTuple

from earmark.core.transcript import Segment, Word
from earmark.core.words import columns
from earmark.text.phrases import inside_phrases
from earmark.text.sentences import split_at

LINE = 42
LONGEST_SECONDS = 7.0
# No line should end with one of these, which belong to the word after them.
_LEADING = frozenset("a an the to of my our your their Mr Mr. Mrs Mrs. Dr Dr.".split())


class Unit(NamedTuple):
    """What is never broken, with the space before it: a word, a phrase or a part of a long word."""

    text: str
    start: float
    end: float


def spaced(segment: Segment) -> Iterator[tuple[str, Word]]:
    """Each word with the space before it, if the text has one."""
    reached = 0
    for word in segment.words:
        at = segment.text.index(word.text, reached)
        yield " " * (at > reached) + word.text, word
        reached = at + len(word.text)


def units_of(segment: Segment, longest: int = LINE) -> list[Unit]:
    pieces = list(_pieces(segment, longest))
    inside, placed = inside_phrases(text_of(pieces), segment.language), []
    reached = 0
    for piece in pieces:
        placed.append((piece, reached in inside and not piece.text.startswith(" ")))
        reached += len(piece.text)

    def is_border(held: list[tuple[Unit, bool]], coming: tuple[Unit, bool]) -> bool:
        piece, is_inside = coming
        return (
            not (is_inside or held[-1][0].text.strip() == "-")
            or columns(text_of([*(own for own, _ in held), piece])) > longest
            or piece.end - held[0][0].start > LONGEST_SECONDS
        )

    return [
        Unit("".join(piece.text for piece, _ in run), run[0][0].start, run[-1][0].end)
        for run in split_at(placed, is_border)
    ]


def _pieces(segment: Segment, longest: int) -> Iterator[Unit]:
    for text, word in spaced(segment):
        if word.start is None or word.end is None:
            continue
        size = len(text) if columns(word.text) <= longest else longest // 2
        pace = (word.end - word.start) / len(text)
        for first in range(0, len(text), size):
            last = min(first + size, len(text))
            yield Unit(text[first:last], word.start + first * pace, word.start + last * pace)


def text_of(units: Sequence[Unit]) -> str:
    return "".join(unit.text for unit in units).strip()


def wrapped(units: Sequence[Unit], lead: str = "") -> list[str] | None:
    """One line or the best two, or `None` if they do not fit. `lead` will stand before them."""
    room = LINE - columns(lead)
    if (width := columns(whole := text_of(units))) <= room:
        return [whole]
    choices, reached = [], -units[0].text.startswith(" ")
    for at, unit in enumerate(units):
        first = columns(lead) + max(reached, 0)
        second = width - reached - unit.text.startswith(" ")
        if max(first, second) <= LINE:
            choices.append((max(first, second) - 8 * _ease(units, at), at))
        reached += columns(unit.text)
    if not choices:
        return None
    _, at = min(choices)
    return [text_of(units[:at]), text_of(units[at:])]


def _ease(units: Sequence[Unit], at: int) -> float:
    """How natural a break before that unit is."""
    before = units[at - 1].text.strip() if at else ""
    if units[at].text.startswith(" - "):
        return 4
    if not before or before in _LEADING:
        return -0.5
    return not before[-1].isalnum()


def screenfuls(units: list[Unit], lead: str = "") -> Iterator[list[Unit]]:
    """Runs that fit on two lines, of which the first has room for `lead`."""
    while units:
        most = _most(units, 2 * LINE + 1)
        while wrapped(units[:most], lead) is None:
            most -= 1
        count = _best_count(units, most)
        yield units[:count]
        units, lead = units[count:], ""


def linefuls(units: list[Unit], lead: str) -> Iterator[list[Unit]]:
    """Runs that each fit on one line after `lead`, unless it takes over half of the line."""
    while units:
        count = _best_count(units, _most(units, max(LINE - columns(lead), LINE // 2)))
        yield units[:count]
        units = units[count:]


def _most(units: list[Unit], room: int) -> int:
    width = -units[0].text.startswith(" ")
    for count, unit in enumerate(units):
        width += columns(unit.text)
        if count and (width > room or unit.end - units[0].start > LONGEST_SECONDS):
            return count
    return len(units)


def _best_count(units: list[Unit], most: int) -> int:
    """An even share of the rest, or up to a nearby comma."""
    if most == len(units):
        return most
    share = len(units) / math.ceil(len(units) / most)
    reach = min(4.5, share / 2)
    return min(range(1, most + 1), key=lambda n: abs(n - share) - reach * _ease(units, n))


def paired(
    said: list[Unit], english: list[Unit], leads: tuple[str, str]
) -> list[tuple[list[Unit], list[Unit]]]:
    """Both cut into as few equal shares as will fit on a line each, after its lead."""
    for count in counting(max(math.ceil((said[-1].end - said[0].start) / LONGEST_SECONDS), 1)):
        shares = list(zip(_shares(said, count), _shares(english, count), strict=True))
        lines = (line for pair in shares for line in zip(leads, pair, strict=True))
        if all(len(own) < 2 or columns(lead + text_of(own)) <= LINE for lead, own in lines):
            break
    return [pair for pair in shares if any(pair)]


def _shares(units: list[Unit], count: int) -> list[list[Unit]]:
    shares: list[list[Unit]] = [[] for _ in range(count)]
    total, reached = sum(len(unit.text) for unit in units), 0
    for unit in units:
        shares[int((reached + len(unit.text) / 2) / total * count)].append(unit)
        reached += len(unit.text)
    return shares
