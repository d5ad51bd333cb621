"""What a recording is about: its chapters, each with key terms and a quotation."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from earmark.core.errors import InputError
from earmark.core.transcript import Hit, WordRange
from earmark.questions.chapters.borders import MOST_CHAPTERS, borders
from earmark.questions.chapters.key_terms import Stems, Terms
from earmark.questions.chapters.quotations import centralities, quotation
from earmark.questions.chapters.talk import Talk
from earmark.questions.chapters.vocabulary import Vocabulary
from earmark.questions.chapters.weights import shipped
from earmark.search.queries import hit
from earmark.text.excerpt import Excerpt


@dataclass(frozen=True, slots=True)
class Chapter:
    """A stretch of a recording with one subject. Its `quotation` is one speaker's words."""

    start: float | None
    end: float | None
    word_range: WordRange
    key_terms: tuple[str, ...]
    quotation: Hit


def overview(
    whole: Excerpt,
    passages: NDArray[np.integer],
    vectors: NDArray[np.floating],
    count: int | None = None,
) -> list[Chapter]:
    """`passages` has the range of words of each of the `vectors`."""
    if count is not None and not 1 <= count <= MOST_CHAPTERS:
        raise InputError(f"Cannot make {count} chapters. Ask for 1 to {MOST_CHAPTERS}.")
    talk = Talk(whole)
    if not len(talk.stems):
        return []
    chapters = [range(*pair) for pair in pairwise(borders(talk, shipped(), count))]
    vocabulary = Vocabulary()
    said = [
        vocabulary(whole.text(*words), segment.language or whole.transcript.language)
        for words, segment in zip(talk.sentences, talk.segments, strict=True)
    ]
    terms = [Terms(said[chapter.start : chapter.stop]) for chapter in chapters]
    everywhere = Counter[Stems]()
    for own in terms:
        everywhere.update(own.counts)
    found = []
    for chapter, own in zip(chapters, terms, strict=True):
        scores, centrality = own.scores(everywhere), centralities(talk, chapter, passages, vectors)
        quoted, score = quotation(talk, chapter, said, scores, centrality)
        words = int(talk.starts[chapter.start]), int(talk.starts[chapter.stop])
        found.append(
            Chapter(*whole.times(*words), words, own.key_terms(scores), hit(whole, *quoted, score))
        )
    return found
