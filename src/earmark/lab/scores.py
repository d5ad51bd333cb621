"""Scores of answers, rankings and summaries, and confidence intervals for any score."""

import re
import string
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from earmark.lab.data.squad import Question
from earmark.text.terms import terms

_PUNCTUATION = str.maketrans("", "", string.punctuation)
RESAMPLES, RANKINGS = 2000, 500


@dataclass(frozen=True)
class Estimate:
    """A score and its 95% confidence interval. `f"{estimate:+.1f}"` formats all three."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def bootstrap(
    scores: ArrayLike, against: ArrayLike | None = None, *, groups: ArrayLike | None = None
) -> Estimate:
    """The mean of `scores`, or a ratio of sums if each is a pair (numerator, denominator).

    WER's pairs are (errors, words), and F1's are (2 * hits, given + wanted). With `against`,
    another system's scores on the same items, it is the paired difference. Items that are not
    independent, such as one paragraph's questions, share a label in `groups` and are drawn as one.
    """
    items = np.arange(len(np.asarray(scores))) if groups is None else np.asarray(groups)
    labels, group = np.unique(items, return_inverse=True)
    count = len(labels)
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    weights = np.vstack([np.ones(count), drawn])

    def resampled(system: ArrayLike) -> np.ndarray:
        table = np.asarray(system, float)
        parts = table.T if table.ndim == 2 else (table, np.ones(len(table)))
        above, below = (weights @ np.bincount(group, part) for part in parts)
        return np.asarray(above / np.where(below, below, 1))

    found = resampled(scores) - (0 if against is None else resampled(against))
    return Estimate(float(found[0]), *np.percentile(found[1:], [2.5, 97.5]).tolist())


def _tokens(text: str) -> list[str]:
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_PUNCTUATION)).split()


def _truths(question: Question) -> list[list[str]]:
    return [tokens for truth in question.answers if (tokens := _tokens(truth.text))] or [[]]


def exact_match(text: str, question: Question) -> float:
    """Empty text is the right answer to a question that has none."""
    return float(_tokens(text) in _truths(question))


def f1(text: str, question: Question) -> float:
    given = Counter(_tokens(text))
    return max(
        2 * (given & truth).total() / (given.total() + truth.total()) if given or truth else 1.0
        for truth in map(Counter, _truths(question))
    )


def audio_overlap(start: float, end: float, question: Question) -> float:
    """Seconds in both the answer and the truth, over seconds in either."""
    times = (truth.times for truth in question.answers if truth.times)
    shares = (
        max(min(end, last) - max(start, first), 0) / (max(end, last) - min(start, first) or 1)
        for first, last in times
    )
    return max(shares, default=0.0)


def average_precision(scores: ArrayLike, credits: ArrayLike, total: float | None = None) -> float:
    """`credits` are from 0 to 1, out of a `total` that there was to find. Ties rank together."""
    scores, credits = np.ravel(scores), np.ravel(credits).astype(float)
    _, rank, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    gains = np.bincount(rank, credits)
    area = (gains * gains.cumsum() / counts.cumsum()).sum()
    return round(float(area / ((credits.sum() if total is None else total) or 1)), 3)


def precision_estimate(
    scores: np.ndarray, truth: np.ndarray, against: np.ndarray | None = None
) -> Estimate:
    """Average precision, or its paired difference. It is no mean, so the rows are drawn anew."""

    def measured(rows: np.ndarray) -> float:
        other = 0 if against is None else average_precision(against[rows], truth[rows])
        return average_precision(scores[rows], truth[rows]) - other

    drawn = np.random.default_rng(0).integers(len(truth), size=(RANKINGS, len(truth)))
    low, high = np.percentile(list(map(measured, drawn)), [2.5, 97.5]).tolist()
    return Estimate(measured(np.arange(len(truth))), low, high)


def precision_by_chance(truth: np.ndarray) -> Estimate:
    """The average precision of random rankings: the median, and where 95% of them lie."""
    rankings = np.random.default_rng(0).random((RANKINGS, len(truth)))
    found = [average_precision(own, truth) for own in rankings]
    return Estimate(*np.percentile(found, [50, 2.5, 97.5]).tolist())


def rouge(text: str, truth: str, size: int) -> float:
    """ROUGE-N's F1, with no stemming."""
    given, wanted = (
        Counter(zip(*(said[at:] for at in range(size)), strict=False))
        for said in (terms(text), terms(truth))
    )
    return 2 * (given & wanted).total() / max(given.total() + wanted.total(), 1)
