"""A sentence's words as a reader would list them, and how much each says."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stopwordsiso import stopwords

from earmark.core.words import UNSPACED
from earmark.models.catalogue import VECTORS
from earmark.models.runtime import loaded
from earmark.models.store import prepare
from earmark.models.tokens import Splitter
from earmark.questions.chapters.talk import STEM_LETTERS
from earmark.questions.chapters.weights import shipped
from earmark.text.numbers import NUMBER_WORDS
from earmark.text.sounds import romanised
from earmark.text.terms import terms

# The encoders' tokens are numbered from the commonest, over a hundred languages. Up to the first
# of these numbers a word says nothing, and from the second it says all that a word can.
COMMON, RARE = 1000, 30_000
# So it is with the share of English meetings that a word is in.
ALWAYS_SAID, SELDOM_SAID = 0.85, 0.6
# The list of English stop words has "fire" and "bill" in it too.
LISTED_IN_ENGLISH = 0.3
MOST_TOKENS = 1000
_RUN = re.compile(rf"([{UNSPACED}]+)|(?:(?!--)[^\s—–…/{UNSPACED}])+")
# As in "l'eau" and "Maria's", but not "O'Brien" or the Uzbek "o'zbek".
_CLITIC = re.compile(r"(?i)(^(?:[cdjlmnst]|qu|\w+ll)['’](?=\w{3})|(?:n['’]t|['’]\w{1,2})$)")
_HESITATION = re.compile(r"[aeu]*[hm]+|m*hu[hm]|e+rm?|[эм]+|[嗯呃啊哦唉]+")


class Item(NamedTuple):
    """A word. Those that say nothing have a `weight` of 0, and marks have no `stem` either."""

    written: str
    stem: str = ""
    weight: float = 0.0
    is_hesitation: bool = False


@loaded
def _splitter(folder: Path) -> Splitter:
    return Splitter(folder, MOST_TOKENS)


@cache
def _stop_words(language: str | None) -> frozenset[str]:
    return frozenset("".join(terms(word)) for word in stopwords(language or "en"))


class Vocabulary:
    def __init__(self) -> None:
        self._split = _splitter(prepare(VECTORS))
        self._items, self._item = cache(self._items_of), cache(self._item_of)

    def __call__(self, text: str, language: str | None) -> list[Item]:
        return [item for run in _RUN.finditer(text) for item in self._items(run[0], language)]

    def _items_of(self, run: str, language: str | None) -> list[Item]:
        return [self._item(part, language) for part in self._parts(run) if part]

    def _parts(self, run: str) -> Iterator[str]:
        if re.match(f"[{UNSPACED}]", run):
            # The tokens are the nearest thing at hand to a dictionary of such a language's words.
            for start, end in dict.fromkeys(self._pieces(run)):
                # Many begin with the particle that joins a noun to the one before.
                yield from re.split("(^的)", run[start:end])
            return
        inner = [at for at, letter in enumerate(run) if unicodedata.category(letter)[0] in "LMN"]
        first, last = (inner[0], inner[-1] + 1) if inner else (0, 0)
        yield run[:first]
        yield from _CLITIC.split(run[first:last])
        yield run[last:]

    def _pieces(self, run: str) -> Iterator[tuple[int, int]]:
        encoding = self._split(run)
        pairs = zip(encoding.tokens[1:-1], encoding.offsets[1:-1], strict=True)
        return (span for token, span in pairs if token != "▁")

    def _item_of(self, written: str, language: str | None) -> Item:
        if (
            not (key := "".join(terms(written)))
            or _CLITIC.fullmatch(written)
            or written[-1] in "'’"
        ):
            return Item(written)
        is_hesitation = bool(_HESITATION.fullmatch(key)) and not written[1:].isupper()
        weight = 0.0 if is_hesitation else self._weight(written, key, language)
        return Item(written, key.removesuffix("s")[:STEM_LETTERS] or key, weight, is_hesitation)

    def _weight(self, written: str, key: str, language: str | None) -> float:
        is_short = len(romanised(key)) < 3 and key.isascii() and not written.isupper()
        if is_short or len(key) == len(key.encode()) == 1 or not any(map(str.isalpha, key)):
            return 0.0
        # A token that is only a space comes before those that are never first in a word.
        rank = min(
            math.prod(
                id
                for id, token in zip(own.ids[1:-1], own.tokens[1:-1], strict=True)
                if token != "▁"
            )
            for own in map(self._split, {written, written.lower()})
        )
        weight = _share(math.log(max(rank, 1)), math.log(COMMON), math.log(RARE))
        if language not in ("en", None):
            # A token such as "你就" is two stop words.
            parts = terms(written)
            listed = sum(part in _stop_words(language) for part in parts) / len(parts)
            return weight * (1 - listed**3) * (key not in _stop_words(language))
        said = shipped().chatter.get(key, 0)
        weight *= _share(said, ALWAYS_SAID, SELDOM_SAID) * (key not in NUMBER_WORDS)
        return weight * (LISTED_IN_ENGLISH if key in _stop_words(language) else 1)


def _share(value: float, none: float, whole: float) -> float:
    return min(max((value - none) / (whole - none), 0), 1)
