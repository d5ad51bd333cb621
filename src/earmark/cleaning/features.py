"""What the cleaner's network sees of each word."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from earmark.text.sentences import ends_sentence
from earmark.text.terms import terms

KEEP, FILLER, REPAIR = range(3)
# The first entries of every vocabulary.
NOTHING, UNKNOWN, DIGITS = range(3)
RESERVED = ("", "<unknown>", "<digits>")
# How far a word is compared with others: for being the same, and for being a start or a soundalike.
FAR, NEAR = 20, 6
_EDGES = re.compile(r"(\W*)(.*?)(\W*)", re.S)
SHAPES = 8
CLUES = SHAPES + 2 * FAR + 3 * NEAR


class Parts(NamedTuple):
    """A word between its punctuation. `form` has no case or apostrophes."""

    before: str
    core: str
    after: str
    form: str


@lru_cache(maxsize=100_000)
def parts(word: str) -> Parts:
    match = _EDGES.fullmatch(word)
    assert match
    return Parts(match[1], match[2], match[3], "".join(terms(word)))


def pairs(forms: Sequence[str]) -> list[str]:
    """Neighbouring Chinese characters, which may be a word."""
    return ["" if a.isascii() or b.isascii() else a + b for a, b in pairwise(forms)]


@lru_cache(maxsize=100_000)
def _shape(word: str) -> tuple[bool, ...]:
    before, core, after, form = parts(word)
    return (
        core[:1].isupper(),
        bool(before),
        bool(set(after) & set(",，")),
        bool(set(after) & set('、;:；：)）”"》')),
        ends_sentence(word),
        bool(set(after) & set("?？")),
        bool(re.search(r"[-–—…]|\.\.", after)),
        len(form) < 3,
    )


def entries(words: Sequence[str], language: str = "") -> list[str]:
    """The words' names in the vocabulary. English and Mandarin need no `language`."""
    if language:
        return [f"{language}:{parts(word).core.lower()}" for word in words]
    return [parts(word).form for word in words]


def inputs(
    words: Sequence[str], vocabulary: Mapping[str, int], language: str = ""
) -> dict[str, NDArray[Any]]:
    forms = [parts(word).form for word in words]
    own = [
        DIGITS if form[:1].isdigit() else vocabulary.get(entry, UNKNOWN)
        for form, entry in zip(forms, entries(words, language), strict=True)
    ]
    joined = [NOTHING, *(vocabulary.get(pair, NOTHING) for pair in pairs(forms)), NOTHING]
    return {"ids": np.array([own, joined[:-1], joined[1:]], np.int64).T, "clues": clues(words)}


def clues(words: Sequence[str]) -> NDArray[np.bool]:
    """Each word's shape, and which words around it are the same, start it or sound like it."""
    forms = [parts(word).form for word in words]
    padded = np.array([""] * FAR + forms + [""] * FAR)
    around = np.lib.stride_tricks.sliding_window_view(padded, 2 * FAR + 1)
    middle, ahead = around[:, FAR, None], around[:, FAR + 1 : FAR + 1 + NEAR]
    sounds = np.array([anyascii(form)[:3] if form.isascii() else anyascii(form) for form in forms])
    sounds_ahead = np.lib.stride_tricks.sliding_window_view(
        np.append(sounds, [""] * NEAR), NEAR + 1
    )
    found = (
        np.array(list(map(_shape, words))),
        np.delete(around == middle, FAR, axis=1),
        np.strings.startswith(ahead, middle),
        np.strings.startswith(middle, ahead) & (ahead != ""),
        sounds_ahead[:, 1:] == sounds[:, None],
    )
    return np.concatenate(found, axis=1)
