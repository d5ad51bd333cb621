"""Reading numbers that are spelled out, by turning the CLDR's rules for spelling them around."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

from earmark.text.terms import terms

YEARS = range(1100, 2100)
_SCALES = [10**power for power in range(2, 10)]
_CODES = {"tl": "fil"}

Role = Literal["count", "scale", "year", "ordinal", "and", "point"]


class Reading(NamedTuple):
    """`end` is the number of characters read."""

    end: int
    value: int
    role: Role = "count"


class NumberWords:
    """Its texts are terms with a space after each. German and others join number words up."""

    def __init__(self, language: str) -> None:
        self._pieces: dict[str, tuple[Role, int]] = {}
        code = _CODES.get(language, language)
        if code in RbnfEngine.get_supported_languages():
            self._engine = RbnfEngine.for_language(code)
            for piece, role, value in self._learn():
                self._pieces.setdefault(piece, (role, value))
            self._pieces.pop("", None)
        self._openings = {piece[:size] for piece in self._pieces for size in range(len(piece) + 1)}
        self.may_begin = lru_cache(50_000)(self._may_begin)

    def _may_begin(self, term: str) -> bool:
        return term in self._openings or any(self.pieces(term, 0))

    def pieces(self, text: str, start: int) -> Iterator[Reading]:
        start += text.startswith(" ", start)
        for end in range(start + 1, len(text) + 1):
            if text[start:end] not in self._openings:
                return
            if found := self._pieces.get(text[start:end]):
                yield Reading(end, found[1], found[0])

    def read(self, text: str, start: int = 0) -> Reading | None:
        """The longest whole number that begins there and ends with a term."""
        alone = [piece for piece in self.pieces(text, start) if piece.role in ("year", "ordinal")]
        # Of readings that end together, the one made of the longest pieces holds.
        readings = [*reversed(list(self._sums(text, start, ()))), *alone]
        return max((r for r in readings if text[r.end] == " "), key=lambda r: r.end, default=None)

    def _sums(self, text: str, start: int, parts: tuple[int, ...]) -> Iterator[Reading]:
        """`parts` are what has been read so far, to be added up: (2000, 300, 21)."""
        for end, value, role in self.pieces(text, start):
            if role == "and" and parts:
                yield from self._sums(text, end, parts)
            kept = parts
            if role == "scale":
                kept = tuple(part for part in parts if part >= value)
                value *= sum(parts[len(kept) :]) or 1
            if role in ("count", "scale") and (not kept or 0 < value < _room_in(kept[-1])):
                yield Reading(end, sum(kept) + value)
                yield from self._sums(text, end, (*kept, value))
            # Chinese says "zero" between the parts of a number.
            elif role == "count" and not value and _room_in(kept[-1]):
                yield from self._sums(text, end, parts)

    def _spelled(self, number: int | Decimal, rules: str) -> str:
        with suppress(RbnfError):
            return " ".join(terms(self._engine.format_number(number, ruleset_names=[rules]).text))
        return ""

    def _learn(self) -> Iterator[tuple[str, Role, int]]:
        """Where one spelling has two meanings, the first holds."""
        names = [name for name, rules in self._engine.rulesets.items() if not rules.is_private]
        cardinals = ["spellout-numbering", *(name for name in names if "-cardinal" in name)]
        small = {self._spelled(n, rules): n for rules in cardinals for n in range(100)}
        yield from ((piece, "count", value) for piece, value in small.items())
        digits = {n: sorted((p for p in small if small[p] == n), key=len) for n in (1, 2, 5)}
        for rules in cardinals:
            for scale in _SCALES:
                for digit, forms in digits.items():
                    whole = self._spelled(digit * scale, rules)
                    if opening := [form for form in forms if form and whole.startswith(form)]:
                        yield whole.removeprefix(opening[-1]).strip(), "scale", scale
                    elif digit == 1 and scale <= 1000:
                        yield whole, "scale", scale
                # Not every language counts a word for "hundred": "quinientos", "mia tatu".
                for number in range(scale, 10 * scale, scale):
                    yield self._spelled(number, rules), "count", number
            yield self._between(205, 200, 5, rules), "and", 0
            yield self._between(Decimal("2.5"), 2, 5, rules), "point", 0
        # Hundreds may change before what follows them: "ciento dos", "centotto".
        yield from ((self._spelled(n, cardinals[0]), "count", n) for n in range(100, 1000))
        two = self._spelled(2, cardinals[0])
        yield self._spelled(102, cardinals[0]).removesuffix(two).strip(), "count", 100
        if "spellout-numbering-year" in names:
            yield from ((said, "year", year) for said, year in self._years())
        for rules in (name for name in names if name.startswith("spellout-ordinal")):
            for number in range(1, 32):
                # In "第三" and "wa tatu" the number itself is there to be read.
                if (said := self._spelled(number, rules)).rpartition(" ")[2] not in small:
                    yield said, "ordinal", number

    def _years(self) -> Iterator[tuple[str, int]]:
        """Those that are not said as other numbers are."""
        digits = [self._spelled(digit, "spellout-numbering") for digit in range(10)]
        # Chinese reads out the digits, and the library drops their zeros.
        is_by_digit = self._spelled(1111, "spellout-numbering-year").split() == [digits[1]] * 4
        for year in YEARS:
            if is_by_digit:
                for zero in ("〇", "零"):
                    yield " ".join(digits[int(d)] if int(d) else zero for d in str(year)), year
            elif (said := self._spelled(year, "spellout-numbering-year")) != self._spelled(
                year, "spellout-numbering"
            ):
                yield said, year

    def _between(self, whole: int | Decimal, first: int, last: int, rules: str) -> str:
        said, opening, ending = (self._spelled(number, rules) for number in (whole, first, last))
        is_regular = said.startswith(opening) and said.endswith(ending)
        return said[len(opening) : len(said) - len(ending)].strip() if is_regular else ""


def _room_in(part: int) -> int:
    """What is added to it must be less than this. Numbers under 100 are known whole."""
    return max((scale for scale in _SCALES if part and part % scale == 0), default=0)


number_words = cache(NumberWords)
