"""A recording as a row of sentences, with what the locator needs to know of each."""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from earmark.core.arrays import Floats
from earmark.text.excerpt import Excerpt
from earmark.text.sentences import transcript_sentences
from earmark.text.terms import FUNCTION_WORDS, terms

# Each neighbourhood of a sentence, as the words before and after it that belong to it.
REACHES = ((0, 0), (25, 25), (80, 0), (0, 80), (250, 0), (0, 250), (700, 0), (0, 700))
STEM_LETTERS = 6
_ENDING = re.compile(r"(?<=...)(?:ie[sd]|ings?|ed|es?|ly|y|(?<!s)s)$")
_BETWEEN_INITIALS = re.compile(r"(?<=[A-Z])[._](?=[A-Z](?![a-z]))")


def stem(term: str) -> str:
    """A key that most forms of a word share. Cutting it short serves languages besides English."""
    return _ENDING.sub("", term)[:STEM_LETTERS]


@lru_cache(100_000)
def stems(text: str) -> tuple[str, ...]:
    return tuple(
        stem(term) for term in terms(_BETWEEN_INITIALS.sub("", text)) if term not in FUNCTION_WORDS
    )


class Outline:
    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt, offset = excerpt, excerpt.first
        self.ranges = [
            (offset + a, offset + b) for a, b in transcript_sentences(excerpt.transcript)
        ]
        segments = excerpt.transcript.segments
        said_by = [segment.speaker or "" for segment in segments for _ in segment.words]
        self.speakers = [said_by[first - excerpt.first] for first, _ in self.ranges]
        self.stems = [
            [stem for word in excerpt.words(*own) for stem in stems(word.text)]
            for own in self.ranges
        ]
        self.places: dict[str, list[int]] = defaultdict(list)
        for number, own in enumerate(self.stems):
            for one in own:
                self.places[one].append(number)
        self.starts, self.ends = np.array(self.ranges).reshape(-1, 2).T - excerpt.first
        self.lengths = self.ends - self.starts
        before, after = np.array(REACHES).T[..., None]
        self._lowest = np.searchsorted(self.ends, self.starts - before, "right")
        self._highest = np.searchsorted(self.starts, self.ends + after, "left")
        self.sizes = self.around(self.lengths)

    def around(self, values: NDArray[np.number]) -> Floats:
        """From a value for each sentence, their sum over each of its neighbourhoods."""
        so_far = np.concatenate([[0], np.cumsum(values)]).astype(np.float32)
        sums: Floats = (so_far[self._highest] - so_far[self._lowest]).T
        return sums

    def counts(self, stem: str) -> NDArray[np.intp]:
        return np.bincount(np.array(self.places.get(stem, ()), np.intp), minlength=len(self.ranges))
