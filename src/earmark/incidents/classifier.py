"""What one text says: how likely each type is, its status, and its places, hazards and numbers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from earmark.core.arrays import Floats
from earmark.entities import tagger
from earmark.incidents.cues import chance, pooled
from earmark.incidents.taxonomy import COUNT_KINDS, HAZARDS
from earmark.models.catalogue import INCIDENTS

# The model's scores: that relief is reported, that any type applies, and then each type.
RELIEF, RELEVANT, GIVEN_RELEVANT = 0, 1, slice(2, None)
# What a token may be marked as.
MARKS = (None, *HAZARDS, *COUNT_KINDS)
# Those that the encoder was trained on, and those of Earmark's own training that measure well.
READ_LANGUAGES = frozenset(
    """am ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn
    mr ms my nl no pl pt ro ru sk sl sq sr sv th tr ug uk ur uz vi yue zh""".split()
)


class Named(NamedTuple):
    """A place, with the chance that it is affected. A dateline, a donor or a football team is not.

    It is `spared` the types that only another clause has.
    """

    start: int
    end: int
    affected: float = 1.0
    spared: tuple[int, ...] = ()


class Mark(NamedTuple):
    """The characters that name a hazard, or that count people."""

    start: int
    end: int
    kind: str
    chance: float


class Reading(NamedTuple):
    """Probabilities, but for `statuses` (log-odds for each type) and the `cues`."""

    relevance: float
    relief: float
    types: Floats
    statuses: Floats
    cues: Floats
    places: Sequence[Named]
    marks: Sequence[Mark]

    def merged(self, other: "Reading", merge: Callable[[Any, Any], Any]) -> "Reading":
        relevance, relief, types, statuses, cues = map(merge, self[:5], other[:5])
        return Reading(relevance, relief, types, statuses, cues, self.places, self.marks)


def type_chances(scores: Floats) -> Floats:
    """From log-odds. The product is the paper's equation 1."""
    chances: Floats = chance(scores, np)
    return chances[..., [RELEVANT]] * chances[..., GIVEN_RELEVANT]


class Classifier:
    def __init__(self) -> None:
        self._tagger = tagger.load(INCIDENTS)

    def __call__(self, text: str) -> Reading:
        return self.each([text])[0]

    def each(self, texts: Sequence[str]) -> list[Reading]:
        return list(map(_reading, self._tagger.read(texts)))


def _reading(tagged: tagger.Tagged) -> Reading:
    mentions, spans, parts = tagged
    marks, roles = (np.concatenate([part[at] for part in parts]) for at in range(2))
    scores, statuses, cues = map(
        np.array, zip(*(pooled(own[2:], np) for own in parts), strict=True)
    )
    (starts, ends), places = np.array(spans).T, []
    for start, end, _ in mentions:
        odds = roles[(starts < end) & (start < ends), 0].mean()
        places.append(Named(start, end, float(chance(odds, np))))
    # Of a long text, the part that is most relevant gives the status.
    main = scores[:, RELEVANT].argmax()
    relevance, relief = chance(scores[main, [RELEVANT, RELIEF]], np).tolist()
    return Reading(
        relevance,
        relief,
        type_chances(scores).max(0),
        statuses[main, GIVEN_RELEVANT],
        cues[main],
        places,
        list(_marks(marks, spans)),
    )


def _marks(odds: Floats, spans: Sequence[tuple[int, int]]) -> Iterator[Mark]:
    """Marked tokens that stand together, and are all for a hazard or all for a number, are one."""
    shares = np.exp(odds - np.logaddexp.reduce(odds, 1, keepdims=True))
    groups = (
        shares[:, 0],
        shares[:, 1 : 1 + len(HAZARDS)].sum(1),
        shares[:, -len(COUNT_KINDS) :].sum(1),
    )
    group = np.argmax(groups, 0) * [start < end for start, end in spans]
    for is_marked, run in groupby(range(len(spans)), group.__getitem__):
        if is_marked:
            tokens = list(run)
            best = shares[tokens, 1:].sum(0).argmax() + 1
            start, end = spans[tokens[0]][0], spans[tokens[-1]][1]
            yield Mark(start, end, str(MARKS[best]), float(shares[tokens, best].max()))
