"""Signs that a new subject begins with a sentence. All but the cue words hold in any language."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.core.arrays import Floats
from earmark.questions.chapters.talk import Talk

# Where cue words are looked for, in terms from the start of a sentence.
CUE_WINDOWS = ((0, 15), (0, 60), (-30, 0))
# The rest count words.
BLOCK, FORGOTTEN, OPENING = 250, 1000, 300
COLUMNS = 512


def signs(talk: Talk) -> Floats:
    """A row for each sentence. They are relative to the recording's own usual values."""
    starts = talk.starts
    columns = [
        *map(_standardised, _wording(talk)),
        *_speaking(talk),
        np.exp(-starts[:-1] / OPENING),
        np.exp((starts[:-1] - starts[-1]) / OPENING),
    ]
    found = np.array(columns, np.float32).T
    centred: Floats = found - found.mean(0)
    return centred


def cues(talk: Talk, numbers: Mapping[str, int]) -> Iterator[NDArray[np.intp]]:
    """For each window and sentence, the numbers of the cue words there, once each, and -1s."""
    said = np.array([*(numbers.get(token.term, -1) for own in talk.tokens for token in own), -1])
    firsts = talk.sentence_of_term.searchsorted(np.arange(len(talk.sentences)))
    for window in CUE_WINDOWS:
        found = np.sort(said[np.clip(firsts[:, None] + np.arange(*window), -1, len(said) - 1)])
        yield np.where(np.diff(found, prepend=-1) > 0, found, -1)


def _wording(talk: Talk) -> Iterator[Floats]:
    stems, sentences, lengths = talk.stems, talk.sentence_of_term, np.diff(talk.starts)
    places, counts = talk.starts[sentences], np.bincount(stems)
    blocks = talk.starts[-1] // BLOCK + 1
    spread = np.bincount(np.unique(stems * blocks + places // BLOCK) // blocks)
    weights = np.log((blocks + 1) / (spread + 0.5)) * (counts > 1)
    # Stems share columns, so that ten hours fit in memory.
    columns = np.argsort(np.argsort(-counts, kind="stable")) % COLUMNS
    rows = np.zeros((len(lengths), COLUMNS), np.float32)
    np.add.at(rows, (sentences, columns[stems]), weights[stems])
    rows -= np.outer(lengths, rows.sum(0) / lengths.sum())
    yield from (_cosines(*sides) for sides in _sides(talk, rows, 60, 200, 600, 1500))

    order, is_fresh = np.argsort(stems, kind="stable"), np.ones(len(stems), bool)
    is_fresh[order[1:]] = (np.diff(stems[order]) > 0) | (np.diff(places[order]) > FORGOTTEN)
    yield from _rates(talk, np.bincount(sentences, is_fresh, len(lengths)), 30, 100, 300)
    yield from _rates(talk, np.ones(len(lengths)), 30, 150)
    yield from _rates(talk, talk.are_questions, 30, 150)


def _speaking(talk: Talk) -> Iterator[Floats]:
    lengths, starts = np.diff(talk.starts), talk.starts[:-1]
    rows = np.eye(talk.speakers.max() + 1, dtype=np.float32)[talk.speakers] * lengths[:, None]
    yield np.diff(talk.speakers, prepend=-1) != 0
    for before, after in _sides(talk, rows, 50, 200, 800):
        yield _cosines(np.sqrt(before), np.sqrt(after))
        yield from (side.max(1) / (side.sum(1) + 1) for side in (before, after))
    # Whoever opens and closes a meeting is likely to move it on, too.
    at_edges = rows[(starts < OPENING) | (starts > talk.starts[-1] - OPENING)].sum(0)
    chairs = (at_edges / at_edges.sum())[talk.speakers]
    yield chairs
    yield from _rates(talk, chairs * lengths, 30, 150)


def _sides(talk: Talk, rows: NDArray[Any], *reaches: int) -> Iterator[tuple[Floats, Floats]]:
    """For each reach, the sums over so many words before each sentence, and from it on."""
    sums, starts = np.insert(rows.cumsum(0), 0, 0, axis=0), talk.starts
    for reach in reaches:
        first = np.maximum(starts.searchsorted(starts[:-1] - reach, "right") - 1, 0)
        last = np.minimum(starts.searchsorted(starts[:-1] + reach), len(rows))
        yield sums[:-1] - sums[first], sums[last] - sums[:-1]


def _rates(talk: Talk, counts: NDArray[np.generic], *reaches: int) -> Iterator[Floats]:
    """How many there are to a word, on each side. A few usual words steady the short sides."""
    rows = np.column_stack([counts, np.diff(talk.starts)]).astype(np.float64)
    usual = 10 * rows.sum(0) / talk.starts[-1]
    for sides in _sides(talk, rows, *reaches):
        yield from (np.divide(*(side + usual).T) for side in sides)


def _cosines(one: Floats, other: Floats) -> Floats:
    pairs = (one, other), (one, one), (other, other)
    across, first, second = (np.einsum("sc,sc->s", *pair) for pair in pairs)
    found: Floats = across / np.sqrt(first * second + 1e-9)
    return found


def _standardised(values: Floats) -> Floats:
    found: Floats = values / (values.std() + 1e-4)
    return found
