"""Where chapters begin.

A logistic model says how likely each sentence is to open one. The likeliest are the candidates of
a semi-Markov random field, which also weighs each chapter's length and how much its words hang
together. The borders are then those that put the most pairs of words on the right sides.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.core.arrays import Floats
from earmark.questions.chapters.signs import cues, signs
from earmark.questions.chapters.talk import Talk
from earmark.questions.chapters.weights import Weights

# In words. A meeting of this length has about so many subjects, and a longer one a few more.
USUAL_MEETING, USUAL_COUNT, GROWTH = 8000, 4.6, 0.15
# Bounds on the average length, for recordings that are far shorter or longer than meetings.
SHORTEST, LONGEST = 200, 4000
MOST_CHAPTERS = 100
# No chapter is shorter than this share of the average.
LEAST_SHARE = 0.3
# Beyond the longest meeting that it learnt from, the field would leave hours on one subject whole.
# There a chapter loses much by having more than so many times the longest average.
LONGEST_MEETING, MOST_TIMES, TOO_LONG = 24_000, 2.5, 100
CANDIDATES_A_CHAPTER, MOST_CANDIDATES = 18, 600

Numbers = NDArray[np.intp]


class Lattice(NamedTuple):
    """The sentences that may open a chapter, then the end; and the traits of each pair of them."""

    sentences: Numbers
    traits: Floats


def borders(talk: Talk, weights: Weights, count: int | None = None) -> list[int]:
    """The first sentence of each chapter, and then the number of sentences."""
    words = int(talk.starts[-1])
    if count == 1 or (not count and words < 2 * SHORTEST):
        return [0, len(talk.sentences)]
    sentences, traits = lattice(talk, openings(talk, weights), count)
    places = talk.starts[sentences]
    longest = MOST_TIMES * max(LONGEST, words / (count or MOST_CHAPTERS))
    longest = longest if words > LONGEST_MEETING else np.inf
    scores = traits @ weights.chapters - TOO_LONG * (places - places[:, None] > longest)
    if not count:
        expected = round(chances(scores)[0].sum())
        count = min(max(expected, words // LONGEST, 1), words // SHORTEST)
    count = min(count, len(sentences) - 1, MOST_CHAPTERS)
    chosen = _best_cut(places, _chances_given(scores, count), count, longest)
    return [int(sentences[at]) for at in chosen]


def openings(talk: Talk, weights: Weights) -> Floats:
    """Each sentence's share of the chances that a chapter opens."""
    scores = signs(talk) @ weights.signs
    if talk.excerpt.transcript.language in ("en", None):
        numbers = {word: number for number, word in enumerate(weights.cues)}
        table = np.pad(list(weights.cues.values()), ((0, 1), (0, 0)))
        scores += sum(table[found, n].sum(1) for n, found in enumerate(cues(talk, numbers)))
    shares: Floats = np.exp(scores - np.logaddexp.reduce(scores))
    return shares


def lattice(talk: Talk, shares: Floats, count: int | None = None) -> Lattice:
    words = talk.starts[-1]
    usual = max(USUAL_COUNT * (words / USUAL_MEETING) ** GROWTH, words / LONGEST)
    usual = count or min(usual, words / SHORTEST)
    sentences = _candidates(talk, shares, min(int(usual * CANDIDATES_A_CHAPTER), MOST_CANDIDATES))
    places = talk.starts[sentences]
    nearest = np.searchsorted((places[:-1] + places[1:]) / 2, talk.starts[:-1])
    opens = np.log(np.bincount(nearest, shares, len(places)) * usual + 1e-6)
    opens[-1] = 0
    length = np.log(np.maximum(places - places[:, None], 1) * usual / words)
    is_first, is_last = (places == 0)[:, None], places == words

    counts = np.zeros((len(places) - 1, talk.stems.max(initial=0) + 1), np.float32)
    np.add.at(counts, (sentences.searchsorted(talk.sentence_of_term, "right") - 1, talk.stems), 1)
    counts = counts[:, np.count_nonzero(counts, axis=0) > 1]
    rare = np.sqrt(counts) * np.log(len(places) / np.count_nonzero(counts, axis=0))
    cohesion = [_cohesion(rows, places) for rows in (rare, counts / np.sqrt(counts.sum(0) + 5))]
    traits: list[ArrayLike] = [
        1,
        opens,
        length,
        length**2,
        length * is_first,
        length * is_last,
        *cohesion,
    ]
    return Lattice(sentences, np.stack(np.broadcast_arrays(*traits), -1))


