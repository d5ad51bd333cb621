"""What passages and queries are compared by. Stored indexes depend on every detail here."""

from itertools import pairwise

from earmark.text.numbers import spoken
from earmark.text.sounds import sounds
from earmark.text.terms import terms

# Never part of a term, so it keeps the kinds of feature apart in one index.
_MARK = "·"
SOUND_GRAM = 6


def word_pairs(text: str) -> list[str]:
    return [f"{first}{_MARK}{second}" for first, second in pairwise(terms(text))]


def features(text: str) -> dict[str, list[str]]:
    said = terms(spoken(text))
    heard = sounds(said)
    grams = [heard[at : at + SOUND_GRAM] + _MARK for at in range(len(heard) - SOUND_GRAM + 1)]
    return {"words": said, "pairs": word_pairs(text), "sounds": grams}


def index_terms(text: str) -> list[str]:
    """The features, and numbers as they were written too, for exact phrases."""
    found = (feature for kind in features(text).values() for feature in kind)
    return list(dict.fromkeys([*terms(text), *found]))
