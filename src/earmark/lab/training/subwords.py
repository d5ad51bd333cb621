"""Words as rows of character, phoneme and syllable numbers (Li et al. 2018, section 4.3)."""

import string
import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from pyphen import Pyphen

from earmark.text.numbers import spoken
from earmark.text.phonemes import PHONEMES, phonemes
from earmark.text.terms import terms

CHARACTERS = string.ascii_lowercase + string.digits
# Syllables are too many to list, so they share this many embeddings.
SYLLABLE_SLOTS = 4096


class Unit(NamedTuple):
    """Numbers run from 1 to `kinds`. A word is cut to `longest` of them, or padded with 0."""

    kinds: int
    longest: int
    numbers: Callable[[str], list[int]]


def _characters(word: str) -> list[int]:
    return [CHARACTERS.find(letter) + 1 for letter in anyascii(word).lower()]


def _phonemes(word: str) -> list[int]:
    return [PHONEMES.find(sound) + 1 for term in terms(spoken(word)) for sound in phonemes(term)]


@cache
def _hyphenator() -> Pyphen:
    return Pyphen(lang="en_US")


def _syllables(word: str) -> list[int]:
    syllables = (s for term in terms(spoken(word)) for s in _hyphenator().inserted(term).split("-"))
    return [zlib.crc32(syllable.encode()) % SYLLABLE_SLOTS + 1 for syllable in syllables]


UNITS = {
    "characters": Unit(len(CHARACTERS), 16, _characters),
    "phonemes": Unit(len(PHONEMES), 14, _phonemes),
    "syllables": Unit(SYLLABLE_SLOTS, 6, _syllables),
}


@lru_cache(maxsize=150_000)
def _row(kind: str, word: str) -> list[int]:
    unit = UNITS[kind]
    return (unit.numbers(word) + [0] * unit.longest)[: unit.longest]


def spell(kind: str, words: Sequence[str]) -> NDArray[np.int64]:
    return np.array([_row(kind, word) for word in words], np.int64)
