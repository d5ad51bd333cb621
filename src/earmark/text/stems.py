"""Whether two words are forms of one. Names are in no dictionary, so this goes by their endings."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Prefix

from earmark.text.sounds import romanised

MOST_ENDING, SHORTEST_STEM = 3, 4
# Turkish is not among these, as it sets a name's endings off with an apostrophe.
WITH_CASES = frozenset("az be bg bs cs et fi hr hu kk lt lv mk pl ru sk sl sr uk uz".split())
LONGEST_CASE_ENDING, SHORTEST_CASE_STEM = 4, 3
# In Latin letters: what a name in those languages may lose from its end, and what it may gain.
_LOST = re.compile("[aeoyi]?|[iy]?[aeiu]|a[iy]a|o[iy]?e|[iyo][iy]|[aiu]s")
_GAINED = re.compile(
    "[iy]?[aeiouy]|[aeoiuy][iy][iyue]?|u[iy]u|[iy]?[aeoiuy](mi?|k?h|ch|v)|[oe](go|vi)"
    "|n|ss?[at]?|st[a]?|ll?[aet]?|b[aeo][nl]|[dgq][ae]n?|ning|[oy]?je"
)


def stem(name: str) -> str:
    """What stays the same when it takes an ending."""
    return re.sub("[aoаоя]$", "", name)


def case_stem(word: str) -> str:
    """What is sure to be left of a word, whichever case ending it has."""
    return word[: max(len(word) - LONGEST_CASE_ENDING, SHORTEST_CASE_STEM)]


def stems_within(word: str, shortest: int) -> Iterator[str]:
    """For languages that also have prefixes: every part of the word, the longest first."""
    sizes = range(len(word) - 1, shortest - 1, -1)
    return (word[at : at + size] for size in sizes for at in range(len(word) - size + 1))


def _endings(word: str, base: str, shortest: int) -> Iterator[tuple[str, str]]:
    """What `base` loses and `word` gains, after the stem that they share."""
    shared = Prefix.similarity(word, base)
    return ((base[at:], word[at:]) for at in range(max(shared - 1, shortest), shared + 1))


def share_a_stem(one: str, other: str) -> bool:
    """In any language, and whichever is the base."""
    endings = _endings(one, other, SHORTEST_STEM)
    return one == other or any(max(map(len, pair)) <= MOST_ENDING for pair in endings)


def may_be_inflected(word: str, base: str, language: str | None) -> bool:
    """Whether it is the base, with or without what could be an ending."""
    if language in ("en", "ja", "zh"):
        return word in (base, f"{base}s") or base == f"{word}s"
    return word.startswith(stem(base)) and len(word) - len(stem(base)) <= MOST_ENDING


def differs_by_case(said: str, name: str) -> bool:
    """Whether the two differ, and only by known case endings on their words."""

    def fits(word: str, base: str) -> bool:
        return word == base or any(
            _LOST.fullmatch(romanised(lost)) and _GAINED.fullmatch(romanised(gained))
            for lost, gained in _endings(word, base, SHORTEST_CASE_STEM)
        )

    words, bases = said.split(), name.split()
    return said != name and len(words) == len(bases) and all(map(fits, words, bases))
