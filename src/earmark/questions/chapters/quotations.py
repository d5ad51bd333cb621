"""Choosing the sentences that best stand for a chapter."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from earmark.core.arrays import Floats
from earmark.core.transcript import WordRange
from earmark.questions.chapters.key_terms import Sentences, Stems
from earmark.questions.chapters.talk import Talk
from earmark.questions.chapters.vocabulary import Item
from earmark.text.sentences import ends_sentence, is_new_turn

# A quotation that is shorter or longer than this, in words, loses by it.
FEWEST_WORDS, MOST_WORDS = 14, 40
MOST_SENTENCES = 3
# What is left of the score for each stumble, for a question, and for a sentence that breaks off.
STUMBLE, QUESTION, BROKEN = 0.85, 0.6, 0.6
# How much it counts that the passage around it is like the whole chapter.
CENTRALITY = 2.0


def centralities(
    talk: Talk, chapter: range, passages: NDArray[np.integer], vectors: NDArray[np.floating]
) -> Floats:
    """For each sentence of the chapter, how near its passage is in meaning to the others'."""
    middles, starts = passages.mean(1), talk.starts[chapter.start : chapter.stop + 1]
    nearest = np.searchsorted(middles[:-1] + middles[1:], starts[:-1] + starts[1:])
    own = vectors[nearest].astype(np.float32)
    centre = np.diff(starts) @ own
    found: Floats = own @ centre / (np.linalg.norm(centre) + 1e-9)
    return found


def quotation(
    talk: Talk, chapter: range, said: Sentences, scores: dict[Stems, float], centrality: Floats
) -> tuple[WordRange, float]:
    """With its score. `said` has the items of all the recording's sentences."""

    def score(run: range) -> float:
        items = [item for at in run for item in said[at]]
        words = [item for item in items if item.stem]
        telling = sum(scores.get((stem,), 0) ** 0.5 for stem in {item.stem for item in words})
        size = max(len(words), 1)
        fit = min(size / FEWEST_WORDS, 1, MOST_WORDS / size) / max(size, FEWEST_WORDS) ** 0.5
        central = np.exp(CENTRALITY * (centrality[run.start - chapter.start] - 1))
        return float((telling + 0.01) * fit * central * _polish(talk, run, words))

    best = max(_runs(talk, chapter, said), key=score)
    return (int(talk.starts[best.start]), int(talk.starts[best.stop])), score(best)


def _runs(talk: Talk, chapter: range, said: Sentences) -> Iterator[range]:
    """Each sentence, and while that is short the same speaker's next, if both say something."""
    for first in chapter:
        yield range(first, first + 1)
        for last in range(first + 1, min(first + MOST_SENTENCES, chapter.stop)):
            is_short = sum(len(said[at]) for at in range(first, last)) < FEWEST_WORDS
            say_something = all(_says_something(said[at]) for at in (first, last))
            before = talk.excerpt.segment(talk.starts[last] - 1)
            if not (is_short and say_something) or is_new_turn(before, talk.segments[last]):
                break
            yield range(first, last + 1)


def _says_something(sentence: Sequence[Item]) -> bool:
    return sum(bool(item.stem) for item in sentence) > 3 and any(item.weight for item in sentence)


def _polish(talk: Talk, run: range, words: Sequence[Item]) -> float:
    """Up to 1, for a whole statement that is fluent and was clearly heard."""
    heard = talk.excerpt.words(talk.starts[run.start], talk.starts[run.stop])
    stumbles = sum(item.is_hesitation for item in words)
    stumbles += sum(
        other.stem.startswith(one.stem) and len(one.stem) > 1 for one, other in pairwise(words)
    )
    is_whole = ends_sentence(heard[-1].text) and not heard[0].text[0].islower()
    # A very long sentence is cut into several, and Chinese has no capitals to show it.
    if run.start and talk.speakers[run.start - 1] == talk.speakers[run.start]:
        (before,) = talk.excerpt.words(talk.starts[run.start] - 1, talk.starts[run.start])
        is_whole &= ends_sentence(before.text)
    sure = fmean(1 if word.confidence is None else word.confidence for word in heard)
    is_question = talk.are_questions[run.start : run.stop].any()
    return float(
        STUMBLE**stumbles * (QUESTION if is_question else 1) * (1 if is_whole else BROKEN) * sure
    )
