"""Where a text names a day, a month or a year."""

from collections.abc import Iterator, Sequence
from functools import cache

from earmark.text.everyday import is_everyday
from earmark.text.locales import Terms, conventions
from earmark.text.numerals import Numeral
from earmark.text.tokens import Token

# Outside these, and in round hundreds, four digits are more often an amount.
LIKELY_YEARS = range(1700, 2100)

Span = tuple[int, int]


def dates(said: Sequence[Token], numbers: Sequence[Numeral], language: str) -> list[Span]:
    """Ranges of one sentence's tokens. "Monday the 3rd of May 2021" is one."""
    joiners = conventions(language).in_dates
    plain = [number for number in numbers if not number.unit and number.value == int(number.value)]

    def touch(one: Span, other: Span) -> bool:
        before, after = sorted([one, other])
        between = said[before[1] : after[0]]
        return len(between) <= 1 and all(token.term in joiners for token in between)

    found = [number[:2] for number in plain if _is_year(said, number)]
    found += _in_figures(said, plain)
    found += [(at, at + 1) for at, token in enumerate(said) if _is_decade(token.term)]
    for name, is_month in _named(said, language):
        beside = [
            number
            for number in plain
            if touch(name, number[:2])
            and (number.is_ordinal or is_month)
            and (1 <= number.value <= 31 or 1000 <= number.value < 2100)
        ]
        is_dated = any(number.is_ordinal or number.form != "words" for number in beside)
        if is_dated or language != "en" or not _is_another_word(said, name[0]):
            found += [name, *(number[:2] for number in beside)]
    joined: list[Span] = []
    for span in sorted(found):
        if joined and touch(joined[-1], span):
            joined[-1] = joined[-1][0], max(joined[-1][1], span[1])
        else:
            joined.append(span)
    return joined


@cache
def _names(language: str) -> dict[str, list[tuple[Terms, bool]]]:
    """By their first terms, and with whether each is a month's."""
    own, found = conventions(language), dict[str, list[tuple[Terms, bool]]]()
    for name in sorted(own.months | own.weekdays):
        found.setdefault(name[0], []).append((name, name in own.months))
    return found


def _named(said: Sequence[Token], language: str) -> Iterator[tuple[Span, bool]]:
    names = _names(language)
    for at, token in enumerate(said):
        for name, is_month in names.get(token.term, ()):
            if tuple(own.term for own in said[at : at + len(name)]) == name:
                yield (at, at + len(name)), is_month


def _is_another_word(said: Sequence[Token], at: int) -> bool:
    """As in "we may", "March on!" and "said Theresa May"."""
    is_surname = at > 1 and said[at].is_joined and said[at - 1].written.istitle()
    return is_everyday(said[at].term) and (not at or said[at].written.islower() or is_surname)


def _is_year(said: Sequence[Token], number: Numeral) -> bool:
    # Years have no mark between their thousands and their hundreds.
    is_plain = number.form == "words" or str(number.value) in said[number.first].written
    is_likely = number.form == "year" or (is_plain and int(number.value) in LIKELY_YEARS)
    return is_likely and number.value % 100 != 0


def _is_decade(term: str) -> bool:
    return len(term) == 5 and term.endswith("0s") and term[:3].isdecimal()


def _in_figures(said: Sequence[Token], numbers: Sequence[Numeral]) -> Iterator[Span]:
    """2024-03-31, 31/3/2024 and the like."""
    for first, middle, last in zip(numbers, numbers[1:], numbers[2:], strict=False):
        marks = {said[middle.first].before, said[last.first].before}
        is_run = last.last - first.first == 3 and marks in ({"/"}, {"-"}, {"."})
        _, second, longest = sorted(len(said[n.first].term) for n in (first, middle, last))
        if is_run and second <= 2 and longest == 4:
            yield first.first, last.last
