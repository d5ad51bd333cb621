"""What passages and queries are compared by. Stored indexes depend on every detail here."""

from itertools import pairwise

from anyascii import anyascii

from earmark.text.terms import terms

# Joins two terms into one token of the index, and is never part of a term.
_AND = "·"


def word_pairs(text: str) -> list[str]:
    return [f"{first}{_AND}{second}" for first, second in pairwise(terms(text))]


def letter_grams(text: str) -> list[str]:
    spelled = _AND + _AND.join(anyascii(term).lower() for term in terms(text)) + _AND
    return [spelled[at : at + 4] for at in range(len(spelled) - 3)]


def word_features(text: str) -> dict[str, list[str]]:
    return {"words": terms(text), "pairs": word_pairs(text)}
