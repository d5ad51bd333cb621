"""Text as the terms that searches compare: no case, accents or punctuation."""

import re
import unicodedata
from collections.abc import Sequence

from earmark.core.words import UNSPACED
from earmark.text.chinese import simplified

# Accents of the Latin, Greek and Cyrillic scripts, and the optional vowels of Hebrew and Arabic.
_OPTIONAL_MARKS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u0610-\u061a\u0640\u064b-\u065f\u0670\u00ad]"
)
_PLAIN = str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "œ": "oe", "æ": "ae"})
# In the scripts of South Asia vowels are marks, which `\w` leaves out.
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff"
_TERM = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{_VOWEL_SIGNS}])+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# English words that say little of what a text is about.
FUNCTION_WORDS = frozenset(
    """a about an and are as at be been by can could did do does for from had has have he her his
    how in into is it its many much not of on or s she than that the their then there these they
    this those to was were what when where which who whom whose why with would""".split()
)


def fold(text: str) -> str:
    plain = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return simplified(unicodedata.normalize("NFC", plain.translate(_PLAIN)))


def terms(text: str) -> list[str]:
    """Each word, or each character in scripts that have no spaces."""
    return _TERM.findall(_THOUSANDS.sub("", fold(text)))


def gaps(text: str) -> list[str]:
    """What lies before, between and after its terms."""
    return _TERM.split(_THOUSANDS.sub("", fold(text)))


def find_phrase(words: Sequence[str], phrase: str) -> list[tuple[int, int]]:
    """The ranges of `words` that say `phrase`."""
    wanted = terms(phrase)
    found = [(term, number) for number, word in enumerate(words) for term in terms(word)]
    said = [term for term, _ in found]
    return [
        (found[at][1], found[at + len(wanted) - 1][1] + 1)
        for at, term in enumerate(said)
        if wanted and term == wanted[0] and said[at : at + len(wanted)] == wanted
    ]
