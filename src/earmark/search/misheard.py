"""The runs of a transcript's terms that sound like a name."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.core.transcript import WordRange
from earmark.search.concordance import Concordance
from earmark.text.everyday import is_everyday
from earmark.text.matcher import Sounds, pronounced
from earmark.text.soundalikes import MORE_FOR_NAMES, TOLERANCE
from earmark.text.terms import terms

# A name may be heard as so many more words than it has.
MORE_WORDS = 2
# Everyday words are mostly what they seem, and get this share of the tolerance.
FOR_EVERYDAY = 0.5


def misheard(concordance: Concordance, names: Sequence[str]) -> list[tuple[float, WordRange, str]]:
    """How far apart each sounds, its words and its terms. The closest come first."""
    entries, codes = concordance.unpacked()
    listed = (entry.decode().partition(" ")[0] for entry in entries)
    said = ["" if term[0] in "#@" else term for term in listed]
    sounds = Sounds(said)
    codes, words = codes[len(concordance.covered) :], concordance.term_words()

    def runs(
        name: str, count: int, floor: NDArray[np.float64]
    ) -> Iterator[tuple[float, WordRange, str]]:
        size = len(pronounced(name))
        tolerance = TOLERANCE + MORE_FOR_NAMES - 1 / max(size, 2)
        every = sliding_window_view(codes, count)
        (starts,) = (floor <= tolerance).nonzero()
        starts = starts[abs(sounds.sizes[every[starts]].sum(1) - size) <= size * TOLERANCE]
        if not len(starts):
            return
        rows, kinds = np.unique(every[starts], axis=0, return_inverse=True)
        spans = [(at, at + count) for at in range(0, rows.size, count)]
        heard = Sounds([said[code] for code in rows.flat], spans)
        apart = Sounds([name]).apart(heard)[0, kinds.ravel()]
        for at, own in zip(starts[apart < tolerance], apart[apart < tolerance], strict=True):
            text = " ".join(said[code] for code in every[at])
            if own < tolerance * FOR_EVERYDAY or not is_everyday(text):
                yield float(own), (int(words[at]), int(words[at + count - 1]) + 1), text

    def floors(name: str) -> list[NDArray[np.float64]]:
        return sounds.least_apart(name, codes, min(len(terms(name)) + MORE_WORDS, len(codes)))

    return sorted(
        found
        for name in dict.fromkeys(filter(terms, names if len(codes) else ()))
        for count, floor in enumerate(floors(name), 1)
        for found in runs(name, count, floor)
    )
