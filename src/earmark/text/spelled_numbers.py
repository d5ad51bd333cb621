"""The value of English number words, if they are exactly how it is spelled."""

import re
from collections.abc import Sequence
from functools import cache

from earmark.text.number_words import YEARS
from earmark.text.numbers import NUMBER_WORDS, spelled

SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}


_NUMERIC = NUMBER_WORDS | set(SCALES) | {"dozen", "quarters", "halves"}
_NUMERIC |= {f"{word}s" for word in NUMBER_WORDS if word.endswith(("th", "third"))}
_ZEROS = ("oh", "o")
_REPEATS = {"double": 2, "triple": 3}

Terms = Sequence[str]


def has_number(word: str) -> bool:
    return not _NUMERIC.isdisjoint(re.findall("[a-z]+", word.lower()))


@cache
def _under_100(kind: str = "numbering") -> dict[str, int]:
    return {spelled(number, kind): number for number in range(100)}


def ordinal(terms: Terms) -> int | None:
    """Up to the 99th."""
    return _under_100("ordinal").get(" ".join(terms))


def whole(terms: Terms) -> int | None:
    said = ["one" if term == "a" else term for term in terms if term != "and"]
    total = group = 0
    for term in said:
        if term == "hundred":
            group *= 100
        elif term in SCALES:
            total, group = total + group * SCALES[term], 0
        else:
            group += _under_100().get(term, 0)
    value = total + group
    if value >= 1000 * SCALES["trillion"]:
        return None
    spellings = [spelled(value)]
    if 1000 < value < 10_000:
        hundreds, rest = divmod(value, 100)
        spellings.append(f"{spelled(hundreds)} hundred {spelled(rest) if rest else ''}")
    return value if said in [own.replace(",", "").split() for own in spellings] else None


def amount(terms: Terms) -> str | None:
    """As in "1500", "12,500", "3.14" and "2.5 million"."""
    if len(terms) > 1 and SCALES.get(terms[-1], 0) >= 10**6:
        coefficient = amount(terms[:-1]) or ""
        if re.fullmatch(r"\d{1,3}(\.\d+)?", coefficient):
            return f"{coefficient} {terms[-1]}"
    point = terms.index("point") if "point" in terms else len(terms)
    value, decimals = whole(terms[:point]), digit_by_digit(terms[point + 1 :])
    if value is None or (point < len(terms) and not decimals):
        return None
    return (f"{value:,}" if value >= 10_000 else str(value)) + f".{decimals}" * bool(decimals)


def digit_by_digit(terms: Terms) -> str:
    """Empty unless each is a digit, as in "oh seven double two"."""
    digits, repeats = "", 1
    for term in terms:
        digit = 0 if term in _ZEROS else _under_100().get(term, 10)
        if term in _REPEATS and repeats == 1:
            repeats = _REPEATS[term]
        elif digit < 10:
            digits, repeats = digits + str(digit) * repeats, 1
        else:
            return ""
    return digits if repeats == 1 else ""


def pair(terms: Terms) -> tuple[int, int] | None:
    """The halves of a time or a year, as in "seven thirty" and "nineteen oh five"."""
    first, *rest = terms
    has_zero = len(rest) == 2 and rest[0] in _ZEROS
    halves = _under_100().get(first), _under_100().get(" ".join(rest[has_zero:]))
    if halves[0] is None or halves[1] is None or (halves[1] < 10) != has_zero:
        return None
    return halves[0], halves[1]


def year(terms: Terms) -> int | None:
    halves = pair(terms)
    value = halves[0] * 100 + halves[1] if halves else whole(terms)
    return value if value in YEARS else None


def decade(terms: Terms) -> int | None:
    """As in "nineteen sixties"."""
    is_plural = len(terms) == 2 and terms[1].endswith("ties")
    return year([terms[0], terms[1].removesuffix("ies") + "y"]) if is_plural else None