def chances(scores: Floats) -> tuple[Floats, float]:
    """That each pair of candidates bounds a chapter; and the log of the sum over all cuts."""
    size = len(scores)
    before, after = np.zeros(size), np.zeros(size)
    for at in range(1, size):
        before[at] = np.logaddexp.reduce(before[:at] + scores[:at, at])
        after[-at - 1] = np.logaddexp.reduce(after[-at:] + scores[-at - 1, -at:])
    logs = before[:, None] + scores + after - before[-1]
    return np.triu(np.exp(np.minimum(logs, 0)), 1), before[-1]


def _chances_given(scores: Floats, count: int) -> Floats:
    """With the bonus for each chapter at which about so many are expected."""
    low, high, bonus = -32.0, 32.0, 0.0
    while abs((found := chances(scores + bonus)[0]).sum() - count) > 0.5 and high - low > 0.1:
        low, high = (bonus, high) if found.sum() < count else (low, bonus)
        bonus = (low + high) / 2
    return found


def _candidates(talk: Talk, shares: Floats, most: int) -> Numbers:
    """The likeliest sentences, with some words between each and the next."""
    starts, words = talk.starts[:-1], talk.starts[-1]
    apart, sums = words / most / 1.3, np.insert(shares.cumsum(), 0, 0)
    around = (
        sums[starts.searchsorted(starts + 30, "right")] - sums[starts.searchsorted(starts - 30)]
    )
    is_free, chosen = (starts > apart / 2) & (starts < words - apart / 2), [0, len(starts)]
    for at in np.argsort(-(around + shares), kind="stable").tolist():
        if is_free[at]:
            chosen.append(at)
            is_free &= abs(starts - starts[at]) >= apart
    return np.sort(chosen)


def _cohesion(rows: Floats, places: Numbers) -> Floats:
    """How far the words between each pair of places stand out from the recording's, together."""
    sizes = np.diff(places)
    rows = rows - np.outer(sizes, rows.sum(0) / places[-1]).astype(np.float32)
    products = np.pad((rows @ rows.T).astype(np.float64).cumsum(0).cumsum(1), (1, 0))
    squares = np.diag(products) + np.diag(products)[:, None] - 2 * products
    usual = ((rows**2).sum(1) / sizes).mean() + 1e-6
    found: Floats = squares / np.maximum(places - places[:, None], 1) / usual
    return found


def _best_cut(places: Numbers, likely: Floats, count: int, longest: float) -> list[int]:
    """The cut that is expected to join the most pairs of words that belong together."""
    average = places[-1] / count
    joined = np.flip(np.flip(likely, 1).cumsum(1), 1).cumsum(0)
    apart = min(average / 2, longest / 8)
    lefts = np.linspace(0, places[-1] - apart, 100 * count, endpoint=False)
    rights = lefts + apart
    together = joined[places.searchsorted(lefts, "right") - 1, places.searchsorted(rights)]
    sums = np.insert((2 * together - 1).cumsum(), 0, 0)
    first = lefts.searchsorted(places)[:, None]
    gains = sums[np.maximum(rights.searchsorted(places, "right"), first)] - sums[first]
    # Of cuts that are as good, the one with the likelier borders is taken.
    gains += 2 * likely.sum(0)
    lengths = places - places[:, None]
    is_odd = (lengths < LEAST_SHARE * average) | (lengths > longest)
    gains = np.where(lengths > 0, gains - 1e6 * is_odd, -np.inf)
    best, earlier = gains[0], []
    for _ in range(count - 1):
        totals = best[:, None] + gains
        earlier.append(totals.argmax(0))
        best = totals.max(0)
    chosen = [len(places) - 1]
    for own in reversed(earlier):
        chosen.append(own[chosen[-1]])
    return [0, *reversed(chosen)]
