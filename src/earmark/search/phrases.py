"""Exact phrases in a query."""

import re
from collections.abc import Sequence

import numpy as np

from earmark.search.concordance import NOWHERE, Concordance, Spans
from earmark.search.passages import LONGEST
from earmark.search.patterns import Pattern, occurrences

QUOTES = '"“”„«»「」'
PHRASE = re.compile(r'["“”„«»「]([^"“”„«»「」]+)["“”«»」]')


def saying(concordance: Concordance, phrases: Sequence[Pattern]) -> Spans:
    """The words of each first phrase and the nearest of the rest, if one speaker says them all."""
    anchors = found = occurrences(phrases[0], concordance)
    for phrase in phrases[1:]:
        if not len(anchors) or not len(others := occurrences(phrase, concordance)):
            return NOWHERE
        after = others[:, 0].searchsorted(anchors[:, 0])
        sides = [others.take(at, axis=0, mode="clip") for at in (after - 1, after)]
        one, other = (np.sort(np.hstack([found, side]))[:, [0, -1]] for side in sides)
        found = np.where(_size(concordance, one) <= _size(concordance, other), one, other)
    return found[_size(concordance, found)[:, 0] <= LONGEST] if len(phrases) > 1 else found


def _size(concordance: Concordance, words: Spans) -> Spans:
    """As a column. A range with two speakers is too long, whatever its length."""
    return np.where(concordance.are_in_one_turn(words)[:, None], np.diff(words), LONGEST + 1)
