"""How far apart texts sound: the one measure of whether one may be a mishearing of another."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, extract

from earmark.text.numbers import spoken
from earmark.text.phonemes import BROAD, phonemes
from earmark.text.terms import terms

# A long list is first cut down to so many entries, in which at most this share of letters differs.
SHORTLIST, MOST_RESPELLED = 10, 1 / 3


@lru_cache(maxsize=50_000)
def _views(text: str) -> tuple[str, str, str]:
    said = terms(spoken(text))
    sound = "".join(map(phonemes, said))
    return sound, sound.translate(BROAD), anyascii("".join(said)).lower()


def pronounced(text: str) -> str:
    return _views(text)[0]


def _joined(parts: list[str], runs: Sequence[tuple[int, int]]) -> list[str]:
    whole, edges = "".join(parts), [0, *accumulate(map(len, parts))]
    return [whole[edges[first] : edges[last]] for first, last in runs]


class Sounds:
    """Texts by their phonemes, those phonemes' broad classes, and their letters.

    With `runs`, it holds those ranges of the texts instead, each run together.
    """

    def __init__(self, texts: Sequence[str], runs: Sequence[tuple[int, int]] | None = None) -> None:
        views = list(map(_views, texts))
        self._views = [[view[kind] for view in views] for kind in range(3)]
        if runs is not None:
            self._views = [_joined(parts, runs) for parts in self._views]

    @cached_property
    def sizes(self) -> NDArray[np.float32]:
        """In phonemes."""
        return np.array(list(map(len, self._views[0])), np.float32)

    def apart(self, others: "Sounds") -> NDArray[np.float32]:
        """From 0 to 1, for each of these and each of the others."""
        pairs = zip(self._views, others._views, strict=True)
        total = sum(cdist(*pair, scorer=Levenshtein.normalized_distance) for pair in pairs)
        return np.divide(total, len(self._views), dtype=np.float32)

    def least_apart(
        self, text: str, order: NDArray[np.intp], most: int
    ) -> list[NDArray[np.float64]]:
        """A quick floor for `apart`, from the symbols that are shared in whatever order.

        For each count from 1 to `most`, it is of every run of so many of these, taken in `order`.
        """
        floors = [np.zeros(len(order) - fewer) for fewer in range(most)]
        for own, view in zip(_views(text), self._views, strict=True):
            symbols, wanted = np.unique(_code_points(own), return_counts=True)
            sizes, points = np.array(list(map(len, view))), _code_points("".join(view))
            owners = np.arange(len(view)).repeat(sizes)
            held = [np.bincount(owners[points == one], minlength=len(view)) for one in symbols]
            so_far = np.zeros((1 + len(held), 1 + len(order)), np.int32)
            np.array([sizes, *held], np.int32).take(order, 1).cumsum(1, np.int32, so_far[:, 1:])
            limits = wanted[:, None].astype(np.int32)
            for count, floor in enumerate(floors, 1):
                runs = so_far[:, count:] - so_far[:, :-count]
                longest, shared = runs[0].clip(len(own)), np.minimum(runs[1:], limits).sum(0)
                floor += (longest - shared) / longest.clip(1)
        return [floor / len(self._views) for floor in floors]


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def spelled_like(heard: str, entries: Sequence[str], share: float) -> dict[str, int]:
    """The entries in which at most this share of its letters differ, and how many. Fewest first."""
    most = int(len(heard) * share)
    close = extract(heard, entries, scorer=Levenshtein.distance, score_cutoff=most, limit=SHORTLIST)
    return {entry: int(edits) for entry, edits, _ in close}


def nearest(heard: str, entries: Sequence[str]) -> dict[str, float]:
    """How far apart it sounds from each of the few entries that are spelled most like it."""
    shortlist = list(spelled_like(heard, entries, MOST_RESPELLED))
    return dict(zip(shortlist, Sounds([heard]).apart(Sounds(shortlist))[0].tolist(), strict=True))
