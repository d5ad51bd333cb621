"""How a term is pronounced, with one letter to a phoneme. Long vowels are capitals."""

import gzip
import re
from bisect import bisect_left
from functools import cache, lru_cache

from earmark.core.sample import DATA
from earmark.text.sounds import respelled

LEXICON = DATA / "cmudict.txt.gz"
VOWELS = "aeiouAEIOUWY"
PHONEMES = VOWELS + "bCdDfghjklmnNprsStTvwyzZ"
# Each phoneme's broad class, within which recognisers make most of their mistakes.
BROAD = str.maketrans(VOWELS + "bdDgvzTSZjmN", "aiiaaiiauuau" + "pttkfsfCCCnn")
_GUESSES = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        (r"e[ea]|ie|(?<=.)[iy]$", "E"),
        (r"oo|ou|ue?$", "U"),
        (r"[ae][iy]", "A"),
        (r"o[ae]|o$", "O"),
        (r"au", "o"),
        (r"y(?![aeiouAEOU])", "i"),
        (r"a$|[ei](?=r(?![aeiouAEOU]))", "u"),
        (r"ng(?![aeiouAEOU])", "N"),
        (r"(.)\1", r"\1"),
    )
]


@cache
def _entries() -> list[str]:
    return gzip.decompress(LEXICON.read_bytes()).decode().splitlines()


def listed(term: str) -> str | None:
    """The pronunciation in the dictionary, which is English."""
    entries = _entries()
    at = min(bisect_left(entries, f"{term} "), len(entries) - 1)
    word, _, pronunciation = entries[at].partition(" ")
    return pronunciation if word == term else None


@lru_cache(maxsize=100_000)
def phonemes(term: str) -> str:
    """From the dictionary, or else guessed from the romanised spelling."""
    if known := listed(term):
        return known
    guess = respelled(term)
    for pattern, sound in _GUESSES:
        guess = pattern.sub(sound, guess)
    return guess
