"""What passages and queries are compared by. Stored indexes depend on every detail here."""

import re
from collections.abc import Iterator
from itertools import pairwise

from earmark.core.words import UNSPACED
from earmark.text.numbers import spoken
from earmark.text.sounds import romanised, sounds
from earmark.text.terms import FUNCTION_WORDS, terms

# Never part of a term, so they keep the kinds of feature apart in one index.
_MARK, _EDGE = "·", "¦"
SOUND_GRAM, LETTER_GRAM = 6, 4
_SYLLABLE = re.compile(f"[{UNSPACED}]")


def grams(text: str, size: int) -> list[str]:
    return [text[at : at + size] for at in range(len(text) - size + 1)]


def word_pairs(text: str) -> list[str]:
    return [f"{first}{_MARK}{second}" for first, second in pairwise(terms(text))]


def _letters(said: list[str]) -> Iterator[str]:
    """Runs of each word's romanised letters, and in Chinese each pair of pinyin syllables."""
    for term, following in pairwise([*said, ""]):
        if _SYLLABLE.match(term):
            if _SYLLABLE.match(following):
                yield f"{_MARK}{romanised(term)}{_MARK}{romanised(following)}"
        elif term not in FUNCTION_WORDS:
            yield from (_MARK + g for g in grams(f"{_EDGE}{romanised(term)}{_EDGE}", LETTER_GRAM))


def features(text: str) -> dict[str, list[str]]:
    said = terms(spoken(text))
    return {
        "words": said,
        "pairs": word_pairs(text),
        "sounds": [gram + _MARK for gram in grams(sounds(said), SOUND_GRAM)],
        "letters": list(_letters(said)),
    }


def index_terms(text: str) -> list[str]:
    """The features, and numbers as they were written too, for exact phrases."""
    found = (feature for kind in features(text).values() for feature in kind)
    return list(dict.fromkeys([*terms(text), *found]))
