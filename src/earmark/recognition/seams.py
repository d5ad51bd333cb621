"""Punctuation and capitals where two pieces meet.

A recogniser that hears one piece tends to open it with a capital and close it with a full stop.
So when it does not, that is good evidence that the sentence runs across the cut.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from earmark.recognition.hypotheses import Recognised
from earmark.text.sentences import LONG_PAUSE, ends_sentence

# A silence of this many seconds ends a sentence, unless something shows that it goes on.
PAUSE = 0.5
# Replies of fewer words are often written with no capital.
FEWEST_WORDS = 3


class Seams:
    """Mends the cuts of one run of speech, in order. It changes no word."""

    def __init__(self, language: str | None) -> None:
        self._dotted_i = "İ" if language in ("tr", "az") else "I"
        # How words were written inside sentences, which tells "will" from "Will" in any language.
        self._inside: Counter[str] = Counter()

    def mended(
        self, words: Sequence[Recognised], more: Sequence[Recognised]
    ) -> tuple[list[Recognised], list[Recognised]]:
        """The words before a cut, and those after it."""
        self._inside.update(_bare(b.text) for a, b in pairwise(more) if not ends_sentence(a.text))
        if not words or not more or more[0].start < words[-1].end:
            return list(words), list(more)
        last, first = self._meeting(words[-1], more)
        return [*words[:-1], last], [first, *more[1:]]

    def _meeting(
        self, last: Recognised, more: Sequence[Recognised]
    ) -> tuple[Recognised, Recognised]:
        first, pause = more[0], more[0].start - last.end
        if ends_sentence(last.text):
            has_plain_stop = last.text[-1] == "." and last.text[-2:-1].isalpha()
            goes_on = first.text[0].islower() and pause < 2 * PAUSE and len(more) >= FEWEST_WORDS
            if has_plain_stop and goes_on:
                return last._replace(text=last.text[:-1]), first
            if first.text.islower():
                initial = first.text[0].replace("i", self._dotted_i).title()
                return last, first._replace(text=initial + first.text[1:])
        elif pause < (LONG_PAUSE if last.text[-1] == "," else PAUSE):
            small = first.text[0].lower() + first.text[1:]
            if self._inside[_bare(small)] > self._inside[_bare(first.text)]:
                return last, first._replace(text=small)
        return last, first


def _bare(word: str) -> str:
    return word.rstrip(".,;:!?")
