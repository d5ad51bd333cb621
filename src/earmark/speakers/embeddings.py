"""Voice vectors for short windows of speech."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, tee
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio.source import Spans
from earmark.core.arrays import Floats, Samples
from earmark.core.transcript import Segment, Word
from earmark.models.runtime import in_parallel
from earmark.speakers import voice_encoder
from earmark.text.sentences import ends_sentence, pause, split_at

# In seconds. A window stays within a phrase, since voices mostly change at pauses.
WINDOW, HOP, PAUSE, AT_ONCE = 1.6, 1.2, 0.25, 30

Times = NDArray[np.float64]
# Its start, its end and the number of its phrase.
Window = tuple[float, float, int]


class Embeddings(NamedTuple):
    """`windows` has a start and an end in each row, and `phrases` numbers them."""

    windows: Times
    phrases: NDArray[np.intp]
    vectors: Floats


def windows_of(segments: Iterable[Segment]) -> Iterator[Window]:
    def is_border(held: list[Word], coming: Word) -> bool:
        return ends_sentence(held[-1].text) or pause(held[-1].end, coming.start) >= PAUSE

    phrases = (words for segment in segments for words in split_at(segment.words, is_border))
    for number, words in enumerate(phrases):
        start = words[0].start or 0
        end = max(words[-1].end or 0, start)
        count = max(math.ceil((end - start - WINDOW) / HOP - 0.25), 0) + 1
        for own in np.linspace(start, max(end - WINDOW, start), count).tolist():
            yield own, min(own + WINDOW, end), number


def embed(
    windows: Iterable[Window], stretches: Callable[[Spans], Iterator[Samples]]
) -> Iterator[Embeddings]:
    """Half a minute at a time. The windows come in order of their starts."""
    runs = groupby(windows, lambda window: window[0] // AT_ONCE)
    batches, ahead = tee(np.array(list(run)) for _, run in runs)
    sounds = stretches((own[:, 0].min(), own[:, 1].max()) for own in ahead)

    def encode(part: tuple[Samples, Times]) -> Embeddings:
        samples, (times, phrases) = part[0], np.split(part[1], [2], axis=1)
        vectors = voice_encoder.load()(samples, (times - times.min()).tolist())
        return Embeddings(times, phrases.ravel().astype(np.intp), vectors)

    return in_parallel(encode, zip(sounds, batches, strict=True))
