"""The numbers in a text, by their values, whether they are in digits or in words."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from earmark.text.locales import conventions
from earmark.text.number_words import NumberWords, number_words
from earmark.text.sounds import romanised
from earmark.text.tokens import Token

MOST_TERMS, MOST_LETTERS = 24, 300
# A longer number is an account's or a telephone's, and is left as a word.
_DIGITS = re.compile(r"(\d{1,24})(|st|nd|rd|th|er?|re|eme|[oa]|k|m|[mbt]n)")
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "bn": 10**9, "tn": 10**12}
_CURRENCIES = {"$": r"dol+ar\w{0,3}", "€": r"e[uv]ros?", "£": r"pounds?"}


class Numeral(NamedTuple):
    """It has the tokens from `first` up to `last`, or with the word for its `unit` up to `end`."""

    first: int
    last: int
    value: Decimal
    form: str  # "digits", "words" or "year"
    is_ordinal: bool = False
    unit: str = ""
    end: int = 0
    # The "5" of "5 million".
    coefficient: "Numeral | None" = None


def numerals(said: Sequence[Token], language: str) -> Iterator[Numeral]:
    """In order, and each as long as it can be: "seventy-one" is not also 70 and 1."""
    words, at = number_words(language), 0
    while at < len(said):
        found = None
        if digits := _DIGITS.fullmatch(said[at].term):
            found = _in_digits(said, at, digits[1], digits[2], language)
        elif words.may_begin(said[at].term):
            found = _in_words(said, at, words)
        if found:
            found = _with_unit(said, _scaled(said, found, words), language)
            yield found
        at = found.end if found else at + 1


def _in_digits(said: Sequence[Token], at: int, whole: str, ending: str, language: str) -> Numeral:
    last = at + 1

    def continues(marks: Sequence[str]) -> re.Match[str] | None:
        is_next = not ending and last < len(said) and said[last].before in marks
        return _DIGITS.fullmatch(said[last].term) if is_next else None

    if continues([".", ",", " ", "٫"]):
        own = conventions(language)
        groups = ["."] * (own.decimal_mark == ",") + [" "] * own.groups_with_spaces
        while len(said[at].term) <= 3 and (group := continues(groups)) and len(group[1]) == 3:
            whole, ending, last = whole + group[1], group[2], last + 1
        # Three numbers with full stops between them are a date or a version.
        is_chain = at and said[at].before == "." and said[at - 1].term.isdecimal()
        is_chain = is_chain or (last + 1 < len(said) and said[last + 1].before == ".")
        if not is_chain and (decimals := continues([".", "٫", own.decimal_mark])):
            whole, ending, last = f"{whole}.{decimals[1]}", decimals[2], last + 1
    # Only in a sum of money does "m" stand for millions and not for metres.
    is_metres = ending == "m" and said[at].before[-1:] not in _CURRENCIES
    value = Decimal(whole) * (1 if is_metres else _SHORT_SCALES.get(ending, 1))
    return Numeral(at, last, value, "digits", bool(ending) and ending not in _SHORT_SCALES)


def _ahead(said: Sequence[Token], at: int) -> str:
    """The terms from there to the next punctuation."""
    rest = takewhile(lambda token: token.is_joined, said[at + 1 : at + MOST_TERMS])
    return "".join(f"{token.term} " for token in (said[at], *rest))[:MOST_LETTERS] + "."


def _in_words(said: Sequence[Token], at: int, words: NumberWords) -> Numeral | None:
    text = _ahead(said, at)
    if not (whole := words.read(text)):
        return None
    end, decimals = whole.end, ""
    point = next((p.end for p in words.pieces(text, end) if p.role == "point"), None)
    while point and (digits := _digits_at(text, point, words)):
        point = end = digits[0]
        decimals += str(digits[1])
    return Numeral(
        at,
        at + text.count(" ", 0, end + 1),
        Decimal(f"{whole.value}.{decimals}"),
        "year" if whole.role == "year" else "words",
        whole.role == "ordinal",
    )


def _digits_at(text: str, start: int, words: NumberWords) -> tuple[int, int] | None:
    pieces = words.pieces(text, start)
    small = [(end, n) for end, n, role in pieces if role == "count" and n < 100]
    return max((piece for piece in small if text[piece[0]] == " "), default=None)


def _scaled(said: Sequence[Token], found: Numeral, words: NumberWords) -> Numeral:
    """With the "million" of "5 million" or "two point five million"."""
    is_open = not found.is_ordinal and (found.form == "digits" or found.value % 1)
    if is_open and found.last < len(said) and said[found.last].is_joined:
        text = f"{said[found.last].term} "
        for end, scale, role in words.pieces(text, 0):
            if role == "scale" and end == len(text) - 1:
                own = found if found.form == "digits" else None
                return found._replace(
                    last=found.last + 1, value=found.value * scale, coefficient=own
                )
    return found


def _with_unit(said: Sequence[Token], found: Numeral, language: str) -> Numeral:
    signs = said[found.first].before[-1:], said[found.last - 1].after.lstrip()[:1]
    if found.last < len(said) and said[found.last].term[0].isdecimal():
        signs = signs[0], said[found.last - 1].after[:1]
    if sign := next((sign for sign in signs if sign in ("%", *_CURRENCIES)), None):
        return found._replace(unit=sign, end=found.last)
    if found.last < len(said) and said[found.last].is_joined:
        following = tuple(token.term for token in said[found.last : found.last + 4])
        for name in conventions(language).percent:
            if following[: len(name)] == name:
                return found._replace(unit="%", end=found.last + len(name))
        for sign, pattern in _CURRENCIES.items():
            if re.fullmatch(pattern, romanised(following[0])):
                return found._replace(unit=sign, end=found.last + 1)
    return found._replace(end=found.last)
