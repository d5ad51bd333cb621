"""A recording as a row of sentences."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.core.transcript import Segment, WordRange
from earmark.text.excerpt import Excerpt
from earmark.text.sentences import transcript_sentences
from earmark.text.tokens import Token, tokens

STEM_LETTERS = 6


@dataclass(frozen=True)
class Talk:
    excerpt: Excerpt

    @cached_property
    def sentences(self) -> list[WordRange]:
        return list(transcript_sentences(self.excerpt.transcript))

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """The first word of each sentence, and then the number of words."""
        return np.array([*(first for first, _ in self.sentences), self.excerpt.last])

    @cached_property
    def segments(self) -> list[Segment]:
        """The one in which each sentence begins."""
        return [self.excerpt.segment(first) for first, _ in self.sentences]

    @cached_property
    def tokens(self) -> list[list[Token]]:
        """Those of each sentence."""
        written = [word.text for word in self.excerpt.transcript.words]
        return [tokens(written[first:last], first) for first, last in self.sentences]

    @cached_property
    def stems(self) -> NDArray[np.intp]:
        """A number for each term, which most forms of one word share."""
        return _numbered(token.term[:STEM_LETTERS] for own in self.tokens for token in own)

    @cached_property
    def sentence_of_term(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.tokens)), list(map(len, self.tokens)))

    @cached_property
    def speakers(self) -> NDArray[np.intp]:
        """A number for that of each sentence."""
        return _numbered(segment.speaker for segment in self.segments)

    @cached_property
    def are_questions(self) -> NDArray[np.bool_]:
        return np.array([bool(own and set(own[-1].after) & set("?؟")) for own in self.tokens])


def _numbered(values: Iterable[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
