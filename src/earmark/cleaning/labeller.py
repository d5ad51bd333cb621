"""The trained network, which says how likely each word is to be a filler or a repair."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from earmark.cleaning.features import FILLER, inputs
from earmark.core.arrays import Floats
from earmark.core.errors import ModelError
from earmark.models.catalogue import CLEANER
from earmark.models.runtime import in_parallel, loaded
from earmark.models.sessions import Session
from earmark.models.store import shipped
from earmark.text.terms import FUNCTION_WORDS

# Long speech is labelled so many words at a time, with some more in view on either side.
WINDOW, MARGIN = 80, 20
# The share of talk that is cut, and how many words of evidence that figure is worth.
USUAL_RATE, USUAL_WORDS, WARINESS = 0.08, 20, 2


class Labeller:
    def __init__(self, path: Path) -> None:
        try:
            self._session = Session(path)
            entries = self._session.notes["vocabulary"].split("\n")
        except (ModelError, KeyError) as error:
            raise ModelError(
                f"{path} is not a cleaner. Name a file that `earmark train cleaner` wrote."
            ) from error
        self.vocabulary = {entry: number for number, entry in enumerate(entries)}

    def __call__(self, words: Sequence[str], language: str = "") -> Floats:
        """Each word's chance of each label."""
        window, firsts = partial(self._window, words, language), range(0, len(words), WINDOW)
        return np.concatenate(list((in_parallel if firsts[2:] else map)(window, firsts)))

    def _window(self, words: Sequence[str], language: str, first: int) -> Floats:
        lead = min(first, MARGIN)
        said = words[first - lead : first + WINDOW + MARGIN]
        seen = inputs(said, self.vocabulary, language)
        (scores,) = self._session(**{name: seen[name][None] for name in self._session.inputs})
        return _for_this_speaker(said, np.exp(scores[0]))[lead : lead + WINDOW]


def _for_this_speaker(words: Sequence[str], chances: Floats) -> Floats:
    """Where the words around are fluent, as in a script, a doubtful cut is likelier a mistake."""
    expected = chances[:, FILLER:].sum() + USUAL_RATE * USUAL_WORDS
    rate = expected / (len(chances) + USUAL_WORDS)
    # Even a fluent speaker says "the the".
    is_single = [a != b or a not in FUNCTION_WORDS for a, b in pairwise([*words, ""])]
    chances[is_single, FILLER:] *= min(rate / USUAL_RATE, 1) ** WARINESS
    chances /= chances.sum(1, keepdims=True)
    return chances


_load = loaded(Labeller)


def load() -> Labeller:
    return _load(shipped(CLEANER))
