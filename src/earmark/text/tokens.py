"""Terms with what lies around them, for reading numbers, dates and names."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from earmark.text.terms import gaps, terms


class Token(NamedTuple):
    """`before` and `after` are the marks and spaces between it and its neighbours."""

    term: str
    before: str
    after: str
    word: int
    written: str

    @property
    def is_joined(self) -> bool:
        """Whether it follows the term before with no punctuation but a hyphen."""
        return self.before.strip() in ("", "-", "‐")


@lru_cache(maxsize=50_000)
def _parts(word: str) -> tuple[list[str], list[str]]:
    return terms(word), gaps(word)


def tokens(words: Iterable[str], first: int = 0) -> list[Token]:
    """`first` is the number of the first word."""
    found, between = [], [""]
    for number, word in enumerate(words, first):
        own, (opening, *rest) = _parts(word)
        between[-1] += f" {opening}"
        between += rest
        found += [(term, number, word) for term in own]
    return [
        Token(term, between[at], between[at + 1], number, word)
        for at, (term, number, word) in enumerate(found)
    ]
