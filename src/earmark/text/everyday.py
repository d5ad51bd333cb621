"""Common English words, which a name may also be: Hope, Rock, Center."""

import gzip
from functools import cache

from earmark.core.sample import DATA
from earmark.text.phonemes import listed
from earmark.text.terms import terms

EVERYDAY = DATA / "everyday.txt.gz"


@cache
def _words() -> frozenset[str]:
    return frozenset(gzip.decompress(EVERYDAY.read_bytes()).decode().split())


@cache
def _sounds() -> frozenset[str]:
    return frozenset(filter(None, map(listed, _words())))


def sounds_everyday(text: str) -> bool:
    """As Cole and Greene do."""
    return all(term in _words() or listed(term) in _sounds() for term in terms(text))


def is_everyday(text: str) -> bool:
    return _words().issuperset(terms(text))
