"""What passages and queries are compared by. Stored indexes depend on every detail here."""

from itertools import pairwise

from earmark.text.terms import terms

# Joins two terms into one token of the index, and is never part of a term.
_AND = "·"


def word_pairs(text: str) -> list[str]:
    return [f"{first}{_AND}{second}" for first, second in pairwise(terms(text))]


def word_features(text: str) -> dict[str, list[str]]:
    return {"words": terms(text), "pairs": word_pairs(text)}
